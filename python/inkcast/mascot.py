"""The demo model: smooth forms, overhangs that cast shadows, and a few hard edges."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast import shapes
from inkcast.scene.material import Material
from inkcast.scene.mesh import Mesh
from inkcast.scene.scene import Scene

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_SKIN = Material("#ff8266", name="skin")
_BLUSH = Material("#f2566b", name="blush")
_CREAM = Material("#ffe9cf", name="cream")
_WHITE = Material("#ffffff", name="white")
_INK = Material("#262a4d", name="ink")
_FELT = Material("#5468c8", name="felt")
_GOLD = Material("#ffc94d", name="gold")
_WOOD = Material("#c98a52", name="wood")
_GLASS = Material("#35b5b0", name="glass")

# The floor is y = 0 until the whole is fitted to the unit box.
_HEAD_CENTRE = np.array([0, 1.12, 0])
_HEAD_RADII = np.array([0.86, 0.76, 0.78])


def _frame(origin: ArrayLike, up: ArrayLike = (0, 1, 0), scale: ArrayLike = 1) -> NDArray[Any]:
    """A transform that puts a part at `origin` with its Y axis along `up`, and X near +X."""
    y = np.asarray(up) / np.linalg.norm(np.asarray(up))
    z = np.cross((1, 0, 1e-3), y)
    z /= np.linalg.norm(z)
    matrix = np.eye(4)
    matrix[:3, :3] = np.column_stack([np.cross(y, z), y, z]) * np.asarray(scale)
    matrix[:3, 3] = origin
    return matrix


def _spline(controls: ArrayLike, count: int) -> NDArray[Any]:
    """A smooth curve from the first control point to the last, by cutting corners (Chaikin)."""
    points = np.asarray(controls, np.float64)
    for _ in range(6):
        a, b = points[:-1], points[1:]
        cuts = np.stack([0.75 * a + 0.25 * b, 0.25 * a + 0.75 * b], axis=1)
        points = np.vstack([points[0], *cuts, points[-1]])
    distance = np.cumsum([0, *np.linalg.norm(np.diff(points, axis=0), axis=1)])
    even = np.linspace(0, distance[-1], count)
    return np.column_stack([np.interp(even, distance, column) for column in points.T])


def _turned(profile: ArrayLike, material: Material, segments: int = 64) -> Mesh:
    """A smooth solid of revolution."""
    curve = _spline(profile, 48)
    slope = np.gradient(curve, axis=0)
    return shapes.revolve(curve, slope[:, ::-1] * (1, -1), segments, material=material)


def _faceted(profile: ArrayLike, material: Material, segments: int) -> Mesh:
    """A solid of revolution whose edges are all hard, or only those of its profile."""
    curve = np.asarray(profile, np.float64)
    mesh = shapes.revolve(curve, np.ones_like(curve), segments, material=material)
    return mesh.replace(normals=None, crease_angle=15)


def _limb(path: NDArray[Any], radii: NDArray[Any], material: Material, sides: int = 28) -> Mesh:
    """A tube with round ends."""
    angle = np.linspace(0, np.pi / 2, 7)[1:]
    ends = []
    for tip, before, radius in ((path[0], path[1], radii[0]), (path[-1], path[-2], radii[-1])):
        onward = (tip - before) / np.linalg.norm(tip - before)
        ends.append((tip + radius * np.outer(np.sin(angle), onward), radius * np.cos(angle)))
    centres = np.vstack([ends[0][0][::-1], path, ends[1][0]])
    widths = np.concatenate([ends[0][1][::-1], radii, ends[1][1]])
    return shapes.tube(centres, widths, sides, material=material)


def _on_head(x: float, y: float, lift: float = 0) -> tuple[NDArray[Any], NDArray[Any]]:
    """The point of the face at (x, y) from its centre, raised by `lift`, and the normal there."""
    depth = np.sqrt(1 - (x / _HEAD_RADII[0]) ** 2 - (y / _HEAD_RADII[1]) ** 2)
    offset = np.array([x, y, _HEAD_RADII[2] * depth])
    normal = offset / _HEAD_RADII**2
    normal /= np.linalg.norm(normal)
    return _HEAD_CENTRE + offset + lift * normal, normal


def _add_head(scene: Scene) -> None:
    scene.add(shapes.sphere(96, material=_SKIN), _frame(_HEAD_CENTRE, scale=_HEAD_RADII), "head")
    balls = {paint: shapes.sphere(32, material=paint) for paint in (_WHITE, _INK, _BLUSH)}
    for side in (-1, 1):
        for name, paint, x, y, lift, size in (
            ("eye", _WHITE, 0.33 * side, -0.03, -0.02, (0.19, 0.085, 0.225)),
            ("pupil", _INK, 0.315 * side + 0.01, -0.035, 0.02, (0.13, 0.06, 0.165)),
            ("glint", _WHITE, 0.3 * side - 0.03, 0.02, 0.065, (0.04, 0.02, 0.045)),
            ("cheek", _BLUSH, 0.53 * side, -0.28, -0.008, (0.11, 0.025, 0.085)),
        ):
            scene.add(balls[paint], _frame(*_on_head(x, y, lift), size), name)
    arc = np.linspace(-1.1, 1.1, 20)
    smile = np.array([_on_head(0.13 * np.sin(a), -0.22 - 0.11 * np.cos(a))[0] for a in arc])
    scene.add(_limb(smile, np.full(len(arc), 0.02), _INK, 12), name="smile")


def _add_arms(scene: Scene) -> None:
    # Outward distance, height and sideways sway of an arm that lies down and curls up.
    curl = np.array(
        [
            *[(0.2, 0.72, 0), (0.42, 0.3, 0), (0.75, 0.12, 0.02), (1.17, 0.08, 0.1)],
            *[(1.42, 0.28, 0.26), (1.36, 0.58, 0.3), (1.14, 0.6, 0.22), (1.12, 0.42, 0.2)],
        ]
    )
    paths = []
    places = [(-160, 1), (-118, -1), (-74, -1), (-32, -1), (6, -1), (115, -1), (160, -1)]
    for degrees, sway in places:
        sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
        axes = np.array([(sin, 0, cos), (0, 1, 0), sway * np.array((cos, 0, -sin))])
        paths.append(curl @ axes)
    raised = [
        (0.2, 0.72, 0.05),
        (0.5, 0.3, 0.2),
        (1.0, 0.25, 0.3),
        (1.45, 0.5, 0.25),
        (1.53, 0.9, 0.25),
    ]
    grip = [(1.5, 1.05, 0.58), (1.2, 1.12, 0.58), (1.2, 1.2, 0.27), (1.46, 1.27, 0.26)]
    paths.append(np.array([*raised, *grip]))

    sucker = shapes.torus(20, 10, thickness=0.42, material=_CREAM)
    radii = 0.04 + 0.22 * np.linspace(1, 0, 96) ** 1.25
    for controls in paths:
        path = _spline(controls, len(radii))
        scene.add(_limb(path, radii, _SKIN), name="arm")
        along = np.gradient(path, axis=0)
        along /= np.linalg.norm(along, axis=1, keepdims=True)
        for step in (47, 55, 62, 68, 74, 79, 84):
            outside = along[step - 5] - along[step + 5]
            outside -= (outside @ along[step]) * along[step]
            outside /= np.linalg.norm(outside)
            spot = path[step] + 0.96 * radii[step] * outside
            scene.add(sucker, _frame(spot, outside, 0.55 * radii[step]), "sucker")


def _add_hat(scene: Scene) -> None:
    seat = _frame((-0.08, 1.66, -0.16), (-0.16, 1, -0.3))
    brim = [(0, 0), (0.6, 0), (0.98, -0.05), (1.07, -0.01), (0.98, 0.04), (0.6, 0.08), (0, 0.08)]
    scene.add(_turned(brim, _FELT, 96), seat, "brim")
    spine = [
        (0, 0.04, 0),
        (0, 0.5, 0),
        (0, 0.9, 0),
        (-0.2, 1.2, 0),
        (-0.55, 1.17, 0),
        (-0.7, 0.95, 0),
    ]
    radii = 0.025 + 0.6 * np.linspace(1, 0, 64) ** 1.7
    scene.add(shapes.tube(_spline(spine, 64), radii, 64, material=_FELT), seat, "crown")
    band = [(0.5, 0.05), (0.655, 0.05), (0.545, 0.25), (0.4, 0.25)]
    scene.add(_faceted(band, _GOLD, 64), seat, "band")

    angle = np.arange(10) * np.pi / 5
    rim = np.tile((1, 0.5), 5)[:, None] * np.column_stack([np.sin(angle), np.cos(angle), 0 * angle])
    faces = [face for k in range(10) for face in ((10, (k + 1) % 10, k), (11, k, (k + 1) % 10))]
    star = Mesh([*rim, (0, 0, 0.4), (0, 0, -0.4)], faces, material=_GOLD, crease_angle=0)
    scene.add(star, seat @ _frame((-0.76, 0.8, 0), (0.4, 1, 0), 0.2), "star")


def _add_tools(scene: Scene) -> None:
    grip = _frame((1.35, 1.12, 0.42), (0.16, 1, 0.05))
    handle = [(0, -0.55), (0.04, -0.55), (0.06, -0.2), (0.085, 0.3), (0.06, 0.52), (0, 0.52)]
    ferrule = [(0, 0.42), (0.088, 0.42), (0.088, 0.62), (0, 0.62)]
    tuft = [(0, 0.58), (0.1, 0.6), (0.19, 0.78), (0.08, 0.98), (0.015, 1.12), (0, 1.16)]
    scene.add(_turned(handle, _WOOD, 24), grip, "handle")
    scene.add(_faceted(ferrule, _GOLD, 32), grip, "ferrule")
    scene.add(_turned(tuft, _INK, 32), grip, "bristles")

    stand = _frame((1.0, 0, 1.08), scale=0.85)
    bottle = [(0, 0), (0.28, 0), (0.34, 0.07), (0.34, 0.34), (0.17, 0.47), (0, 0.47)]
    neck = [(0.14, 0.44), (0.14, 0.54), (0.19, 0.54), (0.19, 0.62), (0.115, 0.62), (0.115, 0.5)]
    scene.add(_faceted(bottle, _GLASS, 8), stand, "bottle")
    scene.add(_faceted(neck, _GOLD, 32), stand, "neck")
    scene.add(_faceted([(0, 0.5), (0.12, 0.5), (0.12, 0.59), (0, 0.59)], _INK, 32), stand, "ink")


def build() -> Scene:
    """The mascot, fitted to [-1, 1]^3."""
    parts = Scene()
    for add in (_add_head, _add_arms, _add_hat, _add_tools):
        add(parts)
    low, high = parts.bounds
    scale = 2 / (high - low).max()
    fit = np.diag([scale, scale, scale, 1])
    fit[:3, 3] = -scale * (low + high) / 2
    return Scene().add(parts, fit)
