"""What holds for every surface style, and for the families of them."""

import functools
import json

import numpy as np
import pytest

import inkcast as ink
from inkcast import styles

SURFACES = {
    name: each for name, each in vars(styles).items() if getattr(each, "role", "") == "surface"
}
LIT = [name for name in SURFACES if name != "unlit"]
FRONT = ink.Camera.look_at((0, 0, 4), (0, 0, 0), ortho_height=2)
CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
HALVES = [(0, 1, 2), (0, 2, 3)]


def bare_sphere(*segments):
    """A smooth sphere with no UVs."""
    ball = ink.shapes.sphere(*segments)
    return ink.Mesh(ball.vertices, ball.faces, normals=ball.normals)


def settings_of(factory):
    """Each choice and flag, alone."""
    yield {}
    for name, declared in factory.declared.items():
        values = (True,) if declared.kind == "flag" else declared.choices
        yield from ({name: value} for value in values if value != declared.default)


@functools.cache
def awkward_view(samples):
    """Normals at and beyond grazing, towards the eye and along the upright axis."""
    scene = ink.Scene([bare_sphere(24, 12)])
    for k, normal in enumerate([(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, -1)]):
        corner = 0.12 * CORNERS + 0.88 * CORNERS[k]
        scene.add(ink.Mesh(corner, HALVES, normals=np.tile(normal, (4, 1))))
    return ink.trace(scene, camera=FRONT, size=24, samples=samples)


@pytest.mark.parametrize("samples", [1, "auto"])
@pytest.mark.parametrize("name", SURFACES)
def test_no_nan_at_grazing_angles_or_the_ends_of_a_range(name, samples):
    factory, random = SURFACES[name], np.random.default_rng(7)
    ends = {
        key: [end for end in (*(declared.range or ()), *declared.limits) if end is not None]
        for key, declared in factory.declared.items()
        if declared.kind in ("number", "integer") and (declared.range or any(declared.limits))
    }
    singles = [{key: end} for key, values in ends.items() for end in values]
    lights = [ink.Sun((0, 0, -1)), ink.Sun((0, 1, 0)), ink.PointLight((0, 0, 1)), ink.Ambient()]
    for setting in settings_of(factory):
        mixed = [{key: random.choice(values) for key, values in ends.items()} for _ in range(4)]
        for values in (*mixed, *(() if setting else singles)):
            values.pop("smoothness" if "gloss" in values else "", None)
            drawn = awkward_view(samples).shade(factory(**setting, **values), lights=lights)
            assert np.isfinite(drawn.linear).all(), (setting, values)


@pytest.mark.parametrize("name", SURFACES)
def test_every_number_and_colour_takes_a_texture_an_attribute_or_an_expression(name):
    factory = SURFACES[name]
    ball = ink.shapes.sphere(24, 12)
    ball.attach("one", np.ones(len(ball.vertices)))
    view = ink.trace(ball, camera=FRONT, size=16, samples=1)
    keys = [k for k, each in factory.declared.items() if each.kind in ("number", "color")]
    keys = [key for key in keys if not (key == "smoothness" and "gloss" in keys)]
    wanted = view.shade(factory(**dict.fromkeys(keys, 1.0))).linear
    for one in (ink.Texture(np.ones((2, 2))), ink.sl.attribute("one"), lambda s: s.color.a):
        drawn = view.shade(factory(**dict.fromkeys(keys, one))).linear
        assert (np.abs(drawn - wanted) > 0.02).mean() < 0.02


@pytest.mark.parametrize("name", SURFACES)
def test_a_style_is_stored_by_name_and_ignores_the_scale_of_the_scene(name):
    style = SURFACES[name]()
    stored = json.dumps(style.to_dict())
    assert f'"styles.{name}"' in stored
    ring = ink.shapes.torus(32, 16)
    small = ink.Scene().add(ring, np.diag([1 / 64, 1 / 64, 1 / 64, 1]))
    first = ink.render(ring, style, size=40).linear
    second = ink.render(small, ink.Style.from_dict(json.loads(stored)), size=40).linear
    assert np.abs(first - second).mean() < 1e-3


@functools.cache
def wall_view():
    """A wall whose left half a card, out of the picture, shades from a light at (0, 1, 1)."""
    card = ink.Mesh(CORNERS * (1, 1.2, 1) + (-1, 3, 3), HALVES)
    return ink.trace([ink.Mesh(CORNERS, HALVES), card], camera=FRONT, size=96)


def halves_of(image):
    return image.linear[:, :40, :3].mean((0, 1)), image.linear[:, 56:, :3].mean((0, 1))


@pytest.mark.parametrize("name", LIT)
def test_a_style_answers_to_shadows_and_to_a_second_coloured_light(name):
    style, key = SURFACES[name](), ink.Sun((0, 1, 1), 0.6)
    shaded, lit = halves_of(wall_view().shade(style, lights=key))
    assert shaded.sum() < 0.95 * lit.sum()
    _, both = halves_of(wall_view().shade(style, lights=[key, ink.Sun((0, -1, 1), (0.3, 0, 0))]))
    assert both[0] > lit[0] + 0.01
    if name not in ("hatching", "halftone", "stipple"):
        np.testing.assert_allclose(both[1:], lit[1:], atol=1e-5)


