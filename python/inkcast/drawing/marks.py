"""A pen run along strokes leaves marks: polylines with a width and a colour at each point."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.color import as_color
from inkcast.drawing.pen import MAX_WIDTH, Amount, Pen, Vary, factors

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast.drawing.strokes import Strokes

    Floats = NDArray[np.float64]
    Indices = NDArray[np.intp]

# In pixels.
_STEP = 2.0  # between the points of a mark whose look changes along it
_WINDOW = 3.0  # to either side, over which a direction is judged
_CORNER_COSINE = 0.8


@dataclass(frozen=True)
class Marks:
    """Mark i runs through rows `starts[i]:starts[i + 1]`."""

    points: Floats
    widths: Floats
    colors: Floats  # linear RGB and straight alpha
    starts: Indices
    sources: Indices  # for each point, the nearest point of the strokes


def _counted(counts: Indices) -> tuple[Indices, Indices]:
    """For groups of these sizes, each member's group and its place in it."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (np.cumsum(counts) - counts)[groups]


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


class _Track:
    """Strokes laid on one axis of length, with gaps, so that one interpolation serves them all."""

    def __init__(self, strokes: Strokes, chosen: Indices) -> None:
        counts = np.diff(strokes.starts)[chosen]
        owners, places = _counted(counts)
        self.rows = strokes.starts[chosen][owners] + places
        self.points = strokes.points[self.rows].astype(np.float64)
        self.steps = np.linalg.norm(np.diff(self.points, axis=0, prepend=0), axis=1) + 1e-6
        self.steps[places == 0] = 1
        self.along = np.cumsum(self.steps)
        self.low = self.along[places == 0]
        self.high = self.along[np.cumsum(counts) - 1]
        self.closed = strokes.closed[chosen]
        self._owners = owners

    def place(self, along: Floats) -> Floats:
        return np.stack([np.interp(along, self.along, axis) for axis in self.points.T], axis=1)

    def heading(self, along: Floats, low: Floats, high: Floats) -> Floats:
        ahead = self.place(np.clip(along + _WINDOW, low, high))
        return _unit(ahead - self.place(np.clip(along - _WINDOW, low, high)))

    def break_at_corners(self) -> None:
        """Makes each run between corners a stroke of its own."""
        ways = _unit(np.diff(self.points, axis=0))
        low, high = self.low[self._owners], self.high[self._owners]
        before = self.heading(self.along - _WINDOW, low, high)
        after = self.heading(self.along + _WINDOW, low, high)
        sharp = (before * after).sum(1) < _CORNER_COSINE
        sharp &= (self.along > low + 2 * _WINDOW) & (self.along < high - 2 * _WINDOW)
        sharp[1:-1] &= (ways[:-1] * ways[1:]).sum(1) < _CORNER_COSINE
        # Of corners that crowd together, as on a scan, the first stands for all.
        corners = np.flatnonzero(sharp)
        corners = corners[np.diff(self.along[corners], prepend=-np.inf) > 2 * _WINDOW]
        whole = self.closed & (np.bincount(self._owners[corners], minlength=len(self.low)) == 0)
        self.closed = np.concatenate([whole, np.zeros(len(corners), bool)])
        self.low = np.concatenate([self.low, self.along[corners]])
        self.closed = self.closed[np.argsort(self.low)]
        self.low = np.sort(self.low)
        self.high = np.sort(np.concatenate([self.high, self.along[corners]]))


def _dashes(
    first: Floats, last: Floats, dash: tuple[float, float]
) -> tuple[Indices, Floats, Floats]:
    """Each dash's stroke and ends. The pattern is stretched to begin and end with a whole dash."""
    on, off = dash
    counts = np.maximum(np.rint((last - first + off) / (on + off)), 1).astype(np.intp)
    owners, places = _counted(counts)
    stretch = np.minimum((last - first) / np.maximum(counts * (on + off) - off, 1e-9), 2)[owners]
    begin = first[owners] + places * (on + off) * stretch
    return owners, begin, np.minimum(begin + on * stretch, last[owners])


