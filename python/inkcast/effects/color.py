"""Effects that change the colour of what is drawn, and leave the page alone."""

from typing import Any

from inkcast._core import effects as native
from inkcast.color import RGB
from inkcast.effects.common import setting
from inkcast.shading.layer import layer
from inkcast.shading.params import param


@layer("effect")
def exposure(
    frame: Any, *, stops: float = setting(0.0, (-3, 3), "Each one doubles the light.", (-32, 32))
) -> None:
    """Brightens or darkens what is drawn.

    out = in · 2^stops
    """
    native.tone_map(frame.pixels, native.ToneCurve.linear, stops, 1)


@layer("effect")
def tone_map(
    frame: Any,
    *,
    curve: str = param("neutral", doc="The curve.", choices=("neutral", "aces", "reinhard")),
    stops: float = setting(0.0, (-3, 3), "Exposure before the curve.", (-32, 32)),
    white: float = setting(4.0, (1, 16), 'The value that "reinhard" brings to 1.', (1e-3, 1e6)),
) -> None:
    """Rolls bright colours off towards white, where they would otherwise clip.

        neutral:  unchanged below 0.76; above it, the hue is kept
        aces:     x(2.51x + 0.03) / (x(2.43x + 0.59) + 0.14), where x = 0.6·in
        reinhard: in·(1 + in / white²) / (1 + in)

    Source: Khronos PBR Neutral, without its toe; Narkowicz 2016; Reinhard et al. 2002.
    """
    native.tone_map(frame.pixels, native.ToneCurve.__members__[curve], stops, white)


@layer("effect")
def grade(
    frame: Any,
    *,
    saturation: float = setting(1.0, (0, 2), "0 is grey.", (0, 100)),
    contrast: float = setting(1.0, (0.5, 2), "A power about 18% grey.", (0, 8)),
    temperature: float = setting(0.0, (-1, 1), "Positive is warmer.", (-16, 16)),
    lift: RGB = param("black", doc="What black becomes."),
    gain: RGB = param("white", doc="What white becomes."),
) -> None:
    """Colour grading. Its defaults change nothing.

    c   = in · 2^(temperature·(0.5, 0, −0.5)), at the same luminance for white
    c   = 0.18·(c / 0.18)^contrast
    out = mix(lift, gain, mix(luminance(c), c, saturation))
    """
    native.grade(frame.pixels, native.Grade(saturation, contrast, temperature, lift, gain))
