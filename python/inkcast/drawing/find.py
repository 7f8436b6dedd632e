"""`ink.lines`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from inkcast._core import lines as native
from inkcast.checks import number, numbers, whole
from inkcast.drawing.drawing import Drawing
from inkcast.drawing.kinds import DEFAULT_KINDS, checked_kinds, checked_thresholds
from inkcast.drawing.strokes import Strokes
from inkcast.scene.camera import resolve
from inkcast.scene.lights import DEFAULT_LIGHTS, Sun
from inkcast.scene.native import snapshot_of

if TYPE_CHECKING:
    from inkcast.drawing.drawing import Pens
    from inkcast.drawing.pen import Pen
    from inkcast.scene.camera import Camera

_KEY_LIGHT = next(light for light in DEFAULT_LIGHTS if isinstance(light, Sun))


def _checked_levels(levels: Any) -> list[float]:
    given = numbers(levels if isinstance(levels, Iterable) else [levels], "levels")
    whole(len(given), "the number of levels", 0, 256)
    return sorted({number(level, "each of levels", -1, 1) for level in given})


def lines(
    scene: Any,
    kinds: str | Iterable[str] = DEFAULT_KINDS,
    *,
    camera: Camera | None = None,
    size: int | tuple[int, int] = 512,
    hidden: bool = False,
    crease_angle: float = 40,
    thresholds: Mapping[str, float] | None = None,
    smoothing: int = native.DEFAULT_SMOOTHING,
    min_length: float | None = None,
    light: Any = None,
    levels: float | Iterable[float] | None = None,
    pen: Pens = None,
    hidden_pen: Pen | None = None,
) -> Drawing:
    """A line drawing of a scene, as strokes.

    Args:
        kinds: Any of silhouette, contour, crease, border, material, intersection, suggestive,
            ridge, valley, apparent_ridge and isophote.
        hidden: Whether to give the hidden strokes too. They are drawn dashed.
        crease_angle: Edges that bend by more than this many degrees are creases.
        thresholds: By kind, for suggestive (0.01), ridge, valley and apparent_ridge (0.1).
        smoothing: Passes of averaging over curvature. Noisy scans want more.
        min_length: Strokes of fewer pixels are dropped. By default 2, or for the kinds that have
            a threshold, a hundredth of the picture.
        light: A Sun or a direction, for isophotes and for pens. By default, the key light.
        levels: The values of N·L along which isophotes run.
        pen: A Pen, or a dict of them by kind.
        hidden_pen: The Pen for hidden strokes.
    """
    snapshot = snapshot_of(scene)
    shot = resolve(camera, snapshot, size)
    wanted = checked_kinds(kinds)
    bars = checked_thresholds(thresholds)
    if not isinstance(light, Sun):
        light = _KEY_LIGHT if light is None else Sun(numbers(light, "light", 3))
    direction = light.world_direction(shot)
    found = native.find(
        snapshot.world,
        shot.native,
        [kind in wanted for kind in native.KINDS],
        [bars.get(kind, 0.0) for kind in native.KINDS],
        None if min_length is None else number(min_length, "min_length", 0),
        number(crease_angle, "crease_angle", 0, 180),
        whole(smoothing, "smoothing", 0, native.MOST_SMOOTHING),
        bool(hidden),
        direction,
        None if levels is None else _checked_levels(levels),
    )
    return Drawing(Strokes(found), snapshot, camera, shot.size, direction, pen, hidden_pen)
