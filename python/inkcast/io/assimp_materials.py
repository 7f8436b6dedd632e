"""Materials from Assimp's lists of properties."""

from __future__ import annotations

from typing import Any

import numpy as np

from inkcast.color import to_linear
from inkcast.io.source import Source, text_of
from inkcast.io.surfaces import is_normal_map, with_opacity_map
from inkcast.scene.material import Material
from inkcast.scene.texture import Texture

# aiPropertyTypeInfo, aiTextureType and aiTextureMapMode.
_NUMBER_TYPES = {1: np.float32, 2: np.float64, 4: np.int32, 5: np.uint8}
_DIFFUSE, _SPECULAR, _EMISSIVE, _HEIGHT, _NORMALS, _OPACITY, _BASE_COLOR = 1, 2, 4, 5, 6, 8, 12
_WRAPS = {1: "clamp", 2: "mirror", 3: "clamp"}


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].casefold()


class _Properties:
    def __init__(self, source: Source, values: dict[Any, Any], embedded: list[Any]) -> None:
        self.source, self.values, self.embedded = source, values, embedded

    def text(self, key: bytes, kind: int = 0) -> str:
        # A string is its length in four bytes, its characters and a zero.
        return text_of(self.values.get((key, kind), (0, b""))[1][4:-1])

    def numbers(self, key: bytes, kind: int = 0) -> list[float]:
        code, data = self.values.get((key, kind), (1, b""))
        values = np.frombuffer(data, _NUMBER_TYPES.get(code, np.uint8))
        return [float(value) for value in np.nan_to_num(values)]

    def number(self, key: bytes, default: float, kind: int = 0) -> float:
        return (self.numbers(key, kind) or [default])[0]

    def color(self, key: bytes, is_linear: bool) -> Any:
        values = self.numbers(key)[:3]
        if len(values) < 3:
            return None
        return np.clip(values, 0, 1) if is_linear else to_linear(np.clip(values, 0, 1))

    def texture(self, kind: int) -> Texture | None:
        name = self.text(b"$tex.file", kind)
        if not name:
            return None
        modes = (self.number(key, 0, kind) for key in (b"$tex.mapmodeu", b"$tex.mapmodev"))
        settings: dict[str, Any] = {
            "wrap": tuple(_WRAPS.get(int(mode), "repeat") for mode in modes),
            "uv_set": max(int(self.number(b"$tex.uvwsrc", 0, kind)), 0),
        }
        for index, (stored_name, image) in enumerate(self.embedded):
            label = _file_name(text_of(stored_name))
            if name == f"*{index}" or _file_name(name) == label:
                if not isinstance(image, Texture):
                    pixels = image if isinstance(image, bytes) else image[..., [2, 1, 0, 3]]
                    image = Texture(pixels, name=f"{self.source.path.name}: {label or name}")
                    self.embedded[index] = stored_name, image
                return image.replace(**settings)
        return self.source.texture(name, **settings)


def read_material(
    source: Source, values: dict[Any, Any], embedded: list[Any], is_linear: bool
) -> Material:
    """One of Assimp's materials. `embedded` holds the images that are inside the model file."""
    properties = _Properties(source, values, embedded)
    name = properties.text(b"?mat.name")
    if name == "DefaultMaterial":  # Assimp's stand-in where the file has none
        return Material()
    texture = properties.texture(_DIFFUSE) or properties.texture(_BASE_COLOR)
    # In FBX and DAE a texture takes the place of the colour.
    color = None if texture else properties.color(b"$clr.diffuse", is_linear)
    if opacity_map := properties.texture(_OPACITY):
        texture = with_opacity_map(texture, opacity_map)

    kinds = {"normal": _NORMALS, "emission": _EMISSIVE, "specular": _SPECULAR}
    maps = {use: found for use, kind in kinds.items() if (found := properties.texture(kind))}
    # A colour that was to multiply a missing map would light the whole surface.
    glows_by_map = bool(properties.text(b"$tex.file", _EMISSIVE))
    if bump := properties.texture(_HEIGHT):
        maps.setdefault("normal" if is_normal_map(bump) else "bump", bump)
    # FBX and DAE exporters disagree on which end of the scale is clear; none means invisible.
    opacity = min(max(properties.number(b"$mat.opacity", 1), 0), 1)
    return Material(
        color,
        texture,
        name=name,
        opacity=opacity or 1,
        emission=None if glows_by_map else properties.color(b"$clr.emissive", is_linear),
        maps=maps,
    )
