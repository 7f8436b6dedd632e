"""Ink where the surface turns away from the eye."""

from __future__ import annotations

from typing import Any

from inkcast import sl
from inkcast.outlines.common import COLOR, DARKEN, ink_color
from inkcast.shading.inputs import Inputs
from inkcast.shading.layer import layer
from inkcast.shading.params import param


@layer("coat")
def view(
    s: Inputs,
    under: sl.Expr,
    *,
    threshold: Any = param(0.25, (0, 1), "The N·V under which there is ink."),
    width: Any = param(
        None,
        (0, 8),
        "If given, the line's width in pixels, in place of `threshold`.",
        kind="number",
        limits=(0, None),
    ),
    color: Any = COLOR,
    darken: Any = DARKEN,
) -> sl.Expr:
    """Ink where N·V is small. It lies inside the silhouette, and misses those of flat faces.

    With a threshold the line swells where the surface is flat. With a width, N·V is divided by
    its gradient in the picture: near a smooth silhouette (N·V)² grows linearly with the distance
    from it, so that distance is N·V / (2 |∇N·V|).
    """
    facing = sl.dot(s.normal, s.view)
    if width is not None:
        threshold = sl.min(2 * width * sl.slope(facing), 0.7)
        inside = sl.step(facing, threshold) * (width > 0)
    else:
        inside = sl.step(facing, threshold) * (threshold > 0)
    return sl.mix(under, ink_color(s, color, darken), inside)
