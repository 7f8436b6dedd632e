"""A View's arrays against analytic surfaces."""

import pickle

import numpy as np
import pytest

import inkcast as ink
from inkcast import sl
from render_tools import FRONT, centres, moved, quad


@pytest.mark.parametrize("samples", ["auto", 1, 4])
def test_orthographic_sphere(samples):
    view = ink.trace(ink.shapes.sphere(), camera=FRONT, size=75, samples=samples)
    x, y = centres(75)
    radius = np.hypot(x, y)
    inside = radius < 0.95
    points = np.dstack([x, y, np.sqrt(np.maximum(1 - radius**2, 0))])
    assert view["mask"][radius < 0.995].all() and not view["mask"][radius > 1].any()
    assert np.abs(view["position"] - points)[inside].max() < 3e-3
    assert np.abs(view["normal"] - points)[inside].max() < 3e-3
    assert np.abs(view["depth"] - (5 - points[..., 2]))[inside].max() < 3e-3
    assert np.isposinf(view["depth"][radius > 1]).all()
    assert (view["normal"][radius > 1] == 0).all()
    assert np.abs(view["curvature"][inside] - 1).max() < 0.05


def test_perspective_depth_is_along_the_axis_and_sizes_need_not_fill_tiles():
    camera = ink.Camera.look_at((0, 0, 2), (0, 0, 0), fov=90)
    view = ink.trace(quad(-9, 9, -9, 9), camera=camera, size=(131, 37))
    assert view["depth"].shape == (37, 131)
    np.testing.assert_allclose(view["depth"], 2, rtol=1e-5)
    x, y = np.meshgrid(np.arange(131) + 0.5 - 65.5, 18.5 - np.arange(37) - 0.5)
    np.testing.assert_allclose(view["position"][..., :2], np.dstack([x, y]) * 4 / 37, atol=1e-4)
    np.testing.assert_allclose(view["uv"], np.dstack([x, y]) * 4 / 37 / 18 + 0.5, atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_random_triangles_match_brute_force(seed):
    """Covers culling, instances, mirroring, back faces and a camera inside the scene."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(30, 1, 3)) + 0.5 * rng.normal(size=(30, 3, 3))
    mesh = ink.Mesh(points.reshape(-1, 3), np.arange(90).reshape(-1, 3))
    transforms = [moved(*rng.normal(size=3), scale=(-1, 2, 1)), moved()][: 1 + seed % 2]
    scene = ink.Scene()
    for transform in transforms:
        scene.add(mesh, transform)
    eye = np.array([0, 0, 1.0 if seed < 2 else 9.0])
    view = ink.trace(scene, camera=ink.Camera.look_at(eye, (0, 0, -1), fov=60), size=140)

    placed = np.concatenate([points @ t[:3, :3].T + t[:3, 3] for t in transforms])
    x, y = centres(140, 2 * np.tan(np.radians(30)))
    rays = np.dstack([x, y, -np.ones_like(x)])[:, :, None]
    a, b, start = placed[:, 1] - placed[:, 0], placed[:, 2] - placed[:, 0], eye - placed[:, 0]
    det = (np.cross(rays, b) * a).sum(-1)
    u, v = (np.cross(rays, b) * start).sum(-1) / det, (np.cross(start, a) * rays).sum(-1) / det
    t = (np.cross(start, a) * b).sum(-1) / det
    t = np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0), t, np.inf)
    hit = np.isfinite(t.min(-1))
    same = (view["object_id"] * np.uint32(30) + view["face_id"] == t.argmin(-1)) & hit
    assert (view["mask"] != hit).sum() <= 2 and (hit & ~same).sum() <= 2 and hit.sum() > 1000
    np.testing.assert_allclose(view["depth"][same], t.min(-1)[same], rtol=2e-3)
    assert ((view["face_normal"] * view["view"]).sum(-1)[same] > 0).all()
    assert ((view["face_normal"] * view["normal"]).sum(-1)[same] > 0.999).all()


def test_screen_derivatives_match_differences():
    camera = ink.Camera.look_at((1, 2, 3), (0, 0, 0), fov=10)
    view = ink.trace(quad(-9, 9, -9, 9), camera=camera, size=48)
    for field in (lambda s: s.uv, lambda s: s.position, lambda s: s.view, lambda s: s.depth):
        values = view.evaluate(field).astype(np.float64)
        for axis, derivative in ((1, sl.dFdx), (0, sl.dFdy)):
            ours = view.evaluate(lambda s, f=field, d=derivative: d(f(s)))
            expected = np.gradient(values, axis=axis, edge_order=2)
            assert np.abs(ours - expected).max() < 0.01 * np.abs(expected).max() + 1e-5


def test_per_vertex_interpolates_the_corners_values():
    view = ink.trace(quad(-2, 2, -2, 2), camera=FRONT, size=16)
    np.testing.assert_allclose(
        view.evaluate(lambda s: sl.per_vertex(s.position.x**2)), 4, rtol=1e-5
    )


@pytest.mark.parametrize("domain", ["vertex", "face", "corner"])
def test_attributes_of_each_domain(domain):
    mesh = quad(-2, 2, -2, 2)
    x, y = centres(9)
    rows = {"vertex": mesh.vertices[:, 0], "face": [3, 7], "corner": mesh.vertices[mesh.faces, 0]}
    view = ink.trace(mesh.attach("heat", rows[domain], domain), camera=FRONT, size=9)
    expected = np.where(x > y, 3, 7) if domain == "face" else x
    off_diagonal = np.abs(x - y) > 1e-6
    np.testing.assert_allclose(view["heat"][off_diagonal], expected[off_diagonal], atol=1e-5)


def test_a_view_outlives_edits_and_pickles():
    mesh = ink.shapes.cube()
    view = ink.trace(mesh, size=32)
    before = view.shade()
    mesh.material = ink.Material("#ff0000")
    assert np.array_equal(view.shade(), before)
    assert np.array_equal(pickle.loads(pickle.dumps(view)).shade(), before)
    assert not np.array_equal(ink.render(mesh, size=32), before)
    assert np.asarray(view.show("face_id"))[..., 3].astype(bool).tolist() == view["mask"].tolist()


def test_an_unknown_buffer_names_the_nearest():
    with pytest.raises(KeyError, match="did you mean 'normal'"):
        ink.trace(ink.shapes.cube(), size=8)["normals"]


def test_a_shader_may_return_the_meshs_colours_but_no_alpha_of_its_own():
    view = ink.trace(quad(-2, 2, -2, 2, colors=[(0.1, 0.2, 0.3)] * 4), camera=FRONT, size=4)
    image = view.shade(ink.shader(lambda s: s.color)())
    np.testing.assert_allclose(image.linear[0, 0], (0.1, 0.2, 0.3, 1), rtol=1e-5)
    with pytest.raises(ValueError, match="must be a vec3"):
        view.shade(ink.shader(lambda s: sl.vec4(s.albedo, 0.5))())


def test_an_attribute_named_like_a_buffer_is_offered_beside_it():
    ball = ink.shapes.sphere()
    ball.attach("curvature", np.full(len(ball.vertices), 7.0))
    view = ink.trace(ball, size=32)
    assert view["curvature"][16, 16] == pytest.approx(1, abs=0.01)
    assert view["curvature_"][16, 16] == 7


def test_a_slice_of_a_vector_is_its_components():
    view = ink.trace(ink.shapes.sphere(), size=16)
    assert np.array_equal(view.evaluate(lambda s: s.normal[:0:-1]), view["normal"][..., :0:-1])
