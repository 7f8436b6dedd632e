"""Applies metrics to a sweep, a few pictures at a time."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.checks import nearest
from inkcast.io.images import SUFFIXES
from inkcast.scene.texture import Texture
from inkcast.shading.style import Style
from inkcast.study.metrics import MAPS, METRICS, Picture, as_picture, chosen_metrics
from inkcast.study.plan import BATCH_BYTES
from inkcast.study.progress import Progress, ProgressOption

if TYPE_CHECKING:
    import pandas

    from inkcast.rendering.view import View
    from inkcast.study.grid import Sweep
    from inkcast.study.metrics import Plane
    from inkcast.study.plan import Cells

# How far apart, in radii of the scene, two depths may be and still be one surface.
_SAME_SURFACE = 0.02


def _moved(sweep: Sweep, cells: Cells, at: int, rows: Any) -> Cells:
    """The cells with other rows along one of the source's axes."""
    stride = math.prod(sweep.source.shape[at + 1 :])
    return np.asarray(cells + (rows - cells // stride % sweep.source.shape[at]) * stride)


class Reference:
    """What each cell is compared with: another cell, one picture, or a style drawn likewise."""

    def __init__(self, sweep: Sweep, given: Any) -> None:
        self._sweep, self._given = sweep, given
        self._rows: dict[int, int] = {}
        self._picture: Picture | None = None
        is_file = isinstance(given, os.PathLike) or (
            isinstance(given, str)
            and given.lower().endswith(SUFFIXES)
            and not any(given in axis.labels for axis in sweep.source.axes)
        )
        is_texture = isinstance(given, Texture) and not any(
            axis.matches(axis.name, given) for axis in sweep.source.axes
        )
        if is_file or is_texture or (hasattr(given, "__array__") and np.ndim(given) > 1):
            self._picture = as_picture(Texture(given) if is_file else given)
            height, width = self._picture.pixels.shape[:2]
            if (width, height) != sweep.size:
                raise ValueError(
                    f"the reference is {width}x{height}, and the sweep's pictures are "
                    f"{sweep.size[0]}x{sweep.size[1]}"
                )
        elif isinstance(given, Style):
            sweep.source.plan.check_names([given])
        elif given is not None:
            labels = given if isinstance(given, Mapping) else sweep.locate(given)
            matching: dict[int, list[int]] = {}
            for key, label in labels.items():
                at, rows = sweep.rows_of(key, label)
                matching[at] = [row for row in matching.get(at, rows) if row in rows]
                if not matching[at]:
                    raise KeyError(f"no cell has all the labels {labels}")
            self._rows = {at: rows[0] for at, rows in matching.items()}

    def cells(self, cells: Cells) -> Cells:
        """The cell that each is compared with, or itself if the reference is no cell."""
        for at, row in self._rows.items():
            cells = _moved(self._sweep, cells, at, row)
        return cells

    def picture(self, cell: int) -> Picture | None:
        """The reference, where it is no cell, for all that are lit as this one is."""
        if not isinstance(self._given, Style):
            return self._picture
        plan = self._sweep.source.plan
        return as_picture(plan.shade(cell, self._given))


def camera_axis(sweep: Sweep) -> int:
    """The place of the axis along which flicker is measured."""
    for axes in ([axis for axis, _ in sweep.kept], sweep.source.axes):
        for is_wanted in (
            lambda key: key == "camera.azimuth",
            lambda key: key.split(".")[0] == "camera",
        ):
            for axis in axes:
                if any(map(is_wanted, axis.keys)):
                    return sweep.source.axes.index(axis)
    raise ValueError(
        "flicker is measured over an orbit, so it needs an axis such as camera.azimuth"
    )


def _same_points(view: View, earlier: View) -> tuple[Plane, Plane]:
    """The pixels of a view whose points an earlier one saw too, and the four around each there."""
    shot, (width, height) = earlier.shot, earlier.size
    pixels = np.flatnonzero(view["mask"])
    offsets = view["position"].reshape(-1, 3)[pixels] - np.array(shot.eye)
    x, y, depth = np.array([shot.right, np.negative(shot.up), shot.forward]) @ offsets.T
    divisor = 1 if shot.orthographic else np.maximum(depth, np.finfo(np.float32).tiny)
    to_pixels = np.reshape(shot.intrinsics, (3, 3))[:2]
    column, row = np.floor(to_pixels @ [x / divisor, y / divisor, np.ones_like(x)] - 0.5)
    inside = (column >= 0) & (column < width - 1) & (row >= 0) & (row < height - 1)
    corners = (row * width + column)[inside].astype(np.intp)
    neighbours = np.add.outer([0, 1, width, width + 1], corners)
    gaps = np.abs(earlier["depth"].take(neighbours) - depth[inside]).min(axis=0)
    is_seen = gaps < _SAME_SURFACE * view.snapshot.world.radius
    return pixels[inside][is_seen], neighbours[:, is_seen]


def _with_partners(
    sweep: Sweep, cells: Cells, *partners: Cells
) -> Iterator[tuple[int, list[Picture | None]]]:
    """Each cell with its own Picture and its partners', or None for one that is unfinished."""
    table = np.column_stack([cells, *partners])
    most = max(BATCH_BYTES // (math.prod(sweep.source.picture_shape) * table.shape[1]), 1)
    for start in range(0, len(table), most):
        needed = np.unique(table[start : start + most])
        pixels = dict(sweep.source.pictures(needed[sweep.source.done(needed)]))
        # A Picture's derived forms are large, so only those of the last cell's partners stay.
        recent: dict[int, Picture] = {}
        for row in table[start : start + most].tolist():
            recent = {c: recent.get(c) or Picture(pixels[c]) for c in row if c in pixels}
            yield row[0], [recent.get(cell) for cell in row]


def measure_cells(
    sweep: Sweep, cells: Cells, metrics: Any, reference: Any, mask: bool
) -> Iterator[tuple[int, dict[str, float]]]:
    """The metrics of each finished cell."""
    if not isinstance(mask, bool):
        raise TypeError(f"mask must be True, for the object's own, or False; got {mask!r}")
    chosen = chosen_metrics(metrics, reference is not None)
    compared = Reference(sweep, reference)
    orbit = camera_axis(sweep) if METRICS["flicker"] in chosen.values() else None
    for group in sweep.source.groups(cells):
        first, earlier, points = int(group[0]), group, None
        if orbit is not None:
            plan = sweep.source.plan
            rows = np.unravel_index(group, plan.shape)[orbit]
            if len(set(rows.tolist())) > 1:
                # The orbit comes back to this camera, each time from another.
                for row in np.unique(rows):
                    yield from measure_cells(sweep, group[rows == row], metrics, reference, mask)
                continue
            selected = dict(sweep.kept).get(sweep.source.axes[orbit], [int(rows[0])])
            place = selected.index(int(rows[0]))
            earlier = _moved(sweep, group, orbit, selected[max(place - 1, 0)])
            if place and sweep.source.done(earlier).any():
                before = plan.view(int(earlier[0]))
                points = _same_points(plan.view(first), before)
        seen = np.asarray(sweep.source.plan.view(first)["mask"], bool) if mask else None
        fixed = compared.picture(first)
        for cell, (picture, other, last) in _with_partners(
            sweep, group, compared.cells(group), earlier
        ):
            values = dict.fromkeys(chosen, math.nan)
            for name, metric in chosen.items():
                if metric is METRICS["flicker"]:
                    if points is not None and last is not None:
                        values[name] = metric.function(picture, last, *points)
                elif not metric.compares:
                    values[name] = metric.function(picture, seen)
                elif fixed or other:
                    values[name] = metric.function(picture, fixed or other, seen)
            yield cell, values


def table_of(
    sweep: Sweep, names: list[str], values: Mapping[int, Mapping[str, float]]
) -> pandas.DataFrame:
    """A row for each cell, in the order of the grid. One with no values has NaN."""
    import pandas

    cells = sweep.cells.ravel().tolist()
    labels = pandas.DataFrame([sweep.labels(cell) for cell in cells])
    numbers = pandas.DataFrame([values.get(cell, {}) for cell in cells], columns=names)
    # A parameter may have the name of a metric, as toon's `tones` does.
    labels = labels.rename(columns={name: f"{name} (parameter)" for name in names})
    return pandas.concat([labels, numbers], axis=1)


def measure(
    sweep: Sweep, metrics: Any, reference: Any, mask: bool, progress: ProgressOption
) -> pandas.DataFrame:
    names = list(chosen_metrics(metrics, reference is not None))
    cells, values = np.unique(sweep.cells), {}
    with Progress(progress, len(cells), "Measuring") as advance:
        for cell, found in measure_cells(sweep, cells, metrics, reference, mask):
            values[cell] = found
            advance()
    return table_of(sweep, names, values)


def error_maps(sweep: Sweep, metric: str, reference: Any) -> Iterator[tuple[int, Plane]]:
    """Each finished cell with the map of its error."""
    if metric not in MAPS:
        raise ValueError(f"there is no map of {metric!r}: {nearest(metric, MAPS)}")
    compared = Reference(sweep, reference)
    for group in sweep.source.groups(np.unique(sweep.cells)):
        fixed = compared.picture(int(group[0]))
        for cell, (picture, other) in _with_partners(sweep, group, compared.cells(group)):
            if picture and (against := fixed or other):
                yield cell, MAPS[metric](picture, against)


def distances(sweep: Sweep, key: str, metric: Any, mask: bool) -> pandas.DataFrame:
    import pandas

    at = sweep.axis_index(key)
    axis = sweep.source.axes[at]
    ((name, chosen),) = chosen_metrics([metric], True).items()
    if not chosen.compares:
        raise ValueError(f"{name!r} measures one picture; a distance needs a metric of two")
    cells = np.unique(sweep.cells)
    rows = np.unravel_index(cells, sweep.source.shape)[at]
    order = dict(sweep.kept).get(axis, rows[:1].tolist())
    labels = [axis.labels[row] for row in order]
    matrix = np.empty((len(order), len(order)))
    for column, label in enumerate(labels):
        found = dict(measure_cells(sweep, cells, [metric], {axis.name: label}, mask))
        values = pandas.Series(
            [found.get(cell, {}).get(name) for cell in cells.tolist()], dtype=float
        )
        matrix[:, column] = values.groupby(rows).mean()[list(order)]
    index = pandas.Index(labels, name=axis.name)
    return pandas.DataFrame(matrix, index, index.rename(name))
