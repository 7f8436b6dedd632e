"""Plots of the tables that `Sweep.metrics` and `Sweep.distances` give."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.checks import nearest
from inkcast.study.labels import printable, text_of, texts_of

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

# matplotlib's colours repeat after this many lines.
_MAX_LEGEND = 10


def _new_axes(width: float, height: float) -> Any:
    from matplotlib.figure import Figure

    class ShownFigure(Figure):
        """Shows itself in Jupyter, though pyplot does not know of it."""

        def _repr_png_(self) -> bytes:
            file = io.BytesIO()
            self.savefig(file, format="png")
            return file.getvalue()

    return ShownFigure((width, height), dpi=150, layout="constrained").add_subplot()


def _plain(label: Any) -> str:
    """A label that matplotlib will not read as a formula."""
    return printable(text_of(label)).replace("$", r"\$")


def plot_metric(
    table: pandas.DataFrame, x: str, y: str, *, by: str | None = None, ax: Any = None
) -> Figure:
    """Plots the column `y` against `x`, with a line for each value of `by`.

    Rows that share a point are averaged, and a band spans their middle half. More than ten
    numbers in `by` get a colour bar in place of a legend.
    """
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize

    for column in (x, y, by or x):
        if column not in table:
            raise KeyError(f"the table has no column {column!r}: {nearest(column, table.columns)}")
    ax = ax or _new_axes(6 if by else 4.8, 3.2)
    is_named = table[x].dtype.kind not in "iuf"
    names = list(dict.fromkeys(table[x]))
    finite = table[np.isfinite(table[y].astype(float))]
    scale: Any = None
    if by and table[by].dtype.kind in "iuf" and table[by].nunique() > _MAX_LEGEND:
        scale = ScalarMappable(Normalize(table[by].min(), table[by].max()), "viridis")
    groups: list[Any] = list(finite.groupby(by, sort=False)) if by else [("", finite)]
    for (label, rows), text in zip(groups, texts_of([each for each, _ in groups]), strict=True):
        values = rows[y].groupby(rows[x].map(names.index) if is_named else rows[x])
        mean = values.mean()
        marks = {"marker": "o", "markersize": 5 if is_named else 3}
        marks |= {"color": scale.to_rgba(label)} if scale else {}
        (line,) = ax.plot(mean, linestyle="none" if is_named else "-", label=_plain(text), **marks)
        spread = ax.vlines if is_named else ax.fill_between
        low, high = values.quantile(0.25), values.quantile(0.75)
        spread(mean.index, low, high, color=line.get_color(), alpha=0.25, linewidth=3 * is_named)
    if is_named:
        ax.set_xticks(range(len(names)), map(_plain, names), rotation=30, ha="right")
    elif table[x].dtype.kind != "f":
        ax.locator_params("x", integer=True)
    ax.set(xlabel=_plain(x), ylabel=_plain(y))
    ax.spines[["top", "right"]].set_visible(False)
    if scale:
        ax.figure.colorbar(scale, ax=ax, label=_plain(by))
    elif by:
        beside = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
        ax.legend(title=_plain(by), frameon=False, fontsize="small", **beside)
    figure: Figure = ax.figure
    return figure


def plot_distances(matrix: pandas.DataFrame, *, ax: Any = None) -> Figure:
    """Draws a matrix of distances, with the number in each cell."""
    count = len(matrix)
    ax = ax or _new_axes(min(2.4 + 0.5 * count, 16), min(1.4 + 0.5 * count, 15))
    values = np.ma.masked_invalid(matrix.to_numpy(float))
    shown = ax.imshow(values, cmap="magma")
    ax.set_xticks(range(count), map(_plain, matrix.columns), rotation=45, ha="right")
    ax.set_yticks(range(count), map(_plain, matrix.index))
    for (row, column), value in np.ndenumerate(matrix.to_numpy(float)) if count <= 20 else ():
        color = "white" if shown.norm(value) < 0.6 else "black"
        text = f"{value:.2f}" if abs(value) < 10 else f"{value:.1f}"
        ax.text(column, row, text, ha="center", va="center", size=7, color=color)
    ax.figure.colorbar(shown, ax=ax, label=_plain(matrix.columns.name or ""), shrink=0.8)
    figure: Figure = ax.figure
    return figure
