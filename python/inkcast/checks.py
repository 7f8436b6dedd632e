"""Checks of plain arguments, with errors that name them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any


def number(value: Any, name: str, low: float | None = None, high: float | None = None) -> float:
    """`value` as a finite float within the limits."""
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    if not isinstance(value, float | int | Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, got {value!r}")
    checked = float(value)
    if low is not None and checked < low:
        raise ValueError(f"{name} must be at least {low:g}, got {value!r}")
    if high is not None and checked > high:
        raise ValueError(f"{name} must be at most {high:g}, got {value!r}")
    return checked


def whole(value: Any, name: str, low: float | None = None, high: float | None = None) -> int:
    """`value` as an int within the limits."""
    checked = number(value, name, low, high)
    if not checked.is_integer():
        raise ValueError(f"{name} must be a whole number, got {value!r}")
    return int(checked)


def numbers(value: Any, name: str, count: int | None = None) -> tuple[float, ...]:
    """`value` as a tuple of finite floats, `count` of them if that is given."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        each = f"each of {name}"
        parts = tuple([number(part, each) for part in value])
        if count is None or len(parts) == count:
            return parts
    raise ValueError(f"{name} must be {count or 'a list of'} numbers, got {value!r}")


def flag(value: Any, name: str) -> bool:
    """`value` as a bool. A word such as "false" is refused."""
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def nearest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest right one, and all of them."""
    from difflib import get_close_matches

    names = list(dict.fromkeys(known))
    close = get_close_matches(str(word), names, 1)
    listing = ", ".join(names[:60]) + (", ..." if len(names) > 60 else "")
    return (f"did you mean {close[0]!r}? " if close else "") + f"There are: {listing or 'none'}"
