"""A store's pictures as an array that xarray reads on demand, with the store's own checks."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from xarray.backends import BackendArray
from xarray.core import indexing

if TYPE_CHECKING:
    from inkcast.study.plan import Pixels
    from inkcast.study.sources import Source


class _Pictures(BackendArray):
    def __init__(self, source: Source) -> None:
        self._source = source
        self.shape, self.dtype = (*source.shape, *source.picture_shape), np.dtype(np.uint8)

    def __deepcopy__(self, memo: Any) -> _Pictures:
        return self

    def __getitem__(self, key: Any) -> Any:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> Pixels:
        picks = [np.arange(length)[part] for length, part in zip(self.shape, key, strict=True)]
        cells = np.zeros((), np.intp)
        for length, rows in zip(self._source.shape, picks, strict=False):
            cells = np.asarray(np.add.outer(cells * length, rows))
        shape = [length for rows in picks for length in np.shape(rows)]
        pixels = np.empty((math.prod(cells.shape), *shape[cells.ndim :]), np.uint8)
        for place, (_, picture) in enumerate(self._source.pictures(cells.ravel())):
            for axis in (2, 1, 0):
                picture = picture[(*[slice(None)] * axis, key[axis - 3])]
            pixels[place] = picture
        return pixels.reshape(shape)


def lazy_pictures(source: Source) -> Any:
    """The data of a DataArray, for a source that gives its pictures in the order asked."""
    lazy: Any = indexing.LazilyIndexedArray(_Pictures(source))
    return indexing.CopyOnWriteArray(lazy)
