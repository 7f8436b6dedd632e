"""OBJ's material libraries."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from inkcast.color import RGB, Linear, srgb
from inkcast.io.source import Source, text_of
from inkcast.io.surfaces import is_normal_map, with_opacity_map
from inkcast.scene.material import Material
from inkcast.scene.texture import Texture

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_OPTION = re.compile(
    rf"-(?:(o|s|t|mm|bm|boost|texres)((?:\s+{_NUMBER}){{1,3}})"
    r"|(clamp|blendu|blendv|cc|imfchan|type|colorspace)\s+(\S+))\s+"
)
_OTHER_MAPS = {"map_ks": "specular", "map_ke": "emission", "norm": "normal", "map_kn": "normal"}


class _Entry:
    """The statements of one `newmtl`, read when the material is used."""

    def __init__(self, source: Source, file: Path, is_linear: bool) -> None:
        self.source, self.file, self.is_linear = source, file, is_linear
        self.lines: dict[str, tuple[int, str]] = {}

    def numbers(self, key: str) -> list[float]:
        line, text = self.lines.get(key, (0, ""))
        words = text.removeprefix("-halo").removeprefix("xyz").split()
        if not words or words[0] == "spectral":
            return []
        if not all(re.fullmatch(_NUMBER, word) and math.isfinite(float(word)) for word in words):
            raise ValueError(
                f"{self.file.name} line {line}: expected numbers with a decimal point, "
                f"but found {text!r}"
            )
        return [float(word) for word in words]

    def color(self, key: str) -> RGB | None:
        values = self.numbers(key)
        if not values:
            return None
        if self.is_linear:
            red, green, blue = (values * 3)[:3]
            return Linear((red, green, blue))
        scale = 1 if key == "kd" and max(values) >= 2 else 255
        return srgb(*(min(max(scale * value, 0), 255) for value in (values * 3)[:3]))

    def texture(self, key: str) -> Texture | None:
        text = self.lines.get(key, (0, ""))[1]
        options: dict[str, list[str]] = {}
        while option := _OPTION.match(text):
            options[option[1] or option[3]] = (option[2] or option[4]).split()
            text = text[option.end() :]
        if not text.strip('".'):
            return None
        settings: dict[str, Any] = {"wrap": "clamp"} if options.get("clamp") == ["on"] else {}
        if "o" in options or "s" in options:
            u, v, *_ = map(float, [*options.get("o", ()), 0, 0])
            width, height, *_ = map(float, [*options.get("s", ()), 1, 1])
            settings["transform"] = ((width, 0, u), (0, height, v))
        return self.source.texture(text.strip('"'), self.file.parent, **settings)

    def opacity(self) -> float:
        if dissolve := self.numbers("d"):
            return min(max(dissolve[0], 0), 1)
        # MeshLab writes "Tr 1" for an opaque surface, and nobody means an invisible one.
        clear = (self.numbers("tr") or [0])[0]
        return 1 - clear if 0 <= clear < 1 else 1

    def material(self, name: str, has_colors: bool) -> Material:
        texture = self.texture("map_kd")
        # Exporters write a placeholder Kd, often grey or black, beside a texture or vertex colours.
        color = None if texture or has_colors else self.color("kd")
        if opacity_map := self.texture("map_d"):
            texture = with_opacity_map(texture, opacity_map)
        maps = {use: found for key, use in _OTHER_MAPS.items() if (found := self.texture(key))}
        if bump := self.texture("map_bump") or self.texture("bump"):
            maps.setdefault("normal" if is_normal_map(bump) else "bump", bump)
        return Material(
            color,
            texture,
            name=name,
            opacity=self.opacity(),
            emission=None if "map_ke" in self.lines else self.color("ke"),
            maps=maps,
        )


def _read_library(source: Source, file: Path) -> dict[str, _Entry]:
    entries: dict[str, _Entry] = {}
    text = text_of(file.read_bytes())
    # The format names no colour space. Blender writes linear light, and the rest what is displayed.
    is_linear = text.split(None, 2)[:2] == ["#", "Blender"]
    entry = _Entry(source, file, is_linear)
    if "\0" in text.rstrip("\0"):
        raise ValueError(f"{file.name} is not UTF-8 text; save it as UTF-8")
    for number, line in enumerate(text.splitlines(), 1):
        statement = line.partition(" #")[0].partition("\t#")[0]
        keyword, rest, *_ = [*statement.split(None, 1), "", ""]
        if keyword.lower() == "newmtl":
            entry = entries[rest.strip()] = _Entry(source, file, is_linear)
        else:
            entry.lines[keyword.lower()] = number, rest.strip()
    return entries


def read_materials(
    source: Source, libraries: Sequence[str], names: Sequence[str], has_colors: bool
) -> list[Material]:
    """The material of each name, from the files of the OBJ's `mtllib` lines."""
    entries: dict[str, _Entry] = {}
    is_complete = bool(libraries)
    for line in dict.fromkeys(libraries):
        # A line holds one name with spaces in it, or several names. Or the pair was renamed.
        for choice in ([line.strip('"')], line.split(), [f"{source.path.stem}.mtl"]):
            files = [file for name in choice if (file := source.find(name))]
            if files:
                break
        else:
            source.notes.append(f"the material file '{line}' was not found")
            is_complete = False
        for file in files:
            entries.update(_read_library(source, file))
    if list(names) == [""] and len(entries) == 1:  # a scan's only material, which nothing selects
        names = list(entries)

    materials = []
    for name in names:
        if name in entries:
            materials.append(entries[name].material(name, has_colors))
            continue
        if is_complete and name not in ("", "(null)", "None", "default"):
            source.notes.append(f"the material '{name}' is in no material file")
        materials.append(Material(name=name))
    return materials
