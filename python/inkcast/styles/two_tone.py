from inkcast import kernels, sl
from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, albedo, arriving


@shader
def two_tone(
    s: Inputs,
    *,
    edge: Expr = param(0.0, (-1, 1), "The N·L at which light begins."),
    softness: Expr = param(0.01, (0, 1), "The width of the blend, in N·L.", limits=(0, None)),
    shade_color: Expr = param("#877cb0", doc="Multiplies k_d in shade."),
    light_color: Expr = param("white", doc="Multiplies k_d in light."),
    color: Expr | None = COLOR,
) -> Expr:
    """One lit colour and one shade colour.

        lit = smoothstep(edge, edge + softness, N·L)
        out = k_d · (ambient + Σ E·mix(shade_color, light_color, lit))

    A cast shadow counts as N·L = 0, so it shows only while `edge` is not negative.

    Source: Lake, Marshall, Harris and Blackstein 2000.
    """

    def tone(light: LightInputs) -> Expr:
        lit = kernels.two_tone(sl.dot(s.normal, light.direction), light.shadow, edge, softness)
        return arriving(light) * sl.mix(shade_color, light_color, lit)

    return albedo(s, color) * (s.sum_lights(tone) + s.ambient) + s.emission
