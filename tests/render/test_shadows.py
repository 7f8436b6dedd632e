import numpy as np
import pytest

import inkcast as ink
from render_tools import FRONT, ball_on_floor, centres, moved, quad, rgb, shadow_only


def lit_share(scene, light, size=200, **options):
    return ink.render(scene, shadow_only(), camera=FRONT, lights=light, size=size, **options).linear


@pytest.mark.parametrize("samples", ["auto", 1])
def test_a_ball_casts_its_analytic_shadow(samples):
    direction = np.array([1, 0.3, 0.9]) / np.linalg.norm([1, 0.3, 0.9])
    x, y = centres(200)
    to_ball = np.dstack([-x, -y, np.full_like(x, 0.6)])
    miss = np.linalg.norm(np.cross(to_ball, direction), axis=-1)
    floor = np.hypot(x, y) > 0.43
    lit = lit_share(ball_on_floor(), ink.Sun(direction), samples=samples)[..., 0]
    assert (lit[floor & (miss < 0.385)] == 0).all() and (lit[floor & (miss > 0.415)] == 1).all()
    assert (1 - lit[floor]).sum() == pytest.approx((floor & (miss < 0.4)).sum(), rel=0.01)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("lamp_at", [None, 0.3, 1.5, 40])
def test_skipping_rays_in_clear_patches_changes_nothing(seed, lamp_at):
    """A plain View casts every centre's ray; an automatic one infers most."""
    rng = np.random.default_rng(seed)
    scene = ink.Scene([ink.shapes.trefoil(), quad(-2, 2, -2, 2, z=-0.2)])
    for _ in range(12):
        scene.add(
            ink.shapes.cube(), moved(*rng.uniform(-1, 1, 3), scale=rng.uniform(0.003, 0.2, 3))
        )
    way = np.array([*rng.normal(size=2), 1])
    light = ink.PointLight(way * lamp_at) if lamp_at else ink.Sun(way)
    auto, plain = (ink.trace(scene, camera=FRONT, size=400, samples=n) for n in ("auto", 1))
    values = [view.evaluate(lambda s: s.light.shadow, lights=light) for view in (auto, plain)]
    assert np.array_equal(*values) and 0.02 < (values[0] == 0).mean() < 0.9
    assert auto.stats["shadow_rays"] < 0.8 * plain.stats["shadow_rays"]


@pytest.mark.parametrize("light", [ink.Sun((0, 0, 1)), ink.PointLight((0, 0, 12))])
@pytest.mark.parametrize("slit", [False, True])
@pytest.mark.parametrize("upright", [False, True])
@pytest.mark.parametrize("place", [101, 128])
def test_a_shadow_or_slit_that_passes_between_the_centres_shows(light, slit, upright, place):
    """It is half a pixel wide, along the line between two pixels: within a tile, or between two."""
    x = centres(256)[0][0]
    pixel = x[1] - x[0]
    shrink = 0.5 if isinstance(light, ink.PointLight) else 1
    low, high = (x[place] - np.array([0.75, 0.25]) * pixel) * shrink
    spans = [(-2, low), (high, 2)] if slit else [(low, high)]
    casters = [quad(a, b, -2, 2, z=6) if upright else quad(-2, 2, -b, -a, z=6) for a, b in spans]
    lit = lit_share(ink.Scene([quad(-2, 2, -2, 2), *casters]), light, size=256)[..., 0]
    widths = (lit if slit else 1 - lit).sum(axis=1 if upright else 0)
    np.testing.assert_allclose(widths, 0.5, atol=0.01)


@pytest.mark.parametrize("elevation", [1, 10, 80])
@pytest.mark.parametrize("scale", [1e-3, 1e4])
def test_no_acne_on_a_plane(elevation, scale):
    tilt = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]
    toward = tilt @ (np.cos(np.radians(elevation)), 0, np.sin(np.radians(elevation)))
    camera = ink.Camera.look_at(tilt @ (0.3, 1, 3) * scale, (0, 0, 0), fov=10)
    scene = ink.Scene().add(quad(), tilt * scale)
    image = ink.render(scene, shadow_only(), camera=camera, lights=ink.Sun(toward), size=64)
    assert (rgb(image) == 255).all()


@pytest.mark.parametrize("direction", [(1, 0, 0), (1, 0.5, 0.2), (-0.3, 1, -0.2)])
def test_no_steps_at_a_coarse_spheres_terminator(direction):
    view = ink.trace(ink.shapes.sphere(segments=16, rings=8), camera=FRONT, size=256)
    on, off = (
        rgb(view.shade(ink.styles.two_tone(), lights=ink.Sun(direction), shadows=shadows))
        for shadows in (True, False)
    )
    assert np.abs(on - off).max() < 0.3 * np.ptp(off[view["mask"]])
    assert np.abs(on - off).mean() < 0.05


