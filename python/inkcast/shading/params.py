"""A parameter's declaration, and what becomes of the values given for it."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from inkcast import checks
from inkcast._core.expr import Expr
from inkcast.color import as_color, is_color
from inkcast.scene.lights import as_lights
from inkcast.scene.texture import Texture, as_texture
from inkcast.shading.inputs import INPUTS, Reader

# Values of these kinds stay out of the tape, so a new one compiles nothing, and they can be fitted.
UNIFORM_KINDS = ("number", "color", "vector", "numbers", "ramp")
# Values of these kinds reach the function as plain Python. "auto" takes its kind from its value;
# "fixed" is one that a stored graph has built in.
PLAIN_KINDS = ("setting", "integer", "flag", "choice", "texture", "lights", "auto", "fixed")


class Value(NamedTuple):
    """A checked value: what `.params` shows, what the graph's shape depends on, and the rest."""

    shown: Any
    kind: str
    structure: Hashable
    numbers: tuple[float, ...] = ()


def _kind_of(value: Any, name: str) -> str:
    if isinstance(value, bool | np.bool_):
        return "flag"
    if isinstance(value, float | np.floating):
        return "number"
    if isinstance(value, Texture):
        return "texture"
    if isinstance(value, str):
        return "color" if value.startswith("#") or is_color(value) else "auto"
    if hasattr(value, "traced"):
        return "ramp"
    if isinstance(value, tuple | list | np.ndarray) and all(
        isinstance(part, int | float | np.number) for part in value
    ):
        is_place = re.search("dir|axis|pos|cent|offset|scale", name) or min(value, default=0) < 0
        if len(value) == 3 and not is_place:
            return "color"
        return "vector" if 2 <= len(value) <= 4 else "numbers"
    return "auto"


def _hashable(value: Any, label: str) -> Hashable:
    if isinstance(value, list | tuple):
        return tuple(_hashable(part, label) for part in value)
    if not isinstance(value, Hashable):
        raise ValueError(f"{label} cannot be a {type(value).__name__}; use a tuple or a Texture")
    return value


@dataclass(frozen=True)
class Param:
    """One parameter of a layer. `param` says what the fields mean."""

    default: Any
    range: tuple[float, float] | None = None
    doc: str = ""
    kind: str = ""
    choices: tuple[Any, ...] = ()
    limits: tuple[float | None, float | None] = (None, None)
    geometric: bool = False
    name: str = ""

    def named(self, name: str) -> Param:
        """This declaration under its name, with its kind settled."""
        return replace(self, name=name, kind=self.kind or _kind_of(self.default, name))

    def check(self, value: Any, label: str) -> Value:
        """Checks a value. `label` is what errors call the parameter."""
        kind = _kind_of(value, self.name) if self.kind == "auto" else self.kind
        if value is None and self.default is None:
            return Value(None, "auto", None)
        varies = callable(value) or isinstance(value, Texture | Expr)
        if varies and (kind in ("number", "color", "vector") or self.kind == kind == "auto"):
            # An Expr compares by building a graph, so it is keyed by a function that holds it.
            given = (lambda s: value) if isinstance(value, Expr) else value
            return Value(given, kind, given)
        if kind == "ramp":
            from inkcast.ramp import as_ramp

            ramp = as_ramp(value)
            return Value(ramp, kind, ramp.structure, ramp.numbers)
        if kind in UNIFORM_KINDS:
            shown, numbers = self._numeric(kind, value, label)
            return Value(shown, kind, (kind, numbers if self.geometric else len(numbers)), numbers)
        plain = self._plain(kind, value, label)
        return Value(plain, kind, None if kind == "lights" else _hashable(plain, label))

    def _numeric(self, kind: str, value: Any, label: str) -> tuple[Any, tuple[float, ...]]:
        if kind == "number":
            number = checks.number(value, label, *self.limits)
            return number, (number,)
        if kind == "color":
            color = as_color(value, label)
            return value if isinstance(value, str) else color, color
        sized = kind == "vector" and isinstance(self.default, Sequence | np.ndarray)
        if kind == "numbers" and np.ndim(value) == 0:
            value = (value,)
        numbers = checks.numbers(value, label, len(self.default) if sized else None)
        for number in numbers:
            checks.number(number, f"each of {label}", *self.limits)
        return numbers, numbers

    def _plain(self, kind: str, value: Any, label: str) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if kind == "setting":
            return checks.number(value, label, *self.limits)
        if kind == "integer":
            return checks.whole(value, label, *self.limits)
        if kind == "flag" and value not in (True, False):
            raise ValueError(f"{label} must be True or False, got {value!r}")
        if kind == "choice" and value not in self.choices:
            advice = checks.nearest(value, map(str, self.choices))
            raise ValueError(f"{label} cannot be {value!r}: {advice}")
        if kind == "fixed" and value is not self.default:
            raise ValueError(f"{label} is built into this stored shader; change it in the original")
        if kind == "texture" or (kind == "auto" and isinstance(value, PathLike)):
            return as_texture(value)
        return as_lights(value) if kind == "lights" else value


def param(
    default: Any,
    range: tuple[float, float] | None = None,
    doc: str = "",
    *,
    kind: str = "",
    choices: Sequence[Any] = (),
    limits: tuple[float | None, float | None] = (None, None),
    geometric: bool = False,
) -> Any:
    """Declares a shader's parameter, as its default: `edge=ink.param(0.3, (-1, 1), "...")`.

    `range` is the useful span, for sliders and `fit`; values outside `limits` are refused. `kind`
    follows from the default where it is not given (see UNIFORM_KINDS and PLAIN_KINDS), and a
    default of None makes the parameter optional. A `geometric` parameter decides where an outline
    lies, so variants that differ in it are drawn apart.
    """
    if kind and kind not in UNIFORM_KINDS + PLAIN_KINDS:
        advice = checks.nearest(kind, UNIFORM_KINDS + PLAIN_KINDS)
        raise ValueError(f"there is no kind {kind!r}: {advice}")
    if not kind and choices:
        kind = "choice"
    if not kind and type(default) is int:
        kind = "integer"
    return Param(default, range, doc, kind, tuple(choices), limits, geometric)


def traced(value: Value, label: str, components: Sequence[Any] | None = None) -> Any:
    """What the shader's function receives. Its numbers are the graph's Param named `label`."""
    shown, kind, _, numbers = value
    if components is None:
        components = [Expr.param(label, 1, k) for k in range(len(numbers))]
    if kind == "ramp":
        return shown.traced(components)
    if kind == "numbers":
        return tuple(components)
    if numbers:
        return Expr.join(components)
    if kind not in ("number", "color", "vector") and not (kind == "auto" and callable(shown)):
        return shown
    is_image = isinstance(shown, Texture)
    use = "color" if kind == "color" else "data"
    result = INPUTS.sample(shown, use) if is_image else Expr(shown(INPUTS))
    if kind == "color":
        return (result.rgb if result.size == 4 else result).sized(3, label)
    if kind == "number":
        is_map = is_image or (isinstance(shown, Reader) and shown.kind == "map")
        return result[0] if is_map else result.sized(1, label)
    return result
