"""What the styles that draw tone with ink share."""

from inkcast import kernels, sl
from inkcast.shading.inputs import Inputs
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import albedo, arriving

TONE = param(
    None, (0, 1), "Replaces the shaded tone: 0 is all ink and 1 is bare paper.", kind="number"
)
BRIGHTNESS = param(1.0, (0.5, 3), "Multiplies the shaded tone.", limits=(0, None))
SHADE = param(
    0.25, (0, 1), "The share of light that is left in full shade, so that marks still show."
)
INK = param("black", doc="The marks' colour.")
PAPER = param("white", doc="The colour between them.")


def shaded(s: Inputs, color: Expr | None, shade: Expr, brightness: Expr) -> Expr:
    """Lambert shading, lifted by `shade`. A fully lit surface has just its albedo."""
    direct = s.sum_lights(
        lambda light: (
            arriving(light) * (kernels.lambert(sl.dot(s.normal, light.direction)) * light.shadow)
        )
    )
    return brightness * (albedo(s, color) * sl.mix(shade, 1, direct + s.ambient) + s.emission)


def coverage_of(tone: Expr | None, color: Expr) -> Expr:
    """The share of the paper to ink, for `tone` if it is given and otherwise for `color`."""
    return sl.saturate(1 - (sl.luminance(color) if tone is None else tone))
