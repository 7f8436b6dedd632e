"""Splits a style's graph into the part that the fitted numbers change and the part they do not.

The renderer works out the second part once. It becomes the inputs of the first, which then needs
no scene: it is plain arithmetic on those columns and on the Param "x".
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from inkcast._core import expr as native
from inkcast._core.expr import Expr
from inkcast._core.fit import derivative
from inkcast.fitting.variables import Variables
from inkcast.shading.compile import Graphs
from inkcast.shading.layer import Layer
from inkcast.shading.rows import Row, rebuilt, rewritten, rows_of

# The input that is 0 where something stands between a sample and a light that is being moved.
CAST = "cast"
_LIGHT_INPUTS = {"direction": 3, "color": 3, "attenuation": 1, "shadow": 1}


def _light_leaves(group: str, values: dict[str, Expr]) -> dict[str, list[Expr]]:
    return {f"{group}.{name}": list(value) for name, value in values.items()}


def _light(group: str) -> dict[str, Expr]:
    return {name: Expr.input(f"{group}.{name}", size) for name, size in _LIGHT_INPUTS.items()}


def _with_lights(graph: Expr, count: int, fitted: dict[str, Expr]) -> Expr:
    """Writes out each sum over lights. Light k's inputs are named "light{k}.color" and so on."""
    lights = [_light(f"light{k}") for k in range(max(count, 1))]
    lights[0] |= fitted

    def rule(row: Row, operands: list[Expr]) -> Expr | None:
        if row.op != "sum_lights":
            return None
        terms = (native.substitute(operands[0], _light_leaves("each", at)) for at in lights[:count])
        return sum(terms, Expr(0))

    return native.substitute(rewritten(graph, rule), _light_leaves("light", lights[0]))


@dataclass(frozen=True, eq=False)
class Column:
    """A graph for the renderer, which calls the one `light` that it reads the first."""

    graph: Expr
    light: int


class Split:
    """`color` reads the Param "x", and the inputs that `columns` and CAST name."""

    def __init__(
        self,
        layers: Sequence[Layer],
        graphs: Graphs,
        variables: Variables,
        light_count: int,
        fitted_light: dict[str, Expr],
    ) -> None:
        self.columns: dict[str, Column] = {}
        self._names: dict[tuple[bytes, int], str] = {}
        self._variables = variables
        leaves = {
            f"{layer.name}.{name}": variables.graphs_of(value)
            for layer in layers
            for name, value in layer.values.items()
        }
        whole = _with_lights(native.substitute(graphs.color, leaves), light_count, fitted_light)
        self.color = self._cut(whole)

    def _column(self, graph: Expr, light: int) -> Expr:
        key = native.fingerprint(graph), light
        name = self._names.setdefault(key, f"column{len(self._names)}")
        self.columns[name] = Column(graph, light)
        return Expr.input(name)

    def _across(self, op: str, graph: Expr) -> Expr:
        """The "ddx" or "ddy" of a graph of columns, by the chain rule."""

        def seed(name: str, _: int) -> Expr | None:
            if (column := self.columns.get(name)) is None:
                return None
            return self._column(native.apply(op, [column.graph]), column.light)

        return derivative(graph, seed)

    def _changing(self, row: Row, operands: list[Expr]) -> Expr:
        """A row that stays in the fitted graph."""
        if row.op in ("ddx", "ddy"):
            return self._across(row.op, operands[0])
        if row.op == "lookup":
            return native.texture(row.name, Expr.join(operands), 0)
        if row.op == "per_vertex":
            read = {each.component for each in rows_of(operands[0])[0] if each.name == "x"}
            keys = ", ".join(sorted({self._variables[k].key for k in read})) or "this style"
            raise ValueError(f"{keys} cannot be fitted through sl.per_vertex; use a per-pixel form")
        return rebuilt(row, operands)

    def _cut(self, graph: Expr) -> Expr:
        rows, outputs = rows_of(graph)
        made: list[Expr] = []
        # For each row that the renderer can work out, the lights that it reads; else None.
        fixed: list[set[int] | None] = []

        def operand(place: int) -> Expr:
            lights = fixed[place]
            if lights is None or rows[place].op == "const":
                return made[place]
            return self._column(made[place], min(lights, default=0))

        for row in rows:
            read = [fixed[place] for place in row.args]
            lights = set[int]().union(*(each for each in read if each is not None))
            group, _, member = row.name.partition(".")
            if row.op == "input" and group.startswith("light"):
                lights.add(int(group.removeprefix("light")))
                row = row._replace(name=f"light.{member}")
            if row.name in ("x", CAST) or None in read or len(lights) > 1:
                made.append(self._changing(row, [operand(place) for place in row.args]))
                fixed.append(None)
            else:
                made.append(rebuilt(row, [made[place] for place in row.args]))
                fixed.append(lights)
        return Expr.join([operand(place) for place in outputs])
