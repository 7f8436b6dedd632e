from inkcast import kernels, sl
from inkcast.scene.texture import Texture
from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, albedo, arriving, reached


@shader
def xrd(
    s: Inputs,
    *,
    tint: Expr = param("#96668c", doc='Multiplies k_d in shade: the "SSS" map.'),
    ilm: Texture | None = param(
        None, doc='The control map. The default is the material\'s map "ilm".', kind="texture"
    ),
    highlight: Expr = param(
        0.4, (0, 1), "ilm_R where there is no map: the highlight's brightness."
    ),
    threshold: Expr = param(0.5, (0, 1), "ilm_G where there is no map: lower is more shade."),
    highlight_size: Expr = param(0.04, (0, 1), "ilm_B where there is no map."),
    strength: Expr = param(1.0, (0, 4), "Multiplies the highlight."),
    vertex_colors: bool = param(
        False, doc="Reads the mesh's red as vc_R, and takes k_d from the texture alone."
    ),
    color: Expr | None = COLOR,
) -> Expr:
    """The look of Guilty Gear Xrd: one hard step, which an artist steers with maps and normals.

        lit = [(N·L + 1)·ilm_G·vc_R > 0.5]
        out = k_d·ilm_A · (ambient + Σ E·(mix(tint, 1, lit)
                                          + ilm_R·[V·R ≥ 1 − ilm_B]·strength·shadow))

    ilm_A draws inner lines. A cast shadow counts as N·L = 0. Give edited normals to the Mesh, a
    light of its own to each object with `per_object` and `lit_by`, and vertex alpha to the outline
    with `outlines.hull(width=lambda s: 3 * s.color.a)`.

    Source: a reconstruction, as Arc System Works has published no formula.
    """
    if ilm is None:
        control = s.map("ilm", sl.vec4(highlight, threshold, highlight_size, 1))
    else:
        control = s.sample(ilm, "data").sized(4, "xrd's ilm")
    bias = control.g * s.color.r if vertex_colors else control.g
    k_d = s.map("color", 1).rgb if vertex_colors and color is None else albedo(s, color)

    def tone(light: LightInputs) -> Expr:
        lit = kernels.xrd_lit(sl.dot(s.normal, light.direction), light.shadow, bias)
        shine = sl.step(1 - control.b, kernels.mirror_alignment(s.normal, light.direction, s.view))
        return arriving(light) * (
            sl.mix(tint, 1, lit) + control.r * strength * shine * reached(s, light)
        )

    return k_d * control.a * (s.sum_lights(tone) + s.ambient) + s.emission
