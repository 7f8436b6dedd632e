"""The parameters that every outline has."""

from __future__ import annotations

from typing import Any

from inkcast._core.render import MAX_OUTLINE_WIDTH
from inkcast.shading.inputs import Inputs
from inkcast.shading.params import param

WIDTH = param(
    2.0, (0, 8), "In pixels of the picture.", limits=(0, MAX_OUTLINE_WIDTH), geometric=True
)
COLOR = param("#1b1820", doc="The ink's colour.", kind="color")
DARKEN = param(
    None,
    (0, 1),
    "If given, the ink is the surface's own colour, darkened by this much, in place of `color`.",
    kind="number",
    limits=(0, 1),
)


def ink_color(s: Inputs, color: Any, darken: Any) -> Any:
    """The colour that `color` and `darken` ask for."""
    # Squared, so that equal steps of `darken` look about equal.
    return color if darken is None else s.albedo * (1 - darken) ** 2
