"""Each kind of line against a closed form, and the same lines from the same shape."""

import pickle

import numpy as np
import pytest

import inkcast as ink
from inkcast._core.lines import KINDS
from line_tools import (
    CAMERA,
    EYE,
    apart,
    bumpy_sphere,
    grid,
    l_solid,
    length,
    placed,
    project,
    quad,
    segments,
    soup,
    welded,
)

ABOVE = ink.Camera.look_at((0, 0, 5), (0, 0, 0), ortho_height=2.2)
SPREAD = 0.25


def bump(x, y):
    return 0.3 * np.exp(-(x**2 + y**2) / (2 * SPREAD**2))


def ripple(x, y):
    return 0.05 * np.cos(3 * np.pi * x)


@pytest.mark.parametrize("kind", ["contour", "silhouette"])
def test_a_spheres_outline_is_the_exact_circle(kind):
    (stroke,) = ink.lines(ink.shapes.sphere(), kind, camera=CAMERA, size=1024).strokes
    radius = 512 / np.sqrt(EYE @ EYE - 1) / np.tan(np.radians(17.5))
    assert stroke.closed
    assert stroke.kind == kind
    assert np.abs(np.hypot(*(stroke.points - 512).T) - radius).max() < 0.25
    assert stroke.length == pytest.approx(2 * np.pi * radius, rel=1e-3)


@pytest.mark.parametrize(
    "mesh", [ink.shapes.sphere(), ink.shapes.sphere(24), ink.shapes.cylinder(), ink.shapes.cube()]
)
def test_even_curvature_has_no_features(mesh):
    assert len(ink.lines(mesh, ("suggestive", "ridge", "valley"), camera=CAMERA).strokes) == 0


def test_a_torus_has_its_analytic_curvatures():
    mesh = ink.shapes.torus(256, 128)
    fields = ink.vertex_fields(mesh, camera=CAMERA)
    p = mesh.vertices.astype(float)
    reach = np.hypot(p[:, 0], p[:, 2])
    round_axis = np.cross((0, 1, 0), p) / reach[:, None]
    normal = (p - 0.7 * p * (1, 0, 1) / reach[:, None]) / 0.3
    k2 = (reach - 0.7) / 0.3 / reach
    assert fields["k1"] == pytest.approx(1 / 0.3, rel=0.01)
    assert fields["k2"] == pytest.approx(k2, abs=0.03)
    assert np.abs((fields["e2"] * round_axis).sum(1)).min() > 0.999

    view = (EYE - p) / np.linalg.norm(EYE - p, axis=1, keepdims=True)
    cosine = (normal * view).sum(1)
    b = (view * round_axis).sum(1) ** 2 / (1 - cosine**2)
    sound = (np.abs(cosine) < 0.95) & (np.abs(cosine) > 0.2)
    assert fields["radial"][sound] == pytest.approx(((1 - b) / 0.3 + b * k2)[sound], abs=0.05)
    w = np.sqrt(np.stack([1 - b, b], axis=1).clip(0))[sound]
    unproject = (
        np.eye(2) + (1 / np.abs(cosine[sound]) - 1)[:, None, None] * w[:, :, None] * w[:, None]
    )
    shape = np.stack([np.full(len(w), 1 / 0.3), k2[sound]], axis=1)[:, :, None]
    assert fields["view_dependent"][sound] == pytest.approx(
        np.linalg.norm(shape * unproject, 2, axis=(1, 2)), rel=0.02
    )


def torus_radial(p):
    """N.V and the radial curvature, times sin², of the default torus."""
    reach = np.hypot(p[:, 0], p[:, 2])[:, None]
    normal = p - 0.7 * p * (1, 0, 1) / reach
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)
    view = (EYE - p) / np.linalg.norm(EYE - p, axis=1, keepdims=True)
    round_axis = np.cross((0, 1, 0), p) / reach
    a, b = (view * np.cross(normal, round_axis)).sum(1), (view * round_axis).sum(1)
    return (normal * view).sum(1), a**2 / 0.3 + b**2 * (reach[:, 0] - 0.7) / 0.3 / reach[:, 0]


def test_a_torus_has_its_analytic_lines():
    drawing = ink.lines(
        ink.shapes.torus(256, 128),
        ("contour", "suggestive"),
        camera=CAMERA,
        thresholds={"suggestive": 0},
    )
    assert (
        np.abs(torus_radial(segments(drawing, "contour", field="points3d")[:, 0])[0]).max() < 0.005
    )
    suggestive = segments(drawing, "suggestive", field="points3d")
    cosine, radial = torus_radial(suggestive[:, 0])
    assert length(suggestive) > 0.5
    assert np.abs(radial).max() < 0.03
    assert cosine.min() > -0.01


