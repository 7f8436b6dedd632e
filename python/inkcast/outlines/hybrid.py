"""Edges of the meshes, completed by those of the picture."""

from __future__ import annotations

from typing import Any

from inkcast.outlines.common import COLOR, DARKEN, WIDTH, ink_color
from inkcast.outlines.edges import CREASE_ANGLE, KINDS, SMOOTHING, TAPER, THRESHOLD, stroke_settings
from inkcast.outlines.image import DEPTH, MATERIALS, OBJECTS
from inkcast.shading.compile import Ink
from inkcast.shading.inputs import Inputs
from inkcast.shading.layer import layer


@layer("ink")
def hybrid(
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
    depth: float = DEPTH,
    objects: bool = OBJECTS,
    materials: bool = MATERIALS,
) -> Ink:
    """The lines of `edges`, and those of `image` wherever no stroke runs, as at intersections."""
    settings = stroke_settings(kinds, crease_angle, threshold, smoothing, taper)
    settings |= {"depth": depth, "angle": crease_angle, "objects": objects, "materials": materials}
    return Ink("hybrid", ink_color(s, color, darken), width, settings)
