"""Meshes made by code. Each fits [-1, 1]^3, has UVs and exact normals, and takes a material."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.scene.material import Material
from inkcast.scene.mesh import Attribute, Mesh

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from inkcast.scene.scene import Scene

__all__ = ["cone", "cube", "cylinder", "mascot", "plane", "sphere", "torus", "trefoil"]

_MAX_STEPS = 4096


def _steps(count: int, name: str, least: int) -> NDArray[np.float64]:
    """`count` + 1 even values from 0 to 1."""
    if not isinstance(count, int | np.integer) or not least <= count <= _MAX_STEPS:
        raise ValueError(
            f"{name} must be a whole number from {least} to {_MAX_STEPS}, got {count!r}"
        )
    return np.linspace(0, 1, count + 1)


def _unit(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def _grid(
    points: NDArray[Any], normals: NDArray[Any], name: str, material: Material | None
) -> Mesh:
    """Triangulates a (rows, columns, 3) grid, with u along rows and v across them.

    Points that coincide, at seams and poles, become one vertex; normals and UVs stay apart.
    """
    rows, columns = points.shape[:2]
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    corners = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)

    def coincide(p: NDArray[Any], q: NDArray[Any]) -> bool:
        return bool(np.abs(p - q).max() < 1e-9)

    vertex = index.copy()
    if coincide(points[:, 0], points[:, -1]):
        vertex[:, -1] = vertex[:, 0]
    for row in range(rows):
        if coincide(points[row], points[row, :1]):
            vertex[row] = vertex[row, 0]
        elif row and coincide(points[row], points[row - 1]):
            vertex[row] = vertex[row - 1]
    if coincide(points[0], points[-1]):
        vertex[-1] = vertex[0]
    kept, renumbered = np.unique(vertex.ravel(), return_inverse=True)
    faces = renumbered[corners]
    has_area = (faces != np.roll(faces, 1, axis=1)).all(axis=1)

    uvs = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), axis=-1)
    return Mesh(
        points.reshape(-1, 3)[kept],
        faces[has_area],
        normals=Attribute(normals.reshape(-1, 3), "corner", corners[has_area]),
        uvs=Attribute(uvs.reshape(-1, 2), "corner", corners[has_area]),
        material=material,
        name=name,
    )


def revolve(
    profile: ArrayLike,
    normals: ArrayLike,
    segments: int = 64,
    *,
    name: str = "",
    material: Material | None = None,
) -> Mesh:
    """Turns (radius, y) points about the Y axis, with their (radial, y) normals.

    The profile runs upward on the outside. Repeat a point, with another normal, for a hard edge.
    """
    # The seam is at the back, so that the middle of a texture faces +Z.
    angle = 2 * np.pi * (_steps(segments, "segments", 3) - 0.5)
    outward = np.stack([np.sin(angle), np.zeros_like(angle), np.cos(angle)], axis=-1)

    def swept(curve: ArrayLike) -> NDArray[Any]:
        radial, height = np.asarray(curve, np.float64).T
        return np.asarray(radial[:, None, None] * outward + height[:, None, None] * (0, 1, 0))

    return _grid(swept(profile), _unit(swept(normals)), name, material)


def tube(
    path: ArrayLike,
    radius: ArrayLike,
    sides: int = 32,
    *,
    name: str = "",
    material: Material | None = None,
) -> Mesh:
    """A round tube along (n, 3) points, of one radius or one per point.

    It is a closed loop if the last point repeats the first. A radius of 0 closes an end.
    """
    centres = np.asarray(path, np.float64)
    radii = np.broadcast_to(np.asarray(radius, np.float64), len(centres))
    is_loop = np.allclose(centres[0], centres[-1])
    velocity, growth = np.gradient(centres, axis=0), np.gradient(radii)
    if is_loop:
        velocity[[0, -1]] = (centres[1] - centres[-2]) / 2
    along = _unit(velocity)

    # Carry one side vector along without twisting it.
    side = np.empty_like(along)
    carried = np.eye(3)[np.abs(along[0]).argmin()]
    for step, tangent in enumerate(along):
        side[step] = carried = _unit(carried - (carried @ tangent) * tangent)
    other = np.cross(along, side)
    # A loop comes back turned; undo that evenly so that its ends meet.
    twist = np.arctan2(side[0] @ other[-1], side[0] @ side[-1]) if is_loop else 0.0
    angle = 2 * np.pi * _steps(sides, "sides", 3) + twist * np.linspace(0, 1, len(along))[:, None]

    outward = np.cos(angle)[..., None] * side[:, None] + np.sin(angle)[..., None] * other[:, None]
    slope = (growth / np.linalg.norm(velocity, axis=1))[:, None, None]
    points = centres[:, None] + radii[:, None, None] * outward
    return _grid(points, _unit(outward - slope * along[:, None]), name, material)


def sphere(
    segments: int = 256, rings: int | None = None, *, material: Material | None = None
) -> Mesh:
    """The unit sphere, with `segments` around Y and `rings` (half as many) from pole to pole."""
    rings = max(2, segments // 2) if rings is None else rings
    latitude = np.pi * (_steps(rings, "rings", 2) - 0.5)
    profile = np.stack([np.cos(latitude), np.sin(latitude)], axis=-1)
    return revolve(profile, profile, segments, name="sphere", material=material)


def torus(
    segments: int = 128,
    rings: int = 64,
    *,
    thickness: float = 0.3,
    material: Material | None = None,
) -> Mesh:
    """A ring about Y of outer radius 1, whose tube has radius `thickness` and `rings` sides."""
    if not 0 < thickness < 0.5:
        raise ValueError(f"thickness must be between 0 and 0.5, got {thickness}")
    angle = 2 * np.pi * (_steps(rings, "rings", 3) - 0.5)
    normals = np.stack([np.cos(angle), np.sin(angle)], axis=-1)
    profile = thickness * normals + (1 - thickness, 0)
    return revolve(profile, normals, segments, name="torus", material=material)


def cylinder(segments: int = 128, *, radius: float = 0.7, material: Material | None = None) -> Mesh:
    """A capped cylinder from y = -1 to 1."""
    profile = [(0, -1), (radius, -1), (radius, -1), (radius, 1), (radius, 1), (0, 1)]
    normals = [(0, -1), (0, -1), (1, 0), (1, 0), (0, 1), (0, 1)]
    return revolve(profile, normals, segments, name="cylinder", material=material)


def cone(segments: int = 128, *, material: Material | None = None) -> Mesh:
    """A cone with a base of radius 1 at y = -1 and its tip at y = 1."""
    side = [(1 - t, 2 * t - 1) for t in np.linspace(0, 1, 17)]
    normals = [(0, -1)] * 2 + [(2, 1)] * len(side)
    return revolve([(0, -1), (1, -1), *side], normals, segments, name="cone", material=material)


def trefoil(
    segments: int = 384,
    rings: int = 48,
    *,
    thickness: float = 0.17,
    material: Material | None = None,
) -> Mesh:
    """A trefoil knot facing +Z, whose tube has radius `thickness` and `rings` sides."""
    if not 0 < thickness < 0.5:
        raise ValueError(f"thickness must be between 0 and 0.5, got {thickness}")
    _steps(rings, "rings", 3)
    t = 2 * np.pi * _steps(segments, "segments", 8)
    curve = [np.sin(t) + 2 * np.sin(2 * t), 2 * np.cos(2 * t) - np.cos(t), -1.1 * np.sin(3 * t)]
    path = np.stack(curve, axis=-1)
    path -= (path.min(axis=0) + path.max(axis=0)) / 2
    path *= (1 - thickness) / np.abs(path).max()
    return tube(path, thickness, rings, name="trefoil", material=material)


def plane(*, material: Material | None = None) -> Mesh:
    """A square floor at y = 0, facing +Y. Seen from +Z, its texture is upright."""
    points = np.array([[(-1, 0, 1), (1, 0, 1)], [(-1, 0, -1), (1, 0, -1)]], np.float64)
    return _grid(points, np.broadcast_to((0.0, 1.0, 0.0), points.shape), "plane", material)


def cube(*, material: Material | None = None) -> Mesh:
    """The cube [-1, 1]^3: eight vertices, flat faces, and the whole texture on each face."""
    vertices = [(x, y, z) for z in (-1, 1) for y in (-1, 1) for x in (-1, 1)]
    quads = [(4, 5, 7, 6), (5, 1, 3, 7), (1, 0, 2, 3), (0, 4, 6, 2), (6, 7, 3, 2), (0, 1, 5, 4)]
    normals = [(0, 0, 1), (1, 0, 0), (0, 0, -1), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]
    halves = np.array([(0, 1, 2), (0, 2, 3)])
    return Mesh(
        vertices,
        np.array(quads)[:, halves].reshape(-1, 3),
        normals=Attribute(normals, "corner", np.repeat(np.arange(6), 6).reshape(-1, 3)),
        uvs=Attribute([(0, 0), (1, 0), (1, 1), (0, 1)], "corner", np.tile(halves, (6, 1))),
        material=material,
        name="cube",
    )


def mascot() -> Scene:
    """An octopus in a wizard's hat, with a brush and a bottle of ink, facing +Z."""
    from inkcast.mascot import build

    return build()
