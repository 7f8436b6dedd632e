"""The C++ counterparts of scenes, made once and kept for as long as what they came from."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from inkcast._core import scene as native
from inkcast.scene.attribute import DOMAINS
from inkcast.scene.material import ALPHA_MODES, Material
from inkcast.scene.mesh import Mesh
from inkcast.scene.scene import Instance, as_scene
from inkcast.scene.texture import WRAPS, Texture

_textures: WeakKeyDictionary[Any, dict[Any, native.Texture]] = WeakKeyDictionary()
_meshes: WeakKeyDictionary[Mesh, tuple[int, Mesh, native.Mesh]] = WeakKeyDictionary()
_snapshots: WeakKeyDictionary[Any, tuple[Any, Snapshot]] = WeakKeyDictionary()


def uv_name(texture: Texture) -> str:
    """The attribute that holds a texture's coordinates."""
    return f"uv{texture.uv_set or ''}"


def native_texture(texture: Texture, use: str) -> native.Texture:
    """The texture's mip pyramid, decoded for use as "color" or "data"."""
    made = _textures.setdefault(texture.source, {})
    wrap_u, wrap_v = map(WRAPS.index, texture.wrap)
    options = (texture.is_srgb(use), texture.filter == "nearest", wrap_u, wrap_v)
    if options not in made:
        made[options] = native.Texture(texture.pixels, *options)
    return made[options]


def _native_material(material: Material, has_colors: bool) -> native.Material:
    textures = dict(material.maps, **({"color": material.texture} if material.texture else {}))
    maps = {
        name: native.Map(
            native_texture(texture, "color" if name in ("color", "emission") else "data"),
            uv_name(texture),
            (1, 0, 0, 0, 1, 0) if texture.transform is None else texture.transform.ravel().tolist(),
        )
        for name, texture in textures.items()
    }
    color = (1, 1, 1) if has_colors and not material.has_color else material.color
    return native.Material(
        (*color, material.opacity),
        material.emission,
        material.normal_scale,
        ALPHA_MODES.index(material.alpha_mode),
        material.alpha_cutoff,
        material.double_sided,
        maps,
    )


def local_frame(mesh: Mesh) -> tuple[Any, float]:
    """The origin and unit of the native mesh's float32 positions, in the mesh's own space."""
    if mesh.vertices.dtype == np.float32:
        return np.zeros(3), 1.0
    size = float(np.ptp(mesh.bounds, axis=0).max())
    return mesh.bounds.mean(axis=0), 1.0 if 1e-9 < size < 1e9 or size == 0 else size


def _frozen(mesh: Mesh) -> tuple[Mesh, native.Mesh]:
    """A copy of the mesh that no one will edit, which shares its arrays, and its native form."""
    version = mesh.version
    known = _meshes.get(mesh)
    if known is None or known[0] != version:
        still = copy.copy(mesh)
        positions = still.vertices
        if positions.dtype != np.float32:
            origin, unit = local_frame(still)
            positions = (positions - origin) / unit
        for material in still.materials:
            if material.texture and uv_name(material.texture) not in still.attributes:
                warnings.warn(
                    f"{still!r} lacks the coordinates {uv_name(material.texture)!r} that its "
                    "texture needs, so it is drawn in one colour of it",
                    stacklevel=1,
                )
        made = native.Mesh(
            positions,
            still.faces,
            {
                k: (DOMAINS.index(a.domain), a.values, a.indices)
                for k, a in still.attributes.items()
            },
            [_native_material(each, "color" in still.attributes) for each in still.materials],
            still.face_materials,
            still.crease_angle,
        )
        known = _meshes[mesh] = (version, still, made)
    return known[1], known[2]


def native_mesh(mesh: Mesh) -> native.Mesh:
    """The mesh as C++ holds it."""
    return _frozen(mesh)[1]


class Snapshot:
    """A scene as it stood at one moment, ready to render. Later edits do not reach it."""

    def __init__(self, instances: Sequence[Instance]) -> None:
        if not instances:
            raise ValueError("the scene is empty: add a mesh to it first")
        made = {mesh: _frozen(mesh) for mesh in dict.fromkeys(each.mesh for each in instances)}
        self.instances = tuple(each._replace(mesh=made[each.mesh][0]) for each in instances)
        self.meshes = tuple(still for still, _ in made.values())
        transforms = np.array([each.transform for each in instances])
        for transform, each in zip(transforms, self.instances, strict=True):
            if each.mesh.vertices.dtype != np.float32:
                origin, unit = local_frame(each.mesh)
                transform[:3, 3] += transform[:3, :3] @ origin
                transform[:3, :3] *= unit
        self.world = native.World([made[each.mesh][1] for each in instances], transforms)
        self.last_framing: tuple[Any, list[float]] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Snapshot, (self.instances,)

    @cached_property
    def kinds(self) -> tuple[list[tuple[Material, str]], Any]:
        """Each (material, object's name) once, and which of them each of the World's draws is."""
        places: dict[tuple[Material, str], int] = {}
        draws = ((m, each.name) for each in self.instances for m in each.mesh.materials)
        place_of_draw = np.array([places.setdefault(kind, len(places)) for kind in draws])
        return list(places), place_of_draw

    @cached_property
    def materials(self) -> tuple[Material, ...]:
        """Each material once."""
        return tuple(dict.fromkeys(m for mesh in self.meshes for m in mesh.materials))

    @cached_property
    def offers(self) -> frozenset[tuple[str, str, int]]:
        """("attribute" or "map", name, size) of all that a shader could read by name."""
        attributes = [item for mesh in self.meshes for item in mesh.attributes.items()]
        return frozenset(
            [("attribute", name, attribute.values.shape[1]) for name, attribute in attributes]
            + [("map", name, 4) for material in self.materials for name in material.maps]
            + [("map", "color", 4) for material in self.materials if material.texture]
        )


def snapshot_of(source: Any) -> Snapshot:
    """The current snapshot of anything that stands for a scene."""
    if isinstance(source, Snapshot):
        return source
    owner = source if isinstance(source, Mesh) else as_scene(source)
    version = (owner.version, getattr(owner, "name", None))
    known = _snapshots.get(owner)
    if known is None or known[0] != version:
        known = _snapshots[owner] = (version, Snapshot(as_scene(owner).instances))
    return known[1]


def world_of(source: Any) -> native.World:
    """The native World of anything that stands for a scene."""
    return snapshot_of(source).world
