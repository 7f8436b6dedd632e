"""glTF's materials and textures."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

import numpy as np

from inkcast.checks import numbers
from inkcast.color import Linear
from inkcast.io.gltf import vrm
from inkcast.io.gltf.document import Document, Json, decode_data_uri, extension, within
from inkcast.scene.material import Material
from inkcast.scene.texture import Texture

_WRAPS = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_NEAREST = 9728
# glTF's v runs down the image, and ours up.
_FLIP = np.array([[1.0, 0, 0], [0, -1, 1], [0, 0, 1]])


def _uv_transform(transform: Json) -> Any:
    u, v = transform.get("offset", (0, 0))
    width, height = transform.get("scale", (1, 1))
    cos, sin = math.cos(transform.get("rotation", 0)), math.sin(transform.get("rotation", 0))
    matrix = np.array([[cos * width, sin * height, u], [-sin * width, cos * height, v], [0, 0, 1]])
    return None if (matrix == np.eye(3)).all() else (_FLIP @ matrix @ _FLIP)[:2]


def _color(values: Sequence[float], scale: float = 1) -> Linear:
    red, green, blue = (float(value) * scale for value in values)
    return Linear((red, green, blue))


class Materials:
    """Makes each material and image once, when a mesh first uses it."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._materials: dict[Any, Material] = {None: Material()}
        self._images: dict[Any, Texture | None] = {}

    def get(self, index: Any) -> Material:
        if index not in self._materials:
            description = self._document.get("materials", index)
            with within(f"materials[{index}]"):
                material = self._material(description)
                self._materials[index] = vrm.with_mtoon(
                    material, self._document, int(index), self.texture
                )
        return self._materials[index]

    def _material(self, material: Json) -> Material:
        pbr = material.get("pbrMetallicRoughness", {})
        factor, texture = pbr.get("baseColorFactor"), pbr.get("baseColorTexture")
        if older := extension(material, "KHR_materials_pbrSpecularGlossiness"):
            factor, texture = older.get("diffuseFactor"), older.get("diffuseTexture")
        *color, opacity = numbers(factor or (1, 1, 1, 1), "a material's colour factor", 4)
        glow = extension(material, "KHR_materials_emissive_strength") or {}
        references = {
            "normal": material.get("normalTexture"),
            "emission": material.get("emissiveTexture"),
            "occlusion": material.get("occlusionTexture"),
            "metallic_roughness": pbr.get("metallicRoughnessTexture"),
        }
        maps = {name: found for name, ref in references.items() if (found := self.texture(ref))}
        # A factor that was to multiply a missing map would light the whole surface.
        is_lost = references["emission"] is not None and "emission" not in maps
        strength = 0 if is_lost else glow.get("emissiveStrength", 1)
        return Material(
            _color(color),
            self.texture(texture),
            name=material.get("name", ""),
            opacity=min(max(opacity, 0), 1),
            alpha_mode=material.get("alphaMode", "OPAQUE").lower(),
            alpha_cutoff=material.get("alphaCutoff", 0.5),
            double_sided=material.get("doubleSided", False),
            unlit=extension(material, "KHR_materials_unlit") is not None,
            emission=_color(material.get("emissiveFactor", (0, 0, 0)), strength),
            normal_scale=(references["normal"] or {}).get("scale", 1),
            maps=maps,
            extras={
                "metallic": pbr.get("metallicFactor", 1.0),
                "roughness": pbr.get("roughnessFactor", 1.0),
            },
        )

    def texture(self, reference: Json | None) -> Texture | None:
        """The texture of a `textureInfo`; None if there is none or its image is missing."""
        if reference is None or reference["index"] == -1:
            return None
        texture = self._document.get("textures", reference["index"])
        index = (extension(texture, "EXT_texture_webp") or texture).get("source")
        if index is None:
            self._document.source.notes.append(
                f"textures[{reference['index']}] has no PNG, JPEG or WebP image, so it is left out"
            )
            return None
        if index not in self._images:
            image = self._document.get("images", index)
            with within(f"images[{index}]"):
                self._images[index] = self._image(image, index)
        found = self._images[index]
        if found is None:
            return None
        sampler = self._document.get("samplers", texture["sampler"]) if "sampler" in texture else {}
        transform = extension(reference, "KHR_texture_transform") or {}
        return found.replace(
            wrap=tuple(_WRAPS.get(sampler.get(key, 0), "repeat") for key in ("wrapS", "wrapT")),
            filter="nearest" if sampler.get("magFilter") == _NEAREST else "linear",
            uv_set=transform.get("texCoord", reference.get("texCoord", 0)),
            transform=_uv_transform(transform),
        )

    def _image(self, image: Json, index: int) -> Texture | None:
        source = self._document.source
        name = f"{source.path.name}: images[{index}]"
        if "bufferView" in image:
            return Texture(self._document.view(image["bufferView"]).tobytes(), name=name)
        uri = image["uri"]
        if uri.startswith("data:"):
            return Texture(decode_data_uri(uri), name=name)
        return source.texture(uri if source.find(uri) else unquote(uri))
