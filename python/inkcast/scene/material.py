"""What a surface is made of, whatever the style that draws it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from inkcast.color import RGB, ColorLike, as_color
from inkcast.scene.texture import Texture, as_texture

ALPHA_MODES = ("opaque", "mask", "blend")
LIGHT_GREY: RGB = (0.7, 0.7, 0.7)


def _number(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    if not isinstance(value, int | float | np.number) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, got {value!r}")
    if not low <= float(value) <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, got {value!r}")
    return float(value)


def _alpha_mode_of(texture: Texture) -> str:
    pixels = texture.pixels
    alpha, solid = pixels[..., 3], 255 if pixels.dtype == np.uint8 else 1
    if alpha.min() >= 0.98 * solid:
        return "opaque"
    # A cut-out is part-transparent only along its smoothed edge.
    visible = np.count_nonzero(alpha > 0.02 * solid)
    partial = visible - np.count_nonzero(alpha >= 0.98 * solid)
    return "mask" if visible < alpha.size and partial <= 0.25 * visible else "blend"


class Material:
    """An immutable surface description. Albedo is `color` x `texture` x the mesh's colours.

    An unstated `color` is light grey, or white under a texture. An unstated `alpha_mode` is
    "blend" if `opacity` is below 1, and otherwise follows the texture: "mask" for a cut-out,
    "blend" for a translucent one. `maps` holds further textures by name: "normal" and "emission"
    (times the colour `emission`) are applied, and a shader reads any with `s.map(name)`.
    `style` draws the material when `render` is given none.
    """

    name: str
    color: RGB
    has_color: bool
    texture: Texture | None
    opacity: float
    alpha_cutoff: float
    double_sided: bool
    unlit: bool
    emission: RGB
    normal_scale: float
    style: Any
    _stated: dict[str, Any]

    def __init__(
        self,
        color: ColorLike | None = None,
        texture: Any = None,
        *,
        name: str = "",
        opacity: float = 1.0,
        alpha_mode: str | None = None,
        alpha_cutoff: float = 0.5,
        double_sided: bool = True,
        unlit: bool = False,
        emission: ColorLike | None = None,
        normal_scale: float = 1.0,
        maps: Mapping[str, Any] | None = None,
        style: Any = None,
        extras: Mapping[str, Any] | None = None,
    ) -> None:
        if alpha_mode is not None and alpha_mode not in ALPHA_MODES:
            raise ValueError(f"alpha_mode must be one of {ALPHA_MODES}, got {alpha_mode!r}")
        stated: dict[str, Any] = {
            "color": None if color is None else as_color(color, "color"),
            "texture": None if texture is None else as_texture(texture),
            "name": str(name),
            "opacity": _number(opacity, "opacity", 0, 1),
            "alpha_mode": alpha_mode,
            "alpha_cutoff": _number(alpha_cutoff, "alpha_cutoff", 0),
            "double_sided": bool(double_sided),
            "unlit": bool(unlit),
            "emission": None if emission is None else as_color(emission, "emission"),
            "normal_scale": _number(normal_scale, "normal_scale"),
            "maps": {str(key): as_texture(value) for key, value in (maps or {}).items()},
            "style": style,
            "extras": dict(extras or {}),
        }
        self.__dict__.update(
            {key: value for key, value in stated.items() if not hasattr(Material, key)},
            color=stated["color"] or (LIGHT_GREY if texture is None else (1.0, 1.0, 1.0)),
            has_color=color is not None,
            emission=stated["emission"] or (float("emission" in stated["maps"]),) * 3,
            _stated=stated,
        )

    @cached_property
    def alpha_mode(self) -> str:
        """One of "opaque", "mask" and "blend"."""
        if self._stated["alpha_mode"] is not None:
            return str(self._stated["alpha_mode"])
        if self.opacity < 1:
            return "blend"
        return "opaque" if self.texture is None else _alpha_mode_of(self.texture)

    @property
    def maps(self) -> Mapping[str, Texture]:
        """Further textures, by name."""
        return MappingProxyType(self._stated["maps"])

    @property
    def extras(self) -> Mapping[str, Any]:
        """What a file said beyond the common fields, such as a VRM's "mtoon" settings."""
        return MappingProxyType(self._stated["extras"])

    def replace(self, **changes: Any) -> Material:
        """A copy with some of the constructor's arguments changed."""
        return Material(**{**self._stated, **changes})

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a Material is immutable; use material.replace({name}=...)")

    def __repr__(self) -> str:
        color = ", ".join(f"{part:.3g}" for part in self.color)
        texture = f", texture={self.texture!r}" if self.texture else ""
        return f"Material(name={self.name!r}, color=({color}){texture})"
