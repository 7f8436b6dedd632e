"""Normals, tangents and curvatures that are made from a mesh, as pixels see them."""

import numpy as np
import pytest

import inkcast as ink
from line_tools import CAMERA, bumpy_sphere, placed, quad, soup, welded


def seen(mesh, *names, camera=CAMERA):
    view = ink.trace(mesh, camera=camera, size=128, samples=1)
    return [view[name][view["mask"]] for name in names]


def degrees(first, second):
    return np.degrees(np.arccos((first * second).sum(1).clip(-1, 1)))


@pytest.mark.parametrize("store", [soup, welded])
@pytest.mark.parametrize(
    "mesh",
    [
        ink.shapes.sphere(16, 8),
        ink.shapes.torus(16, 8),
        ink.shapes.cylinder(24),
        ink.shapes.cube(),
        ink.shapes.cone(),
    ],
)
def test_made_normals_are_close_to_the_true_ones(mesh, store):
    (exact,), (made,) = seen(mesh, "normal"), seen(store(mesh), "normal")
    assert degrees(exact, made).max() < 8


def test_a_cube_and_a_coarse_torus_are_judged_apart_in_one_mesh():
    cube, torus = ink.shapes.cube(), ink.shapes.torus(16, 8)
    vertices = np.concatenate([torus.vertices, 0.25 * cube.vertices])
    both = ink.Mesh(vertices, np.concatenate([torus.faces, cube.faces + len(torus.vertices)]))
    (exact,) = seen(ink.Scene(torus).add(cube, placed(0.25)), "normal")
    assert degrees(exact, *seen(both, "normal")).max() < 8


def test_crease_angle_decides_when_it_is_given():
    ball = ink.shapes.sphere(16, 8)
    assert (
        degrees(
            *seen(ink.Mesh(ball.vertices, ball.faces, crease_angle=0), "normal", "face_normal")
        ).max()
        < 0.1
    )
    cube = ink.shapes.cube()
    normal, position = seen(
        ink.Mesh(cube.vertices, cube.faces, crease_angle=180), "normal", "position"
    )
    assert degrees(normal, position / np.linalg.norm(position, axis=1, keepdims=True)).max() < 0.5


@pytest.mark.parametrize("mesh", [ink.shapes.cube(), bumpy_sphere()])
def test_reversed_and_doubled_faces_change_no_normal(mesh):
    mixed = mesh.faces.copy()
    mixed[::2] = mixed[::2, ::-1]
    (clean,) = seen(ink.Mesh(mesh.vertices, mesh.faces), "normal")
    for faces in (mixed, np.concatenate([mesh.faces, mesh.faces[:, ::-1]])):
        assert degrees(clean, *seen(ink.Mesh(mesh.vertices, faces), "normal")).max() < 0.1


def test_zero_normals_are_mended():
    (normal,) = seen(quad(normals=[(0, 0, 1), (0, 0, 0), (0, 0, 1), (0, 0, 0)]), "normal")
    assert normal[:, 2].min() > 0.9999


def test_a_scan_is_smooth_and_a_machined_part_is_not(assets):
    for name, low, high in (("classic/bunny.stl", 0, 0.001), ("classic/fandisk.obj", 0.01, 1)):
        loaded = ink.load(assets / name).meshes[0]
        smooth = ink.Mesh(loaded.vertices, loaded.faces, crease_angle=180)
        (made,), (round_,) = (
            seen(m, "normal", camera=None)
            for m in (ink.Mesh(loaded.vertices, loaded.faces), smooth)
        )
        assert low <= (degrees(made, round_) > 5).mean() <= high


def test_tangents_follow_u():
    tangent, position = seen(ink.shapes.torus(), "tangent", "position")
    around = np.cross((0, 1, 0), position)
    # On the seam of the UVs it is one-sided, and so off by half a segment.
    assert (
        degrees(tangent[:, :3], around / np.linalg.norm(around, axis=1, keepdims=True)).max()
        < 180 / 128
    )


def test_fields_by_pixel_are_in_the_worlds_units():
    scene = ink.Scene().add(ink.shapes.sphere(64), placed(0.5))
    view = ink.trace(scene, camera=CAMERA, size=96)
    fields, mask = ink.pixel_fields(view), view["mask"]
    assert np.isnan(fields["k1"][~mask]).all()
    for name in ("k1", "k2", "radial"):
        assert fields[name][mask] == pytest.approx(2, rel=0.01)
    assert view["principal_curvatures"][mask] == pytest.approx(1, rel=0.01)  # per scene radius
    assert degrees(fields["normal"][mask], view["normal"][mask]).max() < 0.2
    facing = (view["normal"] * view["view"]).sum(2)
    assert (fields["view_dependent"] * facing)[facing > 0.5] == pytest.approx(2, rel=0.03)


def test_the_principal_direction_interpolates():
    direction, position = seen(ink.shapes.torus(), "principal_direction", "position")
    assert np.linalg.norm(direction, axis=1).min() > 0.99
    assert np.abs((direction * np.cross((0, 1, 0), position)).sum(1)).max() < 0.03
