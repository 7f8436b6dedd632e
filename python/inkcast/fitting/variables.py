"""The parameters to fit, as one vector of numbers with bounds."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from inkcast import checks, sl
from inkcast._core.expr import Expr
from inkcast.scene.lights import Ambient, Light, Sun
from inkcast.shading.params import Value
from inkcast.shading.style import Place, Style

MAX_NUMBERS = 256
LIGHT_KEYS = tuple(
    f"light.{name}" for name in ("direction", "azimuth", "elevation", "color", "intensity")
)
_ROLES = ("surface", "coat")


class Variable(NamedTuple):
    """One number. Those that are `ordered` rise from one to the next, as a ramp's stops do."""

    name: str
    key: str
    start: float
    low: float
    high: float
    ordered: bool = False


def _obstacle(place: Place) -> str | None:
    """Why a parameter cannot be fitted, if it cannot."""
    value, declared = place.layer.values[place.name], place.layer.factory.declared[place.name]
    if place.layer.role not in _ROLES:
        return f"{place.layer.name} is not part of the surface's shader, so it has no derivative"
    if value.numbers:
        return None
    if value.shown is None:
        if declared.kind == "color" or (declared.kind == "number" and declared.range):
            return None
        example = "(0.2, 0.6)" if declared.kind == "numbers" else "0.5"
        return f"it is None; give it a starting value, as in style.replace({place.name}={example})"
    if value.kind == "ramp":
        return "this ramp is a table of colours; start from one with stops, such as Ramp.bands(5)"
    return f"its value, {value.shown!r}, is not a continuous number or colour; try ink.sweep"


def _of_place(key: str, place: Place) -> list[Variable]:
    declared, value = place.layer.factory.declared[place.name], place.layer.values[place.name]
    if value.shown is None:
        value = declared.check(sum(declared.range or (0, 1)) / 2, key)
    if value.kind == "ramp":
        return [
            Variable(f"{key}.{label}", key, number, low, high, label.startswith("position"))
            for label, number, (low, high) in zip(
                value.shown.labels, value.numbers, value.shown.ranges, strict=True
            )
        ]
    low, high = declared.limits
    span = declared.range or (-math.inf if low is None else low, math.inf if high is None else high)
    if value.kind == "color" and not declared.range:
        span = (0, max(1, *value.numbers))
    ends = {"color": (".r", ".g", ".b"), "vector": (".x", ".y", ".z", ".w"), "number": ("",)}
    labels = ends.get(value.kind) or [f"[{k}]" for k in range(len(value.numbers))]
    return [
        Variable(key + label, key, number, *span)
        for label, number in zip(labels, value.numbers, strict=False)
    ]


def _of_light(key: str, light: Light | None) -> list[Variable]:
    if light is None:
        raise ValueError(f"{key} cannot be fitted: there is no light but Ambient")
    if key == "light.color":
        top = max(1, *light.color)
        return [
            Variable(f"{key}.{c}", key, v, 0, top) for c, v in zip("rgb", light.color, strict=True)
        ]
    if not isinstance(light, Sun):
        raise ValueError(f"{key} cannot be fitted: the first light is {light!r}, not a Sun")
    if key == "light.intensity":
        return [Variable(key, key, light.intensity, 0, max(4, 2 * light.intensity))]
    azimuth, elevation = light.params["azimuth"], light.params["elevation"]
    # The range is wider than a turn, so that no direction lies at its end.
    angles = [
        Variable("light.azimuth", key, azimuth, azimuth - 270, azimuth + 270),
        Variable("light.elevation", key, elevation, -90, 90),
    ]
    return [each for each in angles if key in (each.name, "light.direction")]


def _within(variable: Variable, span: Any) -> Variable:
    if span is not None:
        low, high = checks.numbers(span, f"the range of {variable.key}", 2)
        variable = variable._replace(low=low, high=high)
    if not variable.low < variable.high:
        raise ValueError(
            f"the range of {variable.key} must be (low, high) with low < high, "
            f"got {(variable.low, variable.high)}"
        )
    return variable._replace(start=min(max(variable.start, variable.low), variable.high))


