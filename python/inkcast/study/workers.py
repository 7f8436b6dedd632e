"""Runs tasks on a store, in this process or on a Dask cluster."""

from __future__ import annotations

import os
import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from inkcast.study.extras import require
from inkcast.study.store import Store

if TYPE_CHECKING:
    from inkcast.study.plan import Cells

# Each thread of a worker keeps the store that it last worked on, and with it the last model.
_kept = threading.local()


class Lost(ValueError):
    """A task that killed every worker that tried it."""


def _run(
    cells: Cells, task: Callable[..., Any], parcel: bytes, run: str, more: tuple[Any, ...]
) -> Any:
    if getattr(_kept, "run", None) != run:
        _kept.run = _kept.store = None
        try:
            store, fingerprint = pickle.loads(parcel)
        except FileNotFoundError as error:
            raise OSError(f"{error}, as a worker sees it; all must share one file system") from None
        if store.fingerprint != fingerprint:
            raise FileExistsError(f"{store.path} has been replaced by a different sweep")
        _kept.store, _kept.run = store, run
    return task(_kept.store, cells, *more)


@contextmanager
def connected(client: Any) -> Iterator[Any]:
    """A Dask client for a client or a scheduler's address; None for None."""
    if not isinstance(client, str):
        if client is not None and not hasattr(client, "submit"):
            raise TypeError(f"client must be a Dask Client or a scheduler's address: {client!r}")
        yield client
        return
    with require("distributed", "dask").Client(client, timeout=10, set_as_default=False) as made:
        yield made


def on_cluster(
    client: Any, store: Store, task: Callable[..., Any], groups: Sequence[Cells], *more: Any
) -> Iterator[tuple[Cells, Any]]:
    """Each group with `task(store, group, *more)`, or with a `Lost`, as they finish."""
    distributed = require("distributed", "dask")
    run = os.urandom(8).hex()
    # A task rather than scattered data, so that the scheduler can make it again if its worker dies.
    parcel = client.submit(bytes, pickle.dumps((store, store.fingerprint)), key=f"plan-{run}")
    futures = {
        client.submit(
            _run, group, task, parcel, run, more, key=f"{task.__name__}-{run}{k}", priority=-k
        ): group
        for k, group in enumerate(groups)
    }
    try:
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                yield futures[future], future.result()
            except distributed.KilledWorker:
                yield futures[future], Lost("it killed each worker that tried it")
    finally:
        client.cancel([parcel, *futures])
