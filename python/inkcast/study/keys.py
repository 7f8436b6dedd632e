"""What the key of an axis names, and how it changes a camera or a light."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NoReturn, TypeVar

from inkcast import checks
from inkcast.scene.camera import DEFAULT_CAMERA
from inkcast.scene.lights import Ambient, Light, as_lights
from inkcast.scene.settings import Settings
from inkcast.shading.layer import UnknownParameter
from inkcast.shading.style import Style
from inkcast.study.scenes import LOAD_OPTIONS

_Staged = TypeVar("_Staged", bound=Settings)
# The keys that take a colour, other than a style's.
COLOR_KEYS = ("background", "light.color", "ambient.color")


class Level(IntEnum):
    SCENE = 0
    CAMERA = 1
    LIGHT = 2
    STYLE = 3


_WHOLE = {
    "scene": Level.SCENE,
    **{f"scene.{name}": Level.SCENE for name in LOAD_OPTIONS},
    "camera": Level.CAMERA,
    "lights": Level.LIGHT,
    "style": Level.STYLE,
}
# These name a style's parameter instead, if it has one of that name.
OPTIONS = {
    **dict.fromkeys(LOAD_OPTIONS, Level.SCENE),
    "samples": Level.CAMERA,
    "shadows": Level.LIGHT,
    "background": Level.LIGHT,
}
_PREFIXES = {"camera": Level.CAMERA, "light": Level.LIGHT, "ambient": Level.LIGHT}


def has(style: Style, key: str) -> bool:
    """Whether a key names one of a style's parameters."""
    return any(
        key in (at.name, f"{at.layer.name}.{at.name}", at.key, ".".join((*at.parts, at.name)))
        for at in style.places()
    )


def level_of(key: str, styles: list[Style]) -> Level:
    """The level of the setting that a key names."""
    if key in _WHOLE:
        return _WHOLE[key]
    prefix, dot, _ = key.partition(".")
    level = _PREFIXES.get(prefix) if dot else OPTIONS.get(key)
    if level is None or any(has(style, key) for style in styles):
        return Level.STYLE
    return level


def changed(staged: _Staged, prefix: str, settings: dict[str, Any]) -> _Staged:
    """A camera or a light with the settings that begin with `prefix`."""
    changes = {k.removeprefix(prefix): v for k, v in settings.items() if k.startswith(prefix)}
    derived = staged._derived()
    for name in (name for name in changes if name in derived):
        for field in staged._from_derived(**derived).keys() & changes.keys():
            raise ValueError(
                f"{prefix + name!r} would override {prefix + field!r}: give either the {field}, "
                f"or its {' and '.join(derived)}"
            )
    return staged.replace(**changes) if changes else staged


def changed_lights(lights: Any, settings: dict[str, Any]) -> tuple[Light, ...]:
    """The lights with "light.*" set on the first that has a direction, and "ambient.*" too."""
    every = list(as_lights(lights))
    for prefix in ("light.", "ambient."):
        if keys := [key for key in settings if key.startswith(prefix)]:
            kinds = [isinstance(light, Ambient) for light in every]
            if (prefix == "ambient.") not in kinds:
                raise ValueError(f"{keys[0]} has no such light to change")
            at = kinds.index(prefix == "ambient.")
            every[at] = changed(every[at], prefix, settings)
    return tuple(every)


def refuse(key: str, styles: list[Style]) -> NoReturn:
    """Raises the error for a key that names nothing."""
    if key == "size":
        raise UnknownParameter(
            "size cannot be swept, as a sweep's pictures are all of one size; "
            "make a sweep for each size"
        )
    sun, ambient = as_lights(None)
    owners: dict[str, Any] = {"camera": DEFAULT_CAMERA, "light": sun, "ambient": ambient}
    staged = [f"{prefix}.{name}" for prefix, each in owners.items() for name in each.params]
    places = [place for style in styles for place in style.places()]
    known = [f"{at.layer.name}.{at.name}" if "." in key else at.name for at in places]
    known += [*(staged if "." in key else ()), *_WHOLE, *OPTIONS]
    advice = checks.nearest(key, known)
    if meant := [repr(each) for each in staged if each.endswith(f".{key}")]:
        advice = f"did you mean {' or '.join(meant)}? {advice[advice.index('There are') :]}"
    raise UnknownParameter(f"there is no parameter {key!r}: {advice}")
