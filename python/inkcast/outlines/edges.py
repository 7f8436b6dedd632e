"""The strokes of `ink.lines`, over the picture."""

from __future__ import annotations

from typing import Any

from inkcast._core.lines import DEFAULT_SMOOTHING, MOST_SMOOTHING
from inkcast.drawing.kinds import DEFAULT_KINDS, THRESHOLDS, checked_kinds
from inkcast.outlines.common import COLOR, DARKEN, WIDTH, ink_color
from inkcast.shading.compile import Ink
from inkcast.shading.inputs import Inputs
from inkcast.shading.layer import layer
from inkcast.shading.params import param

KINDS = param(
    DEFAULT_KINDS, doc="One kind of line or several, as `ink.lines` takes them.", kind="auto"
)
CREASE_ANGLE = param(
    40.0, (10, 180), "Edges that bend by more degrees are creases.", kind="setting", limits=(0, 180)
)
THRESHOLD = param(
    1.0,
    (0, 10),
    "Multiplies the thresholds of the kinds that curvature defines.",
    kind="setting",
    limits=(0, None),
)
SMOOTHING = param(
    DEFAULT_SMOOTHING, (0, 20), "Passes of averaging over curvature.", limits=(0, MOST_SMOOTHING)
)
TAPER = param(
    0.0, (0, 40), "The pixels over which a stroke's ends narrow.", kind="setting", limits=(0, None)
)


def stroke_settings(
    kinds: Any, crease_angle: float, threshold: float, smoothing: int, taper: float
) -> dict[str, float]:
    """The strokes that are wanted, as C++ takes them."""
    wanted = {f"kind.{k}": threshold * THRESHOLDS.get(k, 0) for k in checked_kinds(kinds)}
    return {**wanted, "crease_angle": crease_angle, "smoothing": smoothing, "taper": taper}


@layer("ink")
def edges(
    s: Inputs,
    *,
    width: Any = WIDTH,
    color: Any = COLOR,
    darken: Any = DARKEN,
    kinds: Any = KINDS,
    crease_angle: float = CREASE_ANGLE,
    threshold: float = THRESHOLD,
    smoothing: int = SMOOTHING,
    taper: float = TAPER,
) -> Ink:
    """Lines found on the meshes, with hidden parts removed, and drawn centred on their places."""
    settings = stroke_settings(kinds, crease_angle, threshold, smoothing, taper)
    return Ink("edges", ink_color(s, color, darken), width, settings)
