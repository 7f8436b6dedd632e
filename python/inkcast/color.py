"""Colours at the door: strings and bytes are sRGB, floats are linear light."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

RGB: TypeAlias = tuple[float, float, float]
ColorLike: TypeAlias = "str | float | Sequence[float] | NDArray[Any]"

# What text that has no None calls a transparent background.
NO_COLOR = ("none", "transparent")
_HEX = re.compile(r"#([0-9a-f]{3}|[0-9a-f]{6})")
# The defaults' colours, which must not cost an import of matplotlib.
_PLAIN_NAMES = {"white": "#ffffff", "black": "#000000"}


class Linear(tuple[float, float, float]):
    """A colour that is known to be linear light, however much it looks like (255, 0, 0)."""

    __slots__ = ()


def _decode(value: float) -> float:
    return value / 12.92 if value <= 0.04045 else float(((value + 0.055) / 1.055) ** 2.4)


_LINEAR_BYTES = np.array([_decode(byte / 255) for byte in range(256)], np.float32)


def srgb(r: float, g: float, b: float) -> RGB:
    """The linear colour of an sRGB one given from 0 to 255, as colour pickers show it."""
    if not all(0 <= value <= 255 for value in (r, g, b)):
        raise ValueError(f"srgb takes values from 0 to 255, got {(r, g, b)}")
    return _decode(float(r) / 255), _decode(float(g) / 255), _decode(float(b) / 255)


def to_linear(array: ArrayLike) -> NDArray[np.float32]:
    """Decodes every value from sRGB. Floats run from 0 to 1; uint8 and uint16, over their range."""
    values = np.asarray(array)
    if values.dtype == np.uint8:
        return np.asarray(_LINEAR_BYTES[values])
    unit = values / 65535 if values.dtype == np.uint16 else values.astype(np.float64)
    curve = ((np.maximum(unit, 0.04045) + 0.055) / 1.055) ** 2.4
    return np.where(unit <= 0.04045, unit / 12.92, curve).astype(np.float32)


def to_srgb(array: ArrayLike) -> NDArray[np.float32]:
    """Encodes linear values as sRGB floats, with 1 for white. Nothing is clamped."""
    values = np.asarray(array, np.float64)
    curve = 1.055 * np.maximum(values, 0.0031308) ** (1 / 2.4) - 0.055
    return np.where(values <= 0.0031308, values * 12.92, curve).astype(np.float32)


@lru_cache(maxsize=4096)
def _parse(text: str) -> RGB | None:
    code = text.strip().lower()
    code = _PLAIN_NAMES.get(code, code)
    if re.fullmatch(r"(tab:)?[a-z]+", code):
        from matplotlib.colors import CSS4_COLORS, TABLEAU_COLORS

        code = str(CSS4_COLORS.get(code) or TABLEAU_COLORS.get(code, "")).lower()
    if not _HEX.fullmatch(code):
        return None
    digits = code[1:] if len(code) == 7 else "".join(2 * digit for digit in code[1:])
    return srgb(*bytes.fromhex(digits))


def is_color(text: str) -> bool:
    """Whether a string is a hex code or the name of a colour."""
    return isinstance(text, str) and _parse(text) is not None


def as_color(value: Any, name: str = "color") -> RGB:
    """The linear RGB of anything that stands for a colour. `name` is what errors call it."""
    if isinstance(value, str):
        color = _parse(value)
        if color is None and name == "background" and value.strip().lower() in NO_COLOR:
            raise ValueError(
                f"background: {value!r} is not a colour; for a transparent one write "
                "background=None, with no quotes"
            )
        if color is None:
            advice = "; for an image, write ink.Texture(path)" if "." in value else ""
            raise ValueError(
                f"{name}: {value!r} is not a colour; write a hex code such as '#445577' "
                f"or a CSS name such as 'teal'{advice}"
            )
        return color

    if isinstance(value, Linear) and len(value) == 3 and all(map(math.isfinite, value)):
        return value
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.ndim > 1:
        raise ValueError(
            f"{name} must be a colour, got an array of shape {array.shape}; for an image, write "
            "ink.Texture(array)"
        )
    if array.dtype.kind not in "iuf" or array.shape not in ((), (3,), (4,)):
        raise ValueError(
            f"{name} must be a colour (a hex code, a CSS name, a number or three numbers), "
            f"got {value!r}"
        )
    parts: list[float] = array.tolist() if array.ndim else [array.item()] * 3
    is_bytes = array.dtype == np.uint8
    if not all(map(math.isfinite, parts)):
        raise ValueError(f"{name} must be finite, got {value!r}")
    r, g, b = parts[:3]
    peak = max(r, g, b)
    if array.ndim and not is_bytes and (peak == 255 or (array.dtype.kind != "f" and peak > 1)):
        raise ValueError(
            f"{name}: numbers are linear light, where 1 is white, but got {tuple(parts)}; "
            f"for values from 0 to 255 write ink.srgb({r:g}, {g:g}, {b:g}), "
            "and for a colour brighter than white use floats"
        )
    if len(parts) == 4 and parts[3] != (255 if is_bytes else 1):
        raise ValueError(f"{name} has no alpha: give three numbers, got {tuple(parts)}")
    return srgb(r, g, b) if is_bytes else (float(r), float(g), float(b))
