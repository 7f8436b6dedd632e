"""Effects against float64 statements of them, and what each does to the page."""

import numpy as np
import pytest

import inkcast as ink
from inkcast import effects
from inkcast._core import effects as native

LUMA = np.array([0.2126, 0.7152, 0.0722])


def applied(style, pixels, background=None):
    """Runs an effect on premultiplied pixels."""
    frame = type("Frame", (), {"pixels": pixels.astype(np.float32), "background": background})
    (layer,) = style.layers
    values = {k: v.numbers if v.kind == "color" else v.shown for k, v in layer.values.items()}
    layer.factory.function(frame, **values)
    return frame.pixels


def picture(height=23, width=301):
    """Straight colours up to 3, and an alpha that is 0, 1 or between."""
    random = np.random.default_rng(width)
    alpha = np.clip(random.uniform(-0.5, 1.5, (height, width, 1)), 0, 1)
    return 3 * random.random((height, width, 3)) ** 3, alpha


def neutral(c):
    peak = c.max(-1, keepdims=True)
    new_peak = 1 - 0.24**2 / (peak + 0.24 - 0.76)
    g = 1 - 1 / (0.15 * (peak - new_peak) + 1)
    return np.where(peak < 0.76, c, c * new_peak / peak * (1 - g) + new_peak * g)


def aces(c):
    x = 0.6 * c
    return np.clip(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 0, 1)


def graded(c):
    cast = 2 ** (0.4 * np.array([0.5, 0, -0.5]))
    c = 0.18 * (c * cast / (cast @ LUMA) / 0.18) ** 1.2
    grey = (c @ LUMA)[..., None]
    return 0.05 + (np.array([1, 0.9, 0.8]) - 0.05) * np.maximum(grey + 1.5 * (c - grey), 0)


RECOLORINGS = {
    "exposure": (effects.exposure(stops=-1.5), lambda c: c * 2**-1.5),
    "neutral": (effects.tone_map(stops=1), lambda c: neutral(2 * c)),
    "aces": (effects.tone_map(curve="aces"), aces),
    "reinhard": (effects.tone_map(curve="reinhard", white=2), lambda c: c * (1 + c / 4) / (1 + c)),
    "no grade": (effects.grade(), lambda c: c),
    "grade": (
        effects.grade(saturation=1.5, contrast=1.2, temperature=0.4, lift=0.05, gain=(1, 0.9, 0.8)),
        graded,
    ),
}


@pytest.mark.parametrize(("style", "formula"), RECOLORINGS.values(), ids=RECOLORINGS)
def test_a_colour_effect_follows_its_formula_and_keeps_coverage(style, formula):
    color, alpha = picture()
    result = applied(style, np.dstack([color * alpha, alpha]), (1, 1, 1))
    np.testing.assert_allclose(result, np.dstack([formula(color) * alpha, alpha]), 1e-4, 1e-5)


def test_a_vignette_is_a_veil_over_picture_and_page():
    color, alpha = picture()
    pixels = np.dstack([color * alpha, alpha])
    y, x = np.meshgrid(*((np.arange(n) + 0.5) / n * 2 - 1 for n in alpha.shape[:2]), indexing="ij")
    t = np.clip((np.hypot(x, y) / np.sqrt(2) - 0.2) / 0.8, 0, 1)[..., None]
    amount = 0.7 * t * t * (3 - 2 * t)
    result = applied(effects.vignette(strength=0.7, start=0.2, color=(0.1, 0, 0.2)), pixels)
    np.testing.assert_allclose(result, pixels * (1 - amount) + amount * (0.1, 0, 0.2, 1), atol=1e-5)


def test_paper_reaches_an_opaque_page_and_leaves_a_transparent_one():
    empty, style = np.zeros((200, 200, 4)), effects.paper(strength=0.4, color="white")
    sheet = applied(style, empty, (0.5, 0.5, 0.5))
    assert (sheet[..., 3] == 1).all()
    assert sheet[..., 0].mean() == pytest.approx(0.5 * (1 - 0.4 / 2), abs=0.003)
    assert sheet[..., 0].std() > 0.02
    assert not np.array_equal(sheet, applied(style.replace(seed=1), empty, (0.5, 0.5, 0.5)))
    assert not applied(style, empty).any()


