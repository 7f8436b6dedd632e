"""The record kept while a shader's Python runs and builds its graph."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from inkcast._core.expr import Expr
from inkcast.color import as_color
from inkcast.scene.texture import Texture

_current: ContextVar[Trace | None] = ContextVar("trace", default=None)


class Trace:
    """The textures that a graph reads, and what the scene offers it (None if there is no scene)."""

    def __init__(self, offers: frozenset[tuple[str, str, int]] | None) -> None:
        self.offers = offers
        self.textures: dict[str, tuple[Texture, str]] = {}
        self.summing_lights = False

    def texture_name(self, texture: Texture, use: str) -> str:
        """The name by which the graph reads a texture, used as "color" or "data"."""
        texture.is_srgb(use)
        for name, known in self.textures.items():
            if known == (texture, use):
                return name
        name = f"texture{len(self.textures)}"
        self.textures[name] = (texture, use)
        return name


@contextmanager
def tracing(offers: frozenset[tuple[str, str, int]] | None = None) -> Iterator[Trace]:
    """Shader code runs inside this."""
    trace = Trace(offers)
    token = _current.set(trace)
    try:
        yield trace
    finally:
        _current.reset(token)


def current_trace() -> Trace:
    trace = _current.get()
    if trace is None:
        raise RuntimeError("this works only inside a shader: a function under @ink.shader")
    return trace


def as_expr(value: Any) -> Expr:
    """The shader value of a colour string, an array or a tuple. C++ calls it on its arguments."""
    if isinstance(value, str) or (isinstance(value, np.ndarray) and value.dtype == np.uint8):
        value = as_color(value, "a colour in a shader")
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, tuple | list):
        if any(isinstance(part, int | float) and part == 255 for part in value):
            as_color(value, "a tuple in a shader")  # raises, if it is a colour out of 255
        return Expr.join(value)
    if isinstance(value, Expr | int | float):
        return Expr(value)
    advice = "; read it with ink.sl.texture(image, uv)" if isinstance(value, Texture) else ""
    raise TypeError(f"a shader needs a number, a vector or a colour here, got {value!r}{advice}")
