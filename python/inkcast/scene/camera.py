"""Cameras, and the shot that one takes of a scene at a size."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from inkcast._core import scene as native
from inkcast.checks import number, numbers, whole
from inkcast.scene.native import Snapshot, snapshot_of
from inkcast.scene.settings import Settings
from inkcast.scene.vectors import Vector, angles_of, combine, cross, from_angles, unit

MAX_PIXELS = 1 << 27
# Room around a framed scene, for its outlines.
_MARGIN = 1.08


class Shot(NamedTuple):
    """A camera fixed in the world. `intrinsics` is 3x3 by rows; pixel (0, 0) covers [0, 1]²."""

    eye: Vector
    right: Vector
    up: Vector
    forward: Vector
    intrinsics: Vector
    size: tuple[int, int]
    orthographic: bool = False
    near: float = 0.0
    far: float = math.inf

    @property
    def native(self) -> native.Camera:
        """The shot as C++ takes it."""
        rows = zip(self.right, self.up, self.forward, strict=True)
        axes = [value for right, up, forward in rows for value in (right, -up, forward)]
        return native.Camera(
            self.eye, axes, self.intrinsics, self.orthographic, self.near, self.far, *self.size
        )


def _centred(half_height: float, size: tuple[int, int]) -> Vector:
    focal = size[1] / 2 / half_height
    return focal, 0, size[0] / 2, 0, focal, size[1] / 2, 0, 0, 1


def _field(fov: Any) -> float:
    if not 0 < number(fov, "fov") < 180:
        raise ValueError(f"fov is the vertical field in degrees, between 0 and 180; got {fov!r}")
    return float(fov)


def _positive(value: Any, name: str) -> float:
    if number(value, name) <= 0:
        raise ValueError(f"{name} must be above 0, got {value!r}")
    return float(value)


def _matrix(value: Any, name: str, *shapes: tuple[int, int]) -> tuple[Vector, ...]:
    array = np.asarray(value, np.float64)
    if array.shape not in shapes or not np.isfinite(array).all():
        raise ValueError(f"{name} must be a finite {shapes[0][0]}x{shapes[0][1]} matrix")
    return tuple(map(tuple, array.tolist()))


def _rigid(value: Any, name: str) -> tuple[Vector, ...]:
    rows = _matrix(value, name, (4, 4), (3, 4))
    turn = np.array(rows)[:3, :3]
    if np.abs(turn @ turn.T - np.eye(3)).max() > 1e-2 or any(rows[3][:3] if rows[3:] else ()):
        raise ValueError(f"{name} must be a rotation, with a translation in its last column")
    return rows


def _pose(rows: tuple[Vector, ...], flip: float) -> tuple[Vector, Vector, Vector, Vector]:
    """Eye, right, up and forward of a world-to-camera matrix. `flip` is 1 if its y is up."""
    matrix = np.array(rows)
    axes = np.linalg.inv(matrix[:3, :3])
    eye, (x, y, z) = -axes @ matrix[:3, 3], axes.T
    return tuple(eye), tuple(x), tuple(flip * y), tuple(-flip * z)


class Camera(Settings):
    """An immutable camera. Make one with `look_at`, `orbit`, `from_opencv` or `from_opengl`."""

    @staticmethod
    def look_at(
        eye: Any,
        target: Any,
        up: Any = (0, 1, 0),
        fov: float = 30,
        ortho_height: float | None = None,
    ) -> Camera:
        """`fov` is vertical, in degrees. `ortho_height`, in world units, makes it orthographic.

        `replace` also takes `azimuth`, `elevation` and `distance`, which move the eye round the
        target.
        """
        return LookAt(eye, target, up, fov, ortho_height)

    @staticmethod
    def orbit(
        azimuth: float = 0,
        elevation: float = 0,
        *,
        fov: float = 30,
        zoom: float = 1,
        orthographic: bool = False,
        tight: bool = False,
    ) -> Camera:
        """Frames the scene from a direction in degrees: azimuth 0 is +Z, and 90 is +X.

        It frames the scene's bounding sphere, so a turntable keeps one scale. `tight` fills the
        picture with this one view instead.
        """
        return Orbit(azimuth, elevation, fov, zoom, orthographic, tight)

    @staticmethod
    def from_opencv(K: Any, world_to_camera: Any) -> Camera:
        """x right, y down, z forward. `K` is in pixels, with their centres at whole numbers."""
        return OpenCV(K, world_to_camera)

    @staticmethod
    def from_opengl(view: Any, projection: Any) -> Camera:
        """From OpenGL's 4x4 matrices, acting on columns. It clips at their near and far planes."""
        return OpenGL(view, projection)

    def shot(self, scene: Snapshot, size: tuple[int, int]) -> Shot:
        """Where this camera stands for a scene, and how it projects."""
        raise TypeError("make a camera with Camera.look_at, orbit, from_opencv or from_opengl")