def _stations(track: _Track, begin: Floats, end: Floats, step: float) -> tuple[Indices, Floats]:
    """The marks' points, in order: their ends, the strokes' own points, and enough between."""
    parts = 1 + ((end - begin) // step).astype(np.intp)
    marks, places = _counted(parts + 1)
    even = begin[marks] + (end - begin)[marks] * places / parts[marks]
    first = np.searchsorted(track.along, begin, "right")
    inner, places = _counted(np.maximum(np.searchsorted(track.along, end, "left") - first, 0))
    marks = np.concatenate([marks, inner])
    along = np.concatenate([even, track.along[first[inner] + places]])
    order = np.lexsort((along, marks))
    return marks[order], along[order]


def _wobble(points: Floats, owners: Indices, count: int, pen: Pen) -> Floats:
    """Waves that cross the picture, other ones for each stroke. So a loop still closes."""
    offsets = np.zeros_like(points)
    octaves = ((0.6, 0.45), (1.0, 0.35), (2.3, 0.2))  # frequency and share
    for octave, (frequency, share) in enumerate(octaves):
        draws = np.random.default_rng([pen.seed, octave]).uniform(0, 2 * np.pi, (count, 2, 2))
        angle, phase = draws[owners].T
        across = np.cos(angle) * points[:, 0] + np.sin(angle) * points[:, 1]
        offsets += share * np.sin(2 * np.pi * frequency / pen.wavelength * across + phase).T
    return pen.wobble * offsets


def make_marks(strokes: Strokes, chosen: Indices, pen: Pen, light: tuple[float, ...]) -> Marks:
    """The marks of the `chosen` strokes, of which there is at least one."""
    track = _Track(strokes, chosen)
    if pen.overshoot:
        track.break_at_corners()
    extra = np.random.default_rng(pen.seed).uniform(0.5, 1, (2, len(track.low)))
    extra *= np.minimum(pen.overshoot, (track.high - track.low) / 2) * ~track.closed
    first, last = track.low - extra[0], track.high + extra[1]
    owners, begin, end = (
        _dashes(first, last, pen.dash) if pen.dash else (np.arange(len(first)), first, last)
    )

    taper = [Vary("taper", 0.15, 1.0, reach=pen.taper)] if pen.taper else []
    width = [*factors(pen.width), *taper]
    varies = any(isinstance(each, Vary) for each in (*width, *factors(pen.opacity), pen.color))
    marks, along = _stations(track, begin, end, _STEP if varies or pen.wobble else np.inf)
    owners = owners[marks]
    low, high = track.low[owners], track.high[owners]
    within = np.clip(along, low, high)
    points = track.place(within)
    if pen.overshoot:
        points += (along - within)[:, None] * track.heading(within, low, high)
    if pen.wobble:
        points += _wobble(points, owners, len(first), pen)

    def sampled(values: NDArray[Any]) -> Floats:
        return np.asarray(np.interp(within, track.along, values[track.rows]))

    def driver(vary: Vary) -> Floats:
        if vary.by == "taper":
            inset = np.minimum(along - first[owners], last[owners] - along) / vary.reach
            return np.where(track.closed[owners], 1, np.sin(np.pi / 2 * inset.clip(0, 1)))
        if vary.by == "depth":
            span = max(float(np.ptp(strokes.depths)), 1e-4 * float(strokes.depths.max()))
            return np.asarray((sampled(strokes.depths) - strokes.depths.min()) / span)
        if vary.by == "light":
            return sampled((1 + strokes.normals @ np.array(light)) / 2)
        if vary.by == "strength":
            return sampled(strokes.strengths)
        turn = np.radians(vary.angle)  # y runs down the picture
        return np.asarray(np.abs(track.heading(within, low, high) @ (np.sin(turn), np.cos(turn))))

    def product(amount: Amount) -> Floats:
        result = np.ones(len(along))
        for each in factors(amount):
            result *= (
                each.start + (each.stop - each.start) * driver(each)
                if isinstance(each, Vary)
                else each
            )
        return result

    colors = np.empty((len(along), 4))
    colors[:, 3] = product(pen.opacity)
    if isinstance(pen.color, Vary):
        share = driver(pen.color)[:, None]
        colors[:, :3] = (1 - share) * as_color(pen.color.start) + share * as_color(pen.color.stop)
    else:
        colors[:, :3] = as_color(pen.color)
    nearest = np.rint(np.interp(within, track.along, np.arange(len(track.rows)))).astype(np.intp)
    starts = np.searchsorted(marks, np.arange(len(begin) + 1))
    return Marks(points, np.minimum(product(width), MAX_WIDTH), colors, starts, track.rows[nearest])
