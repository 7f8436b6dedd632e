"""The inverted hull."""

from __future__ import annotations

from typing import Any

from inkcast.outlines.common import COLOR, DARKEN, WIDTH, ink_color
from inkcast.shading.compile import Ink
from inkcast.shading.inputs import Inputs
from inkcast.shading.layer import layer
from inkcast.shading.params import param


@layer("ink")
def hull(
    s: Inputs,
    *,
    width: Any = WIDTH,
    color: Any = COLOR,
    darken: Any = DARKEN,
    unit: str = param(
        "pixel",
        doc="Of `width`: pixels, world units, or the picture's height.",
        choices=("pixel", "world", "screen"),
    ),
    scale: Any = param(
        1.0, (0, 2), "Multiplies the width: give a map or an attribute.", geometric=True
    ),
) -> Ink:
    """The back of a shell pushed out from the surface, which shows around every silhouette.

    The shell has round corners, so the line is closed and even on hard-edged models too. Borders
    and cut-outs get a line as well.
    """
    pixels_per_unit = {"pixel": 1, "world": 1 / s.pixel_size, "screen": s.resolution.y}[unit]
    return Ink("hull", ink_color(s, color, darken), width * scale * pixels_per_unit)
