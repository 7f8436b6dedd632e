"""What the values of an axis are called, and how a figure writes that."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from inkcast.color import srgb
from inkcast.scene.texture import Texture
from inkcast.shading.style import Style

Label: TypeAlias = bool | int | float | str
_BYTES = {srgb(byte, 0, 0)[0]: byte for byte in range(256)}
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def text_of(label: Label) -> str:
    """A label as a figure shows it."""
    return f"{label:.4g}" if isinstance(label, float) else str(label)


def texts_of(labels: Sequence[Label]) -> list[str]:
    """Labels as a figure shows them together: with the digits that it takes to tell them apart."""
    numbers = {label for label in labels if isinstance(label, float)}
    digits = next(
        (n for n in range(4, 17) if len({f"{x:.{n}g}" for x in numbers}) == len(numbers)), 17
    )
    return [f"{x:.{digits}g}" if isinstance(x, float) else str(x) for x in labels]


def printable(text: str) -> str:
    """Text without the characters that no font draws and XML forbids."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\t", " "))


def as_hex(value: Any) -> Any:
    """The hex code of a linear colour that has an exact one, as from `srgb`; else the value."""
    is_triple = isinstance(value, tuple | list) and len(value) == 3
    if is_triple and all(isinstance(part, float) and part in _BYTES for part in value):
        return f"#{bytes(_BYTES[part] for part in value).hex()}"
    return value


def label_of(value: Any) -> Label | None:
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
        parts = [label_of(part) for part in value]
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


def labels_of(key: str, values: Sequence[Any]) -> list[Label]:
    """Labels of one type. Different values never share one."""
    is_file = [
        isinstance(value, os.PathLike)
        or (isinstance(value, str) and (key == "scene" or os.path.isfile(value)))
        for value in values
    ]
    if all(is_file):
        found: list[Label | None] = [*file_labels([Path(value) for value in values])]
    else:
        found = [label_of(Path(v) if file else v) for v, file in zip(values, is_file, strict=True)]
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