def test_a_bump_has_its_analytic_curvatures():
    mesh = grid(bump, 200)
    fields = ink.vertex_fields(mesh, camera=ABOVE, smoothing=0)
    r = np.hypot(*mesh.vertices[:, :2].T)

    def meridian(r):
        z = bump(r, 0)
        return -z * (r**2 / SPREAD**2 - 1) / SPREAD**2 / (1 + (z * r / SPREAD**2) ** 2) ** 1.5

    stretch = np.hypot(1, bump(r, 0) * r / SPREAD**2)
    parallel = bump(r, 0) / SPREAD**2 / stretch
    assert fields["k1"] + fields["k2"] == pytest.approx(meridian(r) + parallel, abs=0.15)
    flank = (r > 0.1) & (r < 0.7)
    assert fields["radial"][flank] == pytest.approx(meridian(r)[flank], abs=0.05)
    # Seen from above, the way to the eye is uphill.
    slope = (meridian(r - 1e-4) - meridian(r + 1e-4)) / 2e-4 / stretch
    assert fields["radial_derivative"][flank] == pytest.approx(slope[flank], abs=1)


def test_a_bumps_suggestive_contour_is_its_ring_of_inflection():
    (ring,) = ink.lines(grid(bump), "suggestive", camera=ABOVE).strokes
    assert ring.closed
    assert np.hypot(*ring.points3d[:, :2].T) == pytest.approx(SPREAD, abs=0.005)
    assert 0 < ring.strengths.min() <= ring.strengths.max() < 1


@pytest.mark.parametrize(
    ("kind", "places"),
    [("ridge", [-2, 0, 2]), ("valley", [-1, 1]), ("apparent_ridge", [-2, -1, 0, 1, 2])],
)
def test_a_ripples_crests_and_troughs(kind, places):
    drawing = ink.lines(grid(ripple, 125), kind, camera=ABOVE, thresholds={kind: 0.002})
    inner = [s for s in drawing.strokes if np.abs(s.points3d[:, 0]).max() < 0.9]
    assert sorted(3 * s.points3d[:, 0].mean() for s in inner) == pytest.approx(places, abs=0.01)
    assert all(np.ptp(s.points3d[:, 1]) > 1.9 for s in inner)
    assert len(ink.lines(grid(ripple, 125), kind, camera=ABOVE, thresholds={kind: 1}).strokes) == 0


def test_smoothing_quietens_a_noisy_scan():
    mesh = grid(bump)
    noise = np.random.default_rng(0).normal(0, 3e-4, mesh.vertices.shape)
    noisy = ink.Mesh(mesh.vertices + noise, mesh.faces)
    exact = ink.vertex_fields(mesh, smoothing=0)
    errors = [
        np.std(f["k1"] + f["k2"] - exact["k1"] - exact["k2"])
        for f in (ink.vertex_fields(noisy, smoothing=passes) for passes in (0, 8))
    ]
    assert errors[1] < errors[0] / 3


def test_isophotes_of_a_sphere_are_circles_about_the_light():
    light = np.array([0.6, 0, 0.8])
    drawing = ink.lines(
        ink.shapes.sphere(), "isophote", camera=CAMERA, light=light, levels=(0.6, 0.9)
    )
    assert sorted(round(float(np.mean(s.points3d @ light)), 3) for s in drawing.strokes) == [
        0.6,
        0.9,
    ]


@pytest.mark.parametrize("one_mesh", [False, True])
def test_two_spheres_intersect_in_a_circle(one_mesh):
    ball = ink.shapes.sphere(64)
    scene = ink.Scene(ball).add(ball, placed(1, (1, 0, 0)))
    if one_mesh:
        vertices = np.concatenate([ball.vertices, ball.vertices + np.array([1, 0, 0])])
        scene = ink.Mesh(vertices, np.concatenate([ball.faces, ball.faces + len(ball.vertices)]))
    drawing = ink.lines(scene, "intersection", camera=CAMERA, hidden=True)
    assert drawing.strokes.points3d[:, 0] == pytest.approx(0.5, abs=0.005)
    parts = [length(segments(drawing, hidden=hidden, field="points3d")) for hidden in (False, True)]
    assert min(parts) > 1
    assert sum(parts) == pytest.approx(np.pi * np.sqrt(3), rel=0.01)
    assert len(ink.lines(ball, "intersection").strokes) == 0


