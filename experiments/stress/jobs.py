"""The work that is interrupted or starved of memory, and the files that it reads."""

import hashlib

import numpy as np

import inkcast as ink

STYLE = ink.styles.toon() + ink.outlines.hull()


def write_obj(path, mesh, copies=1):
    rows = [f"v {x} {y} {z}" for x, y, z in mesh.vertices.tolist()]
    rows += [f"f {a} {b} {c}" for a, b, c in (mesh.faces + 1).tolist()]
    path.write_bytes("\n".join([*rows, ""]).encode() * copies)
    return path


def digest(*arrays):
    return [hashlib.sha1(np.ascontiguousarray(array)).hexdigest() for array in arrays]


def knot(triangles):
    rings = round((triangles / 8) ** 0.5)
    return ink.shapes.trefoil(4 * rings, rings)


# Each job is a function of (folder, scale) that gives a function `fresh`. `fresh()` makes inputs
# with nothing cached, and gives the work to do on them. The work may be done again on those inputs.


def load(folder, scale):
    path = write_obj(folder / "knot.obj", knot(1e5), round(scale * 20))

    def work():
        mesh = ink.load(path).meshes[0]
        return mesh.vertices, mesh.faces

    return lambda: work


def bvh(_folder, scale):
    """The picture is tiny, so nearly all the time goes to the BVH, normals and adjacency."""
    source = knot(scale * 4e5)

    def fresh():
        mesh = ink.Mesh(source.vertices, source.faces)
        return lambda: [np.asarray(ink.render(mesh, STYLE, size=64))]

    return fresh


def instances(_folder, scale):
    places = np.random.default_rng(0).uniform(-30, 30, (int(scale * 8000), 3, 1))

    def fresh():
        scene, cubes = ink.Scene(), [ink.shapes.cube() for _ in range(20)]
        for i, place in enumerate(places):
            scene.add(cubes[i % len(cubes)], np.hstack([np.eye(3), place]))
        return lambda: [np.asarray(ink.render(scene, STYLE, size=256))]

    return fresh


def trace(_folder, scale):
    """Translucent, so that each ray collects a list of hits."""
    mesh = knot(30000).replace(material=ink.Material(opacity=0.5, alpha_mode="blend"))
    return lambda: lambda: [ink.trace(mesh, size=int(1500 * scale**0.5))["face_id"]]


def shade(_folder, scale):
    rng = np.random.default_rng(0)
    texels = rng.integers(0, 256, (int(2048 * scale**0.5),) * 2, np.uint8)
    style = STYLE + ink.outlines.image() + ink.effects.bloom() + ink.effects.kuwahara()

    def fresh():
        mesh = knot(30000).replace(material=ink.Material(texture=texels))
        view = ink.trace(mesh, size=int(1200 * scale**0.5))
        return lambda: [np.asarray(view.shade(style))]

    return fresh


def sweep(_folder, scale):
    axes = {"camera.azimuth": [0, 40], "hull.width": [1, 3], "edge": np.linspace(0, 0.5, 16)}
    options = {"size": int(640 * scale**0.5), "progress": False}

    def fresh():
        mesh = knot(30000)
        return lambda: [ink.sweep(mesh, STYLE, axes, **options).data.values]

    return fresh


def lines(_folder, scale):
    source = knot(scale * 1.2e5)
    kinds = ["silhouette", "crease", "suggestive", "ridge", "apparent_ridge", "intersection"]

    def fresh():
        mesh = ink.Mesh(source.vertices, source.faces)
        return lambda: [each.points for each in ink.lines(mesh, kinds, hidden=True).strokes]

    return fresh


JOBS = {job.__name__: job for job in (load, bvh, instances, trace, shade, sweep, lines)}
