"""Steps from a file's arrays to a Mesh that several formats share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast._core import io as native
from inkcast.color import to_linear
from inkcast.scene.material import LIGHT_GREY
from inkcast.scene.mesh import Attribute, Mesh, is_reserved
from inkcast.scene.scene import Scene

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Polygons:
    """Polygons cut into triangles, in order, and the way to carry data from one to the other."""

    def __init__(self, positions: NDArray[Any], sizes: NDArray[Any], corners: NDArray[Any]) -> None:
        self._sizes = sizes
        self._triangles = None
        if not (sizes == 3).all():
            self._triangles = native.triangulate(positions, sizes, corners)
        self.faces = self.from_corners(corners)
        if not len(self.faces):
            raise ValueError("it has no triangles; points and lines alone cannot be drawn")

    def from_corners(self, values: NDArray[Any]) -> NDArray[Any]:
        """(F, 3, ...) from a row for each corner of each polygon."""
        if self._triangles is None:
            return values.reshape(-1, 3, *values.shape[1:])
        return values[self._triangles]

    def from_polygons(self, values: NDArray[Any]) -> NDArray[Any]:
        """(F, ...) from a row for each polygon."""
        if self._triangles is None:
            return values
        return np.repeat(values, np.maximum(self._sizes, 2) - 2, axis=0)

    def origins(self) -> dict[str, Attribute]:
        """The attribute "polygon", each triangle's face in the file, if any was cut up."""
        if self._triangles is None:
            return {}
        return {"polygon": Attribute(self.from_polygons(np.arange(len(self._sizes))), "face")}


def strip_triangles(strip: NDArray[Any]) -> NDArray[Any]:
    """The triangles of a strip, every second one turned back to the first's winding."""
    triangles = np.stack([strip[:-2], strip[1:-1], strip[2:]], axis=1)
    triangles[1::2] = triangles[1::2][:, [0, 2, 1]]
    return triangles


def finite(values: NDArray[Any]) -> NDArray[Any]:
    """Zeros in place of the NaN that exporters write for the normals and UVs of slivers."""
    return values if np.isfinite(values).all() else np.nan_to_num(values, posinf=0, neginf=0)


def display_colors(colors: NDArray[Any]) -> NDArray[np.float32]:
    """Linear RGBA from rows of sRGB, on a scale of 1, 255 or 65535. NaN marks a missing colour."""
    peak = np.fmax.reduce(colors, axis=None, initial=0)
    if colors.dtype == np.uint8:
        white = 255
    elif colors.dtype.kind == "f":
        white = 255 if peak >= 2 else 1
    else:
        white = 65535 if peak > 255 else 255
    rgba = np.ones((len(colors), 4), np.float32)
    rgb = colors[:, :3]
    rgba[:, :3] = to_linear(rgb if rgb.dtype == np.uint8 else (rgb / white).clip(0, 1))
    if colors.shape[1] == 4:
        rgba[:, 3] = (colors[:, 3] / white).clip(0, 1)
    if colors.dtype.kind == "f":
        rgba = np.where(np.isnan(rgba), np.array((*LIGHT_GREY, 1), np.float32), rgba)
    return rgba


def extra_attributes(name: str, values: NDArray[Any], domain: str) -> dict[str, Attribute]:
    """A file's own data under its name. More than four columns become `name_0`, `name_1`..."""
    name = f"{name}_" if is_reserved(name) or not name else name
    rows = values.reshape(len(values), -1)
    if rows.shape[1] > 4:
        return {f"{name}_{k}": Attribute(column, domain) for k, column in enumerate(rows.T)}
    return {name: Attribute(rows, domain)} if rows.size else {}


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    """Rows of length 1, or 0 where they had none."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def moved(matrices: NDArray[Any], points: NDArray[Any]) -> NDArray[Any]:
    """Points under one 4x4 matrix, or under one each."""
    return turned(matrices, points) + matrices[..., :3, 3]  # type: ignore[no-any-return]


def turned(matrices: NDArray[Any], vectors: NDArray[Any]) -> NDArray[Any]:
    """Directions under one matrix, or under one each."""
    return np.asarray(np.einsum("...ij,...j->...i", matrices[..., :3, :3], vectors))


def turned_normals(matrices: NDArray[Any], normals: NDArray[Any]) -> NDArray[Any]:
    """Normals under the inverse transpose, found from cofactors so that it always exists."""
    x, y, z = (matrices[..., :3, axis] for axis in range(3))
    cofactors = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=-1)
    sign = np.where((x * cofactors[..., 0]).sum(axis=-1) < 0, -1, 1)
    return unit(turned(cofactors, normals) * sign[..., None])


def skin_placement(matrices: NDArray[Any]) -> NDArray[np.float64]:
    """The instance transform for vertices that `matrices` take to the world, one each.

    It is a mirror if they mirror, so that the faces keep their fronts; it is its own inverse.
    """
    mirrors = np.median(np.linalg.det(matrices[:: 1 + len(matrices) // 64, :3, :3])) < 0
    return np.diag([-1.0 if mirrors else 1.0, 1.0, 1.0, 1.0])


def place(scene: Scene, mesh: Mesh, transform: NDArray[Any], name: str) -> None:
    """Adds an instance. Artists scale an object to zero to hide it, and one axis to flatten it."""
    linear = transform[:3, :3]
    if not np.isfinite(transform).all():
        raise ValueError(f"the transform of {name!r} is NaN or infinite")
    if np.linalg.slogdet(linear)[0] != 0:
        scene.add(mesh, transform, name)
    elif np.linalg.matrix_rank(linear) == 2:
        flat = mesh.replace(vertices=moved(transform, mesh.vertices), normals=None)
        scene.add(flat.detach("tangent"), name=name)
