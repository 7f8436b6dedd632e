"""inkcast's side of each row, through its public names alone.

With a mesh's name and a path as arguments, it writes one draft picture there and ends.
"""

import sys

import numpy as np
import work
from work import LOOKS, SIZE

import inkcast as ink

SUN = ink.Sun((1, 1, 1))
DRAFT = {"samples": 1, "shadows": False}
AXES = {("thresholds", "exponent", "rim_edge", "toon.color"): [tuple(look) for look in LOOKS]}


def toon():
    look = LOOKS[0]._asdict()
    return ink.styles.toon(tones=work.TONES, specular=work.SPECULAR, rim=work.RIM, **look)


def outlined(surface):
    return surface + ink.outlines.hull(width=work.OUTLINE_PIXELS)


def users_toon():
    """The same look, as a user would write it."""
    sl, first = ink.sl, LOOKS[0]

    @ink.shader
    def my_toon(s, *, low=0.5, high=0.5, exponent=1.0, rim_edge=0.5, color="white"):
        facing = sl.dot(s.normal, s.light.direction) * s.light.shadow
        lit = sl.step(low, facing)
        tone = sl.mix(
            sl.mix(work.TONES[0], work.TONES[1], lit), work.TONES[2], sl.step(high, facing)
        )
        halfway = sl.max(sl.dot(s.normal, sl.normalize(s.light.direction + s.view)), 0.0)
        highlight = lit * sl.step(0.5, sl.pow(halfway, exponent))
        rim = sl.step(rim_edge, 1.0 - sl.dot(s.normal, s.view))
        return (color * tone + work.SPECULAR * highlight + work.RIM * rim) * s.light.color

    low, high = first.thresholds
    return my_toon(
        low=low, high=high, exponent=first.exponent, rim_edge=first.rim_edge, color=first.color
    )


def load_scene(mesh):
    vertices, faces, normals = work.load_mesh(mesh)
    return ink.Scene([ink.Mesh(vertices, faces, normals=normals)])


def camera(step):
    return ink.Camera.look_at(work.eye_position(step), (0, 0, 0), fov=work.FOV)


def frames(mesh, style, size=SIZE, **options):
    scene, out = load_scene(mesh), np.empty((size, size, 4), np.uint8)

    def render(step):
        ink.render(scene, style, camera=camera(step), lights=SUN, size=size, out=out, **options)
        return out

    return {"render": render}


def frame(mesh):
    return frames(mesh, outlined(toon()))


def users_frame(mesh):
    return frames(mesh, outlined(users_toon()))


def draft(mesh):
    return frames(mesh, toon(), **DRAFT)


def sweeps(subject_and_options):
    style, out = outlined(toon()), np.empty((len(LOOKS), SIZE, SIZE, 4), np.uint8)

    def run(step):
        subject, options = subject_and_options(step)
        ink.sweep(subject, style, AXES, lights=SUN, out=out, progress=False, **options)
        return out[-1]

    return {"sweep": run}


def sweep(mesh):
    view = ink.trace(load_scene(mesh), camera=camera(0), size=SIZE)
    return sweeps(lambda step: (view, {}))


def whole_sweep(mesh):
    scene = load_scene(mesh)
    return sweeps(lambda step: (scene, {"camera": camera(step), "size": SIZE}))


def strokes(mesh):
    scene, kinds = load_scene(mesh), ("silhouette", "crease", "border")

    def draw(step):
        drawing = ink.lines(
            scene, kinds, camera=camera(step), size=SIZE, crease_angle=work.CREASE_DEGREES
        )
        return [stroke.points for stroke in drawing.strokes]

    return {"lines": draw}


def read_obj(mesh):
    return {"load": lambda step: ink.load(work.mesh_path(mesh, "obj"))}


def read_ply(mesh):
    return {"load": lambda step: ink.load(work.mesh_path(mesh, "ply"))}


def sample_counts(mesh):
    """The finished frame at each quality that the check of anti-aliasing compares."""
    style = outlined(toon())
    return {str(n): frames(mesh, style, samples=n)["render"] for n in ("auto", 4, 64)}


if __name__ == "__main__":
    if len(sys.argv) == 3:
        options = {"camera": camera(0), "lights": SUN, "size": SIZE, **DRAFT}
        ink.render(load_scene(sys.argv[1]), toon(), **options).save(sys.argv[2])
    else:
        import compileall

        from worker import first_picture_job, serve

        # As pip does for any install but an editable one.
        for folder in ink.__path__:
            compileall.compile_dir(folder, quiet=2)
        jobs = [frame, users_frame, draft, sweep, whole_sweep, strokes, read_obj, read_ply]
        serve([*jobs, sample_counts, first_picture_job(__file__)], "inkcast")
