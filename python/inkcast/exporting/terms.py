"""Regroups a graph's scalars into the vectors that a person would have written."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from inkcast._core.expr import Expr
from inkcast.shading.rows import READS, Row, rows_of

# The rows that are a value's components.
Key: TypeAlias = tuple[int, ...]


class Term(NamedTuple):
    """A number or vector. Beside the graph's ops there are "vector", "swizzle", "dot" and so on.

    An operand that is a number may stand for a vector.
    """

    op: str
    size: int
    args: Sequence[Key] = ()
    name: str = ""
    components: Sequence[int] = ()
    values: Sequence[float] = ()


def _key(places: Sequence[int]) -> Key:
    return tuple(places) if len(set(places)) > 1 else (places[0],)


class _Grouping:
    def __init__(self, rows: list[Row]) -> None:
        self.identities = {"add": len(rows), "mul": len(rows) + 1}
        self.rows = [*rows, Row("const", (), value=0), Row("const", (), value=1)]
        self.depths: list[int] = []
        for row in self.rows:
            self.depths.append(1 + max((self.depths[place] for place in row.args), default=0))
        self.terms: dict[Key, Term] = {}
        # The vector in which a row is worked out. Its rows have one depth, so none needs another.
        self.owners: dict[int, Key] = {}

    def plan(self, root: Key) -> None:
        """Works down from the root, so that each vector is met before its components."""
        waiting = [(0, 0, root)]
        while waiting:
            key = heapq.heappop(waiting)[2]
            if key not in self.terms:
                self.terms[key] = self.term(key)
                for arg in self.terms[key].args:
                    heapq.heappush(waiting, (-max(self.depths[k] for k in arg), -len(arg), arg))

    def term(self, key: Key) -> Term:
        rows, size = [self.rows[place] for place in key], len(key)
        op, name = rows[0].op, rows[0].name
        alike = all((row.op, row.name) == (op, name) for row in rows)
        components = [row.component for row in rows]
        owner = self.owners.get(key[0], ())
        if op in READS:
            return Term(op, 4, [_key(rows[0].args[:2]), *[(k,) for k in rows[0].args[2:]]], name)
        if alike and op == "const":
            return Term(op, size, values=[row.value for row in rows])
        if alike and op in ("input", "param"):
            return Term(op, size, name=name, components=components)
        if alike and op == "channel" and len({row.args[0] for row in rows}) == 1:
            return Term("swizzle", size, [(rows[0].args[0],)], components=components)
        if set(key) <= set(owner):
            return Term("swizzle", size, [owner], components=[owner.index(k) for k in key])
        level = alike and len({self.depths[place] for place in key}) == 1
        if level and op != "channel" and size > 1:
            self.owners.update({place: key for place in key if place not in self.owners})
        # Rows of different depths could be combined in ever more ways, so that stops at a point.
        if op != "channel" and (level or len(self.terms) < 2 * len(self.rows)):
            if not level and (padded := self.padded(key)):
                return padded
            if alike:
                args = [_key(each) for each in zip(*(row.args for row in rows), strict=True)]
                return self.idiom(key, Term(op, size, args))
        return Term("vector", size, [(place,) for place in key])

    def padded(self, key: Key) -> Term | None:
        """Puts back the `+ 0` or `* 1` that was simplified out of some components."""
        for op, identity in self.identities.items():
            # A component is bare if it lacks the op, or if the others apply the op to it.
            operands = {arg for k in key if self.rows[k].op == op for arg in self.rows[k].args}
            bare = {k for k in key if self.rows[k].op != op or k in operands}
            for side in (0, 1):
                beside = {self.rows[self.rows[k].args[side]].op for k in key if k not in bare}
                if beside == {self.rows[k].op for k in bare}:
                    pairs = [
                        ((k, identity), (identity, k))[side] if k in bare else self.rows[k].args
                        for k in key
                    ]
                    return Term(op, len(key), [_key(each) for each in zip(*pairs, strict=True)])
        return None

    def factors(self, place: int) -> tuple[Key, Key] | None:
        """The two vectors whose dot product a row is."""
        products: list[Row] = []
        while self.rows[place].op == "add" and len(products) < 3:
            place, last = self.rows[place].args
            products.insert(0, self.rows[last])
        products.insert(0, self.rows[place])
        if len(products) == 1 or any(row.op != "mul" for row in products):
            return None
        left, right = zip(*(row.args for row in products), strict=True)
        for vector in (left, right):
            kinds = {(self.rows[place].op, self.rows[place].name) for place in vector}
            if len(set(vector)) == 1 or (len(kinds) > 1 and left != right):
                return None
        return left, right

    def idiom(self, key: Key, term: Term) -> Term:
        """`term`, or the function that it is the long form of."""
        last = [self.rows[place] for place in term.args[-1]]
        if term.op == "add" and term.size == 1 and (factors := self.factors(key[0])):
            return Term("dot", 1, factors)
        if term.op == "sqrt" and term.size == 1:
            factors = self.factors(term.args[0][0])
            if factors and factors[0] == factors[1]:
                return Term("length", 1, factors[:1])
        is_scaled = term.op == "mul" and len(last) == 1 and last[0].op == "rsqrt"
        if is_scaled and self.factors(last[0].args[0]) == (term.args[0],) * 2:
            return Term("normalize", term.size, term.args[:1])
        is_floor = term.op == "sub" and all(row.op in ("floor", "cell") for row in last)
        if is_floor and tuple(row.args[0] for row in last) == term.args[0]:
            return Term("fract", term.size, term.args[:1])
        return term


def terms_of(graph: Expr) -> dict[Key, Term]:
    """The graph's terms, each after its operands. The last is the graph itself."""
    rows, outputs = rows_of(graph)
    grouping = _Grouping(rows)
    grouping.plan(_key(outputs))
    ordered: dict[Key, Term] = {}
    stack = [_key(outputs)]
    while stack:
        term = grouping.terms[stack[-1]]
        if missing := [arg for arg in term.args if arg not in ordered]:
            stack.append(missing[0])
        else:
            ordered[stack.pop()] = term
    return ordered