def test_material_lines_and_borders():
    mesh = quad(material=[ink.Material("red"), ink.Material("blue")], face_materials=[0, 1])
    drawing = ink.lines(mesh, ("material", "border", "silhouette", "crease"), camera=CAMERA)
    assert length(segments(drawing, "material", field="points3d")) == pytest.approx(np.sqrt(8))
    assert length(segments(drawing, "border", field="points3d")) == pytest.approx(8)
    assert len(drawing.strokes) == 2


def test_crease_angle_is_the_bend():
    prism = ink.shapes.cylinder(8)
    lengths = [
        ink.lines(prism, "crease", camera=CAMERA, crease_angle=a, hidden=True).strokes
        for a in (44, 46, 91)
    ]
    upright = [sum(np.abs(np.diff(s.points3d[:, 1])).sum() for s in strokes) for strokes in lengths]
    assert upright == pytest.approx([16, 0, 0], abs=0.05)
    assert len(lengths[1]) > len(lengths[2]) == 0


def test_soup_seams_and_welded_meshes_have_the_same_lines():
    mesh = bumpy_sphere()
    loose = soup(mesh)
    jitter = np.random.default_rng(1).uniform(-5e-7, 5e-7, loose.vertices.shape)
    first, *others = (
        ink.lines(each, KINDS, camera=CAMERA)
        for each in (mesh, loose, ink.Mesh(loose.vertices + jitter, loose.faces))
    )
    for other in others:
        assert "border" not in other.strokes.kinds
        assert apart(segments(first), segments(other)) < 0.3
    ball = ink.shapes.sphere(32)
    for each in (ball, soup(ball), welded(ball)):
        assert [s.kind for s in ink.lines(each, camera=CAMERA).strokes] == ["silhouette"]


@pytest.mark.parametrize("kind", KINDS)
def test_lines_do_not_depend_on_scale_or_position(kind):
    blob = bumpy_sphere()
    materials = [ink.Material("red"), ink.Material("blue")]
    pictures = []
    for scale, offset in ((1, 0), (0.01, 0), (100, 0), (3, 5000)):
        vertices = blob.vertices.astype(float) * scale + offset
        mesh = ink.Mesh(
            vertices,
            blob.faces,
            material=materials,
            face_materials=np.arange(len(blob.faces)) // 700 % 2,
        )
        scene = ink.Scene(mesh).add(quad(), placed(1.2 * scale, (offset,) * 3))
        camera = ink.Camera.look_at(EYE * scale + offset, (offset,) * 3, fov=35)
        thresholds = {"ridge": 0.02, "valley": 0.02, "apparent_ridge": 0.01}
        pictures.append(
            segments(ink.lines(scene, kind, camera=camera, crease_angle=20, thresholds=thresholds))
        )
    assert length(pictures[0]) > 20
    assert max(apart(pictures[0], other) for other in pictures[1:]) < 0.3


@pytest.mark.parametrize("kinds", [("silhouette", "crease"), ("contour", "crease", "suggestive")])
@pytest.mark.parametrize("make", [l_solid, bumpy_sphere])
def test_a_mirrored_solid_has_mirrored_lines(make, kinds):
    plain = segments(ink.lines(make(), kinds, camera=CAMERA))
    scene = ink.Scene().add(make(), placed((-1, 1, 1)))
    mirrored = ink.lines(
        scene, kinds, camera=ink.Camera.look_at(EYE * (-1, 1, 1), (0, 0, 0), fov=35)
    )
    assert apart(plain, segments(mirrored) * (-1, 1) + (512, 0)) < 0.3


def test_a_stretched_instance_has_the_lines_of_the_stretched_mesh():
    blob, stretch = bumpy_sphere(), (1.3, 0.5, 0.9)
    kinds = ("contour", "crease", "suggestive", "isophote")
    scene = ink.Scene().add(blob, placed(stretch)).add(blob, placed(0.1))
    baked = ink.Mesh(blob.vertices * stretch, blob.faces)
    for kind in kinds[:3]:
        first, second = (
            segments(ink.lines(each, kind, camera=CAMERA, crease_angle=25))
            for each in (scene, baked)
        )
        assert apart(first, second) < 0.3


