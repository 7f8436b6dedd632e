"""Saves a sweep that already exists as a store."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from inkcast.study import store as stores
from inkcast.study.axes import Axis
from inkcast.study.extras import require
from inkcast.study.recipes import selected
from inkcast.study.store import Store

if TYPE_CHECKING:
    from inkcast.study.grid import Sweep


def _is_saved(sweep: Sweep, axes: list[Axis], old: Store) -> bool:
    """Whether a store already has the whole sweep. It raises if saving would lose something."""
    source, cells = sweep.source, sweep.cells.ravel()

    def refusal(reason: str) -> FileExistsError:
        return FileExistsError(f"{old.path} holds {reason}. {stores.WAY_OUT}")

    theirs, ours = ([(a.name, a.texts, a.labels) for a in each] for each in (old.axes, axes))
    if theirs != ours or old.picture_shape != source.picture_shape:
        raise refusal("a different sweep, with other axes or another size")
    there, here = old.done(np.arange(len(cells))), source.done(cells)
    if (there & ~here).any():
        raise refusal("pictures that this sweep lacks")
    for cell, pixels in source.pictures(np.unique(cells[there])):
        for _, stored in old.pictures(np.flatnonzero((cells == cell) & there)):
            if not np.array_equal(pixels, stored):
                raise refusal("a different sweep, with the same axes but other pictures")
    is_whole = np.array_equal(there, here)
    if not is_whole and old.fingerprint != stores.COPY:
        raise refusal("an unfinished sweep, which the call that began it resumes")
    return is_whole


def save_store(sweep: Sweep, path: Path, *, overwrite: bool = False) -> None:
    """Copies a sweep's pictures to a store."""
    require("zarr", "store")
    source, axes = sweep.source, []
    if isinstance(source, Store) and source.path.resolve() == path.resolve():
        raise ValueError(f"cannot save a sweep over {path}, which it is read from")
    for axis, rows in sweep.kept:
        names = axis.names and [axis.names[row] for row in rows]
        axes.append(Axis(axis.keys, [axis.rows[row] for row in rows], names))
        axes[-1].columns = {key: [each[row] for row in rows] for key, each in axis.columns.items()}
    cells = sweep.cells.ravel()
    finished = np.unique(cells[source.done(cells)])
    path.mkdir(parents=True, exist_ok=True)
    with stores.locked(path), ThreadPoolExecutor(1) as threads:
        stores.holds(path, stores.COPY, overwrite=True)  # refuses a folder that is no store
        old = None
        with suppress(FileNotFoundError):
            old = None if overwrite else Store(path)
        if old is not None and _is_saved(sweep, axes, old):
            old.finish(old.failures or source.failures)
            return
        recipes = source.recipes and selected(source.recipes, source.shape, sweep.picks)
        stores.create(path, axes, source.picture_shape, stores.COPY, recipes or None)
        store = Store(path)
        for cell, pixels in source.pictures(finished):
            for place in np.flatnonzero(cells == cell).tolist():
                store.put(place, *store.encode([pixels], threads))
        store.finish(source.failures)
