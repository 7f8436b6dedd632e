import numpy as np
import pytest

import inkcast as ink
from inkcast._core import expr as native
from inkcast._core.expr import Expr
from inkcast.scene.native import native_texture

pytestmark = pytest.mark.usefixtures("simd_target")

# Texels keep 11 bits of mantissa.
TOLERANCE = 6e-4
RNG = np.random.default_rng(0)
PIXELS = RNG.random((8, 16, 4)).astype(np.float32)
UV = RNG.uniform(-2.5, 2.5, (500, 2)).astype(np.float32)


def sample(texture, uv, width=0.0, use="color"):
    graph = native.texture("t", Expr.input("uv", 2), Expr.input("width"))
    inputs = {"uv": uv, "width": np.broadcast_to(width, len(uv))[:, None]}
    return native.evaluate(graph, len(uv), inputs, textures={"t": native_texture(texture, use)})


def wrapped(index, size, mode):
    if mode == "mirror":
        return np.minimum(index % (2 * size), (-1 - index) % (2 * size))
    return index % size if mode == "repeat" else np.clip(index, 0, size - 1)


def bilinear(pixels, uv, wrap=("repeat", "repeat"), nearest=False):
    height, width, _ = pixels.shape
    at = uv.astype(float) * (width, height) - 0.5
    corner = np.floor(at).astype(int)
    share = np.round(at - corner) if nearest else at - corner
    return sum(
        np.abs(1 - share - (i, j)).prod(axis=1, keepdims=True)
        * pixels[::-1][
            wrapped(corner[:, 1] + j, height, wrap[1]), wrapped(corner[:, 0] + i, width, wrap[0])
        ]
        for i in (0, 1)
        for j in (0, 1)
    )


def halved(pixels):
    height, width, _ = pixels.shape
    return pixels.reshape(height // 2, 2, width // 2, 2, 4).mean(axis=(1, 3))


@pytest.mark.parametrize("filter", ["linear", "nearest"])
@pytest.mark.parametrize("wrap", [("repeat", "clamp"), ("clamp", "mirror"), ("mirror", "repeat")])
@pytest.mark.parametrize("shape", [(8, 16), (5, 3), (1, 7), (1, 1)])
def test_wraps_and_filters(filter, wrap, shape):
    pixels = PIXELS[: shape[0], : shape[1]]
    got = sample(ink.Texture(pixels, wrap=wrap, filter=filter), UV)
    np.testing.assert_allclose(got, bilinear(pixels, UV, wrap, filter == "nearest"), atol=TOLERANCE)


def test_mip_levels_are_box_filtered_and_blended():
    texture, half = ink.Texture(PIXELS), halved(PIXELS)
    levels = [bilinear(each, UV) for each in (PIXELS, half, halved(half))]
    wanted = {1: levels[0], 2: levels[1], 3: (levels[1] + levels[2]) / 2, 4: levels[2]}
    for width, colors in wanted.items():
        np.testing.assert_allclose(sample(texture, UV, width), colors, atol=TOLERANCE)
    widths = np.resize(list(wanted), len(UV))
    mixed = [wanted[width][k] for k, width in enumerate(widths)]
    np.testing.assert_allclose(sample(texture, UV, widths), mixed, atol=TOLERANCE)


@pytest.mark.parametrize("shape", [(8, 16), (7, 5), (1, 11)])
def test_the_coarsest_level_is_the_mean(shape):
    pixels = PIXELS[: shape[0], : shape[1]]
    got = sample(ink.Texture(pixels), UV[:2], np.array([1e3, np.inf]))
    np.testing.assert_allclose(got, [pixels.mean(axis=(0, 1))] * 2, atol=TOLERANCE)


def test_srgb_is_decoded_before_filtering_and_never_in_alpha():
    stored = (PIXELS * 255).astype(np.uint8)
    plain = stored / 255
    linear = np.where(plain <= 0.04045, plain / 12.92, ((plain + 0.055) / 1.055) ** 2.4)
    linear[..., 3] = plain[..., 3]
    for use, pixels in (("color", linear), ("data", plain)):
        got = sample(ink.Texture(stored), UV, use=use)
        np.testing.assert_allclose(got, bilinear(pixels, UV), atol=TOLERANCE)


def test_black_and_white_are_exact_and_floats_may_leave_that_range():
    for value in (0, 1):
        got = sample(ink.Texture(np.full((2, 2, 4), float(value))), UV)
        np.testing.assert_allclose(got, value, atol=4e-5)
    pixels = PIXELS * 40 - 8
    np.testing.assert_allclose(sample(ink.Texture(pixels), UV), bilinear(pixels, UV), atol=0.01)


@pytest.mark.parametrize("wrap", ["repeat", "clamp", "mirror"])
def test_wild_coordinates_read_inside_the_image(wrap):
    wild = [np.nan, np.inf, -np.inf, 3e38, -1e-30, 1, -1]
    u, v, width = np.reshape(np.meshgrid(wild, wild, wild), (3, -1))
    for filter in ("linear", "nearest"):
        got = sample(ink.Texture(PIXELS, wrap=wrap, filter=filter), np.stack([u, v], 1), width)
        assert ((got >= -TOLERANCE) & (got <= 1 + TOLERANCE)).all()


def test_texture_size():
    textures = {"t": native_texture(ink.Texture(PIXELS), "color")}
    assert native.evaluate(native.texture_size("t"), 1, textures=textures).tolist() == [[16, 8]]
