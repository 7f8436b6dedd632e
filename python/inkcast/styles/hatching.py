import math

from inkcast import kernels, sl
from inkcast.shading.inputs import Inputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, object_position, surface_uv
from inkcast.styles.marks import BRIGHTNESS, INK, LIFT, PAPER, TONE, coverage_of, shaded

# Each layer's turn from the first, in degrees.
_TURNS = (0, 75, 130, 35)
# How far each layer's slices lean out of the object's XY plane. No usual flat face lies in one.
_LEANS = (0.53, -0.47, 0.37, -0.61)
# Screen-space strokes cannot bend, so they follow curvature in patches, with this many directions.
_DIRECTIONS = 10


def _along_curvature(s: Inputs, point: Expr) -> Expr:
    """`point` along and across the stronger principal direction, as the picture shows it."""
    tangent = s.principal_direction
    flat = tangent - s.view * (sl.dot(tangent, s.camera.forward) / sl.dot(s.view, s.camera.forward))
    x, y = sl.normalize(sl.vec2(sl.dot(flat, s.camera.right), sl.dot(flat, s.camera.up)))
    # A direction with no sign is a vector at twice its angle. It gives way to a fixed diagonal
    # where the surface curves alike all round, or where it turns too fast for a stroke to follow.
    doubled = sl.vec2(x * x - y * y, 2 * x * y)
    stronger, weaker = s.principal_curvatures
    distinct = sl.saturate(3 * abs(stronger - weaker) / (abs(stronger) + 0.5) - 0.3)
    steady = sl.saturate(1.5 - 8 * sl.length(sl.slope(doubled)))
    doubled = sl.mix((0.1, 0.6), doubled, distinct * steady)
    patch = sl.cell(sl.atan2(doubled.y, doubled.x) * (_DIRECTIONS / math.tau) + 0.5)
    half_turns = (patch + 0.01) / _DIRECTIONS
    return kernels.turned(point, 180 * (half_turns - sl.cell(half_turns)))


@shader
def hatching(
    s: Inputs,
    *,
    direction: str = param(
        "surface", doc="What strokes follow.", choices=("surface", "screen", "uv", "curvature")
    ),
    angle: Expr | None = param(
        None,
        (0, 180),
        'Turns the strokes, in degrees. The default is 35, or 0 for "uv" and "curvature".',
        kind="number",
    ),
    width: Expr = param(1.3, (0.5, 4), "A stroke's width, in pixels.", limits=(0.05, None)),
    spacing: Expr = param(
        3.5, (2, 12), "The closest that strokes come, in pixels.", limits=(1, None)
    ),
    length: Expr = param(70.0, (10, 300), "A stroke's full length, in pixels.", limits=(1, None)),
    layers: int = param(3, (1, 4), "The number of directions that cross.", limits=(1, 4)),
    wobble: Expr = param(1.0, (0, 3), "How far straight strokes stray, in pixels."),
    tone: Expr | None = TONE,
    brightness: Expr = BRIGHTNESS,
    lift: Expr = LIFT,
    ink: Expr = INK,
    paper: Expr = PAPER,
    color: Expr | None = COLOR,
) -> Expr:
    """Pen and ink. A darker tone keeps every stroke of a lighter one, and adds to them.

        tone = brightness · luminance(k_d·(ambient^(1/lift) + Σ E·sat(N·L)·shadow))
        out  = mix(paper, ink, strokes), where the mean of strokes is 1 − tone

    Each layer fills before the next crosses it, and a wash darkens what the last leaves. Strokes
    are computed, not read from a texture, so they keep their width at any distance. "surface"
    strokes are slices through the object, so they need no UVs. Like "uv" strokes, they stay on the
    surface as it moves. "screen" strokes are straight, and "curvature" lays straight ones in
    patches, which suits smooth models.

    Source: Praun, Hoppe, Webb and Finkelstein 2001.
    """
    gap = sl.max(spacing, width + 1)
    if angle is None:
        angle = Expr(35 if direction in ("surface", "screen") else 0)
    inside = object_position(s)
    point = s.pixel * (1, -1)
    point += wobble * sl.sin(point.yx * (0.083, 0.071) + point * (0.031, -0.027))
    point = _along_curvature(s, point) if direction == "curvature" else point

    tone_left = 1 - coverage_of(tone, shaded(s, color, lift, brightness))
    bare = Expr(1)
    for turn, lean in zip(_TURNS[:layers], _LEANS, strict=False):
        coverage = sl.min(1 - tone_left, width / gap)
        if direction in ("surface", "uv"):
            at = kernels.turned(surface_uv(s) if direction == "uv" else inside.xy, angle + turn)
            at += 0 if direction == "uv" else inside.z * (0.7, lean)
            bare *= 1 - kernels.surface_strokes(at, coverage, width, gap, length / gap)
        else:
            at = kernels.turned(point, angle + turn)
            bare *= 1 - kernels.strokes(at.x * (1 / length), at.y * (1 / gap), coverage, width, gap)
        tone_left = sl.min(tone_left * (1 / (1 - width / gap)), 1)
    return sl.mix(ink, paper, bare * tone_left)
