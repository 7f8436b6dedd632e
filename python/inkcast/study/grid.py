"""The result of a sweep: labelled pictures."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.checks import nearest
from inkcast.rendering.image import Image
from inkcast.study.axes import Axis
from inkcast.study.labels import Label
from inkcast.study.sources import PICTURE_DIMS, Memory, Source, coordinates, dimension, require_room

if TYPE_CHECKING:
    import pandas
    import xarray

    from inkcast.study.plan import Cells, Pixels
    from inkcast.study.progress import ProgressOption
    from inkcast.study.sheet import Sheet

_SHOWN_CELLS = 144
_SHOWN_WIDTH = 1600


class Sweep:
    """Pictures on a grid of labelled axes. Selecting from one copies and renders nothing."""

    def __init__(self, source: Source, picks: Sequence[int | Sequence[int]] | None = None) -> None:
        self.source = source
        # For each of the source's axes, the rows selected, or one row where the axis is dropped.
        self.picks = [range(n) for n in source.shape] if picks is None else list(picks)

    @property
    def kept(self) -> list[tuple[Axis, Sequence[int]]]:
        """Each axis that is left, with its selected rows."""
        pairs = zip(self.source.axes, self.picks, strict=True)
        return [(axis, rows) for axis, rows in pairs if not isinstance(rows, int)]

    @property
    def axes(self) -> dict[str, list[Label]]:
        """The labels along each axis."""
        return {axis.name: [axis.labels[row] for row in rows] for axis, rows in self.kept}

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(rows) for _, rows in self.kept)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of a picture."""
        return self.source.picture_shape[1], self.source.picture_shape[0]

    @property
    def failures(self) -> dict[str, str]:
        """Why cells of a store could not be rendered, by the label of their scene."""
        return dict(self.source.failures)

    @cached_property
    def cells(self) -> Cells:
        """The source's flat index of each cell, in this sweep's shape."""
        found = np.zeros((), np.intp)
        for length, rows in zip(self.source.shape, self.picks, strict=True):
            found = np.asarray(np.add.outer(found * length, rows))
        return found

    def __len__(self) -> int:
        return math.prod(self.shape)

    def labels(self, cell: int) -> dict[str, Label]:
        """The label of each key at one of `cells`."""
        found: dict[str, Label] = {}
        rows = np.unravel_index(cell, self.source.shape)
        for axis, row in zip(self.source.axes, rows, strict=True):
            if axis.names is not None:
                found[axis.name] = axis.labels[row]
            found |= {key: labels[row] for key, labels in axis.columns.items()}
        return found

    def image(self, cell: int, pixels: Pixels) -> Image:
        """The pixels of one of `cells` as an Image, with its recipe where that is known."""
        return Image(pixels, self.source.origin(cell, pixels))

    def __iter__(self) -> Iterator[tuple[dict[str, Label], Image]]:
        """(labels, image) for each finished cell. With keep=False, in the order of work."""
        cells = self.cells.ravel()
        for cell, pixels in self.source.pictures(cells[self.source.done(cells)]):
            yield self.labels(cell), self.image(cell, pixels)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if not isinstance(self.source, Memory):
            require_room((len(self), *self.source.picture_shape))
        return np.array(self.data.values, dtype, copy=bool(copy) or None)

    @cached_property
    def data(self) -> xarray.DataArray:
        """The pictures as uint8 with the dimensions (*axes, y, x, channel)."""
        import xarray

        names = [dimension(axis.name) for axis in self.source.axes]
        whole: xarray.DataArray | None = self.source.data()
        picks = {
            name: slice(None) if rows == range(length) else rows
            for name, rows, length in zip(names, self.picks, self.source.shape, strict=True)
        }
        picks = {k: list(v) if isinstance(v, range) else v for k, v in picks.items()}
        if whole is not None:
            return whole.isel(picks)
        require_room((len(self), *self.source.picture_shape))
        pixels = np.empty((*self.shape, *self.source.picture_shape), np.uint8)
        for cell, picture in self.source.pictures(np.unique(self.cells)):
            pixels[self.cells == cell] = picture
        labels = xarray.Dataset(coords=coordinates(self.source.axes)).isel(picks).coords
        dims = [*(dimension(axis.name) for axis, _ in self.kept), *PICTURE_DIMS]
        return xarray.DataArray(pixels, labels, dims, name="image")

    def axis_index(self, key: str) -> int:
        """The place among the source's axes of the one with this name or key."""
        axes = self.source.axes
        names = [{axis.name, *axis.keys} for axis in axes]
        # Keywords cannot hold a dot, so "width" also finds "hull.width".
        found = [at for at, known in enumerate(names) if key in known] or [
            at for at, axis in enumerate(axes) for k in axis.keys if k.endswith(f".{key}")
        ]
        if len(found) != 1:
            known = [each for axis in axes for each in axis.keys]
            raise KeyError(f"{key!r} names no single axis: {nearest(key, known)}")
        return found[0]

    def rows_of(self, key: str, label: Any) -> tuple[int, list[int]]:
        """The place of an axis among the source's, and its rows that have a label."""
        at = self.axis_index(key)
        axis = self.source.axes[at]
        if key not in (axis.name, *axis.keys):
            key = next(each for each in axis.keys if each.endswith(f".{key}"))
        rows = axis.matches(key, label)
        if not rows:
            raise KeyError(f"{key} has no label {label!r}: {nearest(label, axis.texts[key])}")
        return at, rows

    def locate(self, label: Any) -> dict[str, Any]:
        """{axis: label} for a label that only one axis has."""
        keys = [axis.name for axis in self.source.axes if axis.matches(axis.name, label)]
        if isinstance(label, str):  # a name goes before a number that is written like it
            named = [a.name for a in self.source.axes if a.name in keys and label in a.labels]
            keys = named or keys
        if len(keys) > 1:
            raise KeyError(f"{label!r} is on the axes {keys}; write {{{keys[0]!r}: {label!r}}}")
        if not keys:
            known = [text for axis in self.source.axes for text in axis.texts[axis.name]]
            raise KeyError(f"no axis has the label {label!r}: {nearest(label, known)}")
        return {keys[0]: label}

    def _picked(self, picks: Sequence[int | Sequence[int]]) -> Any:
        part = Sweep(self.source, picks)
        if part.shape:
            return part
        return self.image(*next(self.source.pictures(part.cells.ravel())))

    def sel(self, labels: Mapping[str, Any] | None = None, /, **more: Any) -> Any:
        """Selects by label: `sel(bands=3)`, `sel({"hull.width": [0, 2]})`.

        One label drops its axis, and a list keeps it. With no axis left, the result is an Image.
        """
        picks = list(self.picks)
        dropped = set()
        for key, wanted in {**(labels or {}), **more}.items():
            at = self.axis_index(key)
            left = picks[at]
            allowed = {left} if isinstance(left, int) else set(left)
            each = wanted if isinstance(wanted, list) else [wanted]
            rows = [row for x in each for row in self.rows_of(key, x)[1] if row in allowed]
            if not rows:
                raise KeyError(f"{key} = {wanted!r} is not among the cells already selected")
            picks[at] = left if isinstance(left, int) else rows
            if not isinstance(wanted, list):
                dropped.add(at)
        for at in dropped:
            left = picks[at]
            # Several rows of a zipped axis may share the label of one key.
            if not isinstance(left, int) and (
                len(left) == 1 or len(self.source.axes[at].keys) == 1
            ):
                picks[at] = left[0]
        return self._picked(picks)

    def __getitem__(self, index: Any) -> Any:
        """Selects by position, `grid[0, 1:]`, or by a name on one axis, `grid["toon"]`."""
        if isinstance(index, str | Mapping):
            return self.sel(self.locate(index) if isinstance(index, str) else index)
        places = [at for at, rows in enumerate(self.picks) if not isinstance(rows, int)]
        parts = index if isinstance(index, tuple) else (index,)
        if len(parts) > len(places):
            raise IndexError(f"the sweep has {len(places)} axes; its pixels are in .data")
        picks = list(self.picks)
        for at, part in zip(places, parts, strict=False):
            picks[at] = np.asarray(picks[at])[part].tolist()
            if picks[at] == []:
                raise IndexError(f"{part!r} selects nothing from {self.source.axes[at].name}")
        return self._picked(picks)

    def sheet(self, **options: Any) -> Sheet:
        """A labelled contact sheet. `Sheet` lists the options."""
        from inkcast.study.sheet import Sheet

        return Sheet(self, **options)

    def metrics(
        self,
        metrics: Any = None,
        *,
        reference: Any = None,
        mask: bool = False,
        progress: ProgressOption = None,
    ) -> pandas.DataFrame:
        """A table with a row for each cell, and a column for each key and each metric.

        Args:
            metrics: Names, functions, or {name: function}; see docs/metrics.md. By default the
                tone count and ink coverage, and with a reference PSNR, SSIM, FLIP and CIEDE2000.
            reference: What each cell is compared with: a label, {axis: label}, a style, a picture
                or its file. Along the other axes, each cell meets its own counterpart.
            mask: Counts only the pixels at which the scene is seen.
        """
        from inkcast.study.measuring import measure

        return measure(self, metrics, reference, mask, progress)

    def distances(
        self, axis: str = "style", metric: Any = "flip", *, mask: bool = False
    ) -> pandas.DataFrame:
        """The metric between each two labels of an axis, averaged over the other axes."""
        from inkcast.study.measuring import distances

        return distances(self, axis, metric, mask)

    def save(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Saves a sheet (.png, .pdf, .svg...), a film (.gif, .mp4), a report (.html) or a store
        (.zarr). A folder gets a PNG of each cell: one that exists, or a name with a trailing slash
        or no suffix.
        """
        from inkcast.study import saving

        saving.save(self, path, options)

    def _repr_png_(self) -> bytes:
        shown = self
        while len(shown) > _SHOWN_CELLS:
            longest = max(shown.shape)
            at = shown.shape.index(longest)
            shown = shown[(*[slice(None)] * at, slice((longest + 1) // 2))]
        title = None if shown is self else f"{len(shown)} of {len(self):,} cells"
        return shown.sheet(title=title, max_width=_SHOWN_WIDTH)._repr_png_()

    def __repr__(self) -> str:
        axes = ", ".join(f"{axis.name}: {len(rows)}" for axis, rows in self.kept)
        return f"<Sweep of {len(self):,} pictures at {self.size[0]}x{self.size[1]} ({axes})>"