def test_a_point_light_dims_with_distance_and_is_not_blocked_from_behind():
    @ink.shader
    def power(s):
        return s.light.attenuation * s.light.shadow * s.light.color

    scene = ink.Scene([quad(-2, 2, -2, 2), quad(z=6)])
    light = ink.PointLight((0, 0, 2), intensity=3)
    x, y = centres(20)
    image = ink.render(scene, power(), camera=FRONT, lights=light, size=20, samples=1)
    np.testing.assert_allclose(image.linear[..., 0], 3 / (x**2 + y**2 + 4), rtol=1e-4)
    spot = ink.SpotLight((0, 0, 2), (0, 0, -1), intensity=3, inner=15, outer=20)
    cone = ink.render(scene, power(), camera=FRONT, lights=spot, size=20, samples=1).linear[..., 0]
    angle = np.degrees(np.arctan(np.hypot(x, y) / 2))
    assert (cone[angle > 20] == 0).all()
    np.testing.assert_allclose(cone[angle < 15], image.linear[angle < 15, 0], rtol=1e-5)


def test_lights_add():
    view = ink.trace(ball_on_floor(), camera=FRONT, size=64, samples=1)
    lights = [ink.Sun((1, 0, 1), "#ff8040"), ink.PointLight((-1, 1, 2)), ink.Ambient(0.1)]
    each = [view.shade(ink.styles.lambert(), lights=light).linear[..., :3] for light in lights]
    together = view.shade(ink.styles.lambert(), lights=lights).linear[..., :3]
    np.testing.assert_allclose(together, sum(each), atol=1e-5)


def test_a_penumbra_is_the_visible_share_of_the_suns_disc():
    scene = ink.Scene([quad(-2, 2, -2, 2), quad(-9, 0, -9, 9, z=6)])
    lit = lit_share(scene, ink.Sun((0, 0, 1), softness=8), size=96)[48, :, 0]
    t = np.clip(centres(96)[0][0] / (6 * np.tan(np.radians(8))), -1, 1)
    assert np.abs(lit - (0.5 + (t * np.sqrt(1 - t * t) + np.arcsin(t)) / np.pi)).max() < 0.04


def test_a_wide_penumbra_has_no_ripple_along_it():
    scene = ink.Scene([quad(-2, 2, -2, 2), quad(-9, 0, -9, 9, z=6)])
    lit = lit_share(scene, ink.Sun((0, 0, 1), softness=8), size=96)[16:80, :, 0]
    assert np.ptp(lit, axis=0).max() < 0.002
    assert np.abs(np.diff(lit[32], 2)).max() < 0.005


@ink.shader
def attenuation(s):
    return s.light.attenuation


@pytest.mark.parametrize("side", [3, 300])
def test_a_lamp_has_its_colour_at_the_centre_however_large_the_floor(side):
    lamp = ink.PointLight((0, 0, 2))
    image = ink.render(quad(-side, side, -side, side), attenuation(), camera=FRONT, lights=lamp)
    assert image.linear[..., 0].max() == pytest.approx(1, abs=1e-3)


def test_a_lamp_in_the_middle_of_a_corridor_lights_its_walls():
    walls = ink.Scene([quad(-9, 9, -9, 9, z=z) for z in (-1, 1)])
    inside = ink.Camera.look_at((0, 0, 0.5), (0, 0, -1))
    image = ink.render(walls, attenuation(), camera=inside, lights=ink.PointLight((0, 0, 0)))
    assert 0.7 < image.linear[..., 0].max() <= 1


def test_occlusion_beside_a_wall():
    wall = ink.Mesh([(1, -9, 0), (1, 9, 0), (1, 9, 4), (1, -9, 4)], [(0, 2, 1), (0, 3, 2)])
    view = ink.trace(ink.Scene([quad(-9, 9, -9, 9), wall]), camera=FRONT, size=80)
    assert view["occlusion"][40, 70] == pytest.approx(0.5, abs=0.05)
    assert (
        ink.trace(ink.shapes.sphere(), camera=FRONT, size=40)["occlusion"][12:28, 12:28] == 1
    ).all()


def test_shadow_rays_are_cast_once_a_light_and_only_when_read():
    view = ink.trace(ball_on_floor(), size=64)
    view.shade(ink.styles.unlit())
    view.shade(ink.styles.toon(), shadows=False)
    assert view.stats["shadow_rays"] == 0
    view.shade(ink.styles.toon(), lights=ink.Sun((1, 1, 1)))
    stats = view.stats
    view.shade(ink.styles.lambert(), lights=ink.Sun((1, 1, 1), "#ff0000"))
    assert view.stats == stats and stats["shadow_rays"] > 0
