"""Marks as vector paths, in the terms that SVG and PDF share."""

from __future__ import annotations

import math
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
_STEP = 6  # In bytes: a path has one colour and opacity, so changing ones are drawn in steps.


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
    points: NDArray[Any], radii: NDArray[Any], begin: int, end: int, abuts: tuple[bool, bool]
) -> list[tuple[str, NDArray[Any]]]:
    """The outline of steps [begin, end) of a line. Its loops all wind one way, so fill as one.

    An end is round, unless it abuts the next step.
    """
    steps = np.diff(points[begin - abuts[0] : end + abuts[1] + 1], axis=0)
    lengths = np.hypot(*steps.T)
    ways = np.where(lengths[:, None] > 0, steps / np.maximum(lengths, 1e-12)[:, None], (1, 0))
    # With the steps before and after, so that smooth[k] is the turn at point begin + k.
    ways = np.pad(ways, ((1 - abuts[0], 1 - abuts[1]), (0, 0)))
    smooth = (ways[:-1] * ways[1:]).sum(1) >= _SMOOTH_COSINE
    points, radii = points[begin : end + 1], radii[begin : end + 1]
    turns = np.flatnonzero(~smooth[1:-1]) + 1
    commands: list[tuple[str, NDArray[Any]]] = []
    for first, last in pairwise([0, *turns.tolist(), end - begin]):
        padded = ways[[first + 1 - smooth[first], *range(first + 1, last + 1), last + smooth[last]]]
        mitres = padded[:-1] + padded[1:]
        mitres *= 2 * radii[first : last + 1, None] / (mitres**2).sum(1, keepdims=True)
        sideways = mitres[:, ::-1] * (-1, 1)
        left, right = points[first : last + 1] + sideways, points[first : last + 1] - sideways
        # One cubic with handles of 4/3 of the radius is within 2% of a half circle.
        behind = -4 / 3 * mitres[0] * (not smooth[first])
        ahead = 4 / 3 * mitres[-1] * (not smooth[last])
        commands += [
            *polyline(left),
            ("curve", np.array([left[-1] + ahead, right[-1] + ahead, right[-1]])),
            ("line", right[-2::-1]),
            ("curve", np.array([right[0] + behind, left[0] + behind, left[0]])),
            ("close", left[:0]),
        ]
    return commands


def _coats(opacities: NDArray[Any]) -> Iterator[tuple[float, list[list[int]]]]:
    """Coats of ink that add up to these: each one's opacity, and the spans of steps that it covers.

    Each lies on the fainter ones, since translucent paths side by side would show a seam.
    """
    low, high = float(opacities.min()), float(opacities.max())
    levels = np.linspace(low, high, 1 + math.ceil((255 * (high - low) - 0.5) / _STEP)).tolist()
    if low > 0:
        yield low, [[0, len(opacities)]]
    for below, level in pairwise(levels):
        wet = np.diff(opacities > (below + level) / 2, prepend=False, append=False)
        yield (level - below) / (1 - below), np.flatnonzero(wet).reshape(-1, 2).tolist()


def _paths(points: NDArray[Any], widths: NDArray[Any], tones: NDArray[Any]) -> Iterator[Path]:
    """One mark. `tones` has the sRGB bytes and the opacity of each step between its points."""
    shades = (tones[:, :3] // _STEP) @ (1, 256, 65536)
    changes = np.flatnonzero(np.diff(shades)) + 1
    width = None if len(changes) or np.ptp(widths) >= 1e-3 else float(widths[0])
    if width == 0:
        return
    radii = widths / 2
    for opacity, spans in _coats(tones[:, 3]):
        # What is painted as one path does not darken where it overlaps.
        paths: dict[float, Path] = {}
        for start, end in spans:
            inner = changes[(changes > start) & (changes < end)].tolist()
            for first, last in pairwise([start, *inner, end]):
                r, g, b = np.rint(tones[first:last, :3].mean(0)).astype(int).tolist()
                path = paths.setdefault(shades[first], Path([], (r, g, b), opacity, width))
                # Round ends close the seams between colours, but show through translucent ink.
                abuts = (first > start and opacity <= 0.99, last < end and opacity <= 0.99)
                path.commands.extend(
                    polyline(points[first : last + 1])
                    if width
                    else _ribbon(points, radii, first, last, abuts)
                )
        yield from paths.values()


def mark_paths(marks: Marks) -> Iterator[Path]:
    """Stroked paths for marks of one width and colour, and filled outlines for the others."""
    colors = np.column_stack([srgb_bytes(marks.colors[:, :3]), marks.colors[:, 3]])
    middles = (colors[:-1] + colors[1:]) / 2
    for begin, end in pairwise(marks.starts.tolist()):
        yield from _paths(
            marks.points[begin:end], marks.widths[begin:end], middles[begin : end - 1]
        )
