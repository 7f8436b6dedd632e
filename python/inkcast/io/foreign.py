"""Other libraries' meshes, known by their classes' names so that none of them is imported."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from inkcast.color import to_linear
from inkcast.io import geometry
from inkcast.scene.material import Material
from inkcast.scene.mesh import Attribute, Mesh
from inkcast.scene.scene import Scene


def _colors(values: Any, domain: str) -> Attribute:
    return Attribute(geometry.display_colors(np.asarray(values)), domain)


def _extras(data: Any, domain: str, count: int) -> dict[str, Attribute]:
    """The numeric arrays of a mapping that have a row for each of `count` things."""
    attributes = {}
    for name, values in data.items():
        array = np.asarray(values)
        if array.dtype.kind in "buif" and array.shape[:1] == (count,):
            attributes.update(geometry.extra_attributes(str(name), array, domain))
    return attributes


def _trimesh_material(material: Any) -> Material:
    name = getattr(material, "name", None) or ""
    if not hasattr(material, "baseColorFactor"):
        if material.image is not None:
            return Material(texture=material.image, name=name)
        return Material(material.diffuse[:3], name=name, opacity=material.diffuse[3] / 255)
    # trimesh keeps glTF's linear factors, scaled to bytes.
    factor = np.ones(4) if material.baseColorFactor is None else material.baseColorFactor / 255
    maps = {"normal": material.normalTexture, "emission": material.emissiveTexture}
    return Material(
        factor[:3],
        material.baseColorTexture,
        name=name,
        opacity=factor[3],
        alpha_mode=(material.alphaMode or "opaque").lower(),
        alpha_cutoff=0.5 if material.alphaCutoff is None else material.alphaCutoff,
        emission=(0, 0, 0) if material.emissiveFactor is None else material.emissiveFactor,
        maps={use: image for use, image in maps.items() if image is not None},
    )


def _from_trimesh(mesh: Any) -> Mesh:
    attributes = {
        **_extras(mesh.face_attributes, "face", len(mesh.faces)),
        **_extras(mesh.vertex_attributes, "vertex", len(mesh.vertices)),
    }
    # The cached vertex normals may be a file's or trimesh's own, which round off every corner.
    # A file's normals come with vertices split at the hard edges, so only then are they taken.
    if "vertex_normals" in mesh._cache and not mesh.is_watertight:
        attributes["normal"] = Attribute(geometry.finite(np.asarray(mesh.vertex_normals)))
    visual, materials, choices = mesh.visual, None, None
    if visual.kind in ("vertex", "face"):
        attributes["color"] = _colors(getattr(visual, f"{visual.kind}_colors"), visual.kind)
    elif visual.kind == "texture":
        if visual.uv is not None and len(visual.uv) == len(mesh.vertices):
            attributes["uv"] = Attribute(geometry.finite(visual.uv[:, :2]))
        if "color" in visual.vertex_attributes:  # A glTF's, which are linear at any depth.
            colors = np.asarray(visual.vertex_attributes["color"])
            full = np.iinfo(colors.dtype).max if colors.dtype.kind == "u" else 1
            attributes["color"] = Attribute(colors / full)
        several = getattr(visual.material, "materials", [visual.material])
        materials = [_trimesh_material(material) for material in several]
        choices = visual.face_materials if len(materials) > 1 else None
    return Mesh(
        mesh.vertices, mesh.faces, material=materials, face_materials=choices, attributes=attributes
    )


def _from_trimesh_scene(foreign: Any) -> Scene:
    shapes = foreign.geometry.items()
    meshes = {name: _from_trimesh(mesh) for name, mesh in shapes if len(getattr(mesh, "faces", ()))}
    scene = Scene()
    for node in foreign.graph.nodes_geometry:
        transform, name = foreign.graph[node]
        if name in meshes:
            geometry.place(scene, meshes[name], np.asarray(transform), str(node))
    return scene


def _from_open3d(mesh: Any) -> Mesh:
    attributes = {}
    if mesh.has_vertex_normals():
        attributes["normal"] = Attribute(geometry.finite(np.asarray(mesh.vertex_normals)))
    if mesh.has_vertex_colors():
        attributes["color"] = _colors(mesh.vertex_colors, "vertex")
    materials, choices = None, None
    if mesh.has_triangle_uvs():
        attributes["uv"] = Attribute(np.asarray(mesh.triangle_uvs), "corner")
        if len(mesh.textures):
            # This class keeps its images bottom row first.
            materials = [
                Material(texture=None if image.is_empty() else np.asarray(image)[::-1])
                for image in mesh.textures
            ]
            choices = np.zeros(len(mesh.triangles), int)
            if len(mesh.triangle_material_ids) == len(choices):
                choices = np.asarray(mesh.triangle_material_ids).clip(0, len(materials) - 1)
    return Mesh(
        np.asarray(mesh.vertices),
        np.asarray(mesh.triangles),
        material=materials,
        face_materials=choices,
        attributes=attributes,
    )


def _from_open3d_tensors(mesh: Any) -> Mesh:
    vertex = {name: values.cpu().numpy() for name, values in mesh.vertex.items()}
    face = {name: values.cpu().numpy() for name, values in mesh.triangle.items()}
    vertices, faces = vertex.pop("positions", np.zeros((0, 3))), face.pop("indices", ())
    attributes = {}
    for data, domain in ((face, "face"), (vertex, "vertex")):
        if "colors" in data:
            attributes["color"] = _colors(data.pop("colors"), domain)
        if "texture_uvs" in data:
            uvs = data.pop("texture_uvs")
            attributes["uv"] = Attribute(uvs, "corner" if uvs.ndim == 3 else domain)
    face.pop("normals", None)
    if "normals" in vertex:
        attributes["normal"] = Attribute(geometry.finite(vertex.pop("normals")))
    attributes |= _extras(face, "face", len(faces)) | _extras(vertex, "vertex", len(vertices))
    material = None
    if mesh.material.is_valid() and "albedo" in mesh.material.texture_maps:
        material = Material(texture=mesh.material.texture_maps["albedo"].as_tensor().cpu().numpy())
    elif mesh.material.is_valid() and "base_color" in mesh.material.vector_properties:
        material = Material(to_linear(mesh.material.vector_properties["base_color"][:3]))
    return Mesh(vertices, faces, material=material, attributes=attributes)


def _is_pyvista_color(name: str, values: Any) -> bool:
    is_named = name.lower() in ("rgb", "rgba", "color", "colors", "colour", "colours")
    return values.shape[1:] in ((3,), (4,)) and (is_named or values.dtype == np.uint8)


def _from_pyvista(data: Any) -> Mesh:
    # Some releases warn of a new default algorithm, and either will do.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        surface = data if hasattr(data, "strips") else data.extract_surface()
    if surface.n_strips:
        surface = surface.triangulate()
    cells = surface.GetPolys()
    sizes = np.diff(np.asarray(cells.GetOffsetsArray()))
    points = np.asarray(surface.points)
    polygons = geometry.Polygons(points, sizes, np.asarray(cells.GetConnectivityArray()))
    first = surface.n_verts + surface.n_lines  # cell data counts these before the polygons

    vertex = {name: np.asarray(values) for name, values in surface.point_data.items()}
    face = {
        name: polygons.from_polygons(np.asarray(values)[first : first + len(sizes)])
        for name, values in surface.cell_data.items()
    }
    attributes = {}
    for arrays, domain in ((face, "face"), (vertex, "vertex")):
        name = next((name for name in arrays if _is_pyvista_color(name, arrays[name])), None)
        if name is not None:
            attributes["color"] = _colors(arrays.pop(name), domain)
    if surface.point_data.active_normals is not None:
        attributes["normal"] = Attribute(geometry.finite(surface.point_data.active_normals))
    if surface.active_texture_coordinates is not None:
        attributes["uv"] = Attribute(surface.active_texture_coordinates[:, :2])
    extras = _extras(face, "face", len(polygons.faces)) | _extras(vertex, "vertex", len(points))
    return Mesh(points, polygons.faces, attributes=extras | attributes)


def from_foreign(value: Any) -> Scene:
    """The scene of a trimesh, Open3D or PyVista object."""
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(value).__mro__}
    if ("trimesh", "Trimesh") in kinds:
        return Scene(_from_trimesh(value))
    if ("trimesh", "Scene") in kinds:
        return _from_trimesh_scene(value)
    if ("open3d", "TriangleMesh") in kinds:
        return Scene(
            _from_open3d_tensors(value) if hasattr(value, "vertex") else _from_open3d(value)
        )
    if ("pyvista", "MultiBlock") in kinds:
        return Scene([from_foreign(block) for block in value if block is not None])
    if ("pyvista", "DataSet") in kinds:
        return Scene(_from_pyvista(value))
    raise TypeError(
        "a scene must be an ink.Scene, an ink.Mesh, a path, or a trimesh, Open3D or PyVista mesh "
        f"with faces; got {type(value).__name__}. For arrays, use ink.Mesh(vertices, faces)"
    )
