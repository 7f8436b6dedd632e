"""VRM's MToon settings, as `Material.extras["mtoon"]` with VRMC_materials_mtoon 1.0's names."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from inkcast.color import to_linear
from inkcast.io.gltf.document import Document, Json, extension
from inkcast.scene.material import Material
from inkcast.scene.texture import Texture

_Textures: TypeAlias = Callable[[Json | None], Texture | None]

_DEFAULTS: Json = {
    "transparentWithZWrite": False,
    "renderQueueOffsetNumber": 0,
    "shadeColorFactor": (0.0, 0.0, 0.0),
    "shadingShiftFactor": 0.0,
    "shadingToonyFactor": 0.9,
    "giEqualizationFactor": 0.9,
    "matcapFactor": (1.0, 1.0, 1.0),
    "parametricRimColorFactor": (0.0, 0.0, 0.0),
    "parametricRimFresnelPowerFactor": 5.0,
    "parametricRimLiftFactor": 0.0,
    "rimLightingMixFactor": 1.0,
    "outlineWidthMode": "none",
    "outlineWidthFactor": 0.0,
    "outlineColorFactor": (0.0, 0.0, 0.0),
    "outlineLightingMixFactor": 1.0,
    "uvAnimationScrollXSpeedFactor": 0.0,
    "uvAnimationScrollYSpeedFactor": 0.0,
    "uvAnimationRotationSpeedFactor": 0.0,
}
# Each texture's name in 1.0: its name in 0.x, and the channel read in 1.0 if it holds numbers.
_TEXTURES = {
    "shadeMultiplyTexture": ("_ShadeTexture", None),
    "shadingShiftTexture": (None, "r"),
    "matcapTexture": ("_SphereAdd", None),
    "rimMultiplyTexture": ("_RimTexture", None),
    "outlineWidthMultiplyTexture": ("_OutlineWidthTexture", "g"),
    "uvAnimationMaskTexture": ("_UvAnimMaskTexture", "b"),
}
# By _OutlineWidthMode: 0.x's widths are in centimetres, or hundredths of half the screen's height.
_OUTLINES = {0: ("none", 0.0), 1: ("worldCoordinates", 0.01), 2: ("screenCoordinates", 0.005)}
_ALPHA_MODES = {0: "opaque", 1: "mask", 2: "blend", 3: "blend"}


def _like(default: Any, value: Any) -> Any:
    if isinstance(default, tuple):
        red, green, blue = value[:3]
        return float(red), float(green), float(blue)
    return type(default)(value)


def _from_version_1(mtoon: Json, texture: _Textures) -> Json:
    settings = {key: _like(value, mtoon.get(key, value)) for key, value in _DEFAULTS.items()}
    for key, (_, channel) in _TEXTURES.items():
        if found := texture(mtoon.get(key)):
            settings[key] = found.channel(channel) if channel else found
    if "shadingShiftTexture" in settings:
        settings["shadingShiftTextureScale"] = float(mtoon["shadingShiftTexture"].get("scale", 1))
    return settings


def _from_version_0(material: Material, properties: Json, texture: _Textures) -> Material:
    """The Unity material is the truth; the glTF one beside it is a fallback, often in gamma."""
    number = properties.get("floatProperties", {}).get
    vectors = properties.get("vectorProperties", {})
    u, v, width, height = vectors.get("_MainTex", (0, 0, 1, 1))
    # Unity's v is up, as ours is. All of a material's maps but the matcap share one transform.
    tiling = None if (u, v, width, height) == (0, 0, 1, 1) else ((width, 0, u), (0, height, v))

    def color(key: str, default: tuple[float, ...]) -> Any:
        return _like((), to_linear([float(part) for part in vectors.get(key, default)]))

    def image(key: str | None) -> Texture | None:
        index = properties.get("textureProperties", {}).get(key)
        found = None if index is None else texture({"index": index})
        return found if found is None or key == "_SphereAdd" else found.replace(transform=tiling)

    shift, toony = number("_ShadeShift", 0), number("_ShadeToony", 0.9)
    toony += (1 - toony) * (1 + shift) / 2
    outline_mode, outline_unit = _OUTLINES[number("_OutlineWidthMode", 0)]
    settings = {
        **_DEFAULTS,
        "transparentWithZWrite": number("_BlendMode") == 3,
        "shadeColorFactor": color("_ShadeColor", (0.97, 0.81, 0.86)),
        "shadingShiftFactor": -shift - (1 - toony),
        "shadingToonyFactor": toony,
        "giEqualizationFactor": 1 - number("_IndirectLightIntensity", 0.1),
        "parametricRimColorFactor": color("_RimColor", (0, 0, 0)),
        "parametricRimFresnelPowerFactor": number("_RimFresnelPower", 1),
        "parametricRimLiftFactor": number("_RimLift", 0),
        "rimLightingMixFactor": number("_RimLightingMix", 0),
        "outlineWidthMode": outline_mode,
        "outlineWidthFactor": number("_OutlineWidth", 0) * outline_unit,
        "outlineColorFactor": color("_OutlineColor", (0, 0, 0)),
        "outlineLightingMixFactor": number("_OutlineLightingMix", 1)
        * number("_OutlineColorMode", 0),
    }
    settings = {key: _like(_DEFAULTS[key], value) for key, value in settings.items()}
    for key, (old_key, channel) in _TEXTURES.items():
        if found := image(old_key):
            if channel:  # 0.x reads red: the numbers move to the channel that 1.0 reads
                found = found.replace(source=found.pixels[..., 0]).channel(channel)
            settings[key] = found

    maps = {"normal": image("_BumpMap"), "emission": image("_EmissionMap")}
    base = vectors.get("_Color", (1, 1, 1, 1))
    return material.replace(
        color=color("_Color", base),
        opacity=min(max(base[3], 0), 1),
        texture=image("_MainTex") or material.texture,
        alpha_mode=_ALPHA_MODES.get(number("_BlendMode"), material.alpha_mode),
        alpha_cutoff=number("_Cutoff", material.alpha_cutoff),
        double_sided=number("_CullMode", 0 if material.double_sided else 2) == 0,
        emission=color("_EmissionColor", (0, 0, 0)),
        normal_scale=number("_BumpScale", 1),
        maps={name: found for name, found in maps.items() if found},
        unlit=False,
        extras={"mtoon": settings},
    )


def with_mtoon(material: Material, document: Document, index: int, texture: _Textures) -> Material:
    """`material` with its MToon settings, if it has any. Its "unlit" was only their fallback."""
    mtoon = extension(document.get("materials", index), "VRMC_materials_mtoon")
    if mtoon is not None:
        return material.replace(unlit=False, extras={"mtoon": _from_version_1(mtoon, texture)})
    properties = (extension(document.json, "VRM") or {}).get("materialProperties", [])
    if index < len(properties) and properties[index].get("shader") == "VRM/MToon":
        return _from_version_0(material, properties[index], texture)
    return material
