"""Make the three meshes from the folder of models. Runs in the Open3D environment."""

import sys
from pathlib import Path

import numpy as np
import open3d as o3d
from work import mesh_path


def read_positions(path):
    """An OBJ file's triangles, in its own order and not split at texture seams."""
    lines = [line.split() for line in path.read_text().splitlines()]
    vertices = [[float(x) for x in line[1:4]] for line in lines if line[:1] == ["v"]]
    faces = [
        [int(x.partition("/")[0]) - 1 for x in line[1:]] for line in lines if line[:1] == ["f"]
    ]
    mesh = o3d.geometry.TriangleMesh(
        o3d.utility.Vector3dVector(vertices), o3d.utility.Vector3iVector(faces)
    )
    return mesh.remove_unreferenced_vertices()


def write_files(name, vertices, faces):
    """Positions and triangles alone, as text OBJ and as binary PLY."""
    with mesh_path(name, "obj").open("w") as file:
        np.savetxt(file, vertices, "v %.7f %.7f %.7f")
        np.savetxt(file, faces + 1, "f %d %d %d")
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(vertices)}",
        *(f"property float {axis}" for axis in "xyz"),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    lists = np.insert(faces.view(np.uint8), 0, 3, axis=1)
    mesh_path(name, "ply").write_bytes(
        "\n".join(header).encode() + vertices.tobytes() + lists.tobytes()
    )


def save(name, mesh):
    """Centre the mesh and give it unit radius."""
    vertices = np.asarray(mesh.vertices) - mesh.get_axis_aligned_bounding_box().get_center()
    vertices = (vertices / np.linalg.norm(vertices, axis=1).max()).astype(np.float32)
    faces = np.array(mesh.triangles, np.int32)
    normals = np.array(mesh.compute_vertex_normals().vertex_normals, np.float32)
    mesh_path(name, "npz").parent.mkdir(parents=True, exist_ok=True)
    np.savez(mesh_path(name, "npz"), vertices=vertices, faces=faces, normals=normals)
    write_files(name, vertices, faces)
    print(f"{name}: {len(faces):,} triangles")


if __name__ == "__main__":
    classic = Path(sys.argv[1], "classic")
    bunny = read_positions(classic / "stanford-bunny.obj")
    save("large", bunny.subdivide_loop(2))
    save("medium", bunny)
    save("small", read_positions(classic / "spot/spot_triangulated.obj"))
