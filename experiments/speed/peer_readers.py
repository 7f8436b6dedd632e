"""Mesh readers: the fastest that we found for each format."""

import open3d as o3d
import pyvista
from work import mesh_path
from worker import serve


def read_obj(mesh):
    return {"PyVista": lambda step: pyvista.read(mesh_path(mesh, "obj"))}


def read_ply(mesh):
    path = str(mesh_path(mesh, "ply"))
    return {
        "Open3D": lambda step: o3d.io.read_triangle_mesh(path),
        "Open3D tensors": lambda step: o3d.t.io.read_triangle_mesh(path),
    }


if __name__ == "__main__":
    serve([read_obj, read_ply], f"PyVista {pyvista.__version__}, Open3D {o3d.__version__}")
