from functools import cache

import numpy as np

from inkcast import kernels, sl
from inkcast.scene.texture import Texture
from inkcast.shading.inputs import Inputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR
from inkcast.styles.marks import BRIGHTNESS, INK, LIFT, PAPER, TONE, coverage_of, shaded

_TILE = 384
# The least distance between sites, and a dot's radius, in the tile's texels.
_CLOSEST, _RADIUS = 4.8, 2.0


@cache
def sites() -> tuple[Texture, float, float]:
    """A repeating tile of (distance to the nearest site, its rank); a site's area; the widest gap.

    Darts are thrown with a shrinking exclusion radius, so the first n sites are evenly spread for
    every n (McCool and Fiume 1992).
    """
    random = np.random.RandomState(1)  # NumPy keeps this generator's numbers the same for ever.
    nearest = np.full((_TILE, _TILE), 48, np.float32)
    owner = np.zeros_like(nearest)
    count = 0
    for apart in np.geomspace(40, _CLOSEST, 20):
        span = np.arange(-int(apart) - 2, int(apart) + 3)
        cone = np.hypot(span, span[:, None])
        for dart in random.permutation(np.flatnonzero(nearest >= apart)).tolist():
            if nearest.item(dart) >= apart:
                window = (dart // _TILE + span[:, None]) % _TILE, (dart + span) % _TILE
                before = nearest[window]
                owner[window] = np.where(cone < before, count, owner[window])
                nearest[window] = np.minimum(cone, before)
                count += 1
    tile = np.stack([nearest / _CLOSEST, owner / count, owner * 0], axis=-1)
    return Texture(tile, name="stipple's sites"), _TILE**2 / count, float(nearest.max())


@shader
def stipple(
    s: Inputs,
    *,
    size: Expr = param(2.0, (1.5, 8), "A dot's diameter, in pixels.", limits=(1, None)),
    tone: Expr | None = TONE,
    brightness: Expr = BRIGHTNESS,
    lift: Expr = LIFT,
    ink: Expr = INK,
    paper: Expr = PAPER,
    color: Expr | None = COLOR,
) -> Expr:
    """Dots of one size, evenly scattered. A darker tone keeps every dot of a lighter one.

        tone = brightness · luminance(k_d·(ambient^(1/lift) + Σ E·sat(N·L)·shadow))
        out  = mix(paper, ink, dots), where the mean of dots is 1 − tone

    Where there is no room for more dots, they swell until they merge.

    Source: after Secord 2002, with the point sets of McCool and Fiume 1992.
    """
    tile, area, reach = sites()
    texel = size / (2 * _RADIUS)
    site = sl.texture(tile, s.pixel * (1 / (texel * _TILE)), use="data", width=1)
    coverage = coverage_of(tone, shaded(s, color, lift, brightness))
    distance = site.r * (_CLOSEST * texel)
    dots = kernels.stipple(distance, site.g, coverage, size / 2, area * texel**2, reach * texel)
    return sl.mix(paper, ink, dots)
