"""The axes of a sweep: what varies, over which values, under which labels."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from inkcast import checks
from inkcast.study.labels import Label, as_hex, identity, label_of, labels_of, text_of, texts_of

MAX_CELLS = 10_000_000


class Sampled(list[tuple[Any, ...]]):
    """The rows that `sample` drew. `spans` has the (low, high) of each range of numbers."""

    spans: dict[str, tuple[float, float]]


def _whole(key: str, value: Any, span: tuple[float, float] | None) -> Any:
    """A value for a whole-number parameter. Each whole number of a span gets an equal share."""
    if span is not None and (count := math.floor(span[1]) - math.ceil(span[0]) + 1):
        unit = (value - span[0]) / (span[1] - span[0] or 1)
        return math.ceil(span[0]) + min(int(unit * count), count - 1)
    if isinstance(value, float) and math.isfinite(value) and not value.is_integer():
        raise ValueError(
            f"{key} must be a whole number, and its axis holds {value:g}; list the values, such "
            f"as [{math.floor(value)}, {math.ceil(value)}], or give a range with whole steps"
        )
    return value


class Axis:
    """One dimension of a sweep. Each of its `rows` holds a value for each of its `keys`."""

    def __init__(
        self,
        keys: Sequence[str],
        rows: Sequence[tuple[Any, ...]],
        names: Sequence[Label] | None = None,
    ) -> None:
        self.keys, self.rows, self.names = tuple(keys), rows, names
        self.name = "+".join(self.keys)
        self.spans: dict[str, tuple[float, float]] = {}
        self._colors: set[str] = set()

    def suit(self, kinds: set[tuple[str, str]]) -> None:
        """Fits the values and labels to their parameters, given as (key, kind)."""
        self._colors = {key for key in self.keys if (key, "color") in kinds}
        if whole := {key for key in self.keys if (key, "integer") in kinds}:
            self.rows = [
                tuple(
                    _whole(key, value, self.spans.get(key)) if key in whole else value
                    for key, value in zip(self.keys, row, strict=True)
                )
                for row in self.rows
            ]
            self.spans = {}

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def columns(self) -> dict[str, list[Label]]:
        """The labels of each key's values."""
        if len(self.keys) == 1 and self.names is not None:
            return {self.name: list(self.names)}
        return {
            key: labels_of(key, [as_hex(r[k]) if key in self._colors else r[k] for r in self.rows])
            for k, key in enumerate(self.keys)
        }

    @cached_property
    def texts(self) -> dict[str, list[str]]:
        """The labels of each key, and of the axis itself, as figures and messages write them."""
        return {k: texts_of(v) for k, v in {**self.columns, self.name: self.labels}.items()}

    @cached_property
    def labels(self) -> list[Label]:
        """The label of each row. Zipped rows are numbered, unless they were given names."""
        if len(self.keys) == 1:
            return self.columns[self.name]
        return list(range(len(self)) if self.names is None else self.names)

    def caption(self, row: int) -> str:
        """What a figure writes beside a row."""
        if self.name in ("style", "scene") or (self.names is not None and len(self.keys) > 1):
            return text_of(self.labels[row])
        return "\n".join(f"{key} = {self.texts[key][row]}" for key in self.columns)

    def matches(self, key: str, label: Any) -> list[int]:
        """The rows at which `key`, or the axis itself, has this label or value."""
        labels = self.labels if key == self.name else self.columns[key]
        if key in self.keys and not isinstance(label, int | float | str):
            column, wanted = self.keys.index(key), identity(label)
            same = [i for i, row in enumerate(self.rows) if identity(row[column]) == wanted]
            if same:
                return same
        own = (label_of(label), label_of(as_hex(label)))
        if exact := [i for i, each in enumerate(labels) if each in own]:
            return exact
        label, texts = own[0], self.texts[key]
        if isinstance(label, str):
            if label in texts:
                return [i for i, text in enumerate(texts) if text == label]
            with suppress(ValueError):
                label = float(label)
        if not isinstance(label, int | float):
            return []
        # 0.3 must find the 0.30000000000000004 of a linspace, and 0.3333 the third that it shows.
        numbers = [(i, each) for i, each in enumerate(labels) if not isinstance(each, str)]
        return (
            [i for i, each in numbers if isinstance(each, float) and float(texts[i]) == label]
            or [i for i, each in numbers if math.isclose(each, label, rel_tol=1e-7, abs_tol=1e-12)]
            or [i for i, each in enumerate(labels) if each == text_of(label)]
        )


