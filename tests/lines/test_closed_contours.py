"""The outline of a coarse mesh is closed, however its parts meet."""

import numpy as np
import pytest
from scipy import ndimage

import inkcast as ink
from line_tools import distances, length, outside, placed, segments, welded

SIZE = 400
OUTLINE = ("contour", "border")


def turntable(step=20):
    for elevation in (15, -35):
        for azimuth in range(0, 360, step):
            yield ink.Camera.orbit(azimuth, elevation, tight=True, zoom=0.95)


def deepest_leak(scene, camera):
    """How far, in pixels, a flood from the frame gets into what all the lines enclose.

    Hidden lines count there, so that measure owes nothing to visibility.
    """
    pen = ink.Pen(1.5)
    floods = [
        outside(np.asarray(drawing)[..., 0] < 230)
        for drawing in (
            ink.lines(scene, OUTLINE, camera=camera, size=SIZE, pen=pen, **options)
            for options in ({}, {"hidden": True, "hidden_pen": pen})
        )
    ]
    mask = ink.trace(scene, camera=camera, size=SIZE, samples=1)["mask"]
    assert (mask & ~floods[0]).sum() > 0.75 * mask.sum()
    return ndimage.distance_transform_edt(~floods[1])[floods[0]].max()


def cluster(seed, one_mesh=False, double_sided=True):
    """Coarse, lumpy balls that pass through each other."""
    rng = np.random.default_rng(seed)
    ball, material = welded(ink.shapes.sphere(8, 5)), ink.Material(double_sided=double_sided)
    lumpy = ball.vertices + rng.normal(0, 0.08, (5, *ball.vertices.shape))
    parts = lumpy * rng.uniform(0.4, 1, (5, 1, 3)) + rng.uniform(-0.6, 0.6, (5, 1, 3))
    if one_mesh:
        faces = [ball.faces + i * len(ball.vertices) for i in range(len(parts))]
        return ink.Mesh(np.concatenate(parts), np.concatenate(faces), material=material)
    return ink.Scene([ink.Mesh(part, ball.faces, material=material) for part in parts])


@pytest.mark.parametrize(
    "options", [{"seed": 0}, {"seed": 1, "one_mesh": True}, {"seed": 2, "double_sided": False}]
)
def test_parts_that_pass_through_each_other(options):
    scene = cluster(**options)
    assert max(deepest_leak(scene, camera) for camera in turntable(40)) < 5


@pytest.mark.parametrize("double_sided", [True, False])
def test_a_contour_that_ends_on_a_border(double_sided):
    ball = welded(ink.shapes.sphere(10, 6))
    upper = ball.vertices[ball.faces].mean(1)[:, 1] > 0
    material = ink.Material(double_sided=double_sided)
    cap = ink.Mesh(ball.vertices, ball.faces[upper], material=material)
    for azimuth in range(0, 36, 3):
        assert deepest_leak(cap, ink.Camera.orbit(azimuth, 40, tight=True, zoom=0.95)) < 5


def test_two_balls_have_the_outline_of_two_discs_and_no_more():
    ball = ink.shapes.sphere(14, 7)
    camera = ink.Camera.look_at((0, 1.5, 8), (0, 0, 0), ortho_height=4)
    places = [placed(1, (x, 0, 0)) for x in (-0.55, 0.55)]
    rings = [
        segments(ink.lines(ink.Scene().add(ball, place), "contour", camera=camera))
        for place in places
    ]
    both = ink.Scene().add(ball, places[0]).add(ball, places[1])
    drawn = segments(ink.lines(both, "contour", camera=camera))
    shares = np.linspace(0.0005, 0.9995, 1000)[:, None, None]
    expected = 0
    for ring, side in zip(rings, (-1, 1), strict=True):
        points = ring[:, 0] + shares * (ring[:, 1] - ring[:, 0])
        outer = side * (points[..., 0] - 256) > 0
        assert distances(points[outer][::20], drawn).max() < 0.25
        expected += outer.mean(0) @ np.linalg.norm(ring[:, 1] - ring[:, 0], axis=1)
    assert length(drawn) == pytest.approx(expected, abs=1)


@pytest.mark.parametrize(
    "path",
    [
        "characters/kaykit/Knight.glb",
        "characters/robot.glb",
        "characters/kenney_platformer/character.glb",
        "classic/spot/spot_control_mesh.obj",
    ],
)
def test_low_polygon_models(assets, path):
    scene = ink.load(assets / path)
    assert max(deepest_leak(scene, camera) for camera in turntable()) < 5
