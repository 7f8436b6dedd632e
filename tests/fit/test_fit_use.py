import numpy as np
import pytest
from scipy.optimize import minimize

import inkcast as ink
from inkcast import sl, styles
from inkcast.color import to_srgb
from inkcast.io.images import read_image

QUICK = {"restarts": 2}
WAVES = ink.Texture(0.5 + 0.4 * np.sin(np.arange(64)[None] * np.pi / 32))


@pytest.fixture(scope="module")
def view():
    return ink.trace(ink.shapes.trefoil(), size=(96, 80))


@pytest.fixture(scope="module")
def centres():
    return ink.trace(ink.shapes.torus(), size=64, samples=1)


@ink.shader
def mine(s, *, edge=0.3, tint="#808080", axis=(0.0, 1.0, 0.0), shift=0.1, gain=2.0):
    lit = sl.smoothstep(edge - 0.4, edge + 0.4, sl.dot(s.normal, axis))
    waves = sl.texture(WAVES, s.uv + sl.vec2(shift, 0)).r
    return tint * (0.2 + 0.5 * lit) * waves + 0.2 * sl.dFdx(sl.sin(gain * s.normal.x)) ** 2


TWO_LIGHTS = [ink.Sun((1, 1, 1), 0.6), ink.PointLight((-3, 0, 2), "#804020"), ink.Ambient(0.1)]


@pytest.mark.parametrize(
    ("style", "params", "options"),
    [
        (styles.gooch(), ["blue", "yellow", "alpha", "beta"], {}),
        (styles.blinn_phong(exponent=12), None, {"lights": TWO_LIGHTS}),
        (styles.toon(), None, {"lights": TWO_LIGHTS}),
        (styles.ramp(), None, {}),
        (
            styles.lambert(),
            ["light.direction", "light.color", "light.intensity"],
            {"shadows": False},
        ),
        (mine(), None, {}),
    ],
)
def test_the_loss_is_the_pictures_and_the_gradient_is_the_losss(centres, style, params, options):
    target = centres.shade(styles.lambert(color="#c08060"))
    objective = ink.Objective(centres, style, target, params, **options)
    low, high = np.nan_to_num(np.array(objective.bounds).T, posinf=2, neginf=-2)
    x = 0.9 * objective.start + 0.1 * (low + high) / 2

    shaded = centres.shade(objective.style(x), **{**options, "lights": objective.lights(x)})
    a, b = (to_srgb(each.linear[centres["mask"]][:, :3]).clip(0, 1) for each in (shaded, target))
    assert objective.loss(x) == pytest.approx(np.mean((a - b) ** 2), rel=1e-3)
    assert objective.loss_and_gradient(x, 0)[0] == pytest.approx(objective.loss(x), rel=1e-3)

    _, gradient = objective.loss_and_gradient(x, 0.2)
    steps = np.diag(high - low) * 1e-3
    rises = [
        (
            objective.loss_and_gradient(x + step, 0.2)[0]
            - objective.loss_and_gradient(x - step, 0.2)[0]
        )
        / 2
        for step in steps
    ]
    np.testing.assert_allclose(steps @ gradient, rises, rtol=0.05, atol=0.01 * np.abs(rises).max())


def test_an_optimiser_of_ones_own(view):
    objective = ink.Objective(view, styles.gooch(), styles.gooch(0.55, 0.3), ["blue", "yellow"])
    found = minimize(
        objective.loss_and_gradient, objective.start, jac=True, bounds=objective.bounds, tol=1e-12
    )
    assert objective.names == ("blue", "yellow")
    np.testing.assert_allclose(found.x, (0.55, 0.3), atol=0.01)


def test_the_best_flat_colour_is_the_mean(view):
    target = view.shade(styles.gooch())
    inside = view.shade(styles.gooch(), background=None).linear[..., 3] == 1
    found = ink.fit(view, styles.unlit(), target, "color", **QUICK)
    wanted = to_srgb(target.linear[inside][:, :3]).astype(float)
    np.testing.assert_allclose(to_srgb(found.params["color"]), wanted.mean(axis=0), atol=2e-3)
    assert found.loss == pytest.approx(wanted.var(axis=0).mean(), rel=0.01)
    assert found.history[0] > found.history[-1] == found.loss
    assert (np.diff(found.history) <= 0).all()


def test_a_users_shader(view):
    hidden = mine(edge=-0.2, tint=(0.9, 0.5, 0.2), shift=0.35)
    found = ink.fit(view, mine(), hidden, ["edge", "tint", "shift"])
    assert found.psnr > 50
    assert found.params["edge"] == pytest.approx(-0.2, abs=0.01)


