from inkcast import kernels, sl
from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, albedo, arriving, reached
from inkcast.styles.lambert import CLAMP_FIRST, MODE, WRAP, diffuse_light


@shader
def blinn_phong(
    s: Inputs,
    *,
    exponent: Expr = param(48.0, (1, 256), "Higher is a smaller highlight.", limits=(0, None)),
    specular: Expr = param("white", doc="The highlight's colour."),
    strength: Expr = param(0.5, (0, 2), "The highlight's brightness."),
    gloss: Expr | None = param(
        None, (0, 1), "Sets the exponent to 128·gloss.", kind="number", limits=(0, None)
    ),
    smoothness: Expr | None = param(
        None, (0, 1), "Sets the exponent to 2^(10·smoothness + 1).", kind="number", limits=(0, 1)
    ),
    tint_specular: bool = param(False, doc="Multiplies the highlight by k_d, as on a metal."),
    highlight: str = param(
        "blinn",
        doc='"phong" uses V·R for N·H; "per_vertex" interpolates H from the corners.',
        choices=("blinn", "phong", "per_vertex"),
    ),
    mode: str = MODE,
    wrap: Expr = WRAP,
    clamp_first: bool = CLAMP_FIRST,
    color: Expr | None = COLOR,
) -> Expr:
    """Any mode of `lambert`, with a glossy highlight.

        out = lambert + Σ E · specular · strength · sat(N·H)^exponent · [N·L > 0]

    "per_vertex" does not renormalise H, so that the error of Unity's `halfasview` can be studied.

    Source: Phong 1975; Blinn 1977.
    """
    if gloss is not None and smoothness is not None:
        raise ValueError("blinn_phong takes gloss or smoothness, not both: each sets the exponent")
    if gloss is not None:
        exponent = kernels.exponent_from_gloss(gloss)
    if smoothness is not None:
        exponent = kernels.exponent_from_smoothness(smoothness)

    def shine(light: LightInputs) -> Expr:
        if highlight == "phong":
            lobe = kernels.phong(s.normal, light.direction, s.view, exponent)
        else:
            halfway = kernels.halfway(light.direction, s.view)
            halfway = sl.per_vertex(halfway) if highlight == "per_vertex" else halfway
            lobe = kernels.blinn_phong(s.normal, halfway, exponent)
        return arriving(light) * (lobe * reached(s, light))

    k_d = albedo(s, color)
    k_s = specular * strength * (k_d if tint_specular else 1)
    return k_d * diffuse_light(s, mode, wrap, clamp_first) + k_s * s.sum_lights(shine) + s.emission
