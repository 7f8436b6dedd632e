from inkcast import kernels, sl
from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, albedo, arriving, reached


@shader
def gooch(
    s: Inputs,
    *,
    blue: Expr = param(0.4, (0, 1), "The blue of the cool tone."),
    yellow: Expr = param(0.4, (0, 1), "The yellow of the warm tone."),
    alpha: Expr = param(0.2, (0, 1), "The albedo's share in the cool tone."),
    beta: Expr = param(0.6, (0, 1), "The albedo's share in the warm tone."),
    specular: Expr | None = param(
        None, (0, 1), "The brightness of a Phong highlight, if one is wanted.", kind="number"
    ),
    exponent: Expr = param(32.0, (1, 256), "Higher is a smaller highlight.", limits=(0, None)),
    color: Expr | None = COLOR,
) -> Expr:
    """Technical illustration: shape is shown by hue, which leaves black and white for lines.

        cool = (0, 0, blue) + alpha·k_d
        warm = (yellow, yellow, 0) + beta·k_d
        out  = mix(cool, warm, (1 + N·L) / 2)

    The paper has one white light. Here each light adds its colour times its move from cool to
    warm. The cool tone stands for ambient light, so Ambient has no effect. The paper's second set
    of values is blue=0.55, yellow=0.3, alpha=0.25, beta=0.5.

    Source: Gooch, Gooch, Shirley and Cohen 1998.
    """
    k_d = albedo(s, color)
    cool, warm = kernels.gooch_cool(k_d, blue, alpha), kernels.gooch_warm(k_d, yellow, beta)

    def warming(light: LightInputs) -> Expr:
        facing = kernels.shadowed_facing(s.normal, light.direction, light.shadow)
        change = kernels.gooch(facing, 0, warm - cool)
        if specular is not None:
            lobe = kernels.phong(s.normal, light.direction, s.view, exponent)
            change += specular * lobe * reached(s, light)
        return arriving(light) * change

    return sl.max(cool + s.sum_lights(warming), 0) + s.emission
