"""What Assimp drops of a PMX file's materials: sphere and toon maps, culling and edges."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from inkcast import styles
from inkcast.color import to_linear
from inkcast.io.source import Source
from inkcast.scene.material import Material

_DOUBLE_SIDED, _HAS_EDGE = 0x01, 0x10
_MULTIPLY, _ADD = 1, 2
# By kind of skinning, a vertex's number of bones and its bytes of weights.
_SKINNING = {0: (1, 0), 1: (2, 4), 2: (4, 16), 3: (2, 40), 4: (4, 16)}


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.offset = 0

    def read(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f"<{layout}", self.data, self.offset)
        self.offset += struct.calcsize(f"<{layout}")
        return values

    def count(self) -> int:
        return int(self.read("I")[0])

    def text(self) -> bytes:
        return bytes(self.read(f"{self.count()}s")[0])


def _read_materials(source: Source, file: _Cursor, basics: Sequence[Material]) -> list[Material]:
    (settings,) = file.read(f"{file.read('8xB')[0]}s")
    is_utf8, extra_uvs, vertex_size, texture_size, _, bone_size = settings[:6]
    encoding = "utf-8" if is_utf8 else "utf-16-le"
    index = {1: "b", 2: "h", 4: "i"}[texture_size]
    for _ in range(4):  # names and comments
        file.text()
    for _ in range(file.count()):
        file.offset += 32 + 16 * extra_uvs
        bones, weights = _SKINNING[file.data[file.offset]]
        file.offset += 1 + bones * bone_size + weights + 4
    file.read(f"{file.count() * vertex_size}x")
    images = dict(enumerate(file.text().decode(encoding, "replace") for _ in range(file.count())))

    materials = []
    for _, basic in zip(range(file.count()), basics, strict=False):
        name, _ = file.text().decode(encoding, "replace"), file.text()
        diffuse, (opacity,), ambient = file.read("3f"), file.read("f16x"), file.read("3f")
        flags, *edge_color, edge_size = file.read("B3f4xf")
        _, sphere, sphere_mode, is_shared_toon = file.read(f"2{index}2B")
        (toon,) = file.read("B" if is_shared_toon else index)
        file.text()
        file.count()

        wanted = {
            "sphere": sphere if sphere_mode in (_MULTIPLY, _ADD) else -1,
            "toon": -1 if is_shared_toon else toon,  # the shared ones come with MMD itself
        }
        maps = {
            use: found
            for use, number in wanted.items()
            if number in images and (found := source.texture(images[number], wrap="clamp"))
        }
        style = None
        if "sphere" in maps and sphere_mode == _MULTIPLY:
            style = styles.matcap(image=maps["sphere"])
        elif "sphere" in maps:
            style = styles.mtoon(matcap=maps["sphere"], rim_color=0)
        edge = {"color": tuple(to_linear(edge_color).tolist()), "size": edge_size}
        materials.append(
            basic.replace(
                name=name,
                # MMD's lit colour, under its standard light of 0.6.
                color=to_linear(np.clip(np.multiply(diffuse, 0.6) + ambient, 0, 1)),
                opacity=min(max(opacity, 0), 1),
                double_sided=bool(flags & _DOUBLE_SIDED),
                maps=maps,
                style=style,
                extras={"edge": edge} if flags & _HAS_EDGE else {},
            )
        )
    return materials


def complete_materials(source: Source, basics: Sequence[Material]) -> list[Material]:
    """Assimp's materials, which are in the file's order, with the rest of what the file says."""
    file = _Cursor(source.path.read_bytes())
    try:
        return _read_materials(source, file, basics)
    except (struct.error, LookupError):
        place = min(file.offset, len(file.data))
        raise ValueError(f"byte {place}: it is damaged or cut short") from None
