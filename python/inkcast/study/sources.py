"""Where a sweep's pictures come from: memory, or the renderer on demand. Stores are the third."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.study.axes import Axis
from inkcast.study.keys import Level
from inkcast.study.plan import CellOrigin, Plan
from inkcast.study.recipes import Recipes, recipes_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast.rendering.image import Origin
    from inkcast.study.plan import Cells, Pixels

PICTURE_DIMS = ("y", "x", "channel")
CHANNELS = ("r", "g", "b", "a")
_SURELY_FITS = 256 << 20


def _free_memory() -> int:
    """The bytes that this process could take, under a container's or a batch job's limit too."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    with suppress(OSError, IndexError):
        text = Path("/proc/meminfo").read_text()
        limits.append(int(text.split("MemAvailable:")[1].split()[0]) << 10)
        group = Path(Path("/proc/self/cgroup").read_text().split("0::")[1].split()[0])
        for level in (group, *group.parents):
            with suppress(OSError, ValueError):
                limits.append(int(Path(f"/sys/fs/cgroup{level}/memory.max").read_text()))
    return min(limits)


def require_room(shape: Sequence[int]) -> None:
    """Refuses pictures of this shape if memory cannot hold them."""
    needed = math.prod(shape)
    if needed > _SURELY_FITS and needed > 0.9 * (free := _free_memory()):
        raise MemoryError(
            f"{math.prod(shape[:-3]):,} pictures of {shape[-2]}x{shape[-3]} take "
            f"{needed / 1e9:,.1f} GB, and {free / 1e9:.1f} GB of memory is free. Pass "
            "store='results.zarr' to write them to disk, or keep=False to iterate over them or "
            "take their metrics without keeping them; or select fewer, or lower size"
        )


def dimension(name: str) -> str:
    """What xarray and Zarr call an axis or a key."""
    return f"{name}_" if name in (*PICTURE_DIMS, "image", "done") else name.replace("/", "_")


def coordinates(axes: Sequence[Axis]) -> dict[str, Any]:
    """The axes' labels, as xarray takes them."""
    found: dict[str, Any] = {"channel": ("channel", np.array(CHANNELS, object))}
    for axis in axes:
        for key, labels in {**axis.columns, axis.name: axis.labels}.items():
            kind = object if isinstance(labels[0], str) else None
            found[dimension(key)] = (dimension(axis.name), np.array(labels, kind))
    return found


class Source:
    """Pictures by cell. This base renders them when asked, and keeps none."""

    def __init__(self, axes: list[Axis], picture_shape: Sequence[int], plan: Plan | None) -> None:
        self.axes, self.picture_shape, self._plan = axes, tuple(picture_shape), plan
        self.shape = tuple(map(len, axes))
        self.failures: dict[str, str] = {}

    @property
    def has_plan(self) -> bool:
        return self._plan is not None

    @property
    def plan(self) -> Plan:
        if self._plan is None:
            raise ValueError(
                "masks, flicker and a style as the reference need the models, which a store does "
                "not hold; call ink.sweep(..., store=) again, which renders nothing twice"
            )
        return self._plan

    def origin(self, cell: int, pixels: Pixels) -> Origin | None:
        """How a cell's picture was made, where that is known."""
        return CellOrigin(self.plan, cell) if self.has_plan else None

    @cached_property
    def recipes(self) -> Recipes | None:
        """The recipes of all the cells, as a store keeps them."""
        return recipes_of(self.plan)

    def done(self, cells: Cells) -> NDArray[np.bool_]:
        """Which of these cells have a picture."""
        return np.ones(len(cells), bool)

    def groups(self, cells: Cells) -> list[Cells]:
        """The finished cells, in runs of one scene, camera and lighting, if those are known."""
        cells = cells[self.done(cells)]
        return self.plan.groups(cells, Level.LIGHT) if self.has_plan else [cells] * bool(len(cells))

    def pictures(self, cells: Cells) -> Iterator[tuple[int, Pixels]]:
        """Each cell with its picture, in any order."""
        return self.plan.pictures(cells)

    def data(self) -> Any:
        """A DataArray of the whole grid, or None if making one means rendering it."""
        return None


class Memory(Source):
    """Pictures in one array."""

    def __init__(self, plan: Plan, pixels: Pixels) -> None:
        super().__init__(plan.axes, plan.picture_shape, plan)
        self._pixels = pixels

    def pictures(self, cells: Cells) -> Iterator[tuple[int, Pixels]]:
        return ((cell, self._pixels[cell]) for cell in cells.tolist())

    def data(self) -> Any:
        import xarray

        return xarray.DataArray(
            self._pixels.reshape(*self.shape, *self.picture_shape),
            coordinates(self.axes),
            [*(dimension(axis.name) for axis in self.axes), *PICTURE_DIMS],
            name="image",
        )
