"""Renders a sweep into a store. Each task is one scene and camera, with all its variants."""

from __future__ import annotations

import os
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast._core.expr import Expr
from inkcast._core.scene import thread_count
from inkcast.io.load import ModelWarning
from inkcast.study import store as stores
from inkcast.study.axes import Axis, as_axes
from inkcast.study.digest import digest
from inkcast.study.extras import require, version_of
from inkcast.study.keys import Level
from inkcast.study.labels import text_of
from inkcast.study.plan import Plan
from inkcast.study.progress import Progress, ProgressOption
from inkcast.study.reader import Reader
from inkcast.study.recipes import recipes_of
from inkcast.study.store import Store
from inkcast.study.workers import Lost, connected, on_cluster

if TYPE_CHECKING:
    from inkcast.study.plan import Cells


@dataclass
class Outcome:
    """What came of some tasks. `seconds` is by stage, summed over workers."""

    rendered: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    seconds: Counter[str] = field(default_factory=Counter)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[stage] += time.perf_counter() - start  # type: ignore[assignment]

    def add(self, other: Outcome) -> None:
        self.rendered += other.rendered
        self.failures |= other.failures
        self.notes += [note for note in other.notes if note not in self.notes]
        self.seconds.update(other.seconds)


def fingerprint(plan: Plan) -> str:
    """A hash of all that decides the pictures, but for model files, which are hashed as read."""

    def content(value: Any) -> Any:
        # A texture or a ramp may be given by the name of its file.
        return Path(value) if isinstance(value, str) and os.path.isfile(value) else value

    def column(axis: Axis, at: int) -> list[Any]:
        found = [content(row[at]) for row in axis.rows]
        if any(
            isinstance(value, Expr) or (callable(value) and not hasattr(value, "to_dict"))
            for value in found
        ):
            raise TypeError(
                f"the axis {axis.keys[at]!r} holds an expression, which a store takes only as part "
                f"of a style. Sweep whole styles, as in ink.compare(scene, {{'a': style.replace("
                f"{{{axis.keys[at]!r}: expression}}), ...}}, store=...), or leave out store="
            )
        return found

    values = [
        column(axis, at) for axis in plan.axes for at, key in enumerate(axis.keys) if key != "scene"
    ]
    labels = [(axis.name, axis.columns, axis.names) for axis in plan.axes]
    scenes = [scene.name if isinstance(scene, Path) else scene for scene in plan.scenes]
    settings = (plan.size, plan.defaults, plan.custom_variants(), version_of("inkcast"))
    return digest((values, labels, scenes, settings))


def scene_name(plan: Plan, cell: int) -> str:
    """What messages call a cell's scene."""
    scene, options = plan.source(cell)
    name = scene.name if isinstance(scene, Path) else "the scene"
    for axis, row in zip(plan.axes, plan.rows(cell), strict=True):
        name = text_of(axis.columns["scene"][row]) if "scene" in axis.keys else name
    forms = {"up": "with {} up", "animation": "in animation {!r}", "time": "at {:g} s"}
    return " ".join([name, *(forms[key].format(value) for key, value in options.items())])


def _reader(plan: Plan) -> Reader:
    assert isinstance(plan.reader, Reader)
    return plan.reader


def _changed_model(store: Store, cell: int) -> FileExistsError:
    return FileExistsError(
        f"the model {scene_name(store.plan, cell)} has changed, or can no longer be read, since "
        f"{store.path} was begun. {stores.WAY_OUT}"
    )


def _read_model(store: Store, cell: int) -> list[str]:
    """Reads a cell's scene, which must be what its other cells show. Returns its warnings."""
    plan = store.plan
    plan.snapshot(cell)
    if not isinstance(plan.source(cell)[0], Path):
        return []
    scene, reader = int(plan.first(cell, Level.SCENE)), _reader(plan)
    if not (recorded := store.model_digest(scene)):
        store.record_model(scene, reader.digest)
    elif recorded != reader.digest:
        raise _changed_model(store, cell)
    return reader.notes


