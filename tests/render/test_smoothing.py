"""samples="auto" against plain supersampling and exact coverage."""

import numpy as np
import pytest

import inkcast as ink
from inkcast import sl
from render_tools import FRONT, ball_on_floor, centres, mean_error, moved, quad, rgb, shadow_only


@ink.shader
def own_step(s):
    return s.albedo * sl.step(0.0, sl.dot(s.normal, s.light.direction)) * s.light.shadow


@ink.shader
def posterised(s):
    return sl.floor(sl.saturate(sl.dot(s.normal, s.light.direction)) * 4) / 4


@ink.shader
def stripes(s):
    return sl.step(0.5, sl.fract(sl.dot(s.position, (3.1, 7.3, 1.7))))


@ink.shader
def clamped_comparison(s):
    return sl.where(sl.max(s.normal.x, 0) > 0, "#ff8000", "#004080")


def crossing_solids():
    return ink.Scene([ink.shapes.torus()]).add(ink.shapes.cube(), moved(0.5, scale=0.5))


STYLES = [
    ink.styles.toon(),
    ink.styles.toon() + ink.outlines.hull(),
    ink.styles.two_tone(),
    ink.styles.unlit() + ink.outlines.view(),
    shadow_only(),
    own_step(),
    posterised(),
    stripes(),
    clamped_comparison(),
]


def assert_smoother_than_four(scene, styles, size):
    views = [ink.trace(scene, size=size, samples=n) for n in ("auto", 4, 64)]
    for style in styles:
        auto, four, reference = (view.shade(style) for view in views)
        assert mean_error(auto, reference) <= mean_error(four, reference), style


@pytest.mark.parametrize("make", [ink.shapes.sphere, ball_on_floor, crossing_solids])
def test_auto_is_at_least_as_good_as_four_samples(make):
    assert_smoother_than_four(make(), STYLES, 128)


@pytest.mark.parametrize("model", ["classic/stanford-bunny.obj", "characters/kaykit/Knight.glb"])
def test_auto_on_real_models(assets, model):
    assert_smoother_than_four(ink.load(assets / model), STYLES[:3], 256)


def two_faces(**data):
    corners = [(-1, -0.9, 0), (0.9, -1, 0), (1, 0.7, 0), (-0.8, 1, 0)]
    return ink.Mesh(corners, [(0, 1, 2), (0, 2, 3)], **data)


def test_a_seam_between_two_colours_of_a_palette_is_smooth():
    palette = np.repeat(np.uint8([[0] * 8 + [255] * 8]), 16, axis=0)
    uvs = np.repeat([[(0.25, 0.5)], [(0.75, 0.5)]], 3, axis=1)
    mesh = two_faces(uvs=uvs, material=ink.Material("white", texture=palette))
    assert_smoother_than_four(mesh, [ink.styles.unlit()], 96)


def test_a_small_texture_stays_as_sharp_as_four_samples_leave_it():
    blocks = np.random.default_rng(0).integers(0, 256, (24, 24, 3), np.uint8)
    material = ink.Material("white", texture=blocks.repeat(16, 0).repeat(16, 1))
    mesh = two_faces(uvs=[(0, 0), (1, 0), (1, 1), (0, 1)], material=material)
    assert_smoother_than_four(mesh, [ink.styles.unlit()], 96)


def test_one_sample_is_not_smoothed_and_four_are_a_grid():
    black = ink.styles.unlit(color=0)
    assert set(np.unique(ink.render(ink.shapes.sphere(), black, size=40, samples=1))) == {0, 255}
    assert set(
        np.unique(ink.render(ink.shapes.sphere(), own_step(), size=40, samples=1).linear)
    ) == {0, np.float32(0.7), 1}
    options = {"camera": FRONT, "background": None}
    four = ink.render(ink.shapes.trefoil(), black, size=40, samples=4, **options).linear[..., 3]
    double = ink.trace(ink.shapes.trefoil(), camera=FRONT, size=80, samples=1)["mask"]
    np.testing.assert_allclose(four, double.reshape(40, 2, 40, 2).mean((1, 3)), atol=1e-6)


