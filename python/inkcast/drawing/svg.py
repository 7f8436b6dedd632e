"""A page as SVG 1.1."""

from __future__ import annotations

from base64 import b64encode

from inkcast.drawing.paths import Bytes3, Page, Path
from inkcast.io.images import encode_png

_COMMANDS = {
    "move": "M%.2f %.2f",
    "line": "L%.2f %.2f",
    "curve": "C%.2f %.2f %.2f %.2f %.2f %.2f",
    "close": "Z",
}


def _hex(color: Bytes3) -> str:
    return "#" + bytes(color).hex()


def _path(path: Path) -> str:
    paint = "fill" if path.width is None else "stroke"
    look = f'{paint}="{_hex(path.color)}"'
    if path.width is not None:
        look += f' stroke-width="{path.width:.4g}"'
    if path.opacity < 0.9995:
        look += f' {paint}-opacity="{path.opacity:.3f}"'
    return f'<path {look} d="{path.text(_COMMANDS)}"/>'


def encode_svg(page: Page) -> bytes:
    width, height = page.size
    size = f'width="{width}" height="{height}"'
    rows = [
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'{size} viewBox="0 0 {width} {height}">'
    ]
    if page.background is not None:
        rows.append(f'<rect {size} fill="{_hex(page.background)}"/>')
    if page.picture is not None:
        data = b64encode(encode_png(page.picture)).decode()
        rows.append(f'<image {size} xlink:href="data:image/png;base64,{data}"/>')
    for name, paths in page.groups.items():
        rows.append(f'<g id="{name}" fill="none" stroke-linecap="round" stroke-linejoin="round">')
        rows += [*map(_path, paths), "</g>"]
    return "\n".join([*rows, "</svg>\n"]).encode()
