from inkcast import kernels
from inkcast.ramp import Ramp
from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, Curve, albedo, arriving, reached

# Half of the light, as the formula doubles it: cool in shade, and red at the terminator.
WARP = Ramp(
    {
        0.1: (0.03, 0.035, 0.055),
        0.42: (0.07, 0.06, 0.075),
        0.53: (0.22, 0.12, 0.09),
        0.66: (0.41, 0.36, 0.3),
        1: (0.5, 0.47, 0.41),
    }
)


@shader
def tf2(
    s: Inputs,
    *,
    ramp: Curve = param(WARP, doc="Warps half-Lambert; 0.5 is full light."),
    specular: Expr = param(0.3, (0, 2), "k_s: the brightness of both highlights."),
    exponent: Expr = param(20.0, (1, 128), "The main highlight's exponent.", limits=(0, None)),
    specular_fresnel: Expr = param(0.5, (0, 1), "f_s: the main highlight's weight."),
    rim: Expr = param(10.0, (0, 20), "k_r: the brightness of both rims."),
    rim_exponent: Expr = param(2.0, (0, 16), "The rim highlight's exponent.", limits=(0, None)),
    cube_right: Expr = param(
        (1.0, 0.9, 0.85), doc="Multiplies ambient light from +X.", kind="color"
    ),
    cube_left: Expr = param((0.85, 0.9, 1.0), doc="From −X.", kind="color"),
    cube_up: Expr = param((1.1, 1.3, 1.7), doc="From +Y.", kind="color"),
    cube_down: Expr = param((0.6, 0.42, 0.3), doc="From −Y.", kind="color"),
    cube_front: Expr = param((0.9, 0.9, 1.0), doc="From +Z.", kind="color"),
    cube_back: Expr = param((0.9, 0.9, 1.0), doc="From −Z.", kind="color"),
    color: Expr | None = COLOR,
) -> Expr:
    """The illustrative look of Team Fortress 2: warm to cool, with rims that pick out silhouettes.

        f_r = (1 − sat(N·V))⁴, and A(n) = ambient · Σ n_a²·cube[±a]
        out = k_d · (A(N) + Σ E·2·ramp((N·L + 1) / 2))
              + Σ E·shadow·k_s·max(f_s·sat(V·R)^exponent, f_r·k_r·sat(V·R)^rim_exponent)
              + sat(N·up)·f_r·k_r·A(V)

    Source: Mitchell, Francke and Eng 2007. The formula is from ports, not from the paper.
    """
    cube = (cube_right, cube_left, cube_up, cube_down, cube_front, cube_back)

    def ambient(direction: Expr) -> Expr:
        return kernels.ambient_cube(direction, *(s.ambient * side for side in cube))

    def diffuse(light: LightInputs) -> Expr:
        return (
            2 * arriving(light) * ramp(kernels.signed_tone(s.normal, light.direction, light.shadow))
        )

    def shine(light: LightInputs) -> Expr:
        lobes = kernels.tf2_specular(
            s.normal, light.direction, s.view, exponent, rim_exponent, specular_fresnel, rim
        )
        return specular * arriving(light) * (lobes * reached(s, light))

    sky_rim = kernels.tf2_rim(s.normal, s.view, (0, 1, 0), rim) * ambient(s.view)
    matte = albedo(s, color) * (ambient(s.normal) + s.sum_lights(diffuse))
    return matte + s.sum_lights(shine) + sky_rim + s.emission
