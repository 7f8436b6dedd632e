import json
import pickle

import numpy as np
import pytest
from PIL import Image

import inkcast as ink
from inkcast.color import as_color, is_color, to_linear, to_srgb

HALF = 0.2158605  # sRGB 128, decoded


@pytest.mark.parametrize(
    "value", ["#808080", "grey", " Gray ", np.full(3, 128, np.uint8), HALF, (HALF,) * 3 + (1,)]
)
def test_spellings_of_a_colour_agree(value):
    assert as_color(value) == pytest.approx((HALF,) * 3, abs=1e-6)


def test_short_hex_and_unit_integers():
    assert as_color("#f00") == as_color((1, 0, 0)) == ink.srgb(255, 0, 0) == (1, 0, 0)
    assert is_color("tab:blue")
    assert not is_color("viridis")


@pytest.mark.parametrize("value", [(255, 0, 0), (255.0, 0.0, 0.0), [20, 30, 40]])
def test_bytes_in_a_tuple_name_srgb(value):
    with pytest.raises(ValueError, match=r"shade: .*ink\.srgb"):
        as_color(value, "shade")


@pytest.mark.parametrize("value", ["#12", "blurple", (1, 0), None, (np.nan, 0, 0), (1, 1, 1, 0.5)])
def test_what_is_no_colour_is_refused(value):
    with pytest.raises(ValueError, match="shade"):
        as_color(value, "shade")


def test_every_byte_survives_linear_light():
    values = np.arange(256, dtype=np.uint8)
    assert np.abs(255 * to_srgb(to_linear(values)) - values).max() < 1e-3


@pytest.mark.parametrize(
    ("dtype", "as_color_is_srgb"), [(np.uint8, True), (np.uint16, True), (np.float64, False)]
)
def test_a_texture_keeps_its_meaning_when_stored(dtype, as_color_is_srgb):
    pixels = (np.random.default_rng(0).random((3, 5, 2)) * 200).astype(dtype)
    texture = ink.Texture(pixels, wrap=("clamp", "mirror"), transform=np.eye(2, 3)).channel("a")
    stored = ink.Texture.from_dict(json.loads(json.dumps(texture.to_dict())))
    for copy in (texture, stored, pickle.loads(pickle.dumps(texture))):
        scale = 65535 if dtype == np.uint16 else 1
        np.testing.assert_allclose(copy.pixels * scale, pixels[..., [0, 0, 0, 1]], rtol=1e-6)
        assert (copy.is_srgb("color"), copy.is_srgb("data")) == (as_color_is_srgb, False)
        assert (copy.wrap, copy.channel_index) == (("clamp", "mirror"), 3)


def test_a_newer_or_damaged_stored_texture_is_refused():
    stored = ink.Texture(np.zeros((2, 2))).to_dict()
    with pytest.raises(ValueError, match="version 2"):
        ink.Texture.from_dict({**stored, "version": 2})
    with pytest.raises(ValueError, match="damaged"):
        ink.Texture.from_dict({**stored, "shape": [9, 9]})


def test_a_texture_is_a_snapshot_that_its_copies_share(tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "a.png")
    texture = ink.Texture(tmp_path / "a.png")
    (tmp_path / "a.png").unlink()
    assert texture.replace(filter="nearest").pixels is texture.pixels
    assert texture.pixels[0, 0].tolist() == [255, 0, 0, 255]
    assert not texture.pixels.flags.writeable


def test_a_texture_may_be_big_endian():
    assert (ink.Texture(np.full((2, 2), 65535, ">u2")).pixels == 1).all()


def test_unstated_settings_follow_the_texture():
    y, x = np.mgrid[-1:1:64j, -1:1:64j]
    disc = np.dstack([x * 0 + 1, (20 * (0.8 - np.hypot(x, y))).clip(0, 1)])
    plain = ink.Material()
    assert (plain.alpha_mode, plain.has_color) == ("opaque", False)
    assert plain.replace(texture=disc).color == (1, 1, 1)
    assert plain.replace(texture=disc).alpha_mode == "mask"
    assert plain.replace(texture=disc * 0.5).alpha_mode == "blend"
    assert plain.replace(opacity=0.5).alpha_mode == "blend"
    assert plain.replace(texture=disc, alpha_mode="opaque").alpha_mode == "opaque"
    with pytest.raises(AttributeError, match="replace"):
        plain.color = "red"
