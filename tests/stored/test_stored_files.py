"""Files of each released format version, never made again: every release must open them."""

from pathlib import Path

import numpy as np

import inkcast as ink
from inkcast.io.exr import read_layers

V1 = Path(__file__).parent / "v1"


def test_a_style_with_a_users_shader_a_ramp_and_a_texture():
    style = ink.load_style(V1 / "style.json")
    assert style.params["left.edge"] == 0.25 and style.params["hull.width"] == 3
    assert style.params["default.color"].pixels.tolist() == [[[128, 128, 128, 255]]]
    scene = ink.Scene().add(ink.shapes.cube(), name="left")
    picture = np.asarray(ink.render(scene, style, camera=ink.Camera.orbit(), size=33))
    assert picture[16, 16].tolist() == [0x44, 0x55, 0x77, 255]


def test_a_pictures_recipe():
    recipe = ink.load_recipe(V1 / "picture.png")
    assert recipe["style"].params["bands"] == 4
    assert recipe["camera"] == ink.Camera.orbit(10, 20)
    assert list(recipe["lights"]) == [ink.Sun((1, 2, 3))]


def test_a_view():
    np.testing.assert_allclose(read_layers(V1 / "view.exr")["depth"], np.full((2, 2), 4), rtol=1e-6)


def test_a_store():
    cells = np.asarray(ink.open_sweep(V1 / "sweep.zarr").data)
    assert cells[:, 1, 1].tolist() == [[255, 0, 0, 255], [0, 0, 255, 255]]


def test_a_study_file(tmp_path):
    outcome = ink.run_study(V1 / "study.toml", out=tmp_path / "out", progress=False)
    assert outcome.sweep.data["bands"].values.tolist() == [2, 3]
