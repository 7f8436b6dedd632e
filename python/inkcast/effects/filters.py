"""Effects that read a pixel's neighbours."""

from typing import Any

from inkcast._core import effects as native
from inkcast.effects.common import setting
from inkcast.shading.layer import layer
from inkcast.shading.params import param


@layer("effect")
def bloom(
    frame: Any,
    *,
    threshold: float = setting(0.8, (0, 2), "Only light above this glows.", (0, 1e6)),
    strength: float = setting(0.8, (0, 3), "The share of that light that is added.", (0, 1e6)),
    radius: float = setting(10.0, (2, 60), "The glow's size, in pixels.", (0.5, 4096)),
) -> None:
    """A glow round what is bright. It spills on to the page, but the page itself never glows.

    bright = in · max(0, 1 − threshold / max(r, g, b))
    out    = in + strength · (gauss(bright, radius / 2) + gauss(bright, 2·radius)) / 2
    """
    native.bloom(frame.pixels, threshold, strength, radius)


@layer("effect")
def kuwahara(
    frame: Any,
    *,
    radius: int = param(5, (1, 16), "The size of a patch, in pixels.", limits=(0, 128)),
    sharpness: float = setting(4.0, (0, 16), "0 is a blur; higher keeps edges harder.", (0, 1000)),
) -> None:
    """Flattens detail into patches like those of a brush, and keeps the borders between them.

        out = Σ w·mean / Σ w, with w = variance^−sharpness,
        over the four squares of radius + 1 pixels that have this pixel as a corner

    It paints over lines that are thinner than a patch, outlines too. To ink the result, draw a
    Drawing over it: `ink.lines(scene).image(over=style)`.

    Source: Kuwahara et al. 1976, with the weights of Papari, Petkov and Campisi 2007.
    """
    native.kuwahara(frame.pixels, radius, sharpness)
