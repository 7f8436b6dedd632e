"""The strokes that a NumPy user would write: one Open3D ray for each edge, and none is split."""

from collections import defaultdict

import numpy as np
import open3d as o3d
import work
from worker import serve

tensor = o3d.core.Tensor.from_numpy


def edges_and_sides(faces):
    """Each edge's two vertices and two faces. A border has the same face twice."""
    halves = np.sort(np.stack([faces, np.roll(faces, -1, axis=1)], -1).reshape(-1, 2), axis=1)
    keys = halves[:, 0].astype(np.int64) << 32 | halves[:, 1]
    first = np.unique(keys, return_index=True)[1]
    last = len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]
    return halves[first], first // 3, last // 3


def chain(edges):
    """Paths that use each edge once, begun at loose ends where there are any."""
    neighbours = defaultdict(list)
    for a, b in edges.tolist():
        neighbours[a].append(b)
        neighbours[b].append(a)
    paths = []
    for start in [vertex for vertex, row in neighbours.items() if len(row) % 2] + list(neighbours):
        while neighbours[start]:
            here, path = start, [start]
            while onward := neighbours[here]:
                previous, here = here, onward.pop()
                neighbours[here].remove(previous)
                path.append(here)
            paths.append(path)
    return paths


def strokes(mesh):
    vertices, faces, normals = work.load_mesh(mesh)
    scene = o3d.t.geometry.RaycastingScene()
    scene.add_triangles(tensor(vertices), tensor(faces.astype(np.uint32)))
    edges, left, right = edges_and_sides(faces)
    a, b, c = vertices[faces.T]
    planes = np.cross(b - a, c - a)
    planes /= np.linalg.norm(planes, axis=1, keepdims=True).clip(1e-30)
    offsets = np.einsum("ij,ij->i", planes, a)
    bend = np.einsum("ij,ij->i", planes[left], planes[right])
    always = (left == right) | (bend < np.cos(np.radians(work.CREASE_DEGREES)))
    lifted = vertices + np.float32(1e-3) * normals

    def draw(step):
        eye = work.eye_position(step)
        facing = planes @ eye > offsets
        chosen = edges[np.flatnonzero(always | (facing.take(left) ^ facing.take(right)))]
        middles = (lifted[chosen[:, 0]] + lifted[chosen[:, 1]]) / 2
        hidden = scene.test_occlusions(tensor(np.hstack([middles, eye - middles])), tfar=1.0)
        paths = chain(chosen[~hidden.numpy()])
        points = work.to_pixels(vertices[[vertex for path in paths for vertex in path]], eye)
        return np.split(points, np.cumsum([len(path) for path in paths[:-1]]))

    return {"edges not split": draw}


if __name__ == "__main__":
    serve([strokes], f"NumPy {np.__version__}, Open3D {o3d.__version__}")