@pytest.mark.parametrize("reverse", [slice(None, None, 2), slice(None)])
@pytest.mark.parametrize("make", [ink.shapes.cube, bumpy_sphere])
def test_winding_does_not_matter(make, reverse):
    mesh = make()
    faces = mesh.faces.copy()
    faces[reverse] = faces[reverse, ::-1]
    for kinds in (("silhouette", "crease", "border"), ("contour", "suggestive", "valley")):
        clean, mixed = (
            ink.lines(each, kinds, camera=CAMERA) for each in (mesh, ink.Mesh(mesh.vertices, faces))
        )
        assert apart(segments(clean), segments(mixed)) < 0.3


@pytest.mark.parametrize("back", [[(2, 1, 0), (3, 2, 0)], [(3, 2, 1), (3, 1, 0)]])
def test_coincident_quads_have_one_outline(back):
    front = quad()
    mesh = ink.Mesh(front.vertices, np.concatenate([front.faces, back]))
    assert length(segments(ink.lines(mesh, camera=CAMERA), field="points3d")) == pytest.approx(
        8, abs=0.01
    )


def test_degenerate_faces_add_no_lines():
    cube = ink.shapes.cube()
    a, b, c = cube.faces[0]
    vertices = np.concatenate([cube.vertices, [(cube.vertices[a] + cube.vertices[c]) / 2]])
    mended = [(a, b, 8), (8, b, c), (a, 8, c), (a, a, b), (c, c, c), cube.faces[5]]
    drawing = ink.lines(ink.Mesh(vertices, np.concatenate([cube.faces[1:], mended])), camera=CAMERA)
    assert apart(segments(drawing), segments(ink.lines(cube, camera=CAMERA))) < 0.01


def test_where_three_faces_meet_is_a_crease():
    vertices = [(0, -1, 0), (0, 1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, -1)]
    drawing = ink.lines(ink.Mesh(vertices, [(0, 1, 2), (1, 0, 3), (0, 1, 4)]), camera=CAMERA)
    assert length(segments(drawing, "crease", field="points3d")) == pytest.approx(2)


@pytest.mark.parametrize("seed", range(20))
def test_any_triangles_give_finite_strokes(seed):
    rng = np.random.default_rng(seed)
    vertices = rng.integers(-2, 3, (12, 3)) / 2
    mesh = ink.Mesh(vertices, rng.integers(0, 12, (rng.integers(2, 60), 3)))
    camera = ink.Camera.look_at(rng.normal(0, 1.5, 3), (0, 0, 0), fov=70)
    for kinds in (KINDS, KINDS[1:]):
        strokes = ink.lines(mesh, kinds, camera=camera, size=64, hidden=True).strokes
        assert all(np.isfinite(a).all() for name, a in strokes.arrays().items() if name != "kinds")
        assert (np.abs(strokes.points - 32) < 32.1).all()


def test_strokes_say_where_they_lie():
    mesh = bumpy_sphere()
    scene = ink.Scene().add(quad(), placed(0.1, (0, 0, -3))).add(mesh)
    strokes = pickle.loads(
        pickle.dumps(ink.lines(scene, ("contour", "suggestive"), camera=CAMERA).strokes)
    )
    assert set(strokes.object_ids) == {1}
    assert np.abs(project(strokes.points3d) - strokes.points).max() < 0.01
    corners = mesh.vertices[mesh.faces[strokes.faces]].astype(float)
    weights = np.linalg.solve(corners.transpose(0, 2, 1), strokes.points3d[..., None])[..., 0]
    assert weights.min() > -1e-3
    assert weights.sum(1) == pytest.approx(1, abs=1e-4)
    assert np.array_equal(strokes[-1].points, strokes.points[strokes.starts[-2] :])


def test_a_scan_has_few_long_contours(assets):
    strokes = ink.lines(
        ink.load(assets / "classic/stanford-bunny.obj"), "contour", size=1024
    ).strokes
    lengths = np.sort([stroke.length for stroke in strokes])
    assert lengths.min() > 2
    assert lengths[-20:].sum() > 0.85 * lengths.sum()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": "sugestive"}, "did you mean 'suggestive'"),
        ({"kinds": 3}, "kinds cannot hold 3"),
        ({"thresholds": {"crease": 1}}, "thresholds cannot hold 'crease'"),
        ({"crease_angle": 200}, "crease_angle"),
        ({"smoothing": 10**6}, "smoothing"),
        ({"levels": [2]}, "levels"),
        ({"light": (0, 0, 0)}, "direction"),
        ({"min_length": float("nan")}, "min_length"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        ink.lines(ink.shapes.cube(), **options)
