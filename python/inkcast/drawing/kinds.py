"""The kinds of line, and what each has by default."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from inkcast._core.lines import KINDS
from inkcast.checks import nearest, number

DEFAULT_KINDS = ("silhouette", "crease", "border")
# The kinds that curvature defines. Their thresholds are free of the mesh's scale.
THRESHOLDS = {"suggestive": 0.01, "ridge": 0.1, "valley": 0.1, "apparent_ridge": 0.1}


def checked_kinds(
    kinds: Any, name: str = "kinds", known: tuple[str, ...] = KINDS
) -> tuple[str, ...]:
    """One kind's name or several, as a tuple."""
    listed = (kinds,) if isinstance(kinds, str) or not isinstance(kinds, Iterable) else tuple(kinds)
    for kind in listed:
        if not isinstance(kind, str) or kind not in known:
            raise ValueError(f"{name} cannot hold {kind!r}: {nearest(kind, known)}")
    return listed


def checked_thresholds(thresholds: Any) -> dict[str, float]:
    """Every kind's threshold, with those given in place of the defaults."""
    if thresholds is None:
        return THRESHOLDS
    if not isinstance(thresholds, Mapping):
        raise TypeError(f"thresholds must be a dict such as {THRESHOLDS}, got {thresholds!r}")
    checked_kinds(thresholds, "thresholds", tuple(THRESHOLDS))
    return THRESHOLDS | {k: number(v, f"the threshold of {k}", 0) for k, v in thresholds.items()}
