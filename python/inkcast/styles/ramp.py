from inkcast import kernels, sl
from inkcast.ramp import Ramp
from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, Curve, albedo, arriving

DUSK = Ramp(
    {0: "#6a62a8", 0.3: "#9c84bd", 0.54: "#f0adad", 0.66: "#ffe9dc", 0.82: "white"}, "constant"
)


@shader
def ramp(
    s: Inputs,
    *,
    ramp: Curve = param(DUSK, doc="A Ramp, or anything that makes one."),
    input: str = param(
        "signed",
        doc='x is (N·L + 1) / 2 if "signed", and sat(N·L) if "clamped".',
        choices=("signed", "clamped"),
    ),
    gi_power: Expr = param(0.1, (0, 1), "The share of ambient light that is added."),
    color: Expr | None = COLOR,
) -> Expr:
    """Light looked up in a ramp: any palette, hard or soft.

        out = k_d · (gi_power·ambient + Σ E·ramp(x))

    A cast shadow counts as N·L = 0. For a picture that is bright on the left, pass
    `Ramp.from_image(path).reversed()`.

    Source: Lake, Marshall, Harris and Blackstein 2000.
    """

    def tone(light: LightInputs) -> Expr:
        if input == "signed":
            x = kernels.signed_tone(s.normal, light.direction, light.shadow)
        else:
            x = kernels.lambert(sl.dot(s.normal, light.direction) * light.shadow)
        return arriving(light) * ramp(x)

    return albedo(s, color) * (s.sum_lights(tone) + gi_power * s.ambient) + s.emission
