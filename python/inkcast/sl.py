"""The shading language: maths on per-pixel values, under GLSL's names.

Each function takes shader values, numbers, tuples and colour strings. See docs/shaders.md.
"""

from __future__ import annotations

from typing import Any

from inkcast._core import expr as _native
from inkcast._core.expr import (
    Expr,
    abs,
    acos,
    asin,
    atan2,
    ceil,
    cell,
    clamp,
    cos,
    cross,
    degrees,
    dFdx,
    dFdy,
    distance,
    dot,
    exp,
    exp2,
    floor,
    fract,
    fwidth,
    hash,
    inversesqrt,
    length,
    linstep,
    log,
    log2,
    luminance,
    max,
    min,
    mix,
    mod,
    normalize,
    per_vertex,
    pow,
    radians,
    reflect,
    round,
    saturate,
    sign,
    sin,
    slope,
    smoothstep,
    sqrt,
    step,
    tan,
    where,
)
from inkcast.scene.texture import as_texture
from inkcast.shading.inputs import Reader
from inkcast.shading.trace import current_trace

__all__ = [
    "Expr",
    "abs",
    "acos",
    "asin",
    "atan",
    "atan2",
    "attribute",
    "ceil",
    "cell",
    "clamp",
    "cos",
    "cross",
    "dFdx",
    "dFdy",
    "degrees",
    "distance",
    "dot",
    "exp",
    "exp2",
    "floor",
    "fract",
    "fwidth",
    "hash",
    "inversesqrt",
    "length",
    "linstep",
    "log",
    "log2",
    "luminance",
    "material_map",
    "max",
    "min",
    "mix",
    "mod",
    "normalize",
    "per_vertex",
    "pow",
    "radians",
    "reflect",
    "round",
    "saturate",
    "sign",
    "sin",
    "slope",
    "smoothstep",
    "sqrt",
    "step",
    "tan",
    "texture",
    "texture_size",
    "vec2",
    "vec3",
    "vec4",
    "where",
]


def _vector(size: int, parts: tuple[Any, ...]) -> Expr:
    joined = Expr.join(parts)
    if joined.size not in (1, size):
        raise ValueError(f"sl.vec{size} takes one number or {size} in all, not {joined.size}")
    return joined.sized(size, "a vector")


def vec2(*parts: Any) -> Expr:
    """A vector of two, from one number or from parts whose sizes add up."""
    return _vector(2, parts)


def vec3(*parts: Any) -> Expr:
    """A vector of three, from one number or from parts whose sizes add up."""
    return _vector(3, parts)


def vec4(*parts: Any) -> Expr:
    """A vector of four, from one number or from parts whose sizes add up."""
    return _vector(4, parts)


def atan(y: Any, x: Any = 1.0) -> Expr:
    """The angle of (x, y), from -pi to pi."""
    return atan2(y, x)


def texture(image: Any, uv: Any, *, use: str = "color", width: Any = None) -> Expr:
    """An image's linear RGBA at `uv`, or one number if it is a `Texture.channel`.

    `use` is "color" or "data", which decides whether 8-bit values are sRGB. The image is filtered
    over the pixel, or over `width` of its own texels if that is given.
    """
    source = as_texture(image)
    at = Expr(uv).sized(2, "a texture coordinate")
    if source.transform is not None:
        at = vec2(*(a * at.x + b * at.y + c for a, b, c in source.transform.tolist()))
    rgba = _native.texture(current_trace().texture_name(source, use), at, width)
    return rgba if source.channel_index is None else rgba[source.channel_index]


def texture_size(image: Any, *, use: str = "color") -> Expr:
    """An image's width and height in texels."""
    return _native.texture_size(current_trace().texture_name(as_texture(image), use))


def attribute(name: str, channels: str = "") -> Reader:
    """A parameter value that reads the mesh's attribute of this name: `attribute("color", "a")`."""
    return Reader("attribute", name, channels)


def material_map(name: str, channels: str = "") -> Reader:
    """A parameter value that reads the material's map of this name: `material_map("ilm", "g")`."""
    return Reader("map", name, channels)
