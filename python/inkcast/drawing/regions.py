"""The flat regions of a cel-shaded picture, as filled paths."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.color import as_color
from inkcast.drawing.paths import Path, polyline, srgb_bytes
from inkcast.rendering.view import View

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast.color import ColorLike
    from inkcast.scene.camera import Camera
    from inkcast.scene.native import Snapshot
    from inkcast.shading.style import Style

MOST_COLORS = 64
# Regions are traced from this many samples across a pixel, and at most this many across the page.
_SCALE = 3
_MOST_SAMPLES = 4096
_FAINTEST = 3  # The least alpha, of 255, that gets a region.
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


def flat_regions(
    scene: Snapshot,
    camera: Camera | None,
    size: tuple[int, int],
    style: Style,
    background: ColorLike | None,
    options: dict[str, Any],
) -> list[Path]:
    """A style's regions, each in the colour that it has over the background, or else over white."""
    scale = max(1, min(_SCALE, _MOST_SAMPLES // max(size)))
    options = {key: value for key, value in options.items() if key != "samples"}
    page = "white" if background is None else background
    # A larger picture would shrink whatever a style measures in pixels. Shifted ones do not.
    picture = np.empty((size[1], scale, size[0], scale, 4), np.uint8)
    for y, x in np.ndindex(scale, scale):
        view = View(scene, camera, size, 1, ((x + 0.5) / scale - 0.5, (y + 0.5) / scale - 0.5))
        picture[:, y, :, x] = view.shade(style, background=page, **options).pixels
        picture[:, y, :, x, 3] = view.shade(style, background=None, **options).pixels[..., 3]
    if background is not None:  # An effect may have tinted the page itself.
        bare = srgb_bytes(as_color(background, "background"))
        picture[np.abs(picture[..., :3] - bare).max(-1) > 1, 3] = 255
    return _traced(picture.reshape(scale * size[1], scale * size[0], 4), scale)


def _traced(picture: NDArray[np.uint8], scale: int) -> list[Path]:
    """Each path also lies under all the later ones, so that no seam shows between two regions."""
    solid = picture[..., 3] >= _FAINTEST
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
