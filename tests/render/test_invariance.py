"""What must not change a picture."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import inkcast as ink
from inkcast._core import expr
from inkcast.color import to_srgb
from render_tools import ball_on_floor, mean_error, moved, rgb

STYLE = ink.styles.toon() + ink.outlines.hull() + ink.outlines.image()


def test_strokes_stay_on_an_object_far_from_the_origin():
    near, far = (
        ink.render(ink.Scene().add(ink.shapes.torus(), moved(x, x)), ink.styles.hatching(), size=96)
        for x in (0, 4e6)
    )
    assert mean_error(near, far) < 0.01


@pytest.mark.parametrize(("scale", "shift"), [(0.01, 0), (100, 0), (1e-9, 0), (1e12, 0), (1, 1e7)])
def test_scale_and_position(scale, shift):
    mesh = ink.shapes.trefoil()

    def picture(scale, shift):
        placed = mesh.replace(vertices=mesh.vertices.astype(np.float64) * scale + shift)
        camera = ink.Camera.look_at(np.array([1, 2, 4]) * scale + shift, (shift,) * 3)
        lights = [ink.Sun((1, 1, 1)), ink.PointLight(np.array([-3, 0, 2]) * scale + shift, 0.3)]
        return ink.render(placed, STYLE, camera=camera, lights=lights, size=96)

    assert mean_error(picture(scale, shift), picture(1, 0)) < 0.02


def test_instances_look_like_copies():
    mesh = ink.shapes.torus()
    places = [moved(-1, scale=(1, 2, 0.5)), moved(1, 0.5, scale=(-1, 1, 1))]
    shared, copied = ink.Scene(), ink.Scene()
    for place in places:
        shared.add(mesh, place)
        copied.add(mesh.replace(), place)
    assert (
        mean_error(ink.render(shared, STYLE, size=128), ink.render(copied, STYLE, size=128)) < 0.02
    )


def test_awkward_arrays():
    mesh = ink.shapes.torus()
    v, f = np.array(mesh.vertices), np.array(mesh.faces)
    expected = ink.render(ink.Mesh(v, f), size=48)
    frozen = v.copy()
    frozen.flags.writeable = False
    for vertices, faces in [
        (v[::-1].copy()[::-1], f[::-1].copy()[::-1]),
        (np.asfortranarray(v), np.asfortranarray(f)),
        (np.repeat(v, 2, axis=1)[:, ::2], np.repeat(f, 2, axis=0)[::2]),
        (frozen, f.astype(np.int64)),
        (v.astype(np.float64), f.astype(np.uint16)),
        (v.tolist(), f.tolist()),
    ]:
        assert np.array_equal(ink.render(ink.Mesh(vertices, faces), size=48), expected)
        assert np.array_equal(vertices, v) and np.array_equal(faces, f)


@pytest.mark.parametrize("samples", ["auto", 4])
@pytest.mark.parametrize("background", ["#336699", None])
def test_variants_equal_single_pictures_in_any_order(samples, background):
    rng = np.random.default_rng(0)
    styles = [
        STYLE.replace(
            {
                "edge": rng.uniform(0, 0.5),
                "exponent": rng.uniform(5, 90),
                "bands": int(rng.integers(2, 4)),
                "hull.width": int(rng.integers(0, 2)) * 3,
                "hull.color": rng.uniform(size=3),
            }
        )
        for _ in range(12)
    ]
    scene, options = ball_on_floor(), {"size": (70, 50), "samples": samples}
    many = ink.trace(scene, **options).shade_many(styles, background=background)
    for style, cell in zip(styles[::-1], many[::-1], strict=True):
        assert np.array_equal(ink.render(scene, style, background=background, **options), cell)


def test_large_results_are_written_whole_at_any_alignment():
    view = ink.trace(ink.shapes.torus(), size=(501, 300))
    styles = [STYLE.replace(edge=0.01 * k) for k in range(48)]
    memory = np.full(48 * 300 * 501 * 4 + 16, 7, np.uint8)
    out = view.shade_many(styles, out=memory[12:-4].reshape(48, 300, 501, 4))
    assert np.array_equal(out[-1], view.shade(styles[-1]))
    assert (memory[:12] == 7).all() and (memory[-4:] == 7).all()


def test_bytes_are_the_linear_picture_encoded():
    for background in ("white", None):
        image = ink.render(
            ball_on_floor(), ink.styles.blinn_phong(), size=80, background=background
        )
        exact = 255 * np.dstack([to_srgb(image.linear[..., :3]), image.linear[..., 3]]).clip(0, 1)
        assert np.abs(np.asarray(image) - exact).max() <= 0.57


def test_every_srgb_level_comes_out_as_it_went_in():
    view = ink.trace(ink.shapes.cube(), size=3, samples=1)
    unlit = ink.styles.unlit()
    levels = view.shade_many([unlit.replace(color=ink.srgb(k, k, k)) for k in range(256)])
    assert levels[:, 1, 1, 0].tolist() == list(range(256))


def test_each_simd_target():
    best, *others = expr.simd_targets()
    expected = ink.render(ball_on_floor(), STYLE, size=(90, 70))
    try:
        for target in others:
            expr.use_simd_target(target)
            assert (
                np.abs(
                    rgb(ink.render(ball_on_floor(), STYLE, size=(90, 70))) - rgb(expected)
                ).mean()
                < 0.01
            )
    finally:
        expr.use_simd_target(best)


def picture_from_another_process(tmp_path, **environment):
    code = "import inkcast as k, numpy as n, sys; n.save(sys.argv[1], k.render(k.shapes.trefoil()))"
    path = tmp_path / "picture.npy"
    subprocess.run([sys.executable, "-c", code, path], env=os.environ | environment, check=True)
    return np.load(path)


def test_thread_count_and_packet_width(tmp_path):
    expected = ink.render(ink.shapes.trefoil())
    assert np.array_equal(picture_from_another_process(tmp_path, INKCAST_THREADS="1"), expected)
    for target in expr.simd_targets()[1:]:
        assert (
            mean_error(picture_from_another_process(tmp_path, INKCAST_SIMD=target), expected) < 0.01
        )


def test_threads_share_a_scene_and_a_view():
    scene = ball_on_floor()
    expected = ink.render(ball_on_floor(), STYLE, size=96)
    view = ink.trace(scene, size=96)
    jobs = [lambda: ink.render(scene, STYLE, size=96), lambda: view.shade(STYLE)] * 12
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(each, expected) for each in pool.map(lambda job: job(), jobs))


@pytest.mark.parametrize("width", [1024, 1003])
@pytest.mark.parametrize("shift", [0, 4, 16, 60])
def test_a_streamed_result_is_the_same_wherever_it_lies_in_memory(width, shift):
    view = ink.trace(ball_on_floor(), size=(width, 500))
    styles = [ink.styles.toon(edge=0.04 * k) for k in range(14)]
    size = len(styles) * 500 * width * 4
    memory = np.full(size + 256, 7, np.uint8)
    start = 64 + -memory.ctypes.data % 64 + shift
    out = memory[start : start + size].reshape(len(styles), 500, width, 4)
    view.shade_many(styles, out=out)
    assert (memory[:start] == 7).all() and (memory[start + size :] == 7).all()
    for k in (0, 6, 13):
        assert np.array_equal(out[k], view.shade(styles[k]))