@dataclass(frozen=True)
class LookAt(Camera, name="look_at"):
    eye: Vector
    target: Vector
    up: Vector = (0, 1, 0)
    fov: float = 30
    ortho_height: float | None = None

    def __post_init__(self) -> None:
        self._set(**{key: numbers(getattr(self, key), key, 3) for key in ("eye", "target", "up")})
        self._set(fov=_field(self.fov))
        if self.ortho_height is not None:
            self._set(ortho_height=_positive(self.ortho_height, "ortho_height"))
        self._axes()

    def _axes(self) -> tuple[Vector, Vector, Vector]:
        if self.eye == self.target:
            raise ValueError(f"the camera's eye and target are the same point, {self.eye}")
        forward = unit(combine((1, self.target), (-1, self.eye)), "the camera's view")
        across = cross(forward, unit(self.up, "the camera's up"))
        if math.hypot(*across) < 1e-9:
            raise ValueError(
                f"the camera looks along its up vector {self.up}; give an up across the view"
            )
        right = unit(across, "right")
        return right, cross(right, forward), forward

    def _derived(self) -> dict[str, Any]:
        offset = combine((1, self.eye), (-1, self.target))
        return {**angles_of(offset), "distance": math.hypot(*offset)}

    def _from_derived(self, **values: Any) -> dict[str, Any]:
        away = from_angles(*(number(values[key], key) for key in ("azimuth", "elevation")))
        return {"eye": combine((1, self.target), (_positive(values["distance"], "distance"), away))}

    def shot(self, scene: Snapshot, size: tuple[int, int]) -> Shot:
        half = self.ortho_height / 2 if self.ortho_height else math.tan(math.radians(self.fov / 2))
        return Shot(self.eye, *self._axes(), _centred(half, size), size, bool(self.ortho_height))


@dataclass(frozen=True)
class Orbit(Camera, name="orbit"):
    azimuth: float = 0
    elevation: float = 0
    fov: float = 30
    zoom: float = 1
    orthographic: bool = False
    tight: bool = False

    def __post_init__(self) -> None:
        self._set(
            azimuth=number(self.azimuth, "azimuth"),
            elevation=number(self.elevation, "elevation"),
            fov=_field(self.fov),
            zoom=_positive(self.zoom, "zoom"),
            orthographic=bool(self.orthographic),
            tight=bool(self.tight),
        )

    def shot(self, scene: Snapshot, size: tuple[int, int]) -> Shot:
        forward = combine((-1, from_angles(self.azimuth, self.elevation)))
        right = from_angles(self.azimuth + 90, 0)
        up = cross(right, forward)
        aspect = size[0] / size[1]
        half = math.tan(math.radians(self.fov / 2))
        # The frustum that the scene must fit, as the slopes of its sides. Lengths are in radii.
        rise = 0 if self.orthographic else half / _MARGIN
        run = rise * aspect
        sides = [(right, 1, run), (right, -1, run), (up, 1, rise), (up, -1, rise), (up, 0, 1)]
        planes = [combine((sign, axis), (-slope, forward)) for axis, sign, slope in sides]
        if self.tight:
            framing = scene.last_framing
            if framing is None or framing[0] != planes:
                framing = scene.last_framing = (planes, scene.world.support(planes))
            east, west, north, south, front = framing[1]
        else:
            east, west, north, south, front = (math.hypot(*plane) for plane in planes)
        needed = max((east + west) / aspect, north + south, 1e-3) / 2
        distance = max(0 if self.orthographic else needed / rise, front + 0.1)
        if self.orthographic:
            half = needed * _MARGIN * scene.world.radius
        offset = combine(
            ((east - west) / 2, right), ((north - south) / 2, up), (-distance, forward)
        )
        eye = combine((1, scene.world.centre), (scene.world.radius, offset))
        return Shot(
            eye, right, up, forward, _centred(half / self.zoom, size), size, self.orthographic
        )


