"""What the surface styles share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.params import param
from inkcast.sl import Expr

# What a shader receives for a parameter that is a Ramp.
Curve: TypeAlias = Callable[[Any], Expr]

COLOR = param(None, doc="Replaces the material's albedo.", kind="color")


def albedo(s: Inputs, color: Expr | None) -> Expr:
    """k_d: a style's own `color` if it has one, or else the material's."""
    return s.albedo if color is None else color


def arriving(light: LightInputs) -> Expr:
    """A light's colour at the sample, shadows apart."""
    return light.color * light.attenuation
