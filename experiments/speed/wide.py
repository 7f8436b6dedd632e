"""Times everything that users call, on models and at sizes that the main benchmark does not use.

    python experiments/speed/wide.py [--sizes 256 1024 4096] [--parts ...] [--all]

Reads models from INKCAST_ASSETS. Prints Markdown tables of milliseconds: for each family of layers
the median and the slowest member, or with --all every member.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import inkcast as ink
from inkcast._core.lines import KINDS

ASSETS = Path(os.environ["INKCAST_ASSETS"]).resolve()
MODELS = {
    "ogre": ("classic/ogre.obj", 1),
    "knight": ("characters/kaykit/Knight.glb", 1),
    "CAD part": ("stl/featuretype.STL", 1),
    "instanced": ("gltf/gpu_instancing/24_gpu_instancing.gltf", 1),
    "close-up": ("classic/koala.obj", 5),
}
READ = (
    "classic/ogre.obj",
    "classic/igea.ply",
    "classic/bunny.stl",
    "off/fertility.off",
    "characters/kaykit/Knight.glb",
    "gltf/draco/2CylinderEngine.gltf",
    "gltf/gpu_instancing/24_gpu_instancing.gltf",
    "vrm/Godette_vrm_v4.vrm",
    "characters/kaykit/mug_full.fbx",
    "dae/duck.dae",
    "pmx/matcap_sample.pmx",
)
TOON = ink.styles.toon()
LOOK = TOON + ink.outlines.hull()
STEPS = itertools.count()


def milliseconds(work, budget=0.04):
    """The median of as many runs as fit the budget. The first only warms up."""
    times = []
    while len(times) < 2 or sum(times[1:]) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[1:])


def table(title, columns, rows):
    print(f"\n| {title} | {' | '.join(map(str, columns))} |\n|{' --- |' * (len(columns) + 1)}")
    for name, cells in rows:
        shown = (cell if isinstance(cell, str) else figure(cell) for cell in cells)
        print(f"| {name} | {' | '.join(shown)} |", flush=True)


def figure(value):
    return f"{value:.0f}" if value >= 100 else f"{value:.2g}" if value < 10 else f"{value:.1f}"


def new_camera(zoom=1):
    return ink.Camera.orbit(30 + next(STEPS) % 9, 15, zoom=1.25 * zoom)


def made(family, role=None):
    members = {name: each for name, each in vars(family).items() if hasattr(each, "declared")}
    return {name: each() for name, each in members.items() if role in (None, each.role)}


def layers(options):
    """A finished picture from a new camera, with each style, outline, effect and line kind."""
    scenes = {name: (ink.load(ASSETS / path), zoom) for name, (path, zoom) in MODELS.items()}
    families = {
        "styles": made(ink.styles, "surface"),
        "outlines": {name: TOON + layer for name, layer in made(ink.outlines).items()},
        "effects": {name: TOON + layer for name, layer in made(ink.effects).items()},
        "line kinds": {kind: kind for kind in KINDS},
    }

    def timed(what, scene, zoom, size):
        draw = ink.lines if isinstance(what, str) else ink.render
        return milliseconds(lambda: draw(scene, what, camera=new_camera(zoom), size=size))

    def rows(size):
        for family, members in families.items():
            times = {
                name: [timed(what, *scene, size) for scene in scenes.values()]
                for name, what in members.items()
            }
            if options.all:
                yield from times.items()
            columns = [dict(zip(times, c, strict=True)) for c in zip(*times.values(), strict=True)]
            yield f"{family}: median", [statistics.median(c.values()) for c in columns]
            yield "slowest", [f"{figure(max(c.values()))} {max(c, key=c.get)}" for c in columns]

    for size in options.sizes:
        table(f"{size}×{size}", MODELS, rows(size))


def interfaces(options):
    """The same look on the ogre, through each door. Sweeps are per picture, over 16."""
    path = ASSETS / MODELS["ogre"][0]
    scene = ink.load(path)
    mesh = scene.meshes[0]
    values = np.linspace(0, 1, 16)

    def sweeping(key, scale):
        axes = {key: values * scale}
        return lambda size: lambda: ink.sweep(scene, LOOK, axes, size=size, progress=False)

    def slider(size):
        control = ink.explore(scene, LOOK, size=size).controls["toon.edge"]
        return lambda: setattr(control, "value", 0.1 + next(STEPS) % 9 / 50)

    def command(size):
        words = ["render", path, "-s", "toon + hull", "--size", str(size), "-o", "picture.png"]
        return lambda: subprocess.run(
            [sys.executable, "-m", "inkcast", *words], check=True, capture_output=True
        )

    def saving(suffix):
        def prepare(size):
            image = ink.render(scene, LOOK, size=size)
            return lambda: image.save(f"picture.{suffix}")

        return prepare

    def saving_lines(suffix):
        def prepare(size):
            drawing = ink.lines(scene, ("contour", "suggestive"), size=size)
            return lambda: drawing.save(f"lines.{suffix}")

        return prepare

    doors = {
        "`render`, new camera": lambda n: (
            lambda: ink.render(scene, LOOK, camera=new_camera(), size=n)
        ),
        "`render`, new mesh": lambda n: lambda: ink.render(mesh.replace(), LOOK, size=n),
        "`sweep` of a threshold": sweeping("edge", 0.5),
        "`sweep` of the outline's width": sweeping("width", 4),
        "`sweep` of the light": sweeping("light.azimuth", 90),
        "`sweep` of the camera": sweeping("camera.azimuth", 90),
        "A slider of `explore`": slider,
        "`inkcast render`, the whole process": command,
        **{f"Saving {k.upper()}": saving(k) for k in ("png", "jpg", "tif", "webp", "exr")},
        **{f"Saving lines as {k.upper()}": saving_lines(k) for k in ("svg", "pdf")},
    }
    rows = (
        (name, [milliseconds(door(n)) / (16 if "sweep" in name else 1) for n in options.sizes])
        for name, door in doors.items()
    )
    table("The ogre, toon and hull", options.sizes, rows)


def readers(options):
    times = ((Path(p).name, [milliseconds(lambda p=p: ink.load(ASSETS / p))]) for p in READ)
    table("Reading", ["ms"], times)


def small(options):
    spot = ink.load(ASSETS / "classic/spot/spot_triangulated.obj")
    away = ink.Camera.look_at((0, 0, 9), (0, 0, 10))
    cases = {
        "Fixed cost: nothing in view": {"camera": away},
        "Spot, draft": {"samples": 1, "shadows": False, "style": TOON},
        "Spot, finished": {},
    }
    rows = (
        (name, [milliseconds(lambda c=c: ink.render(spot, **{"style": LOOK, **c}, size=64), 0.2)])
        for name, c in cases.items()
    )
    table("64×64", ["ms"], rows)


def curvature(options):
    """The costliest line kinds of the main benchmark's medium mesh, beside its finished frame."""
    bunny = ink.load(ASSETS / "classic/stanford-bunny.obj")
    jobs = {"suggestive": ink.lines, "apparent_ridge": ink.lines, LOOK: ink.render}
    times = [
        milliseconds(lambda w=what, d=draw: d(bunny, w, camera=new_camera(), size=1024), 0.3)
        for what, draw in jobs.items()
    ]
    table("1024×1024", ["suggestive", "apparent_ridge", "finished frame"], [("The bunny", times)])


