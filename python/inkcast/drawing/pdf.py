"""A page as PDF 1.5, one point to a pixel. Each group is a layer that a viewer can switch off."""

from __future__ import annotations

import zlib
from itertools import accumulate

from inkcast.drawing.paths import Bytes3, Page, Path

_COMMANDS = {
    "move": "%.2f %.2f m\n",
    "line": "%.2f %.2f l\n",
    "curve": "%.2f %.2f %.2f %.2f %.2f %.2f c\n",
    "close": "h\n",
}


class _File:
    def __init__(self) -> None:
        self._objects: list[bytes] = []

    def add(self, entries: str, stream: bytes | None = None) -> str:
        """Adds a dictionary, or a stream that it describes, and gives a reference to it."""
        body = b""
        if stream is not None:
            packed = zlib.compress(stream)
            entries += f" /Filter /FlateDecode /Length {len(packed)}"
            body = b"\nstream\n" + packed + b"\nendstream"
        number = len(self._objects) + 1
        self._objects.append(f"{number} 0 obj\n<< {entries} >>".encode() + body + b"\nendobj\n")
        return f"{number} 0 R"

    def ahead(self, count: int) -> str:
        """A reference to the object that will be the `count`th to be added from now."""
        return f"{len(self._objects) + count} 0 R"

    def finish(self, root: str) -> bytes:
        parts = [b"%PDF-1.5\n%\xe2\xe3\xcf\xd3\n", *self._objects]
        *offsets, table = accumulate(map(len, parts))
        ending = f"xref\n0 {len(parts)}\n0000000000 65535 f \n"
        ending += "".join(f"{offset:010} 00000 n \n" for offset in offsets)
        ending += f"trailer\n<< /Size {len(parts)} /Root {root} >>\nstartxref\n{table}\n%%EOF\n"
        return b"".join(parts) + ending.encode()


def _rgb(color: Bytes3) -> str:
    return " ".join(f"{value / 255:.4f}" for value in color)


def _path(path: Path, opacities: set[int]) -> str:
    opacity = round(1000 * path.opacity)
    opacities.add(opacity)
    if path.width is None:
        return f"/A{opacity} gs {_rgb(path.color)} rg\n{path.text(_COMMANDS)}f"
    return f"/A{opacity} gs {_rgb(path.color)} RG {path.width:.3f} w\n{path.text(_COMMANDS)}S"


def encode_pdf(page: Page) -> bytes:
    file = _File()
    width, height = page.size
    content = []
    pictures = ""
    if page.background is not None:
        content.append(f"{_rgb(page.background)} rg 0 0 {width} {height} re f")
    if page.picture is not None:
        rows, columns, _ = page.picture.shape
        image = (
            f"/Type /XObject /Subtype /Image /Width {columns} /Height {rows} /BitsPerComponent 8"
        )
        alpha = file.add(f"{image} /ColorSpace /DeviceGray", page.picture[..., 3].tobytes())
        color = file.add(
            f"{image} /ColorSpace /DeviceRGB /SMask {alpha}", page.picture[..., :3].tobytes()
        )
        pictures = f"/Picture {color}"
        content.append(f"q {width} 0 0 {height} 0 0 cm /Picture Do Q")

    content.append(f"1 0 0 -1 0 {height} cm 1 J 1 j")
    opacities: set[int] = set()
    layers = {name: file.add(f"/Type /OCG /Name ({name})") for name in page.groups}
    for name, paths in page.groups.items():
        content += [f"/OC /{name} BDC", *(_path(path, opacities) for path in paths), "EMC"]

    states = " ".join(f"/A{a} << /CA {a / 1000} /ca {a / 1000} >>" for a in sorted(opacities))
    names = " ".join(f"/{name} {layer}" for name, layer in layers.items())
    drawing = file.add("", "\n".join(content).encode())
    sheet = file.add(
        f"/Type /Page /Parent {file.ahead(2)} /MediaBox [0 0 {width} {height}] /Contents {drawing} "
        f"/Resources << /XObject << {pictures} >> /ExtGState << {states} >> "
        f"/Properties << {names} >> >>"
    )
    sheets = file.add(f"/Type /Pages /Kids [{sheet}] /Count 1")
    listed = " ".join(layers.values())
    return file.finish(
        file.add(
            f"/Type /Catalog /Pages {sheets} "
            f"/OCProperties << /OCGs [{listed}] /D << /Order [{listed}] >> >>"
        )
    )
