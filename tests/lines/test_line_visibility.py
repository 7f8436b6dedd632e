"""Which parts of lines are seen."""

import numpy as np
import pytest

import inkcast as ink
from line_tools import (
    CAMERA,
    EYE,
    apart,
    blocked,
    bumpy_sphere,
    disc_quad,
    distances,
    length,
    outside,
    placed,
    project,
    quad,
    segments,
)

FRONT = ink.Camera.look_at((0, 0, 8), (0, 0, 0), ortho_height=4)  # 128 pixels to a unit


@pytest.mark.parametrize("kinds", ["crease", ("silhouette", "crease"), ("contour", "crease")])
def test_a_cube_shows_nine_edges_and_hides_three(kinds):
    drawing = ink.lines(ink.shapes.cube(), kinds, camera=CAMERA, hidden=True)
    hidden = segments(drawing, hidden=True, field="points3d")
    assert length(segments(drawing, field="points3d")) == pytest.approx(18, abs=0.02)
    assert length(hidden) == pytest.approx(6, abs=0.02)
    assert (
        distances(np.array([(-1, -1, -1), (0, -1, -1), (-1, 0, -1), (-1, -1, 0)]), hidden).max()
        < 1e-5
    )


def test_a_cube_seen_squarely_is_a_square():
    drawing = ink.lines(ink.shapes.cube(), camera=FRONT)
    corners = np.array([(128, 128), (384, 128), (384, 384), (128, 384)], float)
    assert apart(segments(drawing), np.stack([corners, np.roll(corners, 1, 0)], 1)) < 0.01


@pytest.mark.parametrize("seed", range(4))
def test_seen_and_hidden_agree_with_brute_force(seed):
    """Rough blobs that hide and pierce each other. Only a stroke's last quarter pixel may err."""
    rng = np.random.default_rng(seed)
    blob = bumpy_sphere(24)
    scene, triangles = ink.Scene(), []
    for _ in range(3):
        vertices = 0.7 * (blob.vertices + rng.normal(0, 0.04, blob.vertices.shape)) + rng.uniform(
            -0.6, 0.6, 3
        )
        scene.add(ink.Mesh(vertices, blob.faces))
        triangles.append(vertices[blob.faces])
    drawing = ink.lines(scene, camera=CAMERA, hidden=True, min_length=0)
    wrong = total = 0
    for hidden in (False, True):
        pieces = segments(drawing, hidden=hidden, field="points3d")
        pixels = np.linalg.norm(np.diff(project(pieces), axis=1)[:, 0], axis=1)
        pieces, pixels = pieces[pixels > 0.7], pixels[pixels > 0.7]
        for share in (0.3 / pixels, np.full(len(pixels), 0.5), 1 - 0.3 / pixels):
            points = pieces[:, 0] + share[:, None] * (pieces[:, 1] - pieces[:, 0])
            # What lies within a twentieth of a pixel before a line may hide it or not.
            slack = 1e-7 if hidden else 6e-5
            wrong += (blocked(points, np.concatenate(triangles), slack=slack) != hidden).sum()
            total += len(points)
    assert total > 1500
    assert wrong <= 1  # A line may skim under a face within that slack, and then go deeper.


@pytest.mark.parametrize("half_width", [0.3, 0.004])
def test_a_line_is_split_where_it_passes_behind_even_a_thin_bar(half_width):
    scene = ink.Scene(quad()).add(quad(), placed((half_width, 1.5, 1), (0.123, 0, 1)))
    drawing = ink.lines(scene, "border", camera=FRONT, hidden=True, min_length=0)
    hidden = segments(drawing, hidden=True)
    expected = 256 + 128 * (0.123 + np.array([-half_width, half_width]))
    assert len(hidden) == 2
    assert np.abs(np.sort(hidden[..., 0], axis=1) - expected).max() < 0.25


def test_a_line_is_split_where_it_enters_a_surface():
    slope = ink.Mesh(
        [(-3, -3, -1.1), (3, -3, 0.9), (3, 3, 0.9), (-3, 3, -1.1)], [(0, 1, 2), (0, 2, 3)]
    )
    drawing = ink.lines(ink.Scene([quad(), slope]), "border", camera=FRONT)
    assert segments(drawing)[..., 0].max() == pytest.approx(256 + 128 * 0.3, abs=0.25)


def test_a_box_keeps_its_edges_on_the_floor():
    alone = ink.lines(ink.shapes.cube(), camera=CAMERA)
    scene = ink.Scene(ink.shapes.cube()).add(ink.shapes.plane(), placed(300, (0, -1, 0)))
    standing = ink.lines(scene, ("silhouette", "crease"), camera=CAMERA)
    assert apart(segments(alone), segments(standing)) < 0.25


