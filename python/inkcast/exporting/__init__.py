"""A style's graph as source code for a GPU. See docs/export.md."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from inkcast.checks import nearest
from inkcast.color import to_linear
from inkcast.exporting import glsl, godot, hlsl, parts
from inkcast.exporting.body import Body
from inkcast.exporting.interface import Input, Interface, Sampler, Uniform, identifier
from inkcast.io.atomic import atomic_path
from inkcast.io.exr import write_channels
from inkcast.io.images import write_image
from inkcast.scene.native import snapshot_of
from inkcast.shading.compile import graphs_of
from inkcast.shading.layer import Layer
from inkcast.shading.style import Style

TARGETS = {"glsl": glsl, "hlsl": hlsl, "godot": godot}
_WHY_NOT = {
    "light": "an engine has its own lights",
    "ink": "an outline that needs geometry or neighbouring pixels",
    "overlay": "strokes drawn over the whole picture",
    "effect": "a pass over the whole picture",
}


class MustOmit(ValueError):
    """A style has layers that cannot be exported. `layers` names all that must be left out."""

    def __init__(self, reasons: str, layers: list[str]) -> None:
        super().__init__(reasons, layers)
        self.reasons, self.layers = reasons, layers

    def advising(self, option: str) -> str:
        """The message, with the way to leave them out spelt as `option`."""
        return f"a surface shader cannot hold {self.reasons}; to export the rest, pass {option}"

    def __str__(self) -> str:
        return self.advising(f"omit={self.layers}")


class Source(str):
    """Exported code, with its `function`'s name and the `inputs`, `uniforms` and `textures`."""

    function: str
    suffix: str
    inputs: tuple[Input, ...]
    uniforms: tuple[Uniform, ...]
    textures: tuple[Sampler, ...]

    def save(self, path: str | os.PathLike[str]) -> list[Path]:
        """Writes the code, and its textures beside it. Returns the paths."""
        written = [Path(path).expanduser()]
        with atomic_path(path) as draft:
            draft.write_text(self, encoding="ascii")
            for sampler in self.textures:
                written.append(written[0].with_name(written[0].stem + parts.file_ending(sampler)))
                _save_texture(sampler, written[-1])
        return written


def _save_texture(sampler: Sampler, path: Path) -> None:
    pixels = np.array(sampler.texture.pixels)
    if path.suffix == ".png":
        write_image(path, pixels)
        return
    if sampler.srgb:
        pixels[..., :3] = to_linear(pixels[..., :3])
    # Alpha may be data of its own, so the colours are not multiplied by it.
    write_channels(path, dict(zip("RGBA", np.moveaxis(pixels, 2, 0), strict=True)), {})


def _exportable(style: Style, omit: list[str]) -> list[Layer]:
    if style.parts:
        raise ValueError(
            f"this style has the parts {[part.label for part in style.parts]}, and an engine takes "
            "a shader for each material: export each `part.style` of `style.parts`"
        )
    names = [layer.name for layer in style.layers]
    for name in omit:
        if name not in names:
            raise ValueError(f"omit: the style has no layer {name!r}: {nearest(name, names)}")
    layers = [layer for layer in style.layers if layer.name not in omit]
    if refused := [layer for layer in layers if layer.role in _WHY_NOT]:
        reasons = ", ".join(f"{layer.name} ({_WHY_NOT[layer.role]})" for layer in refused)
        raise MustOmit(reasons, [*omit, *(layer.name for layer in refused)])
    if not layers or layers[0].role != "surface":
        raise ValueError("the style has no surface to export; add one, such as ink.styles.toon()")
    return layers


def export(
    style: Style, language: str, *, omit: str | Iterable[str] = (), scene: Any = None
) -> Source:
    """See `Style.export`."""
    if not isinstance(language, str) or language not in TARGETS:
        raise ValueError(f"cannot export to {language!r}: {nearest(language, TARGETS)}")
    target = TARGETS[language]
    omitted = [omit] if isinstance(omit, str) else list(omit)
    layers = _exportable(style, omitted)
    graphs = graphs_of(layers, None if scene is None else snapshot_of(scene).offers)
    interface = Interface(layers, graphs, target.LANGUAGE.loops)
    name = f"shade_{identifier(layers[0].name)}"

    heading = parts.comment(f"{' + '.join(layer.name for layer in layers)}, exported by inkcast.")
    for layer in layers:
        heading += parts.comment((layer.factory.function.__doc__ or "").strip().split("\n\n")[0])
    used = {each.key for each in interface.uniforms.values()}
    idle = dict.fromkeys(each.key for each in interface.unused if each.key not in used)
    for title, names in (("Layers left out", omitted), ("No effect with these settings", idle)):
        if names:
            heading += parts.comment(f"{title}: {', '.join(names)}.")

    body = Body(interface.graph, interface, target.LANGUAGE)
    lines = target.write(name, heading, interface, body)
    source = Source(target.LANGUAGE.translated("\n".join(lines) + "\n"))
    source.function, source.suffix = name, target.LANGUAGE.suffix
    source.inputs = tuple(interface.inputs.values())
    source.uniforms = tuple(interface.uniforms.values())
    source.textures = tuple(interface.textures.values())
    return source