@dataclass(frozen=True)
class OpenCV(Camera, name="opencv"):
    K: tuple[Vector, ...]
    world_to_camera: tuple[Vector, ...]

    def __post_init__(self) -> None:
        self._set(K=_matrix(self.K, "K", (3, 3)))
        self._set(world_to_camera=_rigid(self.world_to_camera, "world_to_camera"))
        if self.K[2] != (0, 0, 1) or self.K[0][0] * self.K[1][1] == 0:
            raise ValueError("K must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]] with fx, fy not 0")

    def shot(self, scene: Snapshot, size: tuple[int, int]) -> Shot:
        (fx, skew, cx), (shear, fy, cy), last = self.K
        intrinsics = (fx, skew, cx + 0.5, shear, fy, cy + 0.5, *last)
        return Shot(*_pose(self.world_to_camera, -1), intrinsics, size)


@dataclass(frozen=True)
class OpenGL(Camera, name="opengl"):
    view: tuple[Vector, ...]
    projection: tuple[Vector, ...]

    def __post_init__(self) -> None:
        self._set(view=_rigid(self.view, "view"))
        self._set(projection=_matrix(self.projection, "projection", (4, 4)))
        x, y, z, w = self.projection
        if w not in ((0, 0, -1, 0), (0, 0, 0, 1)) or x[0] * y[1] == 0 or z[2] >= 0:
            raise ValueError(
                "projection must be an OpenGL perspective or orthographic matrix, with last row "
                "(0, 0, -1, 0) or (0, 0, 0, 1); transpose one that is stored by columns"
            )

    def shot(self, scene: Snapshot, size: tuple[int, int]) -> Shot:
        eye, right, up, forward = _pose(self.view, 1)
        x, y, z, w = self.projection
        orthographic = w[3] == 1
        if orthographic:
            shift, near, far = (x[3], y[3]), (z[3] + 1) / z[2], (z[3] - 1) / z[2]
            back = min(near, 0)  # Rays start at the eye, so it moves behind a negative near plane.
            eye, near, far = combine((1, eye), (back, forward)), near - back, far - back
        else:
            shift, near = (-x[2], -y[2]), z[3] / (z[2] - 1)
            far = z[3] / (z[2] + 1) if z[2] < -1 else math.inf
        a, b = size[0] / 2, size[1] / 2
        rows = (a * x[0], -a * x[1], a * (1 + shift[0]), -b * y[0], b * y[1], b * (1 - shift[1]))
        return Shot(eye, right, up, forward, (*rows, 0, 0, 1), size, orthographic, near, far)


DEFAULT_CAMERA = Orbit(30, 15, tight=True)


def checked_size(size: Any) -> tuple[int, int]:
    """(width, height) from an int or a pair."""
    sides = numbers(size, "size", 2) if np.ndim(size) else (size, size)
    width, height = (whole(side, "size", 1, native.Camera.MAX_SIDE) for side in sides)
    if width * height > MAX_PIXELS:
        raise ValueError(f"size is {width}x{height}; the limit is {MAX_PIXELS:,} pixels")
    return width, height


def resolve(camera: Camera | None, scene: Any, size: Any) -> Shot:
    """The shot that a camera, or the default one, takes of a scene."""
    if not isinstance(camera, Camera | None):
        raise TypeError(f"camera must be an ink.Camera, such as Camera.orbit(30, 15): {camera!r}")
    sides = checked_size(size)
    return (camera or DEFAULT_CAMERA).shot(snapshot_of(scene), sides)
