import json

import numpy as np
import pytest

import inkcast as ink
from render_tools import moved


@pytest.mark.parametrize("size", [(96, 96), (160, 48), (48, 160)])
@pytest.mark.parametrize("orthographic", [False, True])
def test_framing_holds_the_scene(size, orthographic):
    scene = ink.Scene().add(ink.shapes.torus(), moved(30, -4, 7, scale=(3, 1, 0.5)))
    for tight in (False, True):
        camera = ink.Camera.orbit(40, 25, orthographic=orthographic, tight=tight)
        rows, columns = np.nonzero(ink.trace(scene, camera=camera, size=size)["mask"])
        assert rows.min() > 0 and rows.max() < size[1] - 1
        assert columns.min() > 0 and columns.max() < size[0] - 1
    assert max(np.ptp(rows) / size[1], np.ptp(columns) / size[0]) > 0.85


@pytest.mark.parametrize(
    ("angles", "direction"), [((0, 0), (0, 0, 1)), ((90, 0), (1, 0, 0)), ((0, 90), (0, 1, 0))]
)
def test_orbit_angles(angles, direction):
    view = ink.trace(ink.shapes.cube(), camera=ink.Camera.orbit(*angles), size=9)
    np.testing.assert_allclose(view["normal"][4, 4], direction, atol=1e-6)


@pytest.mark.parametrize("orthographic", [False, True])
def test_opengl_matrices_project_each_hit_to_its_pixel(orthographic):
    model_view = moved(0.2, -0.1, -4)
    model_view[:3, :3] = [[0.8, 0, 0.6], [0, 1, 0], [-0.6, 0, 0.8]]
    projection = np.array([[2, 0, 0.2, 0], [0, 3, -0.1, 0], [0, 0, -1.2, -2.2], [0, 0, -1, 0]])
    if orthographic:
        projection = np.array([[0.5, 0, 0, 0.1], [0, 0.7, 0, 0.2], [0, 0, -0.1, 0], [0, 0, 0, 1]])
    camera = ink.Camera.from_opengl(model_view, projection)
    view = ink.trace(ink.shapes.sphere(), camera=camera, size=(60, 40))
    rows, columns = np.nonzero(view["mask"])
    clip = np.c_[view["position"][rows, columns], np.ones(len(rows))] @ (projection @ model_view).T
    pixels = (clip[:, :2] / clip[:, 3:] * (1, -1) + 1) * (30, 20)
    assert len(rows) > 300
    np.testing.assert_allclose(pixels, np.c_[columns, rows] + 0.5, atol=1e-3)


@pytest.mark.parametrize(
    "thing",
    [
        ink.Camera.orbit(10, 20, zoom=2),
        ink.Camera.look_at((1, 2, 3), (0, 0, 0), ortho_height=2),
        ink.Camera.from_opencv(np.diag([9, 9, 1]), np.eye(4)),
        ink.Sun((1, 2, 3), "#ffeecc", softness=2),
        ink.SpotLight((1, 2, 3), (0, -1, 0), range=4),
        ink.Ambient(0.3),
    ],
)
def test_cameras_and_lights_round_trip_through_json(thing):
    data = json.loads(json.dumps(thing.to_dict()))
    assert type(thing).from_dict(data) == thing
    with pytest.raises(ValueError, match="format version 2"):
        type(thing).from_dict({**data, "version": 2})


def test_replacing_an_angle_turns_about_the_target():
    camera = ink.Camera.look_at((1, 0, 3), (1, 0, 1)).replace(azimuth=90)
    np.testing.assert_allclose(camera.params["eye"], (3, 0, 1), atol=1e-12)
    with pytest.raises(ValueError, match="did you mean 'azimuth'"):
        camera.replace(azimut=3)
