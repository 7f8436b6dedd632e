"""Strokes as data: flat arrays, and a view of each stroke's part of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from inkcast._core.lines import KINDS

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast._core.lines import Found

_ARRAYS = (
    *("points", "points3d", "depths", "normals", "strengths", "faces"),
    *("starts", "kinds", "object_ids", "hidden", "closed"),
)


class Stroke:
    """One unbroken line. Its arrays have a row for each point; a closed one repeats its first.

    `points` is (n, 2): x and y in pixels, from the top left corner.
    """

    __slots__ = ("_all", "_index", "points")
    _all: Strokes
    _index: int
    points: NDArray[np.float32]

    @property
    def _rows(self) -> slice:
        return slice(*self._all.starts[self._index : self._index + 2])

    @property
    def kind(self) -> str:
        return str(self._all.kinds[self._index])

    @property
    def object_id(self) -> int:
        return int(self._all.object_ids[self._index])

    @property
    def hidden(self) -> bool:
        return bool(self._all.hidden[self._index])

    @property
    def closed(self) -> bool:
        return bool(self._all.closed[self._index])

    @property
    def points3d(self) -> NDArray[np.float64]:
        """(n, 3), in the world."""
        return self._all.points3d[self._rows]

    @property
    def faces(self) -> NDArray[np.int32]:
        """(n,): the face on which the stroke leaves each point, or for the last, reaches it."""
        return self._all.faces[self._rows]

    @property
    def depths(self) -> NDArray[np.float64]:
        """(n,), along the view axis."""
        return self._all.depths[self._rows]

    @property
    def normals(self) -> NDArray[np.float32]:
        """(n, 3): of the mesh, on the side from which the line is seen."""
        return self._all.normals[self._rows]

    @property
    def strengths(self) -> NDArray[np.float32]:
        """(n,): 0 at a kind's threshold, rising towards 1. Kinds without one have 1."""
        return self._all.strengths[self._rows]

    @property
    def length(self) -> float:
        """In pixels."""
        return float(np.hypot(*np.diff(self.points, axis=0).T).sum())

    def __repr__(self) -> str:
        state = "hidden " if self.hidden else ""
        return f"<Stroke: {state}{self.kind}, {len(self.points)} points, {self.length:.1f} px>"


class Strokes(Sequence[Stroke]):
    """A sequence of strokes, and all their arrays end to end.

    `points`, `points3d`, `depths`, `normals`, `strengths` and `faces` have a row for each point,
    and stroke i owns rows `starts[i]:starts[i + 1]`. `kinds`, `object_ids`, `hidden` and `closed`
    have one for each stroke.
    """

    def __init__(self, found: Found) -> None:
        self._found = found
        self.points = found.points()
        self.starts: NDArray[np.int64] = np.concatenate(((0,), found.ends()))

    @cached_property
    def points3d(self) -> NDArray[np.float64]:
        return self._found.points3d()

    @cached_property
    def depths(self) -> NDArray[np.float64]:
        return self._found.depths()

    @cached_property
    def normals(self) -> NDArray[np.float32]:
        return self._found.normals()

    @cached_property
    def strengths(self) -> NDArray[np.float32]:
        return self._found.strengths()

    @cached_property
    def faces(self) -> NDArray[np.int32]:
        return self._found.faces()

    @cached_property
    def kinds(self) -> NDArray[np.str_]:
        return np.array(KINDS)[self._found.kinds()]

    @cached_property
    def object_ids(self) -> NDArray[np.int32]:
        return self._found.objects()

    @cached_property
    def hidden(self) -> NDArray[np.bool_]:
        return self._found.hidden()

    @cached_property
    def closed(self) -> NDArray[np.bool_]:
        return self._found.closed()

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Every array, by name."""
        return {name: getattr(self, name) for name in _ARRAYS}

    def __getstate__(self) -> dict[str, NDArray[Any]]:
        return self.arrays()

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[Stroke]:
        return iter(self._some(0, len(self)))

    def _some(self, first: int, end: int) -> list[Stroke]:
        # Filled in here, since a call to `__init__` would double the cost of each.
        strokes, points = [], self.points
        start, *stops = self.starts[first : end + 1].tolist()
        for index, stop in enumerate(stops, first):
            stroke = Stroke()
            stroke._all = self
            stroke._index = index
            stroke.points = points[start:stop]
            strokes.append(stroke)
            start = stop
        return strokes

    @overload
    def __getitem__(self, index: int) -> Stroke: ...
    @overload
    def __getitem__(self, index: slice) -> list[Stroke]: ...
    def __getitem__(self, index: int | slice) -> Stroke | list[Stroke]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no stroke {index} among {len(self)}")
        index %= len(self)
        return self._some(index, index + 1)[0]

    def __repr__(self) -> str:
        kinds, counts = np.unique(self.kinds, return_counts=True)
        listed = ", ".join(f"{count} {kind}" for kind, count in zip(kinds, counts, strict=True))
        return f"<Strokes: {listed or 'none'}>"
