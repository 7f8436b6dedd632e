from inkcast import kernels, sl
from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, albedo, arriving

MODE = param("simple", doc="The diffuse term.", choices=("simple", "wrap", "half"))
WRAP = param(1.0, (0, 1), 'How far past the terminator "wrap" reaches.', limits=(0, None))
CLAMP_FIRST = param(False, doc="Clamps N·L at 0 first, which makes the dark side flat.")


def diffuse_light(s: Inputs, mode: str, wrap: Expr, clamp_first: bool) -> Expr:
    """The light that a matte surface gathers, ambient included."""

    def term(light: LightInputs) -> Expr:
        if mode == "simple" or clamp_first:
            facing = kernels.lambert(sl.dot(s.normal, light.direction)) * light.shadow
        else:
            facing = kernels.shadowed_facing(s.normal, light.direction, light.shadow)
        if mode == "wrap":
            return kernels.wrapped_lambert(facing, wrap)
        return kernels.half_lambert(facing) if mode == "half" else facing

    return s.sum_lights(lambda light: arriving(light) * term(light)) + s.ambient


@shader
def lambert(
    s: Inputs,
    *,
    mode: str = MODE,
    wrap: Expr = WRAP,
    clamp_first: bool = CLAMP_FIRST,
    color: Expr | None = COLOR,
) -> Expr:
    """A matte surface, with light that may wrap round to its far side.

        out = k_d · (ambient + Σ E·d)
        simple: d = sat(N·L)
        wrap:   d = sat((N·L + wrap) / (1 + wrap))
        half:   d = ((N·L + 1) / 2)²

    Source: Lambert 1760; "half" is Valve's, from Half-Life.
    """
    return albedo(s, color) * diffuse_light(s, mode, wrap, clamp_first) + s.emission
