"""A long sweep shades only one sample of each flat group. No picture may show it."""

import numpy as np
import pytest

import inkcast as ink
from inkcast import sl
from render_tools import ball_on_floor


@ink.shader
def steps(s, *, edge=0.5, tint=0.5):
    """Rising and falling steps, a tie along a whole plane, and an input that is read directly."""
    facing = sl.dot(s.normal, s.light.direction)
    tie = sl.step(sl.floor(edge * 4) / 4, s.light.shadow * 0.5)
    return sl.vec3(
        sl.step(edge, facing), sl.step(s.view.y, edge - 0.5) * tie, tint * s.light.shadow
    )


@ink.shader
def broken(s, *, edge=0.5):
    """Infinite in one part of the picture, and NaN in another."""
    spike = sl.exp(400 * s.position.x)
    return sl.step(edge, spike * spike - sl.exp(400 * s.position.y)) * 0.5


CASES = [
    (steps(), "edge"),
    (steps(), "tint"),
    (broken(), "edge"),
    (ink.styles.toon() + ink.outlines.hull(), "edge"),
    (ink.styles.toon(softness=0.1), "softness"),
    (ink.styles.gooch(), "alpha"),
]


@pytest.mark.parametrize("samples", ["auto", 1, 4])
@pytest.mark.parametrize("background", ["white", None])
@pytest.mark.parametrize(("style", "name"), CASES)
def test_each_of_many_variants_is_its_single_render(style, name, background, samples):
    view = ink.trace(ball_on_floor(), size=(211, 150), samples=samples)
    variants = [style.replace(**{name: value}) for value in np.linspace(0, 1, 13)]
    pictures = view.shade_many(variants, background=background)
    for variant, picture in zip(variants, pictures, strict=True):
        assert np.array_equal(picture, view.shade(variant, background=background))
    assert not np.array_equal(pictures[0], pictures[-1])