@pytest.mark.parametrize("samples", ["auto", 2, 8, 9])
def test_coverage_sums_to_the_area(samples):
    image = ink.render(
        ink.shapes.sphere(),
        ink.styles.unlit(),
        camera=FRONT,
        size=90,
        samples=samples,
        background=None,
    )
    assert image.linear[..., 3].sum() == pytest.approx(np.pi * 36**2, rel=2e-3)
    seen = np.asarray(image)[np.asarray(image)[..., 3] > 0]
    assert np.ptp(seen[:, :3].astype(int)) <= 1  # Straight alpha: no dark fringe.


def test_a_wire_between_the_centres_does_not_drop_out():
    """A quarter of a pixel wide, along the line between two rows."""
    wire = quad(-1, 1, -0.005, 0.005)
    options = {"camera": FRONT, "size": 64, "background": None}
    assert not np.asarray(ink.render(wire, ink.styles.unlit(), samples=1, **options)).any()
    cover = ink.render(wire, ink.styles.unlit(), **options).linear[:, 8:56, 3].sum(axis=0)
    np.testing.assert_allclose(cover, 0.01 * 64 / 2.5, atol=0.07)


def test_a_step_covers_its_exact_share_of_a_pixel():
    @ink.shader
    def edge(s, *, at=0.0):
        return sl.step(at, s.position.x)

    view = ink.trace(quad(-2, 2, -2, 2), camera=FRONT, size=10)
    for at in (0.03, 0.125, 0.2):
        expected = np.clip((centres(10)[0] - at) / 0.25 + 0.5, 0, 1)
        np.testing.assert_allclose(view.shade(edge(at=at)).linear[..., 0], expected, atol=1e-4)


def test_a_tie_on_a_flat_face_is_not_blended():
    @ink.shader
    def tie(s):
        return sl.vec3(sl.step(0, s.normal.x), s.normal.x > 0, s.normal.x >= 0)

    assert (rgb(ink.render(quad(-2, 2, -2, 2), tie(), camera=FRONT, size=8)) == (255, 0, 255)).all()


def test_a_distant_checkerboard_is_grey():
    checks = (np.indices((256, 256)).sum(0) % 2).astype(np.float32)
    mesh = quad(-2, 2, -2, 2, material=ink.Material(texture=checks))
    image = ink.render(mesh, ink.styles.unlit(), camera=FRONT, size=37)
    np.testing.assert_allclose(image.linear[..., :3], 0.5, atol=0.01)


def test_a_hull_closes_round_a_cube_whose_faces_stay_flat():
    from scipy import ndimage

    sides = [(axis, sign) for axis in range(3) for sign in (1, -1)]
    square = np.array([(1, -1, -1), (1, 1, -1), (1, 1, 1), (1, -1, 1)])
    cube = ink.Mesh(
        np.concatenate([np.roll(square[::sign] * (sign, 1, 1), axis, 1) for axis, sign in sides]),
        [np.add(face, 4 * k) for k in range(6) for face in ((0, 1, 2), (0, 2, 3))],
        normals=np.repeat([sign * np.eye(3)[axis] for axis, sign in sides], 4, axis=0),
    )
    style = ink.styles.lambert() + ink.outlines.hull(width=8, color="#ff0000")
    view = ink.trace(cube, camera=ink.Camera.orbit(30, 25), size=200)
    picture = rgb(view.shade(style))
    is_ink = (picture == (255, 0, 0)).all(-1)
    regions, _ = ndimage.label(~is_ink, np.ones((3, 3)))
    assert not (view["mask"] & (regions == regions[0, 0])).any()
    away = ndimage.distance_transform_edt(~view["mask"])
    assert is_ink[(away > 1.5) & (away < 7.5)].all() and not is_ink[away > 9].any()
    colors, counts = np.unique(picture[view["mask"]], axis=0, return_counts=True)
    assert np.sort(counts)[-3:].sum() > 0.95 * counts.sum(), colors


def test_the_default_look_gives_a_cube_three_even_faces():
    view = ink.trace(ink.shapes.cube(), size=128, samples=1)
    seen = np.column_stack([view["normal"][view["mask"]].round(), rgb(view.shade())[view["mask"]]])
    tones, counts = np.unique(seen, axis=0, return_counts=True)
    assert len(np.unique(tones[counts > 20, 3:], axis=0)) == (counts > 20).sum() == 3
