"""Triangle meshes, checked once at the door."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast._core.scene import MAX_TRIANGLES
from inkcast.color import as_color, to_linear
from inkcast.scene.attribute import DOMAINS, Attribute, checked_indices, frozen, numbers
from inkcast.scene.material import Material

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

__all__ = ["Attribute", "Mesh", "box_of", "is_reserved", "next_version"]

# One clock for all meshes and scenes, so that a scene's version can be the latest of its parts'.
next_version = itertools.count(1).__next__

# Beyond this many diameters from the origin, rounding to float32 starts to show in the normals.
_FAR = 16
_WIDTHS = {"normal": 3, "uv": 2, "color": 4, "tangent": 4}


def _kind(name: str) -> str:
    return "uv" if re.fullmatch(r"uv\d+", name) else name


def is_reserved(name: str) -> bool:
    """Whether the renderer gives an attribute of this name a meaning."""
    return _kind(name) in _WIDTHS


def box_of(points: NDArray[Any]) -> NDArray[np.float64]:
    """The lowest and highest corner of (n, 3) points."""
    # Column by column is several times quicker than reducing along the long axis.
    return np.array([[c.min() for c in points.T], [c.max() for c in points.T]], np.float64)


def _require_finite(rows: NDArray[Any], name: str) -> None:
    if not np.isfinite(rows).all():
        row = int(np.argwhere(~np.isfinite(rows))[0, 0])
        raise ValueError(f"{name}[{row}] is {rows[row].tolist()}: NaN and infinity are not allowed")


def _checked_vertices(vertices: ArrayLike, copy: bool) -> NDArray[Any]:
    points = numbers(vertices, "vertices")
    if points.ndim != 2 or points.shape[1] != 3 or not len(points):
        raise ValueError(f"vertices must have shape (V, 3) with V > 0, got {points.shape}")
    if len(points) > 3 * MAX_TRIANGLES:
        raise ValueError(f"vertices has {len(points):,} rows; the limit is {3 * MAX_TRIANGLES:,}")
    _require_finite(points, "vertices")
    if points.dtype == np.float32:
        return frozen(points, np.float32, copy)
    box = box_of(points)
    reach, extent = np.abs(box).max(), (box[1] - box[0]).max()
    fits = reach <= _FAR * extent and 1e-30 < reach < 1e30
    return frozen(points, np.float32 if fits else np.float64, copy)


def _linear_rgba(colors: NDArray[Any]) -> NDArray[np.float32]:
    if colors.ndim < 2 or colors.shape[-1] not in (3, 4):
        raise ValueError(f"colors must have 3 or 4 numbers a row, got shape {colors.shape}")
    is_srgb = colors.dtype in (np.uint8, np.uint16)
    if not is_srgb and colors.size:
        peak = colors.max()
        if peak == 255 or (
            peak > (16 if colors.dtype.kind == "f" else 1) and not (colors % 1).any()
        ):
            raise ValueError(
                f"colors holds {colors.dtype} values up to {peak}; give uint8 for sRGB "
                "from 0 to 255 (as in ink.srgb), or floats for linear light from 0 to 1"
            )
    rgba = np.ones((*colors.shape[:-1], 4), np.float32)
    rgba[..., :3] = to_linear(colors[..., :3]) if is_srgb else colors[..., :3]
    if colors.shape[-1] == 4:
        rgba[..., 3] = colors[..., 3] / (np.iinfo(colors.dtype).max if is_srgb else 1)
    return rgba


class Mesh:
    """Triangles, with data on them. Vertices and faces are never split or reordered.

    `normals`, `uvs` and `colors` have a row per vertex, per face, or per corner (F, 3, n), or are
    an `Attribute`. Colours are sRGB as uint8 and linear as floats. `material` is one Material,
    or a list that `face_materials` indexes. Without normals, edges sharper than `crease_angle`
    degrees stay sharp and the rest are smooth; None chooses the angle from the mesh.
    `copy=False` takes over arrays that nothing else will change, in place of copying them.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        normals: ArrayLike | Attribute | None = None,
        uvs: ArrayLike | Attribute | None = None,
        colors: ArrayLike | Attribute | None = None,
        material: Material | Sequence[Material] | None = None,
        face_materials: ArrayLike | None = None,
        attributes: Mapping[str, ArrayLike | Attribute] | None = None,
        crease_angle: float | None = None,
        name: str = "",
        copy: bool = True,
    ) -> None:
        self.name = str(name)
        self._vertices = _checked_vertices(vertices, copy)
        triangles = numbers(faces, "faces")
        if not triangles.size:
            raise ValueError("faces is empty: a mesh needs at least one triangle")
        if triangles.ndim != 2 or triangles.shape[1] != 3:
            raise ValueError(f"faces must be triangles, of shape (F, 3), got {triangles.shape}")
        if len(triangles) > MAX_TRIANGLES:
            raise ValueError(f"faces has {len(triangles):,} rows; the limit is {MAX_TRIANGLES:,}")
        self._faces = checked_indices(triangles, len(self._vertices), "faces", "vertices", copy)

        self._attributes: dict[str, Attribute] = {}
        named = {**(attributes or {})}
        for key, given in (("normal", normals), ("uv", uvs), ("color", colors)):
            if given is not None:
                named[key] = given
        for key, values in named.items():
            self.attach(key, values)
        self._set_materials(material, face_materials)
        self.crease_angle = crease_angle

    @property
    def vertices(self) -> NDArray[Any]:
        """(V, 3) float32, or float64 where the mesh lies too far from the origin for that."""
        return self._vertices

    @property
    def faces(self) -> NDArray[np.uint32]:
        """(F, 3) indices into `vertices`, counter-clockwise seen from the front."""
        return self._faces

    @property
    def triangle_count(self) -> int:
        """The number of faces."""
        return len(self._faces)

    @property
    def version(self) -> int:
        """A number that grows with each edit."""
        return self._version

    @cached_property
    def _used(self) -> NDArray[np.bool_] | slice:
        used = np.zeros(len(self._vertices), np.bool_)
        used[self._faces.ravel()] = True
        return slice(None) if used.all() else used

    @property
    def used_vertices(self) -> NDArray[Any]:
        """The vertices that belong to a face."""
        return self._vertices[self._used]

    @cached_property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and highest corner of the triangles' box, (2, 3)."""
        return frozen(box_of(self.used_vertices), np.float64)

    @property
    def crease_angle(self) -> float | None:
        """Degrees; 0 shades flat and 180 smooths every edge. Unused if there are normals."""
        return self._crease_angle

    @crease_angle.setter
    def crease_angle(self, degrees: float | None) -> None:
        if degrees is not None and not 0 <= degrees <= 180:
            raise ValueError(f"crease_angle must be from 0 to 180 degrees or None, got {degrees}")
        self._crease_angle = None if degrees is None else float(degrees)
        self._version = next_version()

    @property
    def attributes(self) -> Mapping[str, Attribute]:
        """All data by name: "normal", "uv", "uv1"..., "color", "tangent", and your own."""
        return MappingProxyType(self._attributes)

    def attach(self, name: str, values: ArrayLike | Attribute, domain: str | None = None) -> Mesh:
        """Adds or replaces named data, which a shader reads with `s.attribute(name)`.

        `domain` is "vertex", "face" or "corner"; None tells from the length. Returns the mesh.
        """
        if not isinstance(name, str) or not name:
            raise ValueError(f"an attribute's name must be a non-empty string, got {name!r}")
        label = f"{name}s" if name in _WIDTHS else f"attribute {name!r}"
        if isinstance(values, Attribute):
            attribute = values
            if name == "color" and values.values.shape[1] != 4:
                attribute = Attribute(_linear_rgba(values.values), values.domain, values.indices)
        else:
            if name == "color" and isinstance(values, list | tuple):
                values = [as_color(c, "colors") if isinstance(c, str) else c for c in values]
            rows = numbers(values, label)
            rows = _linear_rgba(rows) if name == "color" else rows
            domain = domain or self._domain_of(rows, name, label)
            if domain == "corner" and rows.shape == self._faces.shape:
                rows = rows.ravel()
            try:
                attribute = Attribute(rows, domain)
            except ValueError as error:
                raise ValueError(f"{label}: {error}") from None

        length = len(attribute.values) if attribute.indices is None else attribute.indices.size
        if length != self._sizes()[attribute.domain]:
            raise ValueError(
                f"{label} needs one row per {attribute.domain}, "
                f"which is {self._sizes()[attribute.domain]}, but has {length}"
            )
        if is_reserved(name):
            wanted, width = _WIDTHS[_kind(name)], attribute.values.shape[1]
            if width != wanted:
                raise ValueError(f"{label} must have {wanted} numbers a row, got {width}")
            _require_finite(attribute.values, label)
        self._attributes[name] = attribute
        self._version = next_version()
        return self

    def detach(self, name: str) -> Mesh:
        """Removes named data, if it is there. Returns the mesh."""
        self._attributes.pop(name, None)
        self._version = next_version()
        return self

    def _sizes(self) -> dict[str, int]:
        sizes = len(self._vertices), len(self._faces), self._faces.size
        return dict(zip(DOMAINS, sizes, strict=True))

    def _domain_of(self, rows: NDArray[Any], name: str, label: str) -> str:
        if rows.ndim == 3:
            return "corner"
        sizes = self._sizes()
        fits = [domain for domain, size in sizes.items() if rows.shape[:1] == (size,)]
        if not fits:
            choices = ", ".join(f"per {domain} ({size})" for domain, size in sizes.items())
            raise ValueError(f"{label} has shape {rows.shape}, but needs one row {choices}")
        if fits == ["vertex", "face"] and not is_reserved(name):
            raise ValueError(
                f"{label} could be per vertex or per face, as the mesh has {len(rows)} of each: "
                "use mesh.attach(name, values, domain='vertex') or domain='face'"
            )
        return fits[0]

    def _rows(self, name: str) -> NDArray[np.float32] | None:
        attribute = self._attributes.get(name)
        if attribute is None:
            return None
        return (
            attribute.per_corner(self._faces) if attribute.domain == "corner" else attribute.values
        )

    def _set_rows(self, name: str, values: ArrayLike | Attribute | None) -> None:
        if values is None:
            self.detach(name)
        else:
            self.attach(name, values)

    @property
    def normals(self) -> NDArray[np.float32] | None:
        """The authored normals: (V, 3), (F, 3), (F, 3, 3) or None."""
        return self._rows("normal")

    @normals.setter
    def normals(self, values: ArrayLike | Attribute | None) -> None:
        self._set_rows("normal", values)

    @property
    def uvs(self) -> NDArray[np.float32] | None:
        """The first UV set, with v up: (V, 2), (F, 3, 2) or None."""
        return self._rows("uv")

    @uvs.setter
    def uvs(self, values: ArrayLike | Attribute | None) -> None:
        self._set_rows("uv", values)

    @property
    def colors(self) -> NDArray[np.float32] | None:
        """Linear RGBA: (V, 4), (F, 4), (F, 3, 4) or None."""
        return self._rows("color")

    @colors.setter
    def colors(self, values: ArrayLike | Attribute | None) -> None:
        self._set_rows("color", values)

    def _set_materials(
        self, material: Material | Sequence[Material] | None, face_materials: ArrayLike | None
    ) -> None:
        if material is None:
            colors = self._attributes.get("color")
            is_translucent = colors is not None and colors.values[:, 3].min() < 1
            material = Material(alpha_mode="blend" if is_translucent else None)
        materials = tuple(material) if isinstance(material, list | tuple) else (material,)
        if not materials or not all(isinstance(each, Material) for each in materials):
            raise TypeError(f"material must be an ink.Material or a list of them, got {material!r}")
        choice = None
        if face_materials is not None:
            choice = numbers(face_materials, "face_materials")
            if choice.shape != (len(self._faces),):
                raise ValueError(
                    f"face_materials must have shape ({len(self._faces)},), got {choice.shape}"
                )
            choice = checked_indices(choice, len(materials), "face_materials", "materials")
        elif len(materials) > 1:
            raise ValueError(
                f"{len(materials)} materials need face_materials, the index of each face's"
            )
        self._materials: tuple[Material, ...] = materials
        self._face_materials = choice
        self._version = next_version()

    @property
    def material(self) -> Material:
        """The first material. Setting it gives every face that one."""
        return self._materials[0]

    @material.setter
    def material(self, material: Material | None) -> None:
        self._set_materials(material, None)

    @property
    def materials(self) -> tuple[Material, ...]:
        """All materials. Setting them keeps `face_materials`."""
        return self._materials

    @materials.setter
    def materials(self, materials: Sequence[Material]) -> None:
        self._set_materials(materials, self._face_materials)

    @property
    def face_materials(self) -> NDArray[np.uint32] | None:
        """Each face's index into `materials`, or None if all use the first."""
        return self._face_materials

    def replace(self, **changes: Any) -> Mesh:
        """A new mesh with some of the constructor's arguments changed."""
        dropped = {key[:-1] for key in ("normals", "uvs", "colors") if key in changes}
        one_material = "material" in changes and not isinstance(changes["material"], list | tuple)
        arguments: dict[str, Any] = {
            "vertices": self._vertices,
            "faces": self._faces,
            "material": self._materials,
            "face_materials": None if one_material else self._face_materials,
            "attributes": {k: v for k, v in self._attributes.items() if k not in dropped},
            "crease_angle": self._crease_angle,
            "name": self.name,
        }
        return Mesh(**{**arguments, **changes})

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _attributes=dict(state["_attributes"]), _version=next_version())
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        data = "".join(f", {key}" for key in self._attributes)
        return f"<Mesh{name}: {len(self._vertices):,} vertices, {len(self._faces):,} faces{data}>"