@pytest.mark.parametrize(
    "style",
    [
        styles.two_tone(softness=0),
        styles.ramp(ramp=2),
        styles.xrd(highlight=0),
        styles.mtoon(shift=0, toony=1, rim_color=0),
    ],
    ids=lambda style: style.layers[0].name,
)
def test_a_hard_edge_at_the_terminator_leaves_cast_shadows_wholly_dark(style):
    shaded, _ = halves_of(wall_view().shade(style, lights=ink.Sun((0, 1, 1))))
    facing_away, _ = halves_of(wall_view().shade(style, lights=ink.Sun((0, 0, -1))))
    np.testing.assert_allclose(shaded, facing_away, atol=1e-4)
    # No light leaks along the terminator of a sphere that lies in shadow.
    scene = [ink.shapes.sphere(), ink.Mesh(2 * CORNERS[:, ::-1] + (3, 0, 0), HALVES)]
    drawn = ink.render(scene, style, camera=FRONT, lights=ink.Sun((1, 0, 0.1)), size=64).linear
    assert np.ptp(drawn[20:44, 20:44, :3], axis=(0, 1)).max() < 0.01


FAR_SIDE = {
    "wrap": styles.lambert(mode="wrap"),
    "half": styles.lambert(mode="half"),
    "blinn_phong": styles.blinn_phong(mode="half"),
    **{name: SURFACES[name]() for name in ("gooch", "two_tone", "ramp", "tf2", "xrd", "anime")},
    "mtoon": styles.mtoon(),
    "rim_toon": styles.rim_toon(signed=True),
}


@pytest.mark.parametrize("style", FAR_SIDE.values(), ids=FAR_SIDE)
def test_shadows_do_not_change_a_coarse_smooth_sphere(style):
    options = {"camera": FRONT, "lights": ink.Sun((1, 0.3, 0.2)), "size": 128}
    on, off = (
        np.asarray(ink.render(bare_sphere(16, 8), style, shadows=shadows, **options), float)
        for shadows in (True, False)
    )
    assert (np.abs(on - off).max(-1) > 8).mean() < 0.002
    assert on[54:74, 20:40, :3].mean() > 25  # The far side is still lit.


def card_view(samples, uv_scale=1.0):
    uvs = uv_scale * (CORNERS[:, :2] + 1) / 2
    return ink.trace(ink.Mesh(CORNERS, HALVES, uvs=uvs), camera=FRONT, size=160, samples=samples)


MARKS = {
    "hatching": styles.hatching(),
    "straight hatching": styles.hatching(direction="screen"),
    "broad hatching": styles.hatching(width=2.5, spacing=6, layers=4),
    "hatching by uv": styles.hatching(direction="uv"),
    "hatching by curvature": styles.hatching(direction="curvature"),
    "halftone": styles.halftone(),
    "cmyk": styles.halftone(cmyk=True),
    "stipple": styles.stipple(),
    "coarse stipple": styles.stipple(size=5),
}
HEAD_ON = ink.Sun((0, 0, 1))


@pytest.mark.parametrize("samples", [1, "auto"])
@pytest.mark.parametrize("style", MARKS.values(), ids=MARKS)
def test_marks_reproduce_a_grey_wedge_and_only_add_ink_as_it_darkens(style, samples):
    view, greys = card_view(samples, 0.77), np.linspace(0, 1, 11)
    steps = np.array([view.shade(style.replace(color=g), lights=HEAD_ON).linear for g in greys])
    np.testing.assert_allclose(steps[..., :3].mean((1, 2, 3)), greys, atol=0.05)
    assert np.diff(steps, axis=0).min() > -1e-4
    assert steps[-1].min() > 0.999
    assert steps[0, ..., :3].max() < 0.001
    assert steps[5, ..., 0].std() > 0.25  # These are marks, not a wash.


def test_with_no_lift_marks_have_the_tone_of_lambert():
    view, lights = card_view(1), [ink.Sun((1, 0, 1), 0.8), ink.Ambient(0.2)]
    wanted = view.shade(styles.lambert(), lights=lights).linear[..., 0].mean()
    for style in MARKS.values():
        drawn = view.shade(style.replace(lift=1), lights=lights).linear[..., 0].mean()
        assert drawn == pytest.approx(wanted, abs=0.05)


def test_four_screens_print_a_colour():
    style = styles.halftone(cmyk=True, color=(0.7, 0.35, 0.1))
    mean = card_view(1).shade(style, lights=HEAD_ON).linear.mean((0, 1))
    np.testing.assert_allclose(mean[:3], (0.7, 0.35, 0.1), atol=0.03)


