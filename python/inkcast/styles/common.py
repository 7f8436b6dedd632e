"""What the surface styles share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from inkcast import sl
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


def reached(s: Inputs, light: LightInputs) -> Expr:
    """A highlight's mask: 0 in shadow, and on the far side even when no shadows are cast."""
    return light.shadow * (sl.dot(s.normal, light.direction) > 0)


def object_position(s: Inputs) -> Expr:
    """The sample along its object's own axes, within -1 to 1."""
    offset = (s.position - s.object.position) / s.object.radius
    return sl.vec3(
        *(sl.dot(offset, axis) for axis in (s.object.right, s.object.up, s.object.forward))
    )


def surface_uv(s: Inputs) -> Expr:
    """The mesh's UVs or, where it has none, a slanted projection that stays fixed to the object."""
    p = object_position(s)
    return s.attribute("uv", 0.5 + 0.4 * sl.vec2(p.x + 0.6 * p.z, p.y + 0.35 * p.z))