def growth(options):
    """Each row does ten times the work in its second column."""

    def frame(segments, size, fresh=False):
        mesh = ink.shapes.sphere(segments=segments, rings=segments // 2)
        return lambda: ink.render(mesh.replace() if fresh else mesh, LOOK, size=size)

    def sweep(count):
        axes = {"edge": np.linspace(0, 0.5, count)}
        return lambda: ink.sweep(ink.shapes.torus(), LOOK, axes, size=256, progress=False)

    pairs = {
        "Triangles, 100,000 to a million": (frame(316, 1024), frame(1000, 1024)),
        "The same, with a new mesh": (frame(316, 1024, True), frame(1000, 1024, True)),
        "Pixels, 1024² to 3238²": (frame(316, 1024), frame(316, 3238)),
        "Variants at 256², 200 to 2000": (sweep(200), sweep(2000)),
    }
    table("Growth", ["1×", "10×"], ((k, list(map(milliseconds, v))) for k, v in pairs.items()))


def main():
    parts = {
        part.__name__: part for part in (layers, interfaces, readers, small, curvature, growth)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[256, 1024, 4096])
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--all", action="store_true", help="list every layer")
    options = parser.parse_args()
    warnings.simplefilter("ignore", ink.ModelWarning)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in options.parts:
            parts[name](options)


if __name__ == "__main__":
    main()
