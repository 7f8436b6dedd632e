from inkcast import kernels, sl
from inkcast.scene.texture import Texture
from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, albedo, arriving


@shader
def mtoon(
    s: Inputs,
    *,
    shade_color: Expr = param("#b592b8", doc="shadeColorFactor."),
    shade_map: Expr | None = param(
        None, doc="shadeMultiplyTexture. The default is k_d.", kind="color"
    ),
    shift: Expr = param(-0.1, (-1, 1), "shadingShiftFactor: higher is more light."),
    shift_map: Expr | None = param(None, (0, 1), "shadingShiftTexture.", kind="number"),
    shift_scale: Expr = param(1.0, (-1, 1), "Multiplies `shift_map`."),
    toony: Expr = param(0.9, (0, 1), "shadingToonyFactor: 1 is a step.", limits=(None, 1)),
    matcap: Texture | None = param(None, doc="matcapTexture, which is added.", kind="texture"),
    matcap_color: Expr = param("white", doc="matcapFactor."),
    rim_color: Expr = param("#6f7799", doc="parametricRimColorFactor."),
    rim_power: Expr = param(4.0, (0, 16), "parametricRimFresnelPowerFactor."),
    rim_lift: Expr = param(0.0, (0, 1), "parametricRimLiftFactor."),
    rim_map: Expr = param("white", doc="rimMultiplyTexture."),
    rim_lighting: Expr = param(1.0, (0, 1), "rimLightingMixFactor: at 0 the rim is emitted."),
    color: Expr | None = COLOR,
) -> Expr:
    """The toon material of VRM avatars. A VRM has its own values and outlines by default.

        lit = linstep(toony − 1, 1 − toony, N·L + shift + shift_scale·shift_map)
        rim = (matcap + rim_color·sat(1 − N·V + rim_lift)^rim_power) · rim_map
        out = Σ E·mix(shade_color·shade_map, k_d, lit) + k_d·ambient + emission
              + rim·mix(1, ambient + Σ E, rim_lighting)

    A cast shadow counts as N·L = 0. Ambient light is the same from all sides, so it is already
    equalised and giEqualizationFactor has nothing to do. UVs are not animated.

    Source: the VRMC_materials_mtoon 1.0 specification.
    """
    k_d = albedo(s, color)
    shade = shade_color * (k_d if shade_map is None else shade_map)
    moved = shift if shift_map is None else shift + shift_scale * shift_map

    def tone(light: LightInputs) -> Expr:
        lit = kernels.mtoon_lit(sl.dot(s.normal, light.direction), light.shadow, moved, toony)
        return arriving(light) * sl.mix(shade, k_d, lit)

    rim = rim_color * kernels.mtoon_rim(s.normal, s.view, rim_power, rim_lift)
    if matcap is not None:
        at = kernels.matcap_coordinates(s.normal, s.view, s.camera.up)
        rim += matcap_color * sl.vec4(sl.texture(matcap, at)).rgb
    rim *= rim_map * sl.mix(1, s.ambient + s.sum_lights(arriving), rim_lighting)
    return s.sum_lights(tone) + k_d * s.ambient + s.emission + rim
