from collections.abc import Sequence

from inkcast import kernels, sl
from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, albedo, arriving


def _rising(values: Sequence[Expr]) -> list[Expr]:
    """Sorts parameters, which a sweep or a fit may have crossed. It costs nothing per pixel."""
    ordered: list[Expr] = []
    for value in values:
        for k, earlier in enumerate(ordered):
            ordered[k], value = sl.min(earlier, value), sl.max(earlier, value)
        ordered.append(value)
    return ordered


@shader
def toon(
    s: Inputs,
    *,
    bands: int = param(3, (2, 8), "The number of tones, unless they are given.", limits=(1, 64)),
    thresholds: Sequence[Expr] | None = param(
        None, (0, 1), "The values of N·L at which the tone changes.", kind="numbers"
    ),
    tones: Sequence[Expr] | None = param(
        None, (0, 1), "The brightness of each band, darkest first.", kind="numbers"
    ),
    edge: Expr = param(0.12, (0, 1), "The first threshold, unless thresholds are given."),
    shade_color: Expr = param("#7a6ca6", doc="The darkest tone, unless tones are given."),
    softness: Expr | None = param(
        None,
        (0, 0.3),
        "Blends each band's edge over this much N·L.",
        kind="number",
        limits=(0, None),
    ),
    specular: Expr = param(0.35, (0, 1), "The highlight's brightness."),
    exponent: Expr = param(150.0, (4, 400), "Higher is a smaller highlight.", limits=(0, None)),
    rim: Expr = param(0.08, (0, 1), "The rim's brightness."),
    rim_edge: Expr = param(0.72, (0, 1), "The 1 − N·V at which the rim begins."),
    color: Expr | None = COLOR,
) -> Expr:
    """The default look: flat bands, a hard highlight and a hard rim.

        tone = tones[k], where k thresholds are below N·L·shadow
        out  = k_d·ambient + Σ E·(k_d·tone + specular·[k > 0 and (N·H)^exponent > 0.5]
                                  + rim·[1 − N·V > rim_edge])

    Without `thresholds`, they are spread evenly from `edge` up. Without `tones`, they run evenly
    from `shade_color` to white.

    Source: Decaudin 1996; Lake, Marshall, Harris and Blackstein 2000.
    """
    if thresholds is None:
        count = (bands if tones is None else len(tones)) - 1
        thresholds = [sl.mix(edge, 1, k / count) for k in range(count)]
    else:
        thresholds = _rising(thresholds)
    count = len(thresholds)
    levels = [k / count if count else 1.0 for k in range(count + 1)] if tones is None else tones
    k_d = albedo(s, color)

    def facing(light: LightInputs) -> Expr:
        return sl.dot(s.normal, light.direction) * light.shadow

    # The products are grouped so that a sweep's inner loop has two multiply-adds a channel: what
    # holds only parameters costs nothing there.
    def diffuse(light: LightInputs) -> Expr:
        level = kernels.bands(facing(light), thresholds, levels, softness)
        full = k_d * arriving(light)
        if tones is None:
            return full * shade_color + full * (1 - shade_color) * level
        return full * level

    def shine(light: LightInputs) -> Expr:
        lit = kernels.soft_step(thresholds[0] if count else edge, facing(light), softness)
        alignment = sl.dot(s.normal, kernels.halfway(light.direction, s.view))
        highlight = lit * sl.step(kernels.highlight_edge(exponent), alignment)
        amount = specular * highlight + rim * kernels.rim(s.normal, s.view, rim_edge)
        return arriving(light) * amount

    return s.sum_lights(diffuse) + (s.sum_lights(shine) + (k_d * s.ambient + s.emission))
