import io
import json
import pickle

import matplotlib
import numpy as np
import pytest
from PIL import Image

import inkcast as ink
from inkcast import Ramp
from inkcast.ramp import as_ramp

# Beyond both ends, and never on an edge between bands.
X = np.linspace(-0.5, 1.5, 401) + 1e-4


def decoded(values):
    v = np.asarray(values, float)
    return np.where(v <= 0.04045, v / 12.92, ((v + 0.055) / 1.055) ** 2.4)


def texels(count):
    return np.random.default_rng(count).integers(0, 256, (1, count, 3), np.uint8)


def blended(x, positions, colors):
    return np.stack([np.interp(x, positions, channel) for channel in np.transpose(colors)], -1)


@pytest.mark.parametrize("count", [2, 3, 40])
def test_nearest_texels_make_equal_bands_and_never_wrap(count):
    image = texels(count)
    wanted = decoded(image[0] / 255)[np.clip(np.floor(X * count).astype(int), 0, count - 1)]
    np.testing.assert_allclose(Ramp.from_image(image, "constant")(X), wanted, atol=1e-3)
    np.testing.assert_allclose(as_ramp(ink.Texture(image, filter="nearest"))(X), wanted, atol=1e-3)


@pytest.mark.parametrize("count", [2, 3, 40])
def test_an_image_reaches_its_ends_at_texel_centres_and_an_array_at_0_and_1(count):
    image = texels(count)
    colors, centres = decoded(image[0] / 255), (np.arange(count) + 0.5) / count
    np.testing.assert_allclose(as_ramp(image)(X), blended(X, centres, colors), atol=1e-3)
    ends = np.linspace(0, 1, count)
    np.testing.assert_allclose(as_ramp(image[0])(X), blended(X, ends, colors), atol=1e-3)


def test_a_painted_cel_ramp_becomes_a_few_stops():
    greys = np.repeat([0.1, 0.5, 1.0], [60, 100, 96])
    ramp = Ramp.from_image(np.tile(greys, (8, 1)))
    assert len(ramp.positions) == 5
    wanted = np.interp(X, (np.arange(256) + 0.5) / 256, greys)
    np.testing.assert_allclose(ramp(X)[:, 0], wanted, atol=1e-4)


def test_one_row_of_three_numbers_is_three_greys():
    assert as_ramp(np.array([[0, 0.5, 1]]))([0, 0.5, 1])[:, 0].tolist() == [0, 0.5, 1]


def test_a_ramp_shows_itself():
    strip = np.asarray(Image.open(io.BytesIO(Ramp(["red", "blue"], "constant")._repr_png_())))
    assert strip[0, [0, -1], :3].tolist() == [[255, 0, 0], [0, 0, 255]]


def test_an_upright_image_is_read_upwards():
    assert Ramp.from_image(np.tile([[1.0], [0.0]], (1, 5)))([0, 1])[:, 0].tolist() == [0, 1]


@pytest.mark.parametrize(
    "pixels",
    [
        np.array([[0, 128, 255]], np.uint8),
        np.array([[[0, 255], [128, 255], [255, 255]]], np.uint8),
        np.array([[[0] * 3, [128] * 3, [255] * 3]], np.uint8),
        np.array([[0, 128 * 257, 65535]], np.uint16),
    ],
    ids=["grey", "grey and alpha", "rgb", "16 bits"],
)
def test_a_file_comes_out_as_it_went_in(pixels, tmp_path):
    Image.fromarray(pixels).save(tmp_path / "ramp.png")
    ramp = as_ramp(str(tmp_path / "ramp.png"))
    style = ink.styles.unlit(color=lambda s: ramp(s.pixel.x / 3))
    camera = ink.Camera.look_at((0, 0, 3), (0, 0, 0), ortho_height=0.2)
    drawn = np.asarray(ink.render(ink.shapes.cube(), style, camera=camera, size=(3, 1), samples=1))
    assert np.abs(drawn[0, :, :3] - np.array([[0], [128], [255]])).max() <= 1