@pytest.mark.parametrize("uv_scale", [0.01, 1, 37, 5000])
def test_strokes_keep_their_width_however_the_uvs_are_stretched(uv_scale):
    style = styles.hatching(direction="uv", tone=0.92, width=2, spacing=6)
    inked = 1 - card_view(1, uv_scale).shade(style).linear[..., 0]
    # Down a column, the ink of each full stroke adds up to its width.
    runs = (np.split(column, np.flatnonzero(column < 1e-3)) for column in inked.T)
    widths = [run.sum() for column in runs for run in column if run.sum() > 0.1]
    assert np.percentile(widths, 90) == pytest.approx(2, abs=0.05)


def test_a_face_map_decides_the_shade_and_mirrors():
    style = styles.anime(face_map=np.linspace(0, 1, 256)[None], shade1=0, rim=0, color="white")
    view = card_view(1)
    for side in (1, -1):
        sun = ink.Sun((side * np.sin(1.0), 0.7, np.cos(1.0)))
        row = view.shade(style, lights=sun).linear[80, ::side, 0]
        assert np.argmax(row[2:] > 0.5) + 2 == pytest.approx(160 * (1 - np.cos(1.0)) / 2, abs=1)


def test_xrd_reads_vertex_red_as_occlusion_and_not_as_paint():
    colors = [(red, 0.0, 0.0) for red in (0.0, 1.0, 1.0, 0.0)]
    style = styles.xrd(vertex_colors=True, tint=0.25, highlight=0)
    card = ink.Mesh(CORNERS, HALVES, colors=colors)
    row = ink.render(card, style, camera=FRONT, lights=HEAD_ON, size=8, samples=1).linear[4, :, :3]
    np.testing.assert_allclose(row, np.repeat([[0.25] * 3, [1] * 3], 4, axis=0), atol=1e-5)


def test_the_order_of_toons_thresholds_does_not_matter():
    thresholds = np.random.default_rng(2).random(40)
    shuffled, rising = (
        awkward_view("auto").shade(styles.toon(thresholds=each)).linear
        for each in (thresholds, np.sort(thresholds))
    )
    np.testing.assert_array_equal(shuffled, rising)


@pytest.mark.parametrize(
    "style",
    [
        styles.toon(),
        styles.two_tone(edge=0.3),
        styles.ramp(),
        styles.xtoon(),
        styles.anime(feather1=0),
        styles.xrd(),
    ],
    ids=repr,
)
def test_band_edges_are_smoothed(style):
    def inside(samples):
        drawn = ink.render(ink.shapes.sphere(), style, camera=FRONT, size=96, samples=samples)
        return np.asarray(drawn, float)[16:80, 16:80]

    truth = inside(64)
    assert np.square(inside("auto") - truth).mean() < 0.4 * np.square(inside(1) - truth).mean()


def test_settings_that_conflict_are_explained():
    with pytest.raises(ValueError, match="3 tones and 1 thresholds"):
        wall_view().shade(styles.toon(thresholds=(0.5,), tones=(0.1, 0.5, 1)))
    with pytest.raises(ValueError, match="gloss or smoothness"):
        wall_view().shade(styles.blinn_phong(gloss=0.5, smoothness=0.5))


VRM = {
    "shadeColorFactor": (0.5, 0.0, 0.0),
    "shadingShiftFactor": -1.0,
    "shadingToonyFactor": 0.5,
    "parametricRimColorFactor": (0.0, 0.0, 0.0),
    "outlineWidthMode": "screenCoordinates",
    "outlineWidthFactor": 0.05,
    "outlineColorFactor": (0.5, 1.0, 1.0),
    "outlineLightingMixFactor": 0.5,
}


@pytest.mark.parametrize(
    ("changes", "pixels"),
    [
        ({}, 5),
        ({"outlineWidthMode": "worldCoordinates", "outlineWidthFactor": 0.24}, 6),
        ({"outlineWidthMultiplyTexture": ink.Texture([[[1.0, 0.6, 1.0]]]).channel("g")}, 3),
    ],
)
def test_a_vrm_material_brings_its_shading_and_its_outline(changes, pixels):
    material = ink.Material((0.0, 0.8, 0.0), extras={"mtoon": VRM | changes})
    camera = ink.Camera.look_at((0, 0, 4), (0, 0, 0), ortho_height=4)
    ball = ink.shapes.sphere(material=material)
    row = ink.render(ball, camera=camera, lights=HEAD_ON, size=100, background=None).linear[50]
    np.testing.assert_allclose(row[50], (0.25, 0.4, 0, 1), atol=0.01)
    np.testing.assert_allclose(row[76], (0.375, 0.5, 0.5, 1), atol=0.01)
    assert row[50:, 3].sum() == pytest.approx(25 + pixels, abs=0.3)


def test_the_parameters_of_a_vrm_can_be_swept(assets):
    avatar = ink.load(assets / "vrm/Godette_vrm_v4.vrm")
    style = styles.from_materials(avatar)
    own = np.asarray(ink.render(avatar, size=64))
    cells = ink.sweep(avatar, style, {"Body.shift": [style.params["Body.shift"], -1]}, size=64).data
    assert np.abs(cells.values[0] - own.astype(int)).max() <= 1
    assert np.abs(cells.values[1] - own.astype(int)).max() > 30
