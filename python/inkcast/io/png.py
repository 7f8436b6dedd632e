"""Writes PNG with zlib alone: importing OpenImageIO takes longer than a first render."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
_FILTER_UP = 2


def _chunk(kind: bytes, body: bytes) -> bytes:
    checksum = zlib.crc32(body, zlib.crc32(kind))
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", checksum)


def _text_chunk(key: str, text: str) -> bytes:
    if not (0 < len(key) < 80 and key.isascii() and key.isprintable()):
        raise ValueError(f"a PNG metadata key must be 1 to 79 ASCII characters, got {key!r}")
    # Compressed UTF-8, with no language tag.
    return _chunk(b"iTXt", key.encode() + b"\0\1\0\0\0" + zlib.compress(text.encode()))


def encode(pixels: NDArray[np.uint8], metadata: Mapping[str, str]) -> bytes:
    """The PNG file of (H, W, 1 to 4) sRGB bytes."""
    height, width, channels = pixels.shape
    rows = pixels.reshape(height, -1)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0] = _FILTER_UP
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    header = struct.pack(">IIBBBBB", width, height, 8, _COLOR_TYPES[channels], 0, 0, 0)
    return b"".join(
        [
            SIGNATURE,
            _chunk(b"IHDR", header),
            _chunk(b"sRGB", b"\0"),
            *(_text_chunk(key, text) for key, text in metadata.items()),
            _chunk(b"IDAT", zlib.compress(filtered.data, 2)),
            _chunk(b"IEND", b""),
        ]
    )
