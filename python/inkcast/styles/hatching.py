from inkcast import kernels, sl
from inkcast.shading.inputs import Inputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, surface_uv
from inkcast.styles.marks import BRIGHTNESS, INK, PAPER, SHADE, TONE, coverage_of, shaded

# Each layer's turn from the first, in degrees.
_TURNS = (0, 75, 130, 35)
# Screen-space strokes cannot bend, so they follow curvature in patches, with this many directions.
_DIRECTIONS = 10


def _along_curvature(s: Inputs, point: Expr) -> Expr:
    """`point` along and across the stronger principal direction, as the picture shows it."""
    tangent = s.principal_direction
    flat = tangent - s.view * (sl.dot(tangent, s.camera.forward) / sl.dot(s.view, s.camera.forward))
    degrees = sl.degrees(sl.atan2(sl.dot(flat, s.camera.up), sl.dot(flat, s.camera.right)))
    half_turns = (sl.cell(degrees * (_DIRECTIONS / 180) + 0.5) + 0.01) / _DIRECTIONS
    return kernels.turned(point, 180 * (half_turns - sl.cell(half_turns)))


@shader
def hatching(
    s: Inputs,
    *,
    direction: str = param(
        "screen", doc="What strokes follow.", choices=("screen", "uv", "curvature")
    ),
    angle: Expr | None = param(
        None,
        (0, 180),
        'The first layer\'s turn from that, in degrees: 40 for "screen", else 0.',
        kind="number",
    ),
    width: Expr = param(1.3, (0.5, 4), "A stroke's width, in pixels.", limits=(0.05, None)),
    spacing: Expr = param(
        3.5, (2, 12), "The closest that strokes come, in pixels.", limits=(1, None)
    ),
    length: Expr = param(70.0, (10, 300), "A stroke's full length, in pixels.", limits=(1, None)),
    layers: int = param(3, (1, 4), "The number of directions that cross.", limits=(1, 4)),
    wobble: Expr = param(1.0, (0, 3), "How far strokes stray from straight, in pixels."),
    tone: Expr | None = TONE,
    brightness: Expr = BRIGHTNESS,
    shade: Expr = SHADE,
    ink: Expr = INK,
    paper: Expr = PAPER,
    color: Expr | None = COLOR,
) -> Expr:
    """Pen and ink. A darker tone keeps every stroke of a lighter one, and adds to them.

        tone = brightness · luminance(k_d·mix(shade, 1, ambient + Σ E·sat(N·L)·shadow))
        out  = mix(paper, ink, strokes), where the mean of strokes is 1 − tone

    Each layer fills before the next crosses it, and a wash darkens what the last leaves. Strokes
    are computed, not read from a texture, so they keep their width at any distance. With "uv" they
    stay on the surface as it moves; a mesh with no UVs gets them by projection.

    Source: Praun, Hoppe, Webb and Finkelstein 2001.
    """
    gap = sl.max(spacing, width + 1)
    angle = Expr(40 if direction == "screen" else 0) if angle is None else angle
    point = s.pixel * (1, -1)
    point += wobble * sl.sin(point.yx * (0.083, 0.071) + point * (0.031, -0.027))
    point = _along_curvature(s, point) if direction == "curvature" else point

    tone_left = 1 - coverage_of(tone, shaded(s, color, shade, brightness))
    bare = Expr(1)
    for turn in _TURNS[:layers]:
        coverage = sl.min(1 - tone_left, width / gap)
        if direction == "uv":
            at = kernels.turned(surface_uv(s), angle + turn)
            bare *= 1 - kernels.surface_strokes(at, coverage, width, gap, length / gap)
        else:
            at = kernels.turned(point, angle + turn)
            bare *= 1 - kernels.strokes(at.x * (1 / length), at.y * (1 / gap), coverage, width, gap)
        tone_left = sl.min(tone_left * (1 / (1 - width / gap)), 1)
    return sl.mix(ink, paper, bare * tone_left)
