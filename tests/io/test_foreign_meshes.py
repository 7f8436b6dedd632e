import numpy as np
import pytest
import trimesh
from PIL import Image

import inkcast as ink
from inkcast.scene.scene import as_scene
from model_files import PYRAMID_FACES as FACES
from model_files import PYRAMID_POLYGONS, QUAD_FACES, QUAD_UVS, QUAD_VERTICES
from model_files import PYRAMID_VERTICES as VERTICES

GREEN = np.array([0, 200, 0], np.uint8)
RED_OVER_BLUE = np.array([[(255, 0, 0)] * 2, [(0, 0, 255)] * 2], np.uint8)


def assert_is_green_pyramid(foreign):
    (mesh,) = as_scene(foreign).meshes
    np.testing.assert_array_equal(mesh.vertices, VERTICES)
    np.testing.assert_array_equal(mesh.faces, FACES)
    np.testing.assert_allclose(mesh.colors[0], (*ink.srgb(*GREEN), 1), atol=1e-6)
    return mesh


@pytest.fixture
def textured_obj(tmp_path):
    Image.fromarray(RED_OVER_BLUE).save(tmp_path / "a.png")
    (tmp_path / "a.mtl").write_text("newmtl a\nmap_Kd a.png\n")
    lines = [f"v {x} {y} 0\nvt {x} {y}" for x, y in QUAD_UVS]
    text = "\n".join(["mtllib a.mtl", "usemtl a", *lines, "f 1/1 2/2 3/3", "f 1/1 3/3 4/4\n"])
    (tmp_path / "a.obj").write_text(text)
    return str(tmp_path / "a.obj")


def assert_is_red_on_top(foreign):
    (mesh,) = as_scene(foreign).meshes
    top = mesh.vertices[mesh.faces][..., 1] == 1
    v = mesh.attributes["uv"].per_corner(mesh.faces)[top][0, 1]
    material = mesh.materials[0 if mesh.face_materials is None else mesh.face_materials[0]]
    assert material.texture.pixels[0 if v == 1 else -1, 0].tolist() == [255, 0, 0, 255]


def test_trimesh(textured_obj):
    for colors in ("vertex_colors", "face_colors"):
        assert_is_green_pyramid(trimesh.Trimesh(VERTICES, FACES, **{colors: GREEN}))
    assert_is_red_on_top(trimesh.load(textured_obj))


def test_trimesh_scenes_keep_their_instances():
    foreign = trimesh.Scene()
    foreign.add_geometry(trimesh.Trimesh(QUAD_VERTICES, QUAD_FACES), geom_name="quad")
    foreign.graph.update("copy", geometry="quad", translation=(0, 0, 3))
    scene = as_scene(foreign)
    assert (len(scene.meshes), scene.triangle_count) == (1, 4)
    np.testing.assert_array_equal(scene.bounds, foreign.bounds)


@pytest.mark.parametrize("grey", [np.float32(0.2), np.uint8(51)])
def test_trimesh_keeps_colours_beside_a_material(grey):
    foreign = trimesh.Trimesh(QUAD_VERTICES, QUAD_FACES, process=False)
    foreign.visual = trimesh.visual.TextureVisuals(material=trimesh.visual.material.PBRMaterial())
    foreign.visual.vertex_attributes["color"] = np.full((4, 3), grey)
    colors = as_scene(foreign).meshes[0].attributes["color"].values
    assert np.allclose(colors, (0.2, 0.2, 0.2, 1))


def test_open3d(textured_obj):
    o3d = pytest.importorskip("open3d")
    vectors = o3d.utility.Vector3dVector
    mesh = o3d.geometry.TriangleMesh(vectors(VERTICES), o3d.utility.Vector3iVector(FACES))
    mesh.paint_uniform_color(GREEN / 255)
    assert_is_green_pyramid(mesh)
    assert_is_green_pyramid(o3d.t.geometry.TriangleMesh.from_legacy(mesh))
    assert_is_red_on_top(o3d.io.read_triangle_mesh(textured_obj))
    tensors = o3d.t.io.read_triangle_mesh(textured_obj)
    tensors.material.set_default_properties()
    tensors.material.texture_maps["albedo"] = o3d.t.io.read_image(textured_obj[:-3] + "png")
    assert_is_red_on_top(tensors)


def test_pyvista():
    pv = pytest.importorskip("pyvista")
    surface = pv.PolyData.from_irregular_faces(VERTICES, PYRAMID_POLYGONS)
    surface.point_data["RGB"] = np.tile(GREEN, (5, 1))
    surface.cell_data["label"] = np.arange(5)
    mesh = assert_is_green_pyramid(surface)
    assert mesh.attributes["label"].values.ravel().tolist() == [0, 1, 1, 2, 3, 4]
    blocks = pv.MultiBlock([pv.ImageData(dimensions=(2, 2, 2)), pv.Plane(i_resolution=1)])
    assert as_scene(blocks).triangle_count == 12 + 20


def test_anything_else_is_refused():
    with pytest.raises(TypeError, match=r"ink\.Mesh\(vertices, faces\)"):
        as_scene((VERTICES, FACES))
