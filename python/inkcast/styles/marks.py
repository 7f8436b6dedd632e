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
LIFT = param(
    3.0,
    (1, 6),
    "Raises dim ambient light, so that highlights are bare paper; 1 is plain Lambert.",
    limits=(1, None),
)
INK = param("black", doc="The marks' colour.")
PAPER = param("white", doc="The colour between them.")


def shaded(s: Inputs, color: Expr | None, lift: Expr, brightness: Expr) -> Expr:
    """Lambert shading, with its ambient light raised to the power 1 / `lift`."""
    direct = s.sum_lights(
        lambda light: (
            arriving(light) * (kernels.lambert(sl.dot(s.normal, light.direction)) * light.shadow)
        )
    )
    ambient = s.ambient ** (1 / sl.max(lift, 1))
    return brightness * (albedo(s, color) * (direct + ambient) + s.emission)


def coverage_of(tone: Expr | None, color: Expr) -> Expr:
    """The share of the paper to ink, for `tone` if it is given and otherwise for `color`."""
    return sl.saturate(1 - (sl.luminance(color) if tone is None else tone))
