"""From default starts, `fit` finds hidden random parameters."""

import numpy as np
import pytest

import inkcast as ink


def hidden_ramp(rng):
    edges = np.cumsum(rng.uniform(0.5, 1.5, 5))
    colors = np.sort(rng.uniform(0.02, 1, (5, 3)), axis=0)
    return ink.Ramp(zip([0, *edges[:4] / edges[4]], colors, strict=True), "constant")


def drawn(rng, declared):
    """Any value in the parameter's declared range."""
    if declared.kind == "ramp":
        return hidden_ramp(rng)
    return tuple(rng.uniform(0, 1, 3)) if declared.kind == "color" else rng.uniform(*declared.range)


HIDDEN = {
    "gooch": ["blue", "yellow", "alpha", "beta"],
    "blinn_phong": ["exponent", "specular", "strength"],
    "two_tone": ["edge", "softness", "shade_color", "light_color"],
    "ramp": ["ramp", "gi_power"],
    "toon": ["edge", "shade_color", "specular", "exponent", "rim", "rim_edge"],
}


def psnr(view, a, b):
    """Of two 8-bit pictures, over the model's pixels."""
    error = (np.asarray(a, float) - np.asarray(b, float))[view["mask"]][:, :3] / 255
    return -10 * np.log10(np.mean(error**2) + 1e-12)


@pytest.mark.parametrize("samples", ["auto", 1])
@pytest.mark.parametrize("name", HIDDEN)
def test_nine_trials_of_ten_pass_40_db(name, samples):
    view = ink.trace(ink.shapes.trefoil(), size=96, samples=samples)
    style, scores = getattr(ink.styles, name)(), []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        target = view.shade(style.replace({k: drawn(rng, style.declared[k]) for k in HIDDEN[name]}))
        found = ink.fit(view, style, np.asarray(target), HIDDEN[name])
        scores.append(psnr(view, view.shade(found.style), target))
    assert sum(score > 40 for score in scores) >= 9, scores
