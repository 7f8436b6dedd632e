"""Lights."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from inkcast._core import scene as native
from inkcast.checks import number, numbers
from inkcast.color import ColorLike, as_color
from inkcast.scene.camera import Shot
from inkcast.scene.settings import Settings
from inkcast.scene.vectors import Vector, angles_of, combine, from_angles, unit

MAX_LIGHTS = 256


class Light(Settings):
    """An immutable light."""

    color: Any
    intensity: Any

    def _check_power(self) -> None:
        self._set(color=as_color(self.color, "a light's color"))
        if self.intensity is not None:
            self._set(intensity=number(self.intensity, "intensity", 0))

    def native(self, shot: Shot, world: native.World, shadows: bool) -> native.Light:
        """The light as C++ takes it."""
        raise TypeError(f"{self!r} comes from no direction")


@dataclass(frozen=True)
class Ambient(Light, name="ambient"):
    """Light from all around, which a shader reads as `s.ambient`."""

    color: ColorLike = 0.15
    _: KW_ONLY
    intensity: float = 1

    def __post_init__(self) -> None:
        self._check_power()


@dataclass(frozen=True)
class Sun(Light, name="sun"):
    """A distant light. `direction` points to it.

    With `follow_camera`, the direction's axes are the camera's: x right, y up, z to the eye.
    `softness` is the sun's angular radius in degrees, which blurs its shadows. `replace` also
    takes `azimuth` and `elevation`.
    """

    direction: Any
    color: ColorLike = 1
    _: KW_ONLY
    intensity: float = 1
    softness: float = 0
    shadows: bool = True
    follow_camera: bool = False

    def __post_init__(self) -> None:
        self._check_power()
        self._set(
            direction=numbers(self.direction, "direction", 3),
            softness=number(self.softness, "softness", 0, 60),
            shadows=bool(self.shadows),
            follow_camera=bool(self.follow_camera),
        )
        unit(self.direction, "the sun's direction")

    def _derived(self) -> dict[str, Any]:
        return angles_of(self.direction)

    def _from_derived(self, **values: Any) -> dict[str, Any]:
        return {"direction": from_angles(*(number(values[k], k) for k in ("azimuth", "elevation")))}

    def world_direction(self, shot: Shot) -> Vector:
        """The unit vector to the light, in the world."""
        x, y, z = unit(self.direction, "the sun's direction")
        if self.follow_camera:
            return combine((x, shot.right), (y, shot.up), (-z, shot.forward))
        return x, y, z

    def native(self, shot: Shot, world: native.World, shadows: bool) -> native.Light:
        color = combine((self.intensity, self.color))  # type: ignore[arg-type]
        spread = math.tan(math.radians(self.softness))
        return native.Light(0, self.world_direction(shot), spread, color, shadows and self.shadows)


@dataclass(frozen=True, kw_only=True)
class _Lamp(Light):
    intensity: float | None = None
    range: float | None = None
    decay: float = 2
    radius: float = 0
    shadows: bool = True

    def __post_init__(self) -> None:
        self._check_power()
        self._set(
            position=numbers(self.__dict__["position"], "position", 3),
            range=None if self.range is None else number(self.range, "range", 0),
            decay=number(self.decay, "decay", 0, 8),
            radius=number(self.radius, "radius", 0),
            shadows=bool(self.shadows),
        )

    def _cone(self) -> tuple[Vector, float, float] | tuple[()]:
        return ()

    def native(self, shot: Shot, world: native.World, shadows: bool) -> native.Light:
        position = self.__dict__["position"]
        # C++ takes the distance at which the light has just its colour.
        if self.intensity is None:
            power, reach = 1.0, math.dist(position, world.centre)
            if reach < world.radius / 3:  # The centre may be empty, as in a room.
                clear = 0.9 * world.clearance(position, world.radius / 3)
                reach = max(reach, clear, 1e-6 * world.radius)
        else:
            power, reach = self.intensity, 1.0
        cone = self._cone()
        return native.Light(
            2 if cone else 1,
            position,
            self.radius,
            combine((power, self.color)),
            shadows and self.shadows,
            reach,
            self.range or 0,
            self.decay,
            *cone,
        )


@dataclass(frozen=True)
class PointLight(_Lamp, name="point"):
    """A light at a point, which dims as distance to the power `decay`.

    With no `intensity` it has its `color` at the scene's centre, whatever the scene's scale; in an
    empty middle, as of a room, it has that near the nearest surface. With one, it has `color` x
    `intensity` at a distance of 1. It fades to nothing at `range`. A `radius` softens its shadows.
    """

    position: Any
    color: ColorLike = 1


@dataclass(frozen=True)
class SpotLight(_Lamp, name="spot"):
    """A PointLight that shines along `direction`, fading from `inner` to `outer` degrees off it."""

    position: Any
    direction: Any
    color: ColorLike = 1
    _: KW_ONLY
    inner: float | None = None
    outer: float = 30

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(direction=numbers(self.direction, "direction", 3))
        self._set(outer=number(self.outer, "outer", 0, 180))
        if self.inner is not None:
            self._set(inner=number(self.inner, "inner", 0, self.outer))
        self._cone()

    def _cone(self) -> tuple[Vector, float, float]:
        inner = 0.8 * self.outer if self.inner is None else self.inner
        axis = unit(self.direction, "the spot light's direction")
        return axis, math.cos(math.radians(inner)), math.cos(math.radians(self.outer))


DEFAULT_LIGHTS = (Sun(from_angles(-38, 38), intensity=0.85, follow_camera=True), Ambient())


def as_lights(lights: Any) -> tuple[Light, ...]:
    """One light, several, or None for the default ones, as a tuple."""
    if lights is None:
        return DEFAULT_LIGHTS
    every = tuple(lights) if isinstance(lights, Iterable) else (lights,)
    if not all(isinstance(light, Light) for light in every):
        raise TypeError(
            f"lights must be a Sun, PointLight, SpotLight or Ambient, or a list of them: {lights!r}"
        )
    if len(every) > MAX_LIGHTS:
        raise ValueError(f"there are {len(every)} lights; the limit is {MAX_LIGHTS}")
    return every