@pytest.mark.parametrize("scale", [1e-3, 1e4])
def test_a_step_in_any_units(scale):
    fog = ink.shader(lambda s, *, far=ink.param(0.0, (-scale, scale)): sl.step(far, s.position.x))
    view = ink.trace(ink.Scene().add(ink.shapes.sphere(), np.diag([scale] * 3 + [1])), size=64)
    found = ink.fit(view, fog(), fog(far=0.6 * scale), **QUICK)
    assert found.params["far"] == pytest.approx(0.6 * scale, rel=0.01)


@pytest.mark.parametrize("style", [styles.lambert(), styles.toon()])
@pytest.mark.parametrize("follows", [False, True])
def test_the_lights_direction(view, style, follows):
    start, hidden = (ink.Sun(d, 0.8, follow_camera=follows) for d in [(-1, 1, 1), (0.8, -0.2, 0.5)])
    target = view.shade(style, lights=[hidden, ink.Ambient()])
    found = ink.fit(view, style, target, "light.direction", lights=[start, ink.Ambient()])
    wanted = np.array(hidden.direction) / np.linalg.norm(hidden.direction)
    np.testing.assert_allclose(found.lights[0].direction, wanted, atol=0.02)
    assert found.psnr > 40


def test_ranges_hold(view):
    found = ink.fit(
        view, styles.gooch(), styles.gooch(blue=3, yellow=0.9), {"blue": None, "yellow": (0.5, 0.6)}
    )
    assert found.params == pytest.approx({"blue": 1, "yellow": 0.6}, abs=1e-3)
    assert found.params["blue"] <= 1 and found.params["yellow"] <= 0.6


def test_masks_and_the_targets_alpha_choose_the_pixels(view, tmp_path):
    left = np.zeros((80, 96), bool)
    left[:, :48] = True
    a, b = (np.asarray(view.shade(styles.gooch(blue=blue))) for blue in (0.1, 0.8))
    painting = np.where(left[..., None], a, b)
    cut_out = np.where(left[..., None], a, b * np.uint8([1, 1, 1, 0]))
    ink.io.images.write_image(tmp_path / "mask.png", np.uint8(255) * ~left)
    for target, mask, blue in [
        (painting, left, 0.1),
        (painting, tmp_path / "mask.png", 0.8),
        (cut_out, None, 0.1),
    ]:
        found = ink.fit(view, styles.gooch(), target, "blue", mask=mask, **QUICK)
        assert found.params["blue"] == pytest.approx(blue, abs=0.01)


def test_the_targets_background_and_file_do_not_matter(view, tmp_path):
    for background in ("black", None):
        view.shade(styles.gooch(blue=0.7), background=background).save(tmp_path / "target.png")
        found = ink.fit(view, styles.gooch(), tmp_path / "target.png", "blue", **QUICK)
        assert found.psnr > 55


def test_several_views_count_together(view, centres):
    targets = [view.shade(styles.unlit(color=0.2)), centres.shade(styles.unlit(color=0.6))]
    found = ink.fit([view, centres], styles.unlit(), targets, "color", **QUICK)
    counts = [
        (v.shade(styles.unlit(), background=None).linear[..., 3] == 1).sum()
        for v in (view, centres)
    ]
    mean = np.average(to_srgb([0.2, 0.6]), weights=counts)
    np.testing.assert_allclose(to_srgb(found.params["color"]), mean, atol=3e-3)
    assert len(found.figure().axes) == 7


def test_per_material_styles():
    scene = ink.Scene()
    for name, x in (("left", -1.1), ("right", 1.1)):
        ball, place = ink.shapes.sphere(), np.eye(4)
        ball.material, place[0, 3] = ink.Material(name=name), x
        scene.add(ball, place)
    view, shared = ink.trace(scene, size=(96, 64)), styles.gooch()
    style = styles.per_material({"left": shared, "right": shared})
    hidden = style.replace({"left.blue": 0.1, "right.blue": 0.9, "yellow": 0.7})
    found = ink.fit(view, style, hidden, ["left.blue", "right.blue", "yellow"], **QUICK)
    assert found.params == pytest.approx(
        {"left.blue": 0.1, "right.blue": 0.9, "yellow": 0.7}, abs=5e-3
    )