def _axis(key: Any, given: Any) -> Axis:
    keys = key if isinstance(key, tuple) else (key,)
    if not keys or not all(isinstance(each, str) for each in keys):
        raise TypeError(f"an axis is a parameter's name or a tuple of names, got {key!r}")
    if isinstance(given, str | bytes | os.PathLike) or not isinstance(given, Iterable):
        raise TypeError(f"the axis {key!r} needs a list of values; write [{given!r}]")
    if isinstance(given, set | frozenset):
        raise TypeError(f"the axis {key!r} needs its values in order; give a list, not a set")
    names = [str(name) for name in given] if isinstance(given, Mapping) else None
    source = given.values() if isinstance(given, Mapping) else given
    values = [value for value, _ in zip(source, range(MAX_CELLS + 1), strict=False)]
    if not values:
        raise ValueError(f"the axis {key!r} has no values")
    if not isinstance(key, tuple):
        return Axis(keys, [(value,) for value in values], names)
    for row in values:
        if not isinstance(row, tuple | list | np.ndarray) or len(row) != len(keys):
            raise ValueError(f"each value of the axis {key!r} needs {len(keys)} parts, got {row!r}")
    axis = Axis(keys, [tuple(row) for row in values], names)
    axis.spans = given.spans if isinstance(given, Sampled) else {}
    return axis


def as_axes(axes: Any) -> list[Axis]:
    """The axes of {key: values}. A tuple of keys zips them; a dict of values names them."""
    if not isinstance(axes, Mapping):
        raise TypeError(f'axes must be a dict such as {{"bands": [2, 3, 4]}}, got {axes!r}')
    parsed = [_axis(key, values) for key, values in axes.items()]
    for key, count in Counter(key for axis in parsed for key in axis.keys).items():
        if count > 1:
            raise ValueError(f"{key!r} is on more than one axis")
    cells = math.prod(map(len, parsed))
    if cells > MAX_CELLS:
        raise ValueError(
            f"the sweep has {cells:,} cells, and the limit is {MAX_CELLS:,}; "
            "ink.sample covers many parameters with fewer"
        )
    return parsed


def sample(
    ranges: Mapping[str, Any], count: int, *, method: str = "sobol", seed: int = 0
) -> dict[tuple[str, ...], list[tuple[Any, ...]]]:
    """One zipped axis of `count` points, by `method` "sobol" or "random".

    Each range is a tuple (low, high) or a list to choose from. The ends may be numbers, or equal
    tuples of them such as linear colours. A whole-number parameter gets the whole numbers of its
    range, both ends included. Join the result to other axes with `|`.
    """
    count = checks.whole(count, "count", 1, MAX_CELLS)
    seed = checks.whole(seed, "seed", 0)
    if method not in ("sobol", "random"):
        raise ValueError(
            f"method cannot be {method!r}: {checks.nearest(method, ['sobol', 'random'])}"
        )
    if not isinstance(ranges, Mapping) or not ranges:
        raise ValueError(f'ranges must be a dict such as {{"edge": (0, 1)}}, got {ranges!r}')
    ends: dict[str, Any] = {}
    for key, span in ranges.items():
        if not (isinstance(span, list) and span):
            try:
                ends[key] = np.array(span, float)
            except (TypeError, ValueError):
                ends[key] = np.array(math.nan)
            if ends[key].shape[:1] != (2,) or not np.isfinite(ends[key]).all():
                raise ValueError(f"{key} needs (low, high) or a list to choose from, got {span!r}")
    widths = [ends[key][0].size if key in ends else 1 for key in ranges]
    if method == "sobol":
        from inkcast.study.extras import require

        engine = require("scipy.stats.qmc", "metrics").Sobol(sum(widths), seed=seed)
        points = engine.random_base2((count - 1).bit_length())[:count]
    else:
        points = np.random.default_rng(seed).random((count, sum(widths)))

    columns = []
    for key, unit in zip(ranges, np.split(points, np.cumsum(widths)[:-1], axis=1), strict=True):
        if key in ends:
            low, high = ends[key]
            rows = (low + unit * (high - low)).tolist()
            columns.append([tuple(row) if low.ndim else row[0] for row in rows])
        else:
            columns.append([ranges[key][int(u * len(ranges[key]))] for u in unit[:, 0]])
    drawn = Sampled(zip(*columns, strict=True))
    drawn.spans = {k: (float(v.min()), float(v.max())) for k, v in ends.items() if v.ndim == 1}
    return {tuple(ranges): drawn}