@pytest.mark.parametrize("radius", [2, 5, 12])
def test_bloom_is_two_gaussians_of_the_light_above_its_threshold(radius):
    pixels = np.zeros((170, 181, 4))
    pixels[20:150, 20:160] = (0.5, 0.5, 0.5, 1)
    pixels[72:96, 72:108] = (2, 1, 0.5, 1)
    bright = np.where(pixels[..., 0] > 1, 2 * (1 - 0.8 / 2), 0)

    def blurred(sigma):
        down, across = (
            np.exp(-0.5 * ((k - k[:, None]) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))
            for k in map(np.arange, bright.shape)
        )
        return down @ bright @ across

    glow = 0.5 * (blurred(radius / 2) + blurred(2 * radius))[..., None] / 2 * (1, 0.5, 0.25)
    result = applied(effects.bloom(threshold=0.8, strength=0.5, radius=radius), pixels)
    np.testing.assert_allclose(result[..., :3], pixels[..., :3] + glow, atol=0.025)
    assert (result - pixels)[..., :3].sum() == pytest.approx(glow.sum(), rel=0.01)


def test_a_glow_survives_on_a_transparent_page():
    pixels = np.zeros((40, 40, 4))
    pixels[16:24, 16:24] = (4, 2, 0, 1)
    red, green, _, alpha = applied(effects.bloom(radius=4), pixels)[20, 27]
    assert 0.02 < alpha == red == 2 * green


@pytest.mark.parametrize("radius", [1, 3, 20])
def test_kuwahara_weights_four_squares_by_their_calm(radius):
    color, alpha = picture(14, 17)
    pixels = np.dstack([color * alpha, alpha])
    padded = np.pad(pixels, [(radius, radius)] * 2 + [(0, 0)], "edge")
    wanted = pixels.copy()
    for y, x in np.ndindex(14, 17):
        corners = [(y + down, x + right) for down in (0, radius) for right in (0, radius)]
        squares = [padded[j : j + radius + 1, i : i + radius + 1] for j, i in corners]
        total = sum(q.mean((0, 1)) * (q.var((0, 1)).sum() + 1e-5) ** -2 for q in squares)
        wanted[y, x, :3] = total[:3] / max(total[3], 1e-30) * alpha[y, x]
    result = applied(effects.kuwahara(radius=radius, sharpness=2), pixels)
    np.testing.assert_allclose(result, wanted, 0.02, 2e-3)


def test_kuwahara_keeps_an_edge_and_calms_noise():
    clean = np.ones((32, 32, 4))
    clean[:, :16, :3] = 0.2
    noisy = clean + np.random.default_rng(1).normal(0, 0.02, clean.shape) * (1, 1, 1, 0)
    assert np.abs(applied(effects.kuwahara(), noisy) - clean)[4:-4, 4:-4].max() < 0.02


EVERY = [getattr(effects, name) for name in dir(effects) if hasattr(getattr(effects, name), "role")]


@pytest.mark.parametrize("effect", EVERY, ids=lambda each: each.__name__)
@pytest.mark.parametrize("shape", [(1, 1), (2, 19), (19, 2)])
def test_an_effect_is_finite_at_its_limits_on_the_smallest_pictures(effect, shape):
    color, alpha = picture(*shape)
    for name, declared in effect.declared.items():
        for value in {*(declared.range or ()), *declared.limits} - {None}:
            result = applied(effect(**{name: value}), np.dstack([color * alpha, alpha]), (1, 1, 1))
            assert np.isfinite(result).all(), (name, value)


def test_tone_mapping_and_bloom_leave_a_white_page_white():
    style = ink.styles.rim_toon() + effects.bloom(radius=2) + effects.tone_map()
    plain, finished = (
        np.asarray(ink.render(ink.shapes.sphere(), each, size=96))
        for each in (ink.styles.rim_toon(), style)
    )
    assert (finished[:4, :4] == 255).all()
    assert (finished[30:60, 30:60] != plain[30:60, 30:60]).any()


def test_an_array_that_cannot_be_changed_in_place_is_refused():
    with pytest.raises(ValueError, match="contiguous float32"):
        native.bloom(np.zeros((4, 4, 4)), 1, 1, 1)
