"""Effects that reach the page as well as what is drawn on it. Put them last."""

from typing import Any

from inkcast._core import effects as native
from inkcast.color import RGB
from inkcast.effects.common import setting
from inkcast.shading.layer import layer
from inkcast.shading.params import param


@layer("effect")
def vignette(
    frame: Any,
    *,
    strength: float = setting(0.55, (0, 1), "Its opacity in the corners.", (0, 1)),
    start: float = setting(0.3, (0, 1), "Where it begins, from centre (0) to corner (1).", (0, 1)),
    color: RGB = param("black", doc="The colour that the corners fade to."),
) -> None:
    """Darkens the corners. On a transparent page it is a translucent veil.

    out = mix(in, color, strength · smoothstep(start, 1, distance from the centre))
    """
    native.vignette(frame.pixels, strength, start, color)


@layer("effect")
def paper(
    frame: Any,
    *,
    strength: float = setting(0.25, (0, 1), "How dark the deepest grain is.", (0, 1)),
    size: float = setting(2.0, (1, 8), "The width of a fibre, in pixels.", (0.1, 1e4)),
    color: RGB = param("#fffcf2", doc="The paper's tint."),
    seed: int = param(0, (0, 100), "Chooses the sheet.", limits=(0, 2**24)),
) -> None:
    """The tint and grain of paper. A transparent page stays transparent.

    out = in · color · (1 − strength·grain)
    """
    native.paper(frame.pixels, frame.background, color, strength, size, seed)
