"""Runs a stack of layers' functions, once, to get their graphs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from inkcast._core.expr import Expr, to_rows
from inkcast.scene.texture import Texture
from inkcast.shading.inputs import INPUTS
from inkcast.shading.layer import Layer
from inkcast.shading.params import traced
from inkcast.shading.trace import tracing

_GRAPHS_KEPT = 32


@dataclass(frozen=True, eq=False)
class Ink:
    """What an "ink" layer returns: an outline method of the C++ core and how to draw it.

    `color` and `width` (in pixels) are read at the point of the surface that the ink comes from.
    """

    method: str
    color: Any
    width: Any
    settings: Mapping[str, float] = field(default_factory=dict)


@dataclass(eq=False)
class Graphs:
    """A stack of layers, traced. Params are named "layer.parameter".

    `offsets` gives each one's place in the layers' `numbers`, end to end.
    """

    color: Expr
    inks: list[Ink]
    textures: dict[str, tuple[Texture, str]]
    offsets: dict[str, int]
    native: Any = None


def _as_rgb(result: Any, layer: Layer) -> Expr:
    if result is None:
        raise TypeError(f"{layer.name} returned nothing; end it with `return` and a colour")
    color = Expr(result)
    if color.size == 4:
        # Mesh colours and textures may be returned as they are read. An alpha of the shader's own
        # would be lost, since only materials are translucent.
        rows, (alpha,) = to_rows(color.a)
        color = color.rgb if rows[alpha][0] in ("input", "channel") else color
    return color.sized(3, f"the colour that {layer.name} returns")


def _trace(layers: Sequence[Layer], offers: frozenset[tuple[str, str, int]] | None) -> Graphs:
    color, inks, offsets, offset = Expr((0, 0, 0)), [], {}, 0
    with tracing(offers) as trace:
        for layer in layers:
            arguments = {}
            for name, value in layer.values.items():
                label = f"{layer.name}.{name}"
                arguments[name] = traced(value, label)
                offsets[label], offset = offset, offset + len(value.numbers)
            leading = (INPUTS, color) if layer.role == "coat" else (INPUTS,)
            result = layer.factory.function(*leading, **arguments)
            layer.lineage.offers = offers
            if layer.role == "ink":
                width = Expr(result.width).sized(1, f"{layer.name}'s width")
                inks.append(
                    Ink(result.method, _as_rgb(result.color, layer), width, result.settings)
                )
            else:
                color = _as_rgb(result, layer)
    return Graphs(color, inks, trace.textures, offsets)


def graphs_of(
    layers: Sequence[Layer], offers: frozenset[tuple[str, str, int]] | None = None
) -> Graphs:
    """The graphs of surface, coat and ink layers, for a scene with these `Snapshot.offers`."""
    # Each layer's lineage is part of the key, but the first's holds the entry and so is left out.
    known = layers[0].lineage.graphs
    key = (offers, layers[0].structure[1:], *[layer.structure for layer in layers[1:]])
    graphs: Graphs | None = known.get(key)
    if graphs is None:
        if len(known) >= _GRAPHS_KEPT:
            known.clear()
        graphs = known[key] = _trace(layers, offers)
    return graphs