def test_a_constant_stop_starts_its_band_and_a_fixed_unity_key_ends_it():
    keys, at = {0.25: 0.1, 0.5: 0.4, 0.75: 0.9}, [0.1, 0.3, 0.6, 0.9]
    np.testing.assert_allclose(Ramp(keys, "constant")(at)[:, 0], [0.1, 0.1, 0.4, 0.9], 1e-6)
    fixed = Ramp.from_unity(keys, "fixed")(at)[:, 0]
    np.testing.assert_allclose(fixed, decoded([0.1, 0.4, 0.9, 0.9]), 1e-5)


def test_softness_blends_about_each_edge():
    t = np.clip((X - 0.4) / 0.2, 0, 1)
    np.testing.assert_allclose(Ramp([0, 1], softness=0.2)(X)[:, 0], t * t * (3 - 2 * t), atol=1e-5)


def test_a_count_makes_equal_bands():
    np.testing.assert_allclose(as_ramp(3)([0.3, 0.4, 0.6, 0.7])[:, 0], [0.2, 0.6, 0.6, 1], 1e-6)


def test_colormaps_are_srgb():
    x = np.linspace(0, 1, 256)
    wanted = decoded(matplotlib.colormaps["viridis"](x)[:, :3])
    np.testing.assert_allclose(as_ramp("viridis")(x), wanted, atol=1e-3)
    banded = Ramp.from_colormap(matplotlib.colormaps["viridis"], bands=2)([0.4, 0.6])
    np.testing.assert_allclose(banded, wanted[[0, -1]], atol=1e-5)


def test_color_space_says_how_numbers_are_read():
    grey = np.full(3, 128, np.uint8)
    assert Ramp([0.5]).colors[0][0] == 0.5
    assert Ramp([0.5], color_space="srgb").colors[0][0] == pytest.approx(0.21404, abs=1e-5)
    assert Ramp([grey]).colors == Ramp(["#808080"], color_space="srgb").colors
    assert Ramp([grey], color_space="linear").colors[0][0] == pytest.approx(128 / 255)


RAMPS = {
    "linear": Ramp({0.1: "navy", 0.4: "red", 0.8: "white"}),
    "constant": Ramp({0.1: "navy", 0.4: "red", 0.8: "white"}, "constant"),
    "soft": Ramp.bands(4, "navy", softness=0.1),
    "long": as_ramp("magma"),
}


@pytest.mark.parametrize("ramp", RAMPS.values(), ids=RAMPS)
def test_a_ramp_reverses_and_survives_storage(ramp):
    np.testing.assert_allclose(ramp.reversed()(X), ramp(1 - X), atol=1e-4)
    stored = Ramp.from_dict(json.loads(json.dumps(ramp.to_dict())))
    for copy in (stored, pickle.loads(pickle.dumps(ramp)), ramp.with_numbers(ramp.numbers)):
        np.testing.assert_array_equal(copy(X), ramp(X))
    assert len(ramp.numbers) == len(set(ramp.labels)) == len(ramp.ranges)


def test_new_numbers_keep_the_structure_and_the_order_of_stops():
    ramp = Ramp.bands(3)
    moved = ramp.with_numbers([0.7, 0.6, *ramp.numbers[2:]])
    assert moved.structure == ramp.structure
    assert moved.positions == (0, 0.7, 0.7)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Ramp([]), "1 to 64 stops"),
        (lambda: Ramp({128: "red"}), "stop must be at most 1"),
        (lambda: Ramp([(0, "red"), "blue"]), "a position with each"),
        (lambda: Ramp([(255, 0, 0)]), "ink.srgb"),
        (lambda: Ramp([0, 1], "liner"), "did you mean 'linear'"),
        (lambda: Ramp([0, 1], "linear", softness=0.1), "softness"),
        (lambda: Ramp.from_array(np.zeros((4, 7))), "from_image"),
        (lambda: as_ramp("viridiss"), "did you mean 'viridis'"),
        (lambda: as_ramp(0), "band count"),
        (lambda: Ramp.from_dict({"version": 2}), "format version 2"),
    ],
)
def test_a_bad_ramp_is_explained(make, message):
    with pytest.raises(ValueError, match=message):
        make()
