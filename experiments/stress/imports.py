"""Imports and uses the named packages in order, twice, and prints a digest of inkcast's picture.

Open3D and VTK bring their own oneTBB, Open3D its own Embree, and Numba a pool of threads.
"""

import hashlib
import sys

import numpy as np


def use_inkcast():
    import inkcast as ink

    print(hashlib.sha1(np.asarray(ink.render(ink.shapes.trefoil(), size=200))).hexdigest())


def use_open3d():
    import open3d

    scene = open3d.t.geometry.RaycastingScene()
    scene.add_triangles(open3d.t.geometry.TriangleMesh.create_sphere(radius=1))
    rays = np.tile(np.float32([0.01, 0.02, 5, 0, 0, -1]), (10000, 1))
    assert np.allclose(scene.cast_rays(rays)["t_hit"].numpy(), 4, atol=0.05)


def use_pyvista():
    import pyvista

    assert abs(pyvista.Sphere(radius=1).compute_normals().area - 4 * np.pi) < 0.2


def use_numba():
    import numba

    @numba.njit(parallel=True)
    def total(count):
        result = 0
        for i in numba.prange(count):
            result += i
        return result

    assert total(10000) == 49995000


if __name__ == "__main__":
    for name in sys.argv[1:] * 2:
        globals()[f"use_{name}"]()
