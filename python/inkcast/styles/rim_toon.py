from inkcast import kernels, sl
from inkcast.ramp import Ramp
from inkcast.scene.texture import Texture
from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, Curve, albedo, arriving, reached, surface_uv

HARD_RAMP = Ramp.from_unity({0.0882: 0.3679, 0.6529: 0.7075, 1: 1}, "fixed")
SOFT_RAMP = Ramp.from_unity({0.0882: 0.3679, 0.1235: 0.6722, 0.6529: 0.7075, 0.6882: 0.9430, 1: 1})


@shader
def rim_toon(
    s: Inputs,
    *,
    soft: bool = param(False, doc="Takes the soft ramp for the hard one."),
    ramp: Curve | None = param(None, doc="A ramp in place of either.", kind="ramp"),
    signed: bool = param(False, doc="Feeds the ramp signed N·L, which shows its darkest tone."),
    side: Expr = param(1.0, (0, 2), "The brightness of the rim on the lit side."),
    back: Expr = param(1.0, (0, 2), "The brightness of the rim against the light."),
    specular: Expr = param(1.0, (0, 4), "The highlight's brightness."),
    smoothness: Expr = param(0.5, (0, 1), "Higher is a smaller highlight.", limits=(0, 1)),
    dabs: Texture | None = param(
        None, doc="A brush texture. The default is three soft lines a tile.", kind="texture"
    ),
    dab_angle: Expr = param(2.3, (0, 3.14), "The turn of the brush's UVs, in radians."),
    dab_tiling: Expr = param(20.0, (1, 60), "Its repeats across the lines."),
    color: Expr | None = COLOR,
) -> Expr:
    """The look of Breath of the Wild: two tones, bright rims and a brushed highlight.

        F_p  = (1 − sat(N·V))^p, and C is the camera's forward axis
        rims = side·[F_8 ≥ clamp(1.7 − 4 N·L + L·V, 0.2, 1.1)]
               + back·[F_3 ≥ 1.01 − 2.3·sat(L·C − 0.6)]
        out  = k_d·ambient + Σ E·(k_d + rims)·(ramp((d + 1) / 2) + d + spec·dabs)

    d is sat(N·L)·shadow, and spec is Blinn-Phong. Lit surfaces reach twice their albedo, so add
    `effects.bloom` and `effects.tone_map`. The original leaves its ramp untinted and has no ambient
    term. A mesh with no UVs gets its dabs by projection.

    Source: after Ciro Continisio's shader.
    """
    tone = ramp or (SOFT_RAMP if soft else HARD_RAMP)
    at = kernels.dab_coordinates(surface_uv(s), dab_angle, dab_tiling)
    if dabs is None:
        brush = sl.smoothstep(0.4, 0.1, abs(3 * at.y - sl.cell(3 * at.y) - 0.5))
    else:
        brush = sl.texture(dabs, at, use="data")[0]
    exponent = kernels.exponent_from_smoothness(smoothness)
    k_d = albedo(s, color)

    def lit(light: LightInputs) -> Expr:
        to_light = light.direction
        diffuse = kernels.lambert(sl.dot(s.normal, to_light)) * light.shadow
        x = kernels.signed_tone(s.normal, to_light, light.shadow) if signed else 0.5 * diffuse + 0.5
        shine = kernels.blinn_phong(s.normal, kernels.halfway(to_light, s.view), exponent)
        rims = side * kernels.side_light(s.normal, to_light, s.view)
        rims += back * kernels.back_light(s.normal, to_light, s.view, s.camera.forward)
        direct = diffuse + specular * shine * brush * reached(s, light)
        return arriving(light) * (k_d + rims) * (tone(x) + direct)

    return s.sum_lights(lit) + k_d * s.ambient + s.emission
