"""Images for materials, ramps and maps."""

from __future__ import annotations

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast._core.scene import MAX_TEXTURE_SIDE

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

WRAPS = ("repeat", "clamp", "mirror")
FILTERS = ("linear", "nearest")
_FORMAT_VERSION = 1


def _to_rgba(array: NDArray[Any], label: str) -> NDArray[Any]:
    """A private (H, W, 4) uint8 or float32 copy of an image with one to four channels."""
    if array.ndim == 2:
        array = array[..., None]
    if array.dtype.kind not in "buif" or array.ndim != 3 or array.shape[2] > 4 or not array.size:
        raise ValueError(
            f"{label} must be a path, an image file's bytes, or numbers of shape (H, W) or "
            f"(H, W, 1 to 4); got {array.dtype} of shape {array.shape}"
        )
    if max(array.shape[:2]) > MAX_TEXTURE_SIDE:
        raise ValueError(
            f"{label} is {array.shape[1]}x{array.shape[0]}; "
            f"the limit is {MAX_TEXTURE_SIDE:,} pixels a side"
        )
    if array.dtype == np.uint16:
        array = array / np.float32(65535)
    elif array.dtype.kind in "iu" and array.dtype != np.uint8 and array.max() > 1:
        raise ValueError(
            f"{label} holds {array.dtype} values up to {array.max()}; give uint8 for sRGB "
            "from 0 to 255 (as in ink.srgb), or floats for linear light"
        )
    is_bytes = array.dtype == np.uint8
    channels = array.shape[2]
    rgba = np.empty((*array.shape[:2], 4), np.uint8 if is_bytes else np.float32)
    rgba[..., :3] = array[..., : 3 if channels >= 3 else 1]
    rgba[..., 3] = array[..., -1] if channels in (2, 4) else (255 if is_bytes else 1)
    if not is_bytes and not np.isfinite(rgba).all():
        raise ValueError(f"{label} holds NaN or infinite values")
    rgba.flags.writeable = False
    return rgba


class _Picture:
    """The pixels that a texture and its copies share. A file's are decoded when first used."""

    def __init__(self, source: Any, label: str) -> None:
        self.label = label
        self._file = source if isinstance(source, bytes) else None
        self._decoded = None if self._file is not None else self._convert(np.asarray(source))

    def _convert(self, array: NDArray[Any]) -> tuple[NDArray[Any], bool]:
        array = array.astype(array.dtype.newbyteorder("="), copy=False)
        return _to_rgba(array, self.label), array.dtype in (np.uint8, np.uint16)

    def decoded(self) -> tuple[NDArray[Any], bool]:
        """The pixels, and whether they came as integers."""
        if self._decoded is None:
            from inkcast.io.images import decode_image

            assert self._file is not None
            self._decoded = self._convert(decode_image(self._file, self.label))
        self._decoded[0].flags.writeable = False  # pickle drops the flag
        return self._decoded

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ if self._file is None else {**self.__dict__, "_decoded": None}


