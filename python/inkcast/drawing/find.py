"""`ink.lines`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from inkcast._core import lines as native
from inkcast.checks import number, numbers, whole
from inkcast.drawing.drawing import Drawing
from inkcast.drawing.kinds import DEFAULT_KINDS, THRESHOLDS, checked_kinds
from inkcast.drawing.strokes import Strokes
from inkcast.scene.camera import resolve
from inkcast.scene.lights import DEFAULT_LIGHTS, Sun
from inkcast.scene.native import snapshot_of

if TYPE_CHECKING:
    from inkcast._core.scene import World
    from inkcast.drawing.drawing import Pens
    from inkcast.drawing.pen import Pen
    from inkcast.scene.camera import Camera, Shot
    from inkcast.scene.vectors import Vector

_KEY_LIGHT = next(light for light in DEFAULT_LIGHTS if isinstance(light, Sun))
_LEVELS = (0.0, 0.25, 0.5, 0.75, 0.9)


def light_direction(light: Any, shot: Shot) -> Vector:
    """The unit vector to a Sun, along a direction, or to the default key light."""
    sun = (
        _KEY_LIGHT
        if light is None
        else light
        if isinstance(light, Sun)
        else Sun(numbers(light, "light", 3))
    )
    return sun.world_direction(shot)


def find_strokes(
    world: World,
    shot: Shot,
    kinds: Any,
    light: Vector,
    *,
    hidden: bool = False,
    crease_angle: float = 40,
    thresholds: Mapping[str, float] | None = None,
    smoothing: int = native.DEFAULT_SMOOTHING,
    min_length: float | None = None,
    levels: Any = None,
    margin: float = 0,
) -> Strokes:
    """The strokes of `lines`. They may run `margin` pixels past the frame."""
    wanted = checked_kinds(kinds)
    bars = THRESHOLDS
    if thresholds is not None:
        if not isinstance(thresholds, Mapping):
            raise TypeError(f"thresholds must be a dict such as {THRESHOLDS}, got {thresholds!r}")
        checked_kinds(thresholds, "thresholds", tuple(THRESHOLDS))
        bars = bars | {k: number(v, f"the threshold of {k}", 0) for k, v in thresholds.items()}
    if min_length is None:
        speck = max(4, min(shot.size) / 100)
        shortest = [speck if kind in THRESHOLDS else 2 for kind in native.KINDS]
    else:
        shortest = [number(min_length, "min_length", 0)] * len(native.KINDS)
    if levels is not None:
        given = numbers(levels if isinstance(levels, Iterable) else [levels], "levels")
        whole(len(given), "the number of levels", 0, 256)
        levels = sorted({number(level, "each of levels", -1, 1) for level in given})
    return Strokes(
        native.find(
            world,
            shot.native,
            [kind in wanted for kind in native.KINDS],
            [bars.get(kind, 0.0) for kind in native.KINDS],
            shortest,
            number(crease_angle, "crease_angle", 0, 180),
            whole(smoothing, "smoothing", 0, native.MOST_SMOOTHING),
            bool(hidden),
            margin,
            light,
            _LEVELS if levels is None else levels,
        )
    )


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
    direction = light_direction(light, shot)
    strokes = find_strokes(
        snapshot.world,
        shot,
        kinds,
        direction,
        hidden=hidden,
        crease_angle=crease_angle,
        thresholds=thresholds,
        smoothing=smoothing,
        min_length=min_length,
        levels=levels,
    )
    return Drawing(strokes, snapshot, camera, shot.size, direction, pen, hidden_pen)
