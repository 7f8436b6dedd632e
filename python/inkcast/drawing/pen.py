"""How strokes are drawn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, TypeAlias

from inkcast import checks
from inkcast.color import ColorLike, as_color

DRIVERS = ("taper", "depth", "light", "strength", "nib")
MAX_WIDTH = 1000


@dataclass(frozen=True)
class Vary:
    """A width, colour or opacity that goes from `start` to `stop` as something goes from 0 to 1.

    | `by`       | 0                         | 1                          |
    |------------|---------------------------|----------------------------|
    | "taper"    | a stroke's ends           | `reach` pixels from them   |
    | "depth"    | the nearest point drawn   | the farthest               |
    | "light"    | facing from the light     | facing it                  |
    | "strength" | a kind's threshold        | far above it               |
    | "nib"      | moving along the nib      | moving across it           |

    `angle` is the nib's, in degrees anticlockwise from the horizontal.
    """

    by: str
    start: Any
    stop: Any
    _: KW_ONLY
    reach: float = 16.0
    angle: float = 45.0

    def __post_init__(self) -> None:
        if self.by not in DRIVERS:
            raise ValueError(f"nothing varies by {self.by!r}: {checks.nearest(self.by, DRIVERS)}")
        checks.number(self.reach, "reach", 1e-3, 1e6)
        checks.number(self.angle, "angle", -360, 360)


Amount: TypeAlias = float | Vary | Sequence[float | Vary]


def factors(amount: Amount) -> Sequence[float | Vary]:
    return amount if isinstance(amount, list | tuple) else (amount,)


@dataclass(frozen=True)
class Pen:
    """The look of a stroke. Lengths are in pixels.

    Args:
        width: A number, a `Vary`, or a list of those, which are multiplied.
        color: A colour, or a `Vary` between two.
        opacity: From 0 to 1, and given as `width` is.
        taper: The length over which each end narrows to a point.
        wobble: How far the line strays.
        wavelength: The length of one stray.
        overshoot: How far a stroke runs past its ends and corners.
        dash: The lengths of a dash and of a gap.
        seed: Chooses the wobble and the overshoots.
    """

    width: Amount = 1.5
    color: ColorLike | Vary = "black"
    _: KW_ONLY
    opacity: Amount = 1.0
    taper: float = 0.0
    wobble: float = 0.0
    wavelength: float = 80.0
    overshoot: float = 0.0
    dash: tuple[float, float] | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, most in (("width", MAX_WIDTH), ("opacity", 1)):
            for factor in factors(getattr(self, name)):
                for value in _extremes(factor):
                    checks.number(value, name, 0, most)
        for color in _extremes(self.color):
            as_color(color)
        for name in ("taper", "wobble", "overshoot"):
            checks.number(getattr(self, name), name, 0, 1e4)
        checks.number(self.wavelength, "wavelength", 4, 1e6)
        object.__setattr__(self, "seed", checks.whole(self.seed, "seed", 0))
        if self.dash is not None:
            if not isinstance(self.dash, list | tuple) or len(self.dash) != 2:
                raise ValueError(
                    f"dash must be two lengths, of a dash and a gap; got {self.dash!r}"
                )
            checks.number(self.dash[0], "a dash's length", 0, 1e6)
            checks.number(self.dash[1], "a dash's gap", 0.5, 1e6)

    def replace(self, **changes: Any) -> Pen:
        return replace(self, **changes)


def _extremes(value: Any) -> tuple[Any, ...]:
    return (value.start, value.stop) if isinstance(value, Vary) else (value,)


def default_pen(kind: str, size: tuple[int, int]) -> Pen:
    """Firm outlines, and finer lines within that fade as they weaken. All grow with the size."""
    unit = max(1.0, min(size) / 640)
    if kind in ("suggestive", "ridge", "valley", "apparent_ridge"):
        return Pen(Vary("strength", 0.6 * unit, 1.5 * unit), taper=5 * unit)
    return Pen(unit * {"isophote": 0.8, "material": 1.0}.get(kind, 1.5))


def default_hidden_pen(size: tuple[int, int]) -> Pen:
    unit = max(1.0, min(size) / 640)
    return Pen(unit, "#707070", dash=(4 * unit, 4 * unit))
