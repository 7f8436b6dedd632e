"""The flat regions of a cel-shaded picture, as filled paths."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.drawing.paths import Path, polyline

if TYPE_CHECKING:
    from numpy.typing import NDArray

MOST_COLORS = 64
_TOLERANCE = 0.2  # How far, in pixels of the picture given, a simplified outline may stray.


def _palette(colors: NDArray[Any], counts: NDArray[Any]) -> NDArray[Any]:
    """All the colours, commonest first, or if they are too many, those that stand in best."""
    if len(colors) <= MOST_COLORS:
        return np.asarray(colors[np.argsort(-counts, kind="stable")])
    chosen = [int(np.argmax(counts))]
    errors = np.full(len(colors), np.inf)
    while len(chosen) < MOST_COLORS:
        errors = np.minimum(errors, ((colors - colors[chosen[-1]]) ** 2).sum(1))
        chosen.append(int(np.argmax(errors * np.sqrt(counts))))
    return np.asarray(colors[chosen])


def _outline(mask: NDArray[np.bool_], scale: int) -> list[tuple[str, NDArray[Any]]]:
    from contourpy import LineType, contour_generator
    from matplotlib.path import Path as Polyline

    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    # A light blur takes the stairs off an edge. Beyond the frame the picture is held, then ends.
    field = np.pad(np.pad(mask, 3, "edge"), 3)[
        rows[0] : rows[-1] + 13, columns[0] : columns[-1] + 13
    ]
    field = np.pad(field, 3).astype(np.float32)
    for _ in range(2):
        field = (field[:-2] + 2 * field[1:-1] + field[2:]).T / 4
    corner = np.array([columns[0], rows[0]]) - 7.5
    commands = []
    loops: Any = contour_generator(z=field, line_type=LineType.Separate).lines(0.499)
    for loop in loops:
        line = Polyline(loop + corner)
        line.simplify_threshold = _TOLERANCE
        line.should_simplify = True
        points = np.asarray(line.cleaned(simplify=True).vertices)[:-1] / scale
        commands += [*polyline(points), ("close", points[:0])]
    return commands


def flat_regions(picture: NDArray[np.uint8], scale: int) -> list[Path]:
    """Traces an RGBA picture with no anti-aliasing, `scale` times the size of the page.

    Each path also lies under all the later ones, so that no seam can show between two regions.
    """
    solid = picture[..., 3] >= 128
    if not solid.any():
        return []
    codes = picture[solid].view("<u4")[:, 0] & 0xFFFFFF
    distinct, which, counts = np.unique(codes, return_inverse=True, return_counts=True)
    colors = (distinct[:, None] >> np.array([0, 8, 16]) & 255).astype(np.float32)
    palette = _palette(colors, counts)
    nearest = np.argmin((palette**2).sum(1) - 2 * colors @ palette.T, axis=1)
    # From dark to light, bands of shading nest, and each outline is one band's edge.
    order = np.argsort(palette.sum(1), kind="stable")
    labels = np.full(solid.shape, -1, np.int8)
    labels[solid] = np.argsort(order)[nearest][which]
    paths = []
    for label, color in enumerate(palette[order].astype(int).tolist()):
        if commands := _outline(labels >= label, scale):
            paths.append(Path(commands, (color[0], color[1], color[2])))
    return paths
