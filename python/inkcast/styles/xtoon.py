from functools import cache
from typing import Any

import numpy as np

from inkcast import kernels, sl
from inkcast.color import as_color
from inkcast.scene.texture import Texture
from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, albedo, arriving, reached


@cache
def default_table(detail: str) -> Texture:
    """Three bands, which each kind of detail changes in the way that it is known for."""
    tone, level = np.meshgrid(np.linspace(0, 1, 256), np.linspace(1, 0, 128))

    def blend(a: Any, b: Any, start: Any, end: Any, x: Any) -> Any:
        t = np.clip((x - start) / (end - start), 0, 1)[..., None]
        return a + (np.asarray(b) - a) * t * t * (3 - 2 * t)

    def bands(softness: Any) -> Any:
        lower = blend(
            as_color("#6b6499"), as_color("#cdb4c4"), 0.12 - softness, 0.12 + softness, tone
        )
        return blend(lower, as_color("#fff8ec"), 0.55 - softness, 0.55 + softness, tone)

    if detail == "depth":  # aerial perspective
        table = blend((0.62, 0.85, 1.35), bands(0.004 + 0.2 * (1 - level)), -0.1, 0.9, level)
    elif detail == "focus":
        table = blend(as_color("#b4b8d2"), bands(0.004 + 0.5 * (1 - level) ** 2), -0.5, 1, level)
    elif detail == "orientation":  # a backlight
        table = blend((1.9, 1.15, 0.5), bands(0.004), 0.18, 0.55, level)
    else:
        table = blend(bands(0.004), (2.2, 2.1, 1.9), 0.35, 0.65, level)
    return Texture(table, name=f"xtoon's {detail} table")


def _look_up(s: Inputs, table: Texture, at: Expr) -> Expr:
    """The table at `at`, with its edges smoothed by two taps a half pixel apart.

    A mip map would not do: it blurs both axes alike, so fast-changing detail would shift the tone.
    """
    # This step is just short of its edge, so it is 0.5 if the render smooths steps and 0 if not.
    smoothing = sl.step((sl.cell(256 * s.pixel.x) + 2) / 256, s.pixel.x)
    reach = 0.5 * smoothing * sl.slope(at)
    taps = [sl.vec4(sl.texture(table, tap, width=0)).rgb for tap in (at - reach, at + reach)]
    return 0.5 * (taps[0] + taps[1])


@shader
def xtoon(
    s: Inputs,
    *,
    detail: str = param(
        "orientation", doc="What D is.", choices=("orientation", "depth", "focus", "highlight")
    ),
    table: Texture | None = param(
        None,
        doc="T: tone rises to the right and D upwards. Each detail has a default.",
        kind="texture",
    ),
    power: Expr = param(1.0, (0, 4), 'The power of "orientation".', limits=(0, None)),
    shininess: Expr = param(16.0, (1, 128), 'The power of "highlight".', limits=(0, None)),
    near: Expr | None = param(
        None,
        doc='The depth up to which D is 1; for "focus", the distance from the focus.',
        kind="number",
        limits=(0, None),
    ),
    ratio: Expr | None = param(
        None, (1, 8), "D reaches 0 at this many times `near`.", kind="number", limits=(1, None)
    ),
    focus: Expr | None = param(None, doc="The depth in focus.", kind="number", limits=(0, None)),
    color: Expr | None = COLOR,
) -> Expr:
    """Toon shading with a second axis, detail: haze, depth of field, a backlight or a highlight.

        out = k_d · (ambient + Σ E·T(sat(N·L)·shadow, D))
        orientation: D = |N·V|^power
        depth:       D = 1 − ln(z / near) / ln(ratio)
        focus:       D = 1 within `near` of `focus`, and 0 from ratio·near
        highlight:   D = sat(V·R)^shininess

    Depths are in world units. Those that are not given are fitted to the scene. The paper's table
    is the final colour; pass color="white" for that.

    Source: Barla, Thollot and Markosian 2006. The formula is from ports, not from the paper.
    """
    lookup = (table or default_table(detail)).replace(wrap="clamp")
    middle = sl.dot(s.scene.center - s.camera.position, s.camera.forward)
    radius = s.scene.radius
    front = sl.max(middle - 0.7 * radius, 0.05 * radius)

    def level(light: LightInputs) -> Expr:
        if detail == "orientation":
            return kernels.xtoon_orientation(s.normal, s.view, power)
        if detail == "highlight":
            return kernels.phong(s.normal, light.direction, s.view, shininess) * reached(s, light)
        if detail == "depth":
            start = front if near is None else near
            whole = (middle + 0.5 * radius) / start
            return kernels.xtoon_depth(s.depth, start, whole if ratio is None else ratio)
        return kernels.xtoon_focus(
            s.depth,
            front + 0.15 * radius if focus is None else focus,
            0.15 * radius if near is None else near,
            4 if ratio is None else ratio,
        )

    def tone(light: LightInputs) -> Expr:
        facing = kernels.lambert(sl.dot(s.normal, light.direction)) * light.shadow
        return arriving(light) * _look_up(s, lookup, sl.vec2(facing, level(light)))

    return albedo(s, color) * (s.sum_lights(tone) + s.ambient) + s.emission
