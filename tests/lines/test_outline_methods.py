"""What all seven outlines promise, and what sets each apart."""

import pickle

import numpy as np
import pytest

import inkcast as ink
from line_tools import CAMERA, EYE, bumpy_sphere, disc_quad, l_solid, outside, placed, soup, welded

METHODS = ["view", "hull", "zbias", "stencil", "image", "edges", "hybrid"]
# The share of a line that lies outside the silhouette.
OUTSIDE = {
    "view": 0,
    "hull": 1,
    "zbias": 0,
    "stencil": 1,
    "image": 0.5,
    "edges": 0.5,
    "hybrid": 0.5,
}
FRONT = ink.Camera.look_at((0, 0, 8), (0, 0, 0), ortho_height=2.56)  # 100 pixels to a unit
BALL = ink.shapes.sphere()


@ink.shader
def paper(s):
    return 1.0


def ink_of(scene, method, camera=FRONT, size=256, samples="auto", **params):
    style = paper() + getattr(ink.outlines, method)(color="black", **params)
    return 1 - ink.render(scene, style, camera=camera, size=size, samples=samples).linear[..., 0]


def radii():
    return np.hypot(*np.meshgrid(*[np.arange(256) - 127.5] * 2))


@pytest.mark.parametrize("width", [1, 2.5, 6])
@pytest.mark.parametrize("method", METHODS)
def test_width_is_true_all_round(method, width):
    amount = ink_of(BALL, method, width=width)
    middle = 100 + (OUTSIDE[method] - 0.5) * width
    y, x = np.indices(amount.shape) - 127.5
    sectors = np.bincount(
        (np.arctan2(y, x) % (2 * np.pi) * 12 / np.pi).astype(int).ravel(), amount.ravel()
    )
    assert sectors / (2 * np.pi * middle / 24) == pytest.approx(
        width, abs=0.5 if method == "view" else 0.15
    )
    assert (amount * radii()).sum() / amount.sum() == pytest.approx(middle, abs=0.3)


@pytest.mark.parametrize("method", METHODS)
def test_no_width_is_no_line(method):
    assert ink_of(BALL, method, size=64, width=0).max() < 1e-3


@pytest.mark.parametrize(
    ("method", "params"), [*((m, {"width": 2}) for m in METHODS), ("zbias", {"bias": 30})]
)
def test_automatic_smoothing_beats_four_samples(method, params):
    auto, four, many = (
        ink_of(BALL, method, CAMERA, 128, samples, **params) for samples in ("auto", 4, 64)
    )
    assert np.abs(auto - many).mean() <= np.abs(four - many).mean()
    assert set(np.unique(ink_of(BALL, method, CAMERA, 128, 1, **params).round(4))) == {0, 1}


@pytest.mark.parametrize("method", METHODS)
def test_scale_does_not_matter(method):
    blob = bumpy_sphere()
    first, *others = (
        ink_of(
            ink.Mesh(blob.vertices * k, blob.faces),
            method,
            ink.Camera.look_at(EYE * k, (0, 0, 0)),
            width=3,
        )
        for k in (1, 0.01, 100)
    )
    assert first.sum() > 500
    assert all(np.abs(first - other).sum() < 0.002 * first.sum() for other in others)


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_cube_has_one_closed_ring_however_it_is_stored(method):
    cube = ink.shapes.cube()
    faces = cube.faces.copy()
    faces[::2] = faces[::2, ::-1]
    clean = ink_of(cube, method, CAMERA, width=8)
    solid = ink.render(cube, paper(), camera=CAMERA, size=256, background=None)[..., 3] == 255
    assert not (outside(clean > 0.5) & solid).any()
    for other in (soup(cube), ink.Mesh(cube.vertices, faces)):
        assert np.abs(ink_of(other, method, CAMERA, width=8) - clean).max() < 0.3


