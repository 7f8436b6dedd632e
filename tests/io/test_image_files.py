import io
import os

import numpy as np
import OpenEXR
import pytest
from PIL import Image

import inkcast as ink
from inkcast.io import exr
from inkcast.io.atomic import atomic_path
from inkcast.io.images import SUFFIXES, encode_png, read_image, read_metadata, write_image

PICTURE = np.random.default_rng(0).integers(1, 256, (7, 9, 4), dtype=np.uint8)


@pytest.mark.parametrize("suffix", [".png", ".PNG", ".tiff", ".webp"])
def test_lossless_formats_keep_straight_alpha(tmp_path, suffix):
    write_image(tmp_path / f"é{suffix}", PICTURE[::-1])
    with Image.open(tmp_path / f"é{suffix}") as image:
        np.testing.assert_array_equal(image, PICTURE[::-1])
    np.testing.assert_array_equal(read_image(tmp_path / f"é{suffix}"), PICTURE[::-1])


def test_jpeg_is_laid_over_white(tmp_path):
    write_image(tmp_path / "a.jpg", np.full((8, 8, 4), (0, 0, 0, 128), np.uint8))
    with Image.open(tmp_path / "a.jpg") as image:
        assert np.abs(np.asarray(image, int) - 187).max() <= 1


def test_exr_is_linear_and_premultiplied(tmp_path):
    linear = np.full((2, 3, 4), (4, 0.5, 0, 0.25), np.float32)
    write_image(tmp_path / "a.exr", linear)
    stored = OpenEXR.File(str(tmp_path / "a.exr")).channels()["RGBA"].pixels
    assert stored[0, 0].tolist() == [1, 0.125, 0, 0.25]
    texture = ink.Texture(tmp_path / "a.exr")
    np.testing.assert_array_equal(texture.pixels, linear)
    assert not texture.is_srgb()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_metadata(tmp_path, suffix):
    metadata = {"inkcast:style": '{"name": "墨 <&>"}\n', "note": "12"}
    write_image(tmp_path / f"a{suffix}", PICTURE, metadata)
    assert metadata.items() <= read_metadata(tmp_path / f"a{suffix}").items()


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "TGA"])
def test_textures_from_the_bytes_of_any_format(kind):
    file = io.BytesIO()
    Image.new("RGB", (4, 4), (0, 200, 0)).save(file, kind, quality=100)
    assert np.abs(ink.Texture(file.getvalue()).pixels.astype(int) - (0, 200, 0, 255)).max() <= 2


def test_a_damaged_image_is_named():
    with pytest.raises(ValueError, match=r"skin\.png is damaged"):
        _ = ink.Texture(encode_png(PICTURE)[:-60], name="skin.png").pixels


def test_layers(tmp_path):
    layers = {
        "depth": np.array([[1.5, np.inf]]),
        "normal": np.arange(12, dtype=np.float32).reshape(1, 2, 6)[..., ::2],
        "uv": np.arange(4.0).reshape(1, 2, 2),
        "face_id": np.array([[2**24 + 1, 0]]),
    }
    exr.write_layers(tmp_path / "a.exr", layers)
    channels = OpenEXR.File(str(tmp_path / "a.exr"), separate_channels=True).channels()
    assert channels["face_id"].pixels.dtype == np.uint32
    assert channels["normal.Y"].pixels.tolist() == [[2, 8]]
    np.testing.assert_equal(exr.read_layers(tmp_path / "a.exr"), layers)
    exr.write_channels(tmp_path / "a.exr", {"Y": np.ones((1, 1), "f4")}, {"inkcast:layers": 2})
    with pytest.raises(ValueError, match="version 2"):
        exr.read_layers(tmp_path / "a.exr")


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.webp"
    path.write_bytes(b"old")
    with pytest.raises(OSError, match=r"a\.webp"):
        write_image(path, np.zeros((1, 20000, 4), np.uint8))  # wider than WebP allows
    with pytest.raises(KeyboardInterrupt), atomic_path(path) as draft:
        draft.write_bytes(b"half")
        raise KeyboardInterrupt
    assert (path.read_bytes(), os.listdir(tmp_path)) == (b"old", ["a.webp"])


def test_a_save_keeps_links_and_permissions(tmp_path):
    (tmp_path / "private.png").touch(0o600)
    (tmp_path / "link.png").symlink_to("private.png")
    write_image(tmp_path / "link.png", PICTURE)
    assert (tmp_path / "link.png").is_symlink()
    assert (tmp_path / "private.png").stat().st_mode & 0o777 == 0o600
    np.testing.assert_array_equal(read_image(tmp_path / "private.png"), PICTURE)
