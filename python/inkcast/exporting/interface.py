"""What exported code is given: its inputs, uniforms and textures, under safe names."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inkcast._core import expr as native
from inkcast._core.expr import Expr
from inkcast.scene.texture import Texture
from inkcast.shading.compile import Graphs
from inkcast.shading.inputs import INPUTS
from inkcast.shading.layer import Layer
from inkcast.shading.params import Value
from inkcast.shading.rows import Row, rewritten, rows_of

_NAMED_DOCS = {
    "attribute": "The mesh's attribute {!r}, interpolated.",
    "map": "The material's map {!r}, sampled: linear RGBA.",
    "has_attribute": "1 if the mesh has the attribute {!r}, else 0.",
    "has_map": "1 if the material has the map {!r}, else 0.",
}


class Input(NamedTuple):
    """Something that the engine supplies. `key` is its name in a shader: "camera.up"."""

    name: str
    key: str
    size: int
    doc: str


class Uniform(NamedTuple):
    """A parameter, or a part of one such as a ramp's stop. `key` is its key in the style."""

    name: str
    key: str
    value: tuple[float, ...]
    range: tuple[float, float] | None
    doc: str


class Sampler(NamedTuple):
    """A texture, and whether its stored values are sRGB."""

    name: str
    texture: Texture
    srgb: bool


def identifier(text: str) -> str:
    """The letters and digits of any text. It is a legal name only after a prefix."""
    return "_".join(re.findall("[A-Za-z0-9]+", text))[:60].strip("_") or "unnamed"


def _pieces(value: Value) -> Iterator[tuple[str, tuple[float, ...]]]:
    """A value's numbers in groups that fit a uniform, each with the end of its name."""
    if value.kind == "ramp":
        labelled = zip(value.shown.labels, value.numbers, strict=True)
        for label, group in itertools.groupby(labelled, lambda pair: pair[0].partition("_")[0]):
            yield label, tuple(number for _, number in group)
    elif value.kind == "numbers":
        yield from ((str(k), (number,)) for k, number in enumerate(value.numbers))
    elif value.numbers:
        yield "", value.numbers


class Interface:
    """`graph` is the style's colour, with the uniforms as its parameters."""

    def __init__(self, layers: Sequence[Layer], graphs: Graphs, loops: bool) -> None:
        self._taken: set[str] = set()
        self._loops = loops
        uniforms, leaves = self._declare(layers)
        for name, (texture, _) in graphs.textures.items():
            leaves[f"texels.{name}"] = [Expr(side) for side in texture.pixels.shape[1::-1]]
        self.graph = rewritten(native.substitute(graphs.color, leaves), self._simplified)

        rows, _ = rows_of(self.graph)
        read = {row.name for row in rows if row.op != "input"}
        self.uniforms = {each.name: each for each in uniforms if each.name in read}
        self.unused = [each for each in uniforms if each.name not in read]
        self.textures = {
            name: Sampler(self._unique(self._texture_name(layers, name, t)), t, t.is_srgb(use))
            for name, (t, use) in graphs.textures.items()
            if name in read
        }
        sizes: dict[str, int] = {}
        for row in rows:
            if row.op == "input":
                key = re.sub(r"^each\.", "light.", row.name)
                sizes[key] = max(sizes.get(key, 0), row.component + 1)
        self.inputs = {key: self._input(key, size) for key, size in sorted(sizes.items())}

    def _unique(self, stem: str) -> str:
        names = itertools.chain([stem], (f"{stem}_{k}" for k in itertools.count(2)))
        # Textures become files, whose names may not differ in case alone.
        name = next(name for name in names if name.lower() not in self._taken)
        self._taken.add(name.lower())
        return name

    def _declare(self, layers: Sequence[Layer]) -> tuple[list[Uniform], dict[str, list[Expr]]]:
        uniforms: list[Uniform] = []
        leaves: dict[str, list[Expr]] = {}
        for layer in layers:
            for name, value in layer.values.items():
                key, declared = f"{layer.name}.{name}", layer.factory.declared[name]
                for end, numbers in _pieces(value):
                    words = f"{key if len(layers) > 1 else name} {end}"
                    unique = self._unique(f"u_{identifier(words)}")
                    doc = "" if key in leaves else declared.doc
                    uniforms.append(Uniform(unique, key, numbers, declared.range, doc))
                    leaves.setdefault(key, []).extend(Expr.param(unique, len(numbers)))
        return uniforms, leaves

    def _simplified(self, row: Row, operands: list[Expr]) -> Expr | None:
        if row.op == "per_vertex":
            raise ValueError(
                "sl.per_vertex cannot be exported, since the source is one function of a pixel; "
                "use the per-pixel form, or work it out in the engine and read it as an attribute"
            )
        if not self._loops and row.op == "sum_lights":
            return operands[0]
        if not self._loops and row.op == "input" and row.name.startswith("each."):
            return Expr.input(row.name.replace("each.", "light."), 4)[row.component]
        return None

    @staticmethod
    def _texture_name(layers: Sequence[Layer], name: str, texture: Texture) -> str:
        for layer in layers:
            for key, value in layer.values.items():
                if getattr(value.shown, "table", value.shown) is texture:
                    return f"t_{identifier(key)}"
        return f"t_{name}"

    def _input(self, key: str, size: int) -> Input:
        kind, _, rest = key.partition(".")
        if kind in _NAMED_DOCS:
            name = self._unique(f"{kind}_{identifier(rest)}")
            return Input(name, key, 4 if kind == "map" else size, _NAMED_DOCS[kind].format(rest))
        group = getattr(INPUTS, kind) if rest else INPUTS
        declared = getattr(type(group), rest or kind)
        return Input(key.replace(".", "_"), key, declared.size, declared.__doc__)

    def reference(self, op: str, name: str) -> tuple[str, int]:
        """What code calls an "input" or "param" of the graph, and its whole size."""
        if op == "param":
            return name, len(self.uniforms[name].value)
        group, _, member = name.partition(".")
        if self._loops and group in ("light", "each"):
            light = "light" if group == "each" else "lights[0]"
            return f"{light}.{member}", self.inputs[f"light.{member}"].size
        return self.inputs[name].name, self.inputs[name].size