def test_outlines_and_effects_stay_and_do_not_bias_the_fit(view):
    style = styles.two_tone() + ink.outlines.hull(width=3) + ink.effects.tone_map()
    hidden = style.replace(edge=0.4, shade_color=(0.3, 0.1, 0.1))
    found = ink.fit(view, style, hidden, ["edge", "shade_color"], **QUICK)
    assert [layer.name for layer in found.style.layers] == ["two_tone", "hull", "tone_map"]
    assert found.psnr > 45
    with pytest.raises(ValueError, match="no gradient through tone_map"):
        ink.Objective(view, style, hidden, "edge").loss_and_gradient([0.1])


def test_a_parameter_with_no_effect_is_named_and_left(view):
    with pytest.warns(UserWarning, match="no effect.*exponent"):
        found = ink.fit(view, styles.gooch(), styles.gooch(blue=0.9), ["blue", "exponent"], **QUICK)
    assert (found.no_effect, found.params["exponent"]) == (("exponent",), 32)
    with pytest.raises(ValueError, match=r"nothing to fit.*exponent"):
        ink.fit(view, styles.gooch(), styles.toon(), "exponent")


def test_a_fit_repeats_and_leaves_a_perfect_start_alone(view):
    a, b = (ink.fit(view, styles.toon(), styles.gooch(), **QUICK) for _ in range(2))
    assert a.style == b.style
    assert ink.fit(view, styles.toon(), styles.toon(), "edge").params == {
        "edge": styles.toon().params["edge"]
    }


@pytest.mark.parametrize("name", ["anime", "mtoon", "tf2", "xrd", "xtoon"])
def test_larger_styles_need_no_code_of_their_own(centres, name):
    style = getattr(styles, name)()
    objective = ink.Objective(centres, style, style)
    low, high = np.nan_to_num(np.array(objective.bounds).T, posinf=1, neginf=-1)
    hidden = 0.8 * objective.start + 0.2 * np.random.default_rng(0).uniform(low, high)
    found = ink.fit(centres, style, objective.style(hidden), **QUICK)
    assert found.history[0] > 1e-4 > found.loss


@pytest.mark.parametrize("name", ["halftone", "hatching", "stipple"])
def test_the_tone_and_colours_of_a_pattern(view, name):
    style, hidden = getattr(styles, name)(), {"brightness": 0.7, "ink": "navy", "paper": "wheat"}
    found = ink.fit(view, style, style.replace(hidden), list(hidden), **QUICK)
    assert found.psnr > 40


def test_it_shows_itself(view, tmp_path):
    found = ink.fit(view, styles.gooch(), styles.lambert(), **QUICK)
    found.save(tmp_path / "fit.png")
    assert read_image(tmp_path / "fit.png").std() > 10
    assert found._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"params": ["bands"]}, "bands cannot be fitted: its value, 3,"),
        ({"params": ["thresholds"]}, "thresholds cannot be fitted: it is None"),
        ({"params": ["hull.width"]}, "hull.width cannot be fitted"),
        ({"params": ["egde"]}, "did you mean 'edge'"),
        ({"params": ["edge", "toon.edge"]}, "toon.edge twice"),
        ({"params": []}, "nothing to fit"),
        ({"params": {"edge": (1, 0)}}, "range of edge"),
        ({"params": {"exponent": (-5, 9)}}, "exponent must be at least 0"),
        ({"params": ["light.softness"]}, "light.softness cannot be fitted"),
        ({"params": ["light.direction"], "lights": ink.PointLight((3, 3, 3))}, "not a Sun"),
        ({"params": ["ramp"], "style": styles.ramp(ramp="viridis")}, "table of colours"),
        (
            {"params": ["light.direction"], "style": styles.blinn_phong(highlight="per_vertex")},
            "light.direction .*per_vertex",
        ),
        ({"target": np.zeros((5, 7, 3))}, "target is 7x5, but the view is 96x80"),
        ({"target": np.full((80, 96, 3), np.nan)}, "target holds NaN"),
        ({"target": np.full((80, 96, 3), 200.0)}, "as uint8"),
        ({"mask": np.zeros((80, 96))}, "no pixel is left"),
        ({"mask": np.ones((8, 9))}, "mask is 9x8"),
        ({"mask": -np.ones((80, 96))}, "negative"),
        ({"view": ink.shapes.cube()}, "ink.trace"),
        ({"view": []}, "empty"),
        ({"restarts": -1}, "restarts"),
    ],
)
def test_bad_arguments_are_named(view, changes, message):
    style = styles.toon() + ink.outlines.hull()
    arguments = {"view": view, "style": style, "target": styles.gooch(), "params": ["edge"]}
    with pytest.raises((ValueError, TypeError), match=message):
        ink.fit(**arguments | changes)
