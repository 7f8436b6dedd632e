"""Back faces, moved towards the eye."""

from __future__ import annotations

from typing import Any

from inkcast.outlines.common import COLOR, DARKEN, WIDTH, ink_color
from inkcast.shading.compile import Ink
from inkcast.shading.inputs import Inputs
from inkcast.shading.layer import layer
from inkcast.shading.params import param


@layer("ink")
def zbias(
    s: Inputs,
    *,
    width: Any = WIDTH,
    color: Any = COLOR,
    darken: Any = DARKEN,
    bias: float | None = param(
        None,
        (0, 100),
        "If given, how far every back face moves, in pixel widths, in place of `width`.",
        kind="setting",
        limits=(0, 1e6),
    ),
) -> Ink:
    """Back faces, drawn in ink and moved towards the eye, so that they show inside silhouettes.

    With a width, each is moved just far enough to give it (Raskar and Cohen 1999), and borders get
    the line too. With one bias for all, the line swells wherever the object is thin.
    """
    return Ink("zbias", ink_color(s, color, darken), width, {"bias": -1 if bias is None else bias})
