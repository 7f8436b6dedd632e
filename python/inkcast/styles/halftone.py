from inkcast import kernels, sl
from inkcast.shading.inputs import Inputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR
from inkcast.styles.marks import BRIGHTNESS, INK, LIFT, PAPER, TONE, coverage_of, shaded

# Print's usual turns of cyan, magenta and yellow from black, which keep moiré small.
_TURNS = (-30, 30, -45)


@shader
def halftone(
    s: Inputs,
    *,
    spacing: Expr = param(5.0, (3, 24), "The distance between dots, in pixels.", limits=(1, None)),
    angle: Expr = param(45.0, (0, 90), "The turn of the grid, in degrees."),
    cmyk: bool = param(False, doc="Prints colour too, with three more screens."),
    tone: Expr | None = TONE,
    brightness: Expr = BRIGHTNESS,
    lift: Expr = LIFT,
    ink: Expr = INK,
    paper: Expr = PAPER,
    color: Expr | None = COLOR,
) -> Expr:
    """Newsprint and comics: a grid of round dots, which grow with darkness.

        tone = brightness · luminance(k_d·(ambient^(1/lift) + Σ E·sat(N·L)·shadow))
        out  = mix(paper, ink, dots), where the mean of dots is 1 − tone

    With `cmyk`, `ink` prints the brightest channel's tone, and cyan, magenta and yellow the rest.
    """
    wanted = shaded(s, color, lift, brightness)
    if not cmyk:
        return sl.mix(
            paper, ink, kernels.halftone(s.pixel, coverage_of(tone, wanted), spacing, angle)
        )
    wanted = sl.saturate(wanted)
    brightest = sl.max(sl.max(wanted.r, wanted.g), wanted.b)
    tints = 1 - wanted / sl.max(brightest, 1e-6)
    dots = [kernels.halftone(s.pixel, tints[k], spacing, angle + _TURNS[k]) for k in range(3)]
    key = kernels.halftone(s.pixel, coverage_of(tone, brightest), spacing, angle)
    return sl.mix(paper * (1 - sl.vec3(*dots)), ink, key)
