"""The axes of a sweep: what varies, over which values, under which labels."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from inkcast import checks
from inkcast.scene.texture import Texture
from inkcast.shading.style import Style

Label: TypeAlias = bool | int | float | str
MAX_CELLS = 10_000_000


def text_of(label: Label) -> str:
    """A label as a figure shows it."""
    return f"{label:.4g}" if isinstance(label, float) else str(label)


def _label(value: Any) -> Label | None:
    """What a value calls itself, if it can."""
    if isinstance(value, np.generic | np.ndarray) and value.size <= 8:
        value = value.tolist()
    if isinstance(value, bool | int | float | str):
        return value
    if value is None:
        return "none"
    if isinstance(value, os.PathLike):
        return Path(value).stem
    if isinstance(value, Texture):
        return None if value.source.label == "texture" else Path(value.source.label).stem
    if isinstance(value, Style):
        return " + ".join(layer.name for layer in value.layers) or None
    if isinstance(value, tuple | list) and 0 < len(value) <= 8:
        parts = [_label(part) for part in value]
        if all(isinstance(part, int | float | str) for part in parts):
            return f"({', '.join(text_of(part) for part in parts if part is not None)})"
    name = getattr(value, "name", None)
    return name if isinstance(name, str) and name else None


def file_labels(paths: Sequence[Path]) -> list[str]:
    """The shortest ends of the paths that tell them apart."""
    labels: dict[Path, str] = {}
    left, depth = set(paths), 0
    while left:
        ends = {path: "/".join(path.parts[-depth:]) if depth else path.stem for path in left}
        counts = Counter([*ends.values(), *labels.values()])
        labels |= {
            path: end for path, end in ends.items() if counts[end] == 1 or depth > len(path.parts)
        }
        left, depth = left - labels.keys(), depth + 1
    return [labels[path] for path in paths]


def _labels(key: str, values: Sequence[Any]) -> list[Label]:
    """Labels of one type. Different values never share one."""
    is_file = [
        isinstance(value, os.PathLike)
        or (isinstance(value, str) and (key == "scene" or os.path.isfile(value)))
        for value in values
    ]
    if all(is_file):
        found: list[Label | None] = [*file_labels([Path(value) for value in values])]
    else:
        found = [_label(Path(v) if file else v) for v, file in zip(values, is_file, strict=True)]
    labels = [f"{key.rpartition('.')[2]} {i}" if x is None else x for i, x in enumerate(found)]
    if not any(isinstance(label, str) for label in labels):
        return labels
    owners: dict[str, list[Any]] = {}
    distinct: list[Label] = []
    for text, value in zip(map(text_of, labels), map(identity, values), strict=True):
        known = owners.setdefault(text, [])
        if value not in known:
            known.append(value)
        distinct.append(f"{text} ({known.index(value) + 1})" if known[0] != value else text)
    return distinct


def identity(value: Any) -> Any:
    """A hashable stand-in, equal for values that are plainly the same."""
    if isinstance(value, tuple | list):
        return tuple(map(identity, value))
    if isinstance(value, Style) or type(value).__hash__ is None:
        return (Ellipsis, id(value))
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

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def columns(self) -> dict[str, list[Label]]:
        """The labels of each key's values."""
        if len(self.keys) == 1 and self.names is not None:
            return {self.name: list(self.names)}
        return {key: _labels(key, [row[k] for row in self.rows]) for k, key in enumerate(self.keys)}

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
        return "\n".join(f"{key} = {text_of(each[row])}" for key, each in self.columns.items())

    def matches(self, key: str, label: Any) -> list[int]:
        """The rows at which `key`, or the axis itself, has this label or value."""
        labels = self.labels if key == self.name else self.columns[key]
        if key in self.keys and not isinstance(label, int | float | str):
            column, wanted = self.keys.index(key), identity(label)
            same = [i for i, row in enumerate(self.rows) if identity(row[column]) == wanted]
            if same:
                return same
        label = _label(label)
        exact = [i for i, each in enumerate(labels) if each == label]
        if exact or not isinstance(label, int | float):
            return exact
        # 0.3 must find the 0.30000000000000004 of a linspace.
        return [
            i
            for i, each in enumerate(labels)
            if each == text_of(label)
            or (isinstance(each, float) and math.isclose(each, label, rel_tol=1e-7, abs_tol=1e-12))
        ]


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
    return Axis(keys, [tuple(row) for row in values], names)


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
    tuples of them such as linear colours. Join the result to other axes with `|`.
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
    return {tuple(ranges): list(zip(*columns, strict=True))}
