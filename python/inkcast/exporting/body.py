"""Writes a graph as the statements of a function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from inkcast._core.expr import Expr
from inkcast.exporting.interface import Interface
from inkcast.exporting.language import (
    CALLS,
    FILTERING,
    NARROW_OPERAND,
    OPERATORS,
    Language,
    helper,
    literal,
    type_of,
)
from inkcast.exporting.terms import Key, terms_of
from inkcast.shading.rows import READS

# A term that is used once is written where it is used, unless it is longer than this.
_LONGEST_INLINE = 44
_SUM, _PRODUCT, _SIGN, _ATOM = range(4)
_NOUNS = {
    "add": "total",
    "sub": "difference",
    "mul": "product",
    "div": "ratio",
    "mix": "blend",
    "select": "choice",
    "normalize": "direction",
    "sum_lights": "all_lights",
    "saturate": "clamped",
    **dict.fromkeys(("step", "cover", "linstep", "smoothstep"), "mask"),
    **dict.fromkeys(READS, "texel"),
}


class Body:
    """`lines` are the statements, and `helpers` the functions that they call."""

    def __init__(self, graph: Expr, interface: Interface, language: Language) -> None:
        self._interface, self._language = interface, language
        self._calls = {**CALLS, **language.calls}
        self._terms = terms_of(graph)
        self.helpers: dict[str, str] = {}
        self._texts: dict[Key, tuple[str, int]] = {}
        self._statements: dict[Key, str] = {}
        self._taken: Counter[str] = Counter()
        uses = Counter(arg for term in self._terms.values() for arg in term.args)
        uses.update(term.args[0] for term in self._terms.values() if term.op == "lookup")
        *inner, root = self._terms
        for key in inner:
            self._write(key, uses[key] > 1)
        self._write(root, False, is_last=True)
        self.lines = [*self._ordered(), f"return {self._operand(root, 3)};"]

    def _operand(self, key: Key, size: int = 1, binding: int = _SUM) -> str:
        """A term's text, widened to `size`, in brackets if it binds less tightly than asked."""
        text, own = self._texts[key]
        if self._terms[key].size < size:
            return self._language.splat.format(text, size=size)
        return text if own >= binding else f"({text})"

    def _spelt(self, key: Key) -> tuple[str, int]:
        op, size, args, name, components, values = self._terms[key]
        letters = "".join("xyzw"[k] for k in components)
        if op == "const":
            return literal(values), _SIGN if size == 1 and values[0] <= 0 else _ATOM
        if op in ("input", "param"):
            variable, whole = self._interface.reference(op, name)
            return variable if letters == "xyzw"[:whole] else f"{variable}.{letters}", _ATOM
        if op == "swizzle":
            return f"{self._operand(args[0], 1, _ATOM)}.{letters}", _ATOM
        if op == "vector":
            return f"vec{size}({', '.join(map(self._operand, args))})", _ATOM
        if op == "neg":
            return f"-{self._operand(args[0], 1, _ATOM)}", _SIGN
        if op in OPERATORS:
            binding = _SUM if op in ("add", "sub") else _PRODUCT
            left, right = (self._operand(arg, 1, binding + k) for k, arg in enumerate(args))
            return f"{left} {OPERATORS[op]} {right}", binding
        if op == "sum_lights":
            return self._operand(args[0], size), _SUM
        if op in READS:
            return self._read(self._interface.textures[name].name, *args), _ATOM
        sizes = [
            self._terms[arg].size if k == NARROW_OPERAND.get(op) or size == 1 else size
            for k, arg in enumerate(args)
        ]
        operands = [self._operand(arg, n) for arg, n in zip(args, sizes, strict=True)]
        if template := self._calls.get(op):
            return template.format(*operands), _ATOM
        return f"{helper(op, sizes, self.helpers)}({', '.join(operands)})", _ATOM

    def _read(self, texture: str, uv: Key, width: Key | None = None) -> str:
        self.helpers["mip_level"] = FILTERING["mip_level"]
        if width is None:
            self.helpers["footprint"] = FILTERING["footprint"]
            texels = self._calls["texels"].format(name=texture)
            span = f"footprint({self._operand(uv, 2, _PRODUCT)} * {texels})"
        else:
            span = self._operand(width)
        return self._calls["read"].format(self._operand(uv, 2), f"mip_level({span})", name=texture)

    def _name(self, key: Key) -> str:
        term = self._terms[key]
        stem = _NOUNS.get(term.op, term.op)
        if term.op == "dot":
            inputs = [self._terms[arg].name.replace("each.", "light.") for arg in term.args]
            words = [name.removesuffix(".direction").replace(".", "_") for name in inputs]
            if all(word in ("normal", "view", "light", "tangent") for word in words):
                stem = "_dot_".join(words)
        self._taken[stem] += 1
        return stem if "_dot_" in stem and self._taken[stem] == 1 else f"{stem}_{self._taken[stem]}"

    def _write(self, key: Key, is_shared: bool, is_last: bool = False) -> None:
        term = self._terms[key]
        text, _ = self._texts[key] = self._spelt(key)
        is_plain = term.op in ("const", "input", "param") or (
            term.op == "swizzle" and " " not in text
        )
        is_long = len(text) > _LONGEST_INLINE and not is_last
        if term.op == "sum_lights" or (not is_plain and (is_shared or is_long)):
            name = self._name(key)
            self._texts[key] = name, _ATOM
            start = f"{name} +=" if term.op == "sum_lights" else f"{type_of(term.size)} {name} ="
            self._statements[key] = f"{start} {text};"

    def _ordered(self) -> list[str]:
        """The statements, with one loop for all the sums over lights that need no other."""
        stages: dict[Key, int] = {}
        per_light: set[Key] = set()
        for key, term in self._terms.items():
            stages[key] = max((stages[arg] for arg in term.args), default=0)
            if term.op == "sum_lights":
                stages[key] += 1
            elif term.name.startswith("each.") or per_light.intersection(term.args):
                per_light.add(key)

        lines: list[str] = []
        for stage in range(max(stages.values()) + 1):
            keys = [key for key in self._terms if stages[key] == stage and key not in per_light]
            sums = [key for key in keys if self._terms[key].op == "sum_lights"]
            if sums:
                lines += self._loop(sums, per_light)
            lines += self._lines(key for key in keys if key not in sums)
        return lines

    def _loop(self, sums: list[Key], per_light: set[Key]) -> list[str]:
        needed = set(sums)
        for key in reversed(self._terms):
            if key in needed:
                needed |= per_light.intersection(self._terms[key].args)
        sizes = {self._texts[key][0]: self._terms[key].size for key in sums}
        return [
            *(f"{type_of(size)} {name} = {literal([0] * size)};" for name, size in sizes.items()),
            "for (int i = 0; i < light_count; i++) {",
            "    Light light = lights[i];",
            *(f"    {line}" for line in self._lines(key for key in self._terms if key in needed)),
            "}",
        ]

    def _lines(self, keys: Iterable[Key]) -> list[str]:
        return [self._statements[key] for key in keys if key in self._statements]