def _as_picture(source: Any, name: str) -> _Picture:
    if isinstance(source, _Picture):
        return source
    if isinstance(source, Texture):
        return source.source
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not path.is_file():
            raise FileNotFoundError(f"texture: there is no image file at {source}")
        return _Picture(path.read_bytes(), name or path.name)
    if isinstance(source, io.IOBase):
        source = source.read()
    if isinstance(source, bytearray | memoryview):
        source = bytes(source)
    if hasattr(source, "getbands") and source.mode not in ("I;16", "F"):
        source = source.convert("RGBA")  # a Pillow image, whose array may be palette indices
    return _Picture(source, name or "texture")


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Texture:
    """An image and the way it is sampled. UV (0, 0) is its bottom-left corner.

    `source` is a path, the bytes of an image file, or an array with its top row first.
    `color_space` is "srgb" or "linear"; None decides by use (see `is_srgb`). `wrap` is "repeat",
    "clamp" or "mirror", or a pair for u and v. `transform` is a 2x3 matrix applied to (u, v, 1).
    """

    source: _Picture
    color_space: str | None
    wrap: tuple[str, str]
    filter: str
    uv_set: int
    transform: NDArray[np.float64] | None
    channel_index: int | None

    def __init__(
        self,
        source: Any,
        *,
        color_space: str | None = None,
        wrap: str | tuple[str, str] = "repeat",
        filter: str = "linear",
        uv_set: int = 0,
        transform: ArrayLike | None = None,
        channel_index: int | None = None,
        name: str = "",
    ) -> None:
        if color_space not in (None, "srgb", "linear"):
            raise ValueError(f"color_space must be 'srgb', 'linear' or None, got {color_space!r}")
        wraps = tuple(wrap) if isinstance(wrap, tuple | list) else (wrap, wrap)
        if len(wraps) != 2 or any(mode not in WRAPS for mode in wraps):
            raise ValueError(f"wrap must be one of {WRAPS} or a pair of them, got {wrap!r}")
        if filter not in FILTERS:
            raise ValueError(f"filter must be one of {FILTERS}, got {filter!r}")
        if not isinstance(uv_set, int | np.integer) or uv_set < 0:
            raise ValueError(f"uv_set must be 0, 1, 2 and so on, got {uv_set!r}")
        if channel_index not in (None, 0, 1, 2, 3):
            raise ValueError(f"channel_index must be None or 0 to 3, got {channel_index!r}")
        matrix = None if transform is None else np.array(transform, np.float64)
        if matrix is not None:
            if matrix.shape != (2, 3) or not np.isfinite(matrix).all():
                raise ValueError(f"transform must be a finite 2x3 matrix, got {transform!r}")
            matrix.flags.writeable = False
        self.__dict__.update(
            source=_as_picture(source, name),
            color_space=color_space,
            wrap=wraps,
            filter=filter,
            uv_set=int(uv_set),
            transform=matrix,
            channel_index=channel_index,
        )

    @property
    def pixels(self) -> NDArray[Any]:
        """(H, W, 4) uint8 or float32, as stored: top row first, straight alpha, not linearised."""
        return self.source.decoded()[0]

    def is_srgb(self, use: str = "color") -> bool:
        """Whether RGB needs decoding when used as "color" or as "data".

        Unless `color_space` says otherwise, only 8- and 16-bit images used as colour do.
        """
        if use not in ("color", "data"):
            raise ValueError(f"use must be 'color' or 'data', got {use!r}")
        if self.color_space is not None:
            return self.color_space == "srgb"
        return use == "color" and self.source.decoded()[1]

    def replace(self, **changes: Any) -> Texture:
        """A copy with other settings, which shares these pixels."""
        return replace(self, **changes)

    def channel(self, name: str) -> Texture:
        """One of "r", "g", "b" and "a", as a map of single numbers."""
        if name not in ("r", "g", "b", "a"):
            raise ValueError(f"channel must be 'r', 'g', 'b' or 'a', got {name!r}")
        return self.replace(channel_index="rgba".index(name))

    def to_dict(self) -> dict[str, Any]:
        """The texture as JSON-safe values, pixels included."""
        import base64
        import zlib

        pixels, from_integers = self.source.decoded()
        if from_integers and pixels.dtype == np.float32:
            pixels = np.rint(pixels * 65535).astype(np.uint16)
        return {
            "version": _FORMAT_VERSION,
            "shape": list(pixels.shape[:2]),
            "dtype": pixels.dtype.name,
            "pixels": base64.b64encode(zlib.compress(pixels.tobytes())).decode(),
            "color_space": self.color_space,
            "wrap": list(self.wrap),
            "filter": self.filter,
            "uv_set": self.uv_set,
            "transform": None if self.transform is None else self.transform.tolist(),
            "channel_index": self.channel_index,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Texture:
        """The inverse of `to_dict`."""
        import base64
        import zlib

        from inkcast.io.images import MAX_PIXELS

        settings = dict(data)
        version = settings.pop("version", None)
        if version != _FORMAT_VERSION:
            raise ValueError(
                f"this texture has format version {version}; "
                f"this release of inkcast reads version {_FORMAT_VERSION}"
            )
        try:
            height, width = settings.pop("shape")
            dtype = {"uint8": "u1", "uint16": "u2", "float32": "f4"}[settings.pop("dtype")]
            if not 0 < height * width <= MAX_PIXELS:
                raise ValueError(f"its size is {width}x{height}")
            raw = zlib.decompressobj().decompress(
                base64.b64decode(settings.pop("pixels")), height * width * 4 * int(dtype[1])
            )
            return cls(np.frombuffer(raw, dtype).reshape(height, width, 4), **settings)
        except (KeyError, TypeError, ValueError, zlib.error) as error:
            raise ValueError(f"this stored texture is damaged: {error}") from None

    def __repr__(self) -> str:
        channel = "" if self.channel_index is None else f".channel({'rgba'[self.channel_index]!r})"
        return f"Texture(<{self.source.label}>){channel}"


def as_texture(value: Any) -> Texture:
    """`value` if it is a Texture, or else one made from it."""
    return value if isinstance(value, Texture) else Texture(value)