class Variables(Sequence[Variable]):
    """The numbers of some of a style's parameters, and of its first light's.

    `params` is a key or several, {key: (low, high) or None}, or None for all that can be fitted.
    """

    def __init__(self, style: Style, lights: tuple[Light, ...], params: Any) -> None:
        if params is None:
            params = [
                place.key if len(style.layers) > 1 or style.parts else place.name
                for place in style.places()
                if place.layer.role in _ROLES and place.layer.values[place.name].numbers
            ]
        if not isinstance(params, Iterable):
            raise TypeError(f"params must be a list of parameters' names, got {params!r}")
        if not isinstance(params, Mapping):
            params = dict.fromkeys([params] if isinstance(params, str) else params)
        self.style, self.lights = style, lights
        self.light = self.first_light(lights)
        self._all: list[Variable] = []
        self._places: dict[str, list[Place]] = {}
        for key, span in params.items():
            self._all += [_within(variable, span) for variable in self._read(key)]
        self._check_count()
        self.start = np.array([each.start for each in self])
        self.low = np.array([each.low for each in self])
        self.high = np.array([each.high for each in self])
        for bound in (self.low, self.high):  # A range that the style refuses fails here, at once.
            self.applied(np.where(np.isfinite(bound), bound, self.start))

        # Replacing makes a new Value in each place, by which a graph's parameters are recognised.
        self.style, self.lights = self.applied(self.start)
        self.light = self.first_light(self.lights)
        self._key_of = {
            id(place.layer.values[place.name]): key
            for key in self._places
            for place in self.style.find(key)
        }

    @staticmethod
    def first_light(lights: Sequence[Light]) -> Light | None:
        """The light that the keys "light.*" mean."""
        return next((each for each in lights if not isinstance(each, Ambient)), None)

    def _read(self, key: str) -> list[Variable]:
        if key in LIGHT_KEYS:
            return _of_light(key, self.light)
        if str(key).startswith("light.") and not any(p.key == key for p in self.style.places()):
            raise ValueError(f"{key} cannot be fitted: {checks.nearest(key, LIGHT_KEYS)}")
        places = self._places[key] = self.style.find(key)
        for place in places:
            if obstacle := _obstacle(place):
                raise ValueError(f"{key} cannot be fitted: {obstacle}")
        found = [_of_place(key, place) for place in places]
        if len({tuple(each.name for each in variables) for variables in found}) > 1:
            keys = ", ".join(repr(place.key) for place in places)
            raise ValueError(f"{key} has a different form in each part; fit {keys} apart")
        return found[0]

    def _check_count(self) -> None:
        names = [place.key for places in self._places.values() for place in places]
        names += [each.name for each in self if each.key in LIGHT_KEYS]
        if twice := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(f"params names {', '.join(twice)} twice")
        if not self._all:
            raise ValueError("there is nothing to fit: name a number, a colour or a ramp in params")
        if len(self) > MAX_NUMBERS:
            raise ValueError(f"params holds {len(self)} numbers; the limit is {MAX_NUMBERS}")

    def __len__(self) -> int:
        return len(self._all)

    def __getitem__(self, index: Any) -> Any:
        return self._all[index]

    def places_of(self, key: str) -> list[int]:
        """Where a parameter's numbers are in the vector."""
        return [k for k, each in enumerate(self._all) if each.key == key]

    @property
    def moves_light(self) -> bool:
        return any(each.name in ("light.azimuth", "light.elevation") for each in self._all)

    def applied(self, x: Any) -> tuple[Style, tuple[Light, ...]]:
        """The style and the lights with these numbers."""
        changes: dict[str, Any] = {}
        for key, (place, *_) in self._places.items():
            numbers = tuple(float(x[k]) for k in self.places_of(key))
            value = place.layer.values[place.name]
            if value.kind == "ramp":
                changes[key] = value.shown.with_numbers(numbers)
            else:
                changes[key] = numbers[0] if len(numbers) == 1 else numbers
        lights = self.lights
        if self.light is not None and (fields := self._light_fields([float(each) for each in x])):
            first = lights.index(self.light)
            lights = (*lights[:first], self.light.replace(**fields), *lights[first + 1 :])
        return self.style.replace(changes), lights

    def _light_fields(self, x: Sequence[Any]) -> dict[str, Any]:
        fields = {
            each.name.removeprefix("light."): number
            for each, number in zip(self._all, x, strict=True)
            if each.key in LIGHT_KEYS
        }
        if "color.r" in fields:
            fields["color"] = tuple(fields.pop(f"color.{c}") for c in "rgb")
        return fields

    def light_graphs(self) -> dict[str, Expr]:
        """The first light's "direction" and "color" in terms of the Param "x", where they vary."""
        fitted = self._light_fields([Expr.param("x", 1, k) for k in range(len(self))])
        if self.light is None or not fitted:
            return {}
        fields, graphs = {**self.light.params, **fitted}, {}
        if fitted.keys() & {"color", "intensity"}:
            power = fields["intensity"]
            graphs["color"] = Expr(fields["color"]) * (1 if power is None else power)
        if self.moves_light:
            around, up = sl.radians(fields["azimuth"]), sl.radians(fields["elevation"])
            x, y, z = sl.sin(around) * sl.cos(up), sl.sin(up), sl.cos(around) * sl.cos(up)
            right, top, forward = (Expr.input(f"camera.{k}", 3) for k in ("right", "up", "forward"))
            follows = fields["follow_camera"]
            graphs["direction"] = x * right + y * top - z * forward if follows else sl.vec3(x, y, z)
        return graphs

    def graphs_of(self, value: Value) -> list[Expr]:
        """The numbers of a value of `style`: from the Param "x" if it is fitted, else constants."""
        if id(value) not in self._key_of:
            return [Expr(number) for number in value.numbers]
        places = self.places_of(self._key_of[id(value)])
        numbers = [Expr.param("x", 1, k) for k in places]
        stops = sum(self._all[k].ordered for k in places)  # They come first, and push the next.
        return [*accumulate(numbers[:stops], sl.max), *numbers[stops:]]