def _check_models(store: Store) -> None:
    plan = store.plan
    for cell in np.unique(plan.first(np.arange(plan.count), Level.SCENE)).tolist():
        if store.model_digest(cell):
            try:
                _read_model(store, cell)
            except ValueError:
                raise _changed_model(store, cell) from None


def render_task(
    store: Store, cells: Cells, advance: Callable[[int], None] | None = None
) -> Outcome:
    """Renders the unfinished ones of cells that share a scene and a camera."""
    plan, outcome, first = store.plan, Outcome(), int(cells[0])
    cells = cells[~store.done(cells)]
    try:
        with outcome.timing("reading"):
            outcome.notes = _read_model(store, first)
        with ThreadPoolExecutor(thread_count()) as threads:
            for batch in plan.batches(cells, plan.batch_size):
                with outcome.timing("rendering"):
                    pixels = store.scratch(len(batch))
                    plan.render(batch, pixels)
                with outcome.timing("encoding"):
                    chunks = store.encode(pixels, threads)
                with outcome.timing("writing"):
                    for cell, chunk in zip(batch.tolist(), chunks, strict=True):
                        store.put(cell, chunk)
                outcome.rendered += len(batch)
                if advance is not None:
                    advance(len(batch))
    except (ValueError, MemoryError) as error:
        outcome.failures[scene_name(plan, first)] = str(error) or "it ran out of memory"
    return outcome


def _render_all(store: Store, client: Any, progress: ProgressOption, outcome: Outcome) -> None:
    plan = store.plan
    cells = np.arange(plan.count)
    cells = cells[~store.done(cells)]
    groups = plan.groups(cells, Level.CAMERA)
    with Progress(progress, plan.count, "Rendering", plan.count - len(cells)) as advance:
        if client is not None:
            for group, result in on_cluster(client, store, render_task, groups):
                name = scene_name(plan, int(group[0]))
                outcome.add(Outcome(0, {name: str(result)}) if isinstance(result, Lost) else result)
                advance(len(group))
            return
        for group in groups:
            result = render_task(store, group, advance)
            outcome.add(result)
            advance(len(group) - result.rendered)


def fill(
    plan: Plan,
    path: Path,
    overwrite: bool,
    client: Any,
    progress: ProgressOption,
    before_writing: Callable[[], None] = lambda: None,
) -> tuple[Store, Outcome]:
    """Makes or resumes the store of a plan that reads its models with a Reader."""
    require("zarr", "store")
    outcome, identity = Outcome(), fingerprint(plan)
    if path.is_file():
        raise FileExistsError(f"{path} is a file; a store is a folder")
    path.mkdir(parents=True, exist_ok=True)
    try:
        with stores.locked(path):
            with outcome.timing("preparing"):
                is_begun = stores.holds(path, identity, overwrite)
                try:
                    if is_begun:
                        _check_models(Store(path, plan))
                except FileExistsError:
                    if not overwrite:
                        raise
                    is_begun = False
                before_writing()
                if not is_begun:
                    stores.create(path, plan.axes, plan.picture_shape, identity, recipes_of(plan))
            store = Store(path, plan)
            _render_all(store, client, progress, outcome)
            with outcome.timing("writing"):
                store.finish(outcome.failures)
    finally:
        plan.release()
        _reader(plan).close()
    for note in outcome.notes:
        warnings.warn(note, ModelWarning, stacklevel=4)
    return store, outcome


def stored_sweep(
    scene: Any,
    style: Any,
    axes: Any,
    options: dict[str, Any],
    path: str | os.PathLike[str],
    overwrite: bool,
    client: Any,
    progress: ProgressOption,
) -> Store:
    """`ink.sweep` with `store=`."""
    plan = Plan(scene, style, as_axes(axes), **options, reader=Reader())
    with connected(client) as cluster:
        store, _ = fill(plan, Path(path).expanduser(), overwrite, cluster, progress)
    if store.failures and len(plan.scenes) == 1:
        raise ValueError(next(iter(store.failures.values())))
    for name, reason in store.failures.items():
        warnings.warn(f"{name} was not rendered: {reason}", ModelWarning, stacklevel=3)
    return store
