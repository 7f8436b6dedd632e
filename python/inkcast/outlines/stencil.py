"""The hull, outside the object's own mask."""

from __future__ import annotations

from typing import Any

from inkcast.outlines.common import COLOR, DARKEN, WIDTH, ink_color
from inkcast.shading.compile import Ink
from inkcast.shading.inputs import Inputs
from inkcast.shading.layer import layer
from inkcast.shading.params import param


@layer("ink")
def stencil(
    s: Inputs,
    *,
    width: Any = WIDTH,
    color: Any = COLOR,
    darken: Any = DARKEN,
    mask: str = param(
        "object",
        doc="What the line keeps off: its own object, or everything in the scene.",
        choices=("object", "scene"),
    ),
) -> Ink:
    """A line round the outside of each object, with none where the object overlaps itself."""
    return Ink("stencil", ink_color(s, color, darken), width, {"whole": mask == "scene"})
