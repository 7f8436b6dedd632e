import pickle

import numpy as np
import pytest

import inkcast as ink
from model_files import PYRAMID_FACES as FACES
from model_files import PYRAMID_VERTICES as VERTICES


def test_a_mesh_owns_read_only_copies():
    vertices, faces = VERTICES.astype(np.float32), FACES.astype(np.uint32)
    mesh = ink.Mesh(vertices, faces)
    vertices[:], faces[:] = 0, 0
    for each in (mesh, pickle.loads(pickle.dumps(mesh))):
        np.testing.assert_array_equal(each.vertices, VERTICES)
        np.testing.assert_array_equal(each.faces, FACES)
        assert not each.vertices.flags.writeable


def test_a_far_mesh_keeps_its_shape():
    assert ink.Mesh(VERTICES, FACES).vertices.dtype == np.float32
    np.testing.assert_array_equal(ink.Mesh(VERTICES + 1e8, FACES).vertices - 1e8, VERTICES)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"vertices": np.where(VERTICES == 1.5, np.nan, VERTICES)}, r"vertices\[4\].*NaN"),
        ({"vertices": VERTICES.T}, r"shape \(V, 3\)"),
        ({"faces": FACES + 1}, r"faces\[0\].*5.*out of range"),
        ({"faces": FACES - 1}, r"faces\[1\].*-1"),
        ({"faces": FACES + 0.5}, "whole numbers"),
        ({"faces": []}, "empty"),
        ({"faces": [(0, 1, 2, 3)]}, "triangles"),
        ({"normals": np.ones((7, 3))}, r"normals.*per vertex \(5\)"),
        ({"uvs": np.ones((5, 3))}, "uvs must have 2"),
        ({"colors": [(255, 0, 0)] * 5}, "uint8"),
        ({"material": [ink.Material()] * 2}, "face_materials"),
        ({"face_materials": [0, 0, 0, 0, 0, 1]}, r"face_materials\[5\]"),
        ({"crease_angle": 200}, "crease_angle"),
    ],
)
def test_bad_arrays_are_named(changes, message):
    with pytest.raises(ValueError, match=message):
        ink.Mesh(**{"vertices": VERTICES, "faces": FACES, **changes})


def test_the_domain_follows_the_length():
    mesh = ink.Mesh(VERTICES, FACES)
    for domain, shape in [("vertex", 5), ("face", (6, 3)), ("corner", (6, 3, 2)), ("corner", 18)]:
        assert mesh.attach("data", np.ones(shape)).attributes["data"].domain == domain
    tetrahedron = ink.Mesh(VERTICES[1:], [(0, 1, 2), (0, 1, 3), (0, 2, 3), (1, 2, 3)])
    with pytest.raises(ValueError, match="domain="):
        tetrahedron.attach("data", np.ones(4))


def test_byte_colours_are_srgb_but_their_alpha_is_not():
    mesh = ink.Mesh(VERTICES, FACES, colors=np.full((5, 4), 128, np.uint8))
    np.testing.assert_allclose(mesh.colors[0], [0.21586, 0.21586, 0.21586, 128 / 255], atol=1e-5)


def test_every_edit_raises_the_scenes_version():
    mesh = ink.shapes.cube()
    scene = ink.Scene([mesh])
    versions = [scene.version]
    for edit in (
        lambda: mesh.attach("height", np.arange(8)),
        lambda: setattr(mesh, "material", ink.Material("red")),
        lambda: setattr(mesh, "crease_angle", 10),
        lambda: scene.add(mesh),
    ):
        edit()
        versions.append(scene.version)
    assert versions == sorted(set(versions))


def test_bounds_are_tight_under_any_transform():
    random = np.random.default_rng(1)
    mesh = ink.Mesh([*VERTICES, (99, 99, 99)], FACES)
    scene, points = ink.Scene(), []
    for linear in (random.normal(size=(3, 3)), np.diag([-2, 1, 3])[[1, 2, 0]]):
        shift = random.normal(size=3)
        scene.add(mesh, np.column_stack([linear, shift]))
        points += list(VERTICES @ linear.T + shift)
    np.testing.assert_allclose(scene.bounds, [np.min(points, 0), np.max(points, 0)])
    assert (scene.triangle_count, len(scene.meshes)) == (12, 1)


def test_objects_are_dropped_by_name():
    scene = ink.Scene()
    for name in ("body", "sword.1", "sword.2"):
        scene.add(ink.shapes.cube(), name=name)
    assert scene.without("sword*").names == scene.only("body").names == ("body",)
    assert len(scene.instances) == 3
    with pytest.raises(ValueError, match=r"'shield'.*body"):
        scene.without("shield")


def test_a_transposed_transform_is_named():
    transform = np.eye(4)
    transform[3, 0] = 2
    with pytest.raises(ValueError, match="last column"):
        ink.Scene().add(ink.shapes.cube(), transform)


@pytest.mark.parametrize(
    ("name", "euler", "volume"),
    [
        ("sphere", 2, 4 / 3 * np.pi),
        ("cube", 2, 8),
        ("cylinder", 2, 2 * np.pi * 0.7**2),
        ("cone", 2, 2 / 3 * np.pi),
        ("torus", 0, 2 * np.pi**2 * 0.7 * 0.3**2),
        ("trefoil", 0, None),
    ],
)
def test_shapes_are_closed_and_face_outward(name, euler, volume):
    mesh = getattr(ink.shapes, name)()
    corners = mesh.vertices[mesh.faces].astype(float)
    facing = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    assert len(mesh.vertices) - len(mesh.faces) / 2 == euler
    assert np.einsum("fi,fci->fc", facing, mesh.normals).min() > 0
    assert np.abs(mesh.bounds).max() == pytest.approx(1, abs=1e-3)
    enclosed = np.linalg.det(corners).sum() / 6
    assert enclosed == pytest.approx(volume, rel=0.005) if volume else enclosed > 0


def test_the_mascot_fits_the_unit_box_and_faces_the_front():
    mascot = ink.shapes.mascot()
    assert np.abs(mascot.bounds).max() == pytest.approx(1)
    assert mascot.only("eye").bounds[0, 2] > mascot.only("head").bounds[:, 2].mean()