def test_lines_are_clipped_at_the_frame_and_behind_the_eye():
    eye = np.array([0.2, 0.1, 0.3])
    camera = ink.Camera.look_at(eye, (0, 0, 0), fov=140)
    strokes = ink.lines(ink.shapes.cube(), "crease", camera=camera).strokes
    assert strokes.depths.min() > 0
    assert strokes.points.min() == pytest.approx(0, abs=0.01)
    assert strokes.points.max() == pytest.approx(512, abs=0.01)
    assert np.abs(project(strokes.points3d, eye, fov=140) - strokes.points).max() < 0.01


def test_what_the_near_plane_cuts_off_neither_shows_nor_hides():
    view = placed(1, (0, 0, -5))
    projection = np.diag([0.5, 0.5, -2 / 5, 1])
    projection[2, 3] = -(4.5 + 9.5) / 5
    drawing = ink.lines(
        ink.shapes.cube(), "crease", camera=ink.Camera.from_opengl(view, projection)
    )
    assert drawing.strokes.points3d[:, 2].max() <= 0.5 + 1e-5
    assert length(segments(drawing)) == pytest.approx(4 * 256, abs=1)


@pytest.mark.parametrize("shape", [ink.shapes.torus, ink.shapes.sphere])
@pytest.mark.parametrize("elevation", [5, 17, 40])
def test_coarse_contours_stay_closed_and_nothing_blinks(shape, elevation):
    mesh = shape(16, 8)
    for azimuth in range(0, 360, 10):
        camera = ink.Camera.orbit(azimuth, elevation)
        drawing = ink.lines(mesh, "contour", camera=camera, size=200, pen=ink.Pen(1))
        polygon = ink.lines(mesh, "silhouette", camera=camera, size=200, pen=ink.Pen(1))
        inside, whole = ((~outside(np.asarray(d)[..., 0] < 200)).sum() for d in (drawing, polygon))
        assert inside > 0.88 * whole
        assert len(drawing.strokes) <= (1 if shape is ink.shapes.sphere else 4)
        middles = np.array([stroke.points[len(stroke.points) // 2] for stroke in drawing.strokes])
        assert distances(middles, segments(polygon)).max() < 8


def test_hidden_contours_of_a_smooth_shape_are_behind_it():
    mesh = ink.shapes.trefoil(128, 16)
    drawing = ink.lines(mesh, "contour", camera=CAMERA, hidden=True)
    hidden = segments(drawing, hidden=True, field="points3d").mean(1)
    assert len(hidden) > 50
    assert blocked(hidden, mesh.vertices[mesh.faces].astype(float), EYE).mean() > 0.97


def test_a_cut_out_is_round_and_lines_show_through_its_corners():
    scene = ink.Scene().add(disc_quad(), placed(1, (0, 0, 2))).add(ink.shapes.cube(), placed(0.7))
    drawing = ink.lines(scene, camera=FRONT)
    (border,) = (stroke for stroke in drawing.strokes if stroke.kind == "border")
    assert border.closed
    assert np.abs(np.hypot(*(border.points - 256).T) - 0.8 * 128).max() < 0.25
    behind = segments(drawing, "silhouette")
    assert length(behind) == pytest.approx(8 * 128 * (0.7 - np.sqrt(0.8**2 - 0.7**2)), abs=3)


def test_the_back_of_a_single_sided_face_has_no_lines_and_hides_none():
    wall = quad(material=ink.Material(double_sided=False))
    scene = ink.Scene(quad()).add(wall, placed((-1.5, 1.5, -1), (0, 0, 1)))
    drawing = ink.lines(scene, camera=FRONT)
    assert set(drawing.strokes.object_ids) == {0}
    assert length(segments(drawing)) == pytest.approx(4 * 256)


def test_glass_has_lines_and_hides_none():
    glass = quad(material=ink.Material(opacity=0.3, alpha_mode="blend"))
    scene = ink.Scene(quad()).add(glass, placed(1.5, (0, 0, 1)))
    assert length(segments(ink.lines(scene, camera=FRONT))) == pytest.approx(4 * 256 + 4 * 384)


@pytest.mark.parametrize("kind", ["silhouette", "contour"])
@pytest.mark.parametrize("name", ["koala", "armadillo", "stanford-bunny"])
def test_a_scans_outline_has_no_gaps(assets, name, kind):
    scene = ink.load(assets / f"classic/{name}.obj")
    for azimuth in range(50, 410, 45):
        options = {"camera": ink.Camera.orbit(azimuth, 15, tight=True), "size": (560, 440)}
        inked = (
            np.asarray(ink.lines(scene, (kind, "border"), pen=ink.Pen(3), **options))[..., 0] < 250
        )
        assert not (outside(inked) & ink.trace(scene, samples=1, **options)["mask"]).any()
