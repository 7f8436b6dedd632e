"""The styles that materials have when they are given none."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from inkcast import sl
from inkcast.outlines.hull import hull
from inkcast.scene.material import Material
from inkcast.scene.scene import as_scene
from inkcast.shading.inputs import Inputs
from inkcast.shading.params import traced
from inkcast.shading.style import Style, per_material
from inkcast.sl import Expr
from inkcast.styles.mtoon import mtoon
from inkcast.styles.toon import toon
from inkcast.styles.unlit import unlit

# Without a line, a white model would vanish into a white page.
# Four bands part a box's three faces in the default view. A rim would cut wedges into flat faces.
_TOON, _UNLIT = toon(bands=4, rim=0) + hull(width=1.5), unlit()

# mtoon's parameters, by their names in VRMC_materials_mtoon.
_MTOON_NAMES = {
    "shadeColorFactor": "shade_color",
    "shadeMultiplyTexture": "shade_map",
    "shadingShiftFactor": "shift",
    "shadingShiftTexture": "shift_map",
    "shadingShiftTextureScale": "shift_scale",
    "shadingToonyFactor": "toony",
    "matcapTexture": "matcap",
    "matcapFactor": "matcap_color",
    "parametricRimColorFactor": "rim_color",
    "parametricRimFresnelPowerFactor": "rim_power",
    "parametricRimLiftFactor": "rim_lift",
    "rimMultiplyTexture": "rim_map",
    "rimLightingMixFactor": "rim_lighting",
}
_OUTLINE_UNITS = {"worldCoordinates": "world", "screenCoordinates": "screen"}


def _vrm_style(settings: Mapping[str, Any]) -> Style:
    given = {ours: settings[theirs] for theirs, ours in _MTOON_NAMES.items() if theirs in settings}
    given["toony"] = min(given["toony"], 1)
    surface = mtoon(**{"shade_map": "white", **given})
    unit, width = _OUTLINE_UNITS.get(settings["outlineWidthMode"]), settings["outlineWidthFactor"]
    if unit is None or width <= 0:
        return surface
    width_map = settings.get("outlineWidthMultiplyTexture")
    color, lighting = settings["outlineColorFactor"], settings["outlineLightingMixFactor"]

    def mapped_width(s: Inputs) -> Expr:
        return s.sample(width_map, "data") * float(width)

    def lit_color(s: Inputs) -> Expr:
        values = surface.layers[0].values.items()
        shaded = mtoon.function(s, **{k: traced(v, k, v.numbers) for k, v in values})
        return sl.mix(1, shaded, lighting) * Expr(color)

    return surface + hull(
        width=width if width_map is None else mapped_width,
        color=lit_color if lighting and any(color) else color,
        unit=unit,
    )


def own_style(material: Material) -> Style:
    """`mtoon` for a VRM's material, `unlit` for an unlit one, and else `toon` with a thin hull."""
    if "mtoon" in material.extras:
        return _vrm_style(material.extras["mtoon"])
    return _UNLIT if material.unlit else _TOON


def from_materials(scene: Any) -> Style:
    """What a scene looks like with no style, as a `per_material` style to change or sweep."""
    materials = as_scene(scene).materials
    return per_material({each: each.style or own_style(each) for each in materials})
