"""Marks as vector paths, in the terms that SVG and PDF share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.color import to_srgb

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast.drawing.marks import Marks

Bytes3 = tuple[int, int, int]

_SMOOTH_COSINE = 0.9  # A ribbon is mitred at turns up to this, and starts afresh at sharper ones.
_COLOR_STEP = 6  # In sRGB bytes: a path has one colour, so a changing one is drawn in steps.


@dataclass(frozen=True)
class Path:
    """Commands, each "move", "line", "curve" or "close" with its points, and how to paint them."""

    commands: list[tuple[str, NDArray[Any]]]
    color: Bytes3
    opacity: float = 1.0
    width: float | None = None  # None fills, by the non-zero rule

    def text(self, templates: Mapping[str, str]) -> str:
        """The commands, in a format that has this %-template for each."""
        return "".join(
            templates[verb]
            * (len(points) if verb == "line" else 1)
            % tuple(np.ravel(points).tolist())
            for verb, points in self.commands
        )


@dataclass(frozen=True)
class Page:
    """What a vector file shows, from the bottom up."""

    size: tuple[int, int]
    background: Bytes3 | None = None
    picture: NDArray[np.uint8] | None = None  # (H, W, 4), stretched over the page
    groups: dict[str, list[Path]] = field(default_factory=dict)


def polyline(points: NDArray[Any]) -> list[tuple[str, NDArray[Any]]]:
    return [("move", points[:1]), ("line", points[1:])]


def srgb_bytes(linear: Any) -> NDArray[np.int64]:
    return np.asarray(np.rint(255 * to_srgb(linear).clip(0, 1)), np.int64)


def _ribbon(
    points: NDArray[Any], radii: NDArray[Any], round_ends: tuple[bool, bool]
) -> list[tuple[str, NDArray[Any]]]:
    """The outline of a line of changing width. All its loops wind one way, so they fill as one."""
    steps = np.diff(points, axis=0)
    lengths = np.hypot(*steps.T)
    ways = np.where(lengths[:, None] > 0, steps / np.maximum(lengths, 1e-12)[:, None], (1, 0))
    turns = np.flatnonzero((ways[:-1] * ways[1:]).sum(1) < _SMOOTH_COSINE) + 1
    commands: list[tuple[str, NDArray[Any]]] = []
    for first, last in pairwise([0, *turns.tolist(), len(ways)]):
        padded = ways[[first, *range(first, last), last - 1]]
        mitres = padded[:-1] + padded[1:]
        mitres *= 2 * radii[first : last + 1, None] / (mitres**2).sum(1, keepdims=True)
        sideways = mitres[:, ::-1] * (-1, 1)
        left, right = points[first : last + 1] + sideways, points[first : last + 1] - sideways
        # One cubic with handles of 4/3 of the radius is within 2% of a half circle.
        behind = -4 / 3 * mitres[0] * (first > 0 or round_ends[0])
        ahead = 4 / 3 * mitres[-1] * (last < len(ways) or round_ends[1])
        commands += [
            *polyline(left),
            ("curve", np.array([left[-1] + ahead, right[-1] + ahead, right[-1]])),
            ("line", right[-2::-1]),
            ("curve", np.array([right[0] + behind, left[0] + behind, left[0]])),
            ("close", left[:0]),
        ]
    return commands


def mark_paths(marks: Marks) -> Iterator[Path]:
    """A stroked path for each even mark, and filled outlines for the others."""
    colors = np.column_stack([srgb_bytes(marks.colors[:, :3]), 255 * marks.colors[:, 3]])
    for begin, end in pairwise(marks.starts.tolist()):
        points, widths, tones = marks.points[begin:end], marks.widths[begin:end], colors[begin:end]
        middles = (tones[:-1] + tones[1:]) / 2
        changes = np.flatnonzero(np.diff(middles // _COLOR_STEP, axis=0).any(1)) + 1
        for first, last in pairwise([0, *changes.tolist(), len(middles)]):
            r, g, b, alpha = middles[first:last].mean(0).tolist()
            color, opacity = (round(r), round(g), round(b)), alpha / 255
            part = slice(first, last + 1)
            if not len(changes) and np.ptp(widths) < 1e-3:
                if widths[0] > 0:
                    yield Path(polyline(points), color, opacity, float(widths[0]))
                continue
            # Round ends close the seams between steps, but would show through translucent ink.
            ends = (first == 0 or opacity > 0.99, last == len(middles) or opacity > 0.99)
            yield Path(_ribbon(points[part], widths[part] / 2, ends), color, opacity)
