"""PLY, and OFF, which the native reader presents as the same elements and properties."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast._core import io as native
from inkcast.io.geometry import Polygons, display_colors, extra_attributes, finite, strip_triangles
from inkcast.io.source import Source, text_of
from inkcast.scene.attribute import checked_indices
from inkcast.scene.material import Material
from inkcast.scene.mesh import Attribute, Mesh
from inkcast.scene.scene import Scene

if TYPE_CHECKING:
    from numpy.typing import NDArray

_COLOR_NAMES = (
    ("red", "green", "blue", "alpha"),
    ("r", "g", "b", "a"),
    ("diffuse_red", "diffuse_green", "diffuse_blue", "diffuse_alpha"),
)
_UV_NAMES = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"), ("texture_s", "texture_t"))


class _Element:
    """Properties by name. Those with a meaning are taken out, and the rest become attributes."""

    def __init__(self) -> None:
        self.scalars: dict[str, NDArray[Any]] = {}
        self.lists: dict[str, tuple[NDArray[Any], NDArray[Any]]] = {}

    def take(self, *names: str) -> NDArray[Any] | None:
        present = {name.lower(): name for name in self.scalars}
        if not all(name in present for name in names):
            return None
        return np.stack([self.scalars.pop(present[name]) for name in names], axis=1)

    def take_colors(self) -> NDArray[Any] | None:
        for names in _COLOR_NAMES:
            for wanted in (names, names[:3]):
                if (colors := self.take(*wanted)) is not None:
                    return display_colors(colors)
        return None

    def take_indices(self) -> tuple[NDArray[Any], NDArray[Any]] | None:
        return self.lists.pop("vertex_indices", None) or self.lists.pop("vertex_index", None)

    def rest(self) -> dict[str, NDArray[Any]]:
        """What is left, less the lists whose length varies."""
        even = {
            name: values.reshape(len(sizes), -1)
            for name, (values, sizes) in self.lists.items()
            if len(values) and (sizes == sizes[0]).all()
        }
        return {**self.scalars, **even}


def _elements(columns: list[Any]) -> dict[str, _Element]:
    elements: dict[str, _Element] = {}
    for element_name, name, values, declared, sizes in columns:
        # Text is read as float64. Integers get their type back, which tells a colour's scale.
        if values.dtype.kind == "f" and declared[0] != "f":
            whole = values.astype(declared)
            values = whole if (whole == values).all() else values
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        element = elements.setdefault(text_of(element_name).lower(), _Element())
        if sizes is None:
            element.scalars[text_of(name)] = values
        else:
            element.lists[text_of(name)] = values, sizes
    return elements


def _checked_corners(corners: NDArray[Any], sizes: NDArray[Any], count: int) -> NDArray[Any]:
    try:
        return checked_indices(corners, count, "faces", "vertices", copy=False)
    except ValueError:
        corner = np.argmax((corners < 0) | (corners >= count) | (corners != np.floor(corners)))
        face = np.searchsorted(np.cumsum(sizes), corner, side="right")
        raise ValueError(
            f"face {face} uses vertex {corners[corner]}, but the file has {count}, numbered from 0"
        ) from None


def _unstripped(corners: NDArray[Any], sizes: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The corners and sizes of the triangles in strips, where -1 starts a new strip."""
    joined = np.insert(corners.astype(np.int64), np.cumsum(sizes, dtype=np.int64), -1)
    # Padding each strip to start at an even place lets all be unrolled as one.
    breaks = np.flatnonzero(joined == -1)
    is_odd = np.diff(breaks, prepend=-1) % 2 == 1
    triangles = strip_triangles(np.insert(joined, breaks[is_odd], -1))
    is_whole = ((triangles != -1) & (triangles != np.roll(triangles, 1, axis=1))).all(axis=1)
    return triangles[is_whole].ravel(), np.full(is_whole.sum(), 3, np.uint32)


def _corner_uvs(face: _Element, sizes: NDArray[Any]) -> NDArray[Any] | None:
    if "texcoord" not in face.lists:
        return None
    values, lengths = face.lists.pop("texcoord")
    has_uvs = lengths == 2 * sizes
    if (bad := np.flatnonzero(~has_uvs & (lengths > 0))).size:
        raise ValueError(f"face {bad[0]} does not have two texture coordinates for each corner")
    uvs = np.zeros((sizes.sum(), 2), np.float32)
    uvs[np.repeat(has_uvs, sizes)] = finite(values).reshape(-1, 2)
    return uvs


def read(source: Source) -> Scene:
    parse = native.read_ply if source.path.suffix.lower() == ".ply" else native.read_off
    comments, columns = parse(source.read())
    elements = _elements(columns)
    vertex, face = elements.get("vertex", _Element()), elements.get("face", _Element())
    positions = vertex.take("x", "y", "z")
    if positions is None:
        raise ValueError("its header declares no vertex element with x, y and z")

    indices = face.take_indices()
    strips = elements.get("tristrips", _Element()).take_indices()
    if strips and not (indices and len(indices[0])):
        indices, face = _unstripped(*strips), _Element()
    if indices is None:
        raise ValueError("it has no triangles: it is a point cloud, which needs meshing first")
    corners, sizes = indices
    polygons = Polygons(positions, sizes, _checked_corners(corners, sizes, len(positions)))
    if sizes.min() < 3:
        source.notes.append("faces with fewer than three corners are left out")

    attributes = polygons.origins()
    if (normals := vertex.take("nx", "ny", "nz")) is not None and finite(normals).any():
        attributes["normal"] = Attribute(finite(normals))
    if (colors := face.take_colors()) is not None:
        attributes["color"] = Attribute(polygons.from_polygons(colors), "face")
    colors = vertex.take_colors()
    # MeshLab writes both kinds, with the unused one all alike.
    if colors is not None and ("color" not in attributes or (colors != colors[0]).any()):
        attributes["color"] = Attribute(colors, copy=False)
    for names in _UV_NAMES:
        if "uv" not in attributes and (uvs := vertex.take(*names)) is not None:
            attributes["uv"] = Attribute(finite(uvs))
    if (uvs := _corner_uvs(face, sizes)) is not None:
        attributes["uv"] = Attribute(polygons.from_corners(uvs), "corner")

    words = [text_of(comment).split(None, 1) for comment in comments]
    images = [pair[1].strip() for pair in words if pair[1:] and pair[0].lower() == "texturefile"]
    # A scan's alpha is seldom meant as transparency, so the material is opaque.
    materials = [Material(texture=source.texture(image)) for image in images] or [Material()]
    choices = face.take("texnumber") if len(materials) > 1 else None
    if choices is not None:
        choices = polygons.from_polygons(np.maximum(choices[:, 0], 0))
    if "uv" in attributes and "color" in attributes and materials[0].texture:
        # The texture and the colours are two records of one paint: multiplied, they would darken.
        attributes["vertex_color"] = attributes.pop("color")

    for name, values in vertex.rest().items():
        attributes.update(extra_attributes(name, values, "vertex"))
    for name, values in face.rest().items():
        name = f"face_{name}" if name in attributes else name
        attributes.update(extra_attributes(name, polygons.from_polygons(values), "face"))
    mesh = Mesh(
        positions,
        polygons.faces,
        material=materials[0] if choices is None else materials,
        face_materials=choices,
        attributes=attributes,
        copy=False,
    )
    return source.scene_of(mesh)