@pytest.mark.parametrize("method", METHODS[1:])
def test_seams_draw_nothing(method):
    ball = ink.shapes.sphere(64)
    for mesh in (ball, soup(ball), welded(ball)):
        for azimuth in (0, 90, 180, 270):
            camera = FRONT.replace(azimuth=azimuth)
            assert ink_of(mesh, method, camera)[radii() < 95].max() < 1e-3


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_mirrored_solid_gives_the_mirrored_picture(method):
    plain = ink_of(l_solid(), method, CAMERA, samples=1, width=3)
    camera = ink.Camera.look_at(EYE * (-1, 1, 1), (0, 0, 0), fov=35)
    mirrored = ink_of(
        ink.Scene().add(l_solid(), placed((-1, 1, 1))), method, camera, samples=1, width=3
    )
    assert np.abs(mirrored[:, ::-1] - plain).sum() < 0.01 * plain.sum()


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_cut_out_has_a_round_outline(method):
    amount = ink_of(disc_quad(), method, width=3)
    assert amount[np.abs(radii() - 80) > 4].max() < 1e-3
    assert amount.sum() / (2 * np.pi * (80 + 3 * OUTSIDE[method] - 1.5)) == pytest.approx(
        3, abs=0.25
    )


@pytest.mark.parametrize("method", METHODS)
def test_ink_can_be_the_darkened_surface_and_be_swept(method):
    view = ink.trace(
        ink.shapes.sphere(64, material=ink.Material((0.8, 0.4, 0.2))), camera=FRONT, size=256
    )
    rays = view.stats["primary_rays"]
    style = paper() + getattr(ink.outlines, method)(width=6, darken=0.5)
    pixel = view.shade(style).linear[128, 128 + 97 + int(6 * OUTSIDE[method])]
    assert pixel[:3] == pytest.approx((0.2, 0.1, 0.05), abs=1e-3)
    variants = [style.replace(width=width) for width in (1, 4)]
    assert np.array_equal(view.shade_many(variants), [view.shade(each) for each in variants])
    assert view.stats["primary_rays"] == rays
    layer = getattr(ink.outlines, method)(width=3)
    assert pickle.loads(pickle.dumps(layer)).params == layer.params
    assert ink.Style.from_dict(layer.to_dict()).to_dict() == layer.to_dict()


def test_a_stencil_skips_where_an_object_overlaps_itself():
    knot = ink.shapes.trefoil(128, 16)
    mask = ink.trace(knot, camera=FRONT, size=256)["mask"]
    hull, stencil = (ink_of(knot, method, samples=1, width=3) for method in ("hull", "stencil"))
    assert hull[mask].sum() > 100
    assert stencil[mask].max() < 1e-3
    assert np.array_equal(stencil[~mask], hull[~mask])
    pair = ink.Scene(BALL).add(BALL, placed(0.3, (0, 0, 2)))
    assert ink_of(pair, "stencil")[radii() < 50].sum() == pytest.approx(4 * np.pi * 31, rel=0.02)
    assert ink_of(pair, "stencil", mask="scene")[radii() < 50].max() < 1e-3


def test_one_bias_inks_where_a_sphere_is_thinner_than_that():
    assert ink_of(BALL, "zbias", bias=80).sum() == pytest.approx(np.pi * 40**2, rel=0.01)


def test_hybrid_adds_intersections_and_leaves_strokes_alone():
    lumps = ink.Scene(BALL).add(BALL, placed(0.7, (0, 0, 0.5)))
    ring = 100 * np.sqrt(1 - 0.76**2)
    edges, hybrid = (ink_of(lumps, method) for method in ("edges", "hybrid"))
    assert edges[radii() < 90].max() < 1e-3
    assert hybrid[radii() < 90].sum() == pytest.approx(4 * np.pi * ring, rel=0.03)
    assert np.array_equal(hybrid[radii() > 90], edges[radii() > 90])


def test_a_steep_floor_is_no_edge_of_the_image():
    amount = ink_of(
        ink.shapes.plane(), "image", ink.Camera.look_at((0, 0.05, 0.9), (0, 0, 0), fov=60)
    )
    assert amount[135:].max() < 1e-3


@pytest.mark.parametrize("kinds", [["silhouette", "crease"], ("contour", "isophote")])
def test_edges_draws_the_strokes_of_lines(kinds):
    drawing = ink.lines(bumpy_sphere(), kinds, camera=CAMERA, size=256, pen=ink.Pen(3))
    amount = ink_of(bumpy_sphere(), "edges", CAMERA, width=3, kinds=kinds)
    assert np.abs(amount - (1 - np.asarray(drawing)[..., 0] / 255)).sum() < 0.1 * amount.sum()
