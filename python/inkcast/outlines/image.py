"""Edges found in the picture."""

from __future__ import annotations

from typing import Any

from inkcast.outlines.common import COLOR, DARKEN, WIDTH, ink_color
from inkcast.shading.compile import Ink
from inkcast.shading.inputs import Inputs
from inkcast.shading.layer import layer
from inkcast.shading.params import param

DEPTH = param(
    3.0,
    (1, 20),
    "The least jump from the tangent plane, in pixel widths.",
    kind="setting",
    limits=(0, None),
)
OBJECTS = param(True, doc="Whether to draw where two objects meet.")
MATERIALS = param(True, doc="Whether to draw where two materials of one object meet.")


@layer("ink")
def image(
    s: Inputs,
    *,
    width: Any = WIDTH,
    color: Any = COLOR,
    darken: Any = DARKEN,
    depth: float = DEPTH,
    angle: float = param(
        35.0,
        (10, 180),
        "The least jump of the normal, in degrees.",
        kind="setting",
        limits=(0, 180),
    ),
    objects: bool = OBJECTS,
    materials: bool = MATERIALS,
) -> Ink:
    """Lines where neighbouring pixels jump in depth, normal, object or material.

    Depth is measured from each pixel's tangent plane, so a steep surface draws no line. The line
    is centred on the jump. It finds creases and intersections, which a hull misses.
    """
    settings = {"depth": depth, "angle": angle, "objects": objects, "materials": materials}
    return Ink("image", ink_color(s, color, darken), width, settings)
