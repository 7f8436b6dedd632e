"""Graphs as lists of scalar operations, for passes that are written in Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from inkcast._core import expr as native
from inkcast._core.expr import Expr

# Each of these gives four numbers, which rows of the op "channel" pick from.
READS = ("lookup", "sample")


class Row(NamedTuple):
    """One scalar of a graph. `args` are the places of earlier rows."""

    op: str
    args: Sequence[int]
    name: str = ""
    component: int = 0
    value: float = 0.0


def rows_of(graph: Expr) -> tuple[list[Row], list[int]]:
    """The graph with no row twice, and the places of its components."""
    rows, outputs = native.to_rows(graph)
    return [Row(*row) for row in rows], outputs


def rebuilt(row: Row, operands: Sequence[Expr]) -> Expr:
    """The row's operation on other operands. A read gives a vec4."""
    if row.op == "const":
        return Expr(row.value)
    if row.op == "input":
        return Expr.input(row.name, row.component + 1)[row.component]
    if row.op == "param":
        return Expr.param(row.name, 1, row.component)
    if row.op == "channel":
        return operands[0][row.component]
    if row.op in READS:
        width = operands[2] if row.op == "sample" else None
        return native.texture(row.name, Expr.join(operands[:2]), width)
    return native.apply(row.op, operands)


def rewritten(graph: Expr, rule: Callable[[Row, list[Expr]], Expr | None]) -> Expr:
    """The graph with `rule(row, new operands)` in place of each row for which that is not None."""
    rows, outputs = rows_of(graph)
    made: list[Expr] = []
    for row in rows:
        operands = [made[place] for place in row.args]
        result = rule(row, operands)
        made.append(rebuilt(row, operands) if result is None else result)
    return Expr.join([made[place] for place in outputs])
