import numpy as np
import pytest

import inkcast as ink
from render_tools import ball_on_floor, quad

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
CUBE = ink.shapes.cube()


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: ink.Mesh([(0, 0, np.nan), *TRIANGLE[1:]], [(0, 1, 2)]), r"vertices\[0\].*NaN"),
        (lambda: ink.Mesh(TRIANGLE, [(0, 1, 3)]), "faces"),
        (lambda: ink.Mesh(TRIANGLE, [(0, 1, -1)]), "faces"),
        (lambda: ink.render(ink.Scene()), "scene is empty"),
        (lambda: ink.render(ink.Mesh([(1, 1, 1)] * 3, [(0, 1, 2)])), "no extent"),
        (lambda: ink.Camera.look_at((1, 1, 1), (1, 1, 1)), "same point"),
        (lambda: ink.Camera.look_at((0, 5, 0), (0, 0, 0)), "along its up"),
        (lambda: ink.Camera.look_at((0, 0, np.nan), (0, 0, 0)), "eye must be a finite"),
        (lambda: ink.Camera.look_at((0, 0, 5), (0, 0, 0), fov=180), "fov"),
        (lambda: ink.Camera.look_at((0, 0, 5), (0, 0, 0), ortho_height=0), "ortho_height"),
        (lambda: ink.Camera.from_opencv(np.zeros((3, 3)), np.eye(4)), "K must be"),
        (lambda: ink.Camera.from_opencv(np.eye(3), np.zeros((4, 4))), "rotation"),
        (lambda: ink.render(CUBE, camera=ink.Camera.look_at((0, 0, 1e30), (0, 0, 0))), "units"),
        (lambda: ink.render(CUBE, size=0), "size must be at least 1"),
        (lambda: ink.render(CUBE, size=10**6), "size must be at most 16384"),
        (lambda: ink.render(CUBE, size=16384), "limit is .* pixels"),
        (lambda: ink.render(CUBE, size=2.5), "whole number"),
        (lambda: ink.render(CUBE, size=(1, 2, 3)), "size must be 2 numbers"),
        (lambda: ink.render(CUBE, samples=0), "samples must be at least 1"),
        (lambda: ink.render(CUBE, samples="best"), "'auto'"),
        (lambda: ink.render(CUBE, size=4096, samples=1024), "over the limit"),
        (lambda: ink.render(CUBE, background=(255, 0, 0)), r"ink\.srgb"),
        (lambda: ink.render(CUBE, size=8, out=np.empty((8, 8, 3), np.uint8)), r"\(8, 8, 4\)"),
        (lambda: ink.render(CUBE, size=8, out=np.empty((8, 8, 4), np.uint8)[::-1]), "contiguous"),
        (lambda: ink.render(CUBE, ink.styles.toon), r"toon\(\)"),
        (lambda: ink.render(CUBE, lights="sun"), "lights must be"),
        (lambda: ink.render(CUBE, lights=[ink.Sun((0, 0, 1))] * 300), "limit is 256"),
        (lambda: ink.Sun((0, 0, 0)), "no direction"),
        (lambda: ink.outlines.hull(width=-1), "hull.width must be at least 0"),
        (lambda: ink.styles.toon() + ink.styles.gooch(), "one surface"),
        (
            lambda: ink.render(ball_on_floor(), ink.styles.per_object({"bal": ink.styles.toon()})),
            "did you mean 'ball'",
        ),
    ],
)
def test_is_refused_by_name(attempt, message):
    with pytest.raises((ValueError, TypeError), match=message):
        attempt()


def test_graphs_past_the_limits_are_refused():
    @ink.shader
    def deep(s):
        x = s.depth
        for _ in range(100_000):
            x = ink.sl.sin(x)
        return x

    with pytest.raises(ValueError, match="too deep"):
        ink.render(CUBE, deep(), size=8)


def test_nan_from_a_shader_is_black_and_stays_in_its_pixel():
    @ink.shader
    def broken(s):
        return (s.depth - s.depth) / (s.depth - s.depth)

    pixels = np.asarray(ink.render(CUBE, broken(), size=32))
    assert pixels[16, 16].tolist() == [0, 0, 0, 255] and pixels[0, 0].tolist() == [255] * 4


@pytest.mark.parametrize("seed", range(12))
def test_degenerate_geometry_and_wild_cameras_give_finite_pictures(seed):
    rng = np.random.default_rng(seed)
    points = rng.integers(-2, 3, (12, 3)) * 10.0 ** rng.integers(-3, 2, (12, 1))
    scene = ink.Scene([ink.Mesh(points, rng.integers(0, 12, (40, 3))), quad()])
    camera = ink.Camera.look_at(
        points[0] * rng.choice([1, 1.001, 50]) + (seed % 2) * rng.normal(size=3),
        rng.normal(size=3),
        fov=rng.choice([0.01, 60, 179]),
        ortho_height=None if seed % 3 else 10.0 ** rng.integers(-3, 3),
    )
    style = ink.styles.toon() + ink.outlines.hull(width=20) + ink.outlines.image()
    size = tuple(rng.integers(1, 100, 2))
    image = ink.render(scene, style, camera=camera, size=size, background=None)
    assert np.isfinite(image.linear).all() and image.linear[..., 3].max() <= 1


BARE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)]


def test_a_texture_on_a_scene_with_no_uvs_is_refused():
    bare = ink.Mesh(*BARE)
    with pytest.raises(ValueError, match="coordinates 'uv'"):
        ink.render(bare, ink.styles.unlit(color=ink.Texture(np.zeros((2, 2, 3)))))


def test_shadows_is_not_a_word():
    with pytest.raises(ValueError, match="True or False"):
        ink.render(ink.shapes.cube(), shadows="false")


def test_a_view_is_saved_only_as_exr(tmp_path):
    with pytest.raises(ValueError, match=r"must end in \.exr"):
        ink.trace(ink.shapes.cube(), size=8).save(tmp_path / "view.png")


def test_colours_out_of_255_are_refused_as_floats_too():
    with pytest.raises(ValueError, match=r"ink\.srgb"):
        ink.Mesh(*BARE, colors=np.full((3, 3), 200.0))


def test_labels_that_a_float_would_merge_are_named():
    with pytest.warns(UserWarning, match="16,777,216"):
        ink.Mesh(*BARE).attach("label", [2**24, 2**24 + 1, 0])


def test_a_material_whose_texture_has_no_uvs_is_named():
    with pytest.warns(UserWarning, match="lacks the coordinates 'uv'"):
        ink.render(ink.Mesh(*BARE, material=ink.Material(texture=np.ones((2, 2)))), size=8)
