"""inkcast's memory figures. Each is taken in a new process, which is this file run as a script."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import work
from work import SIZE

MB = 1e6


def resident(field):
    """Bytes of this process in memory: now (VmRSS), or at the peak (VmHWM)."""
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def view_bytes_per_hit(ink, ours):
    scene = ours.load_scene("medium")
    # The first builds what the scene shares among its Views. Many more average out the allocator.
    views = [ink.trace(scene, camera=ours.camera(0), size=SIZE, samples=1)]
    before = resident("VmRSS")
    views += [ink.trace(scene, camera=ours.camera(i), size=SIZE, samples=1) for i in range(1, 17)]
    grown = resident("VmRSS") - before
    return grown / sum(view["mask"].sum() for view in views[1:])


def sweep_overhead(ink, ours):
    scene, style = ours.load_scene("medium"), ours.outlined(ours.toon())
    options = {"camera": ours.camera(0), "lights": ours.SUN, "progress": False}
    ink.sweep(scene, style, ours.AXES, size=16, **options)
    before = resident("VmRSS")
    ink.sweep(scene, style, ours.AXES, size=SIZE, **options)
    extra = resident("VmHWM") - before - len(work.LOOKS) * SIZE * SIZE * 4
    return extra / ink.trace(scene, camera=ours.camera(0), size=SIZE)["mask"].sum()


def stored_sweep_peak(ink, ours):
    scene, style = ours.load_scene("medium"), ours.outlined(ours.toon())
    axes = {"rim_edge": np.linspace(0.5, 0.9, 32), "exponent": np.linspace(10, 100, 32)}
    with tempfile.TemporaryDirectory() as folder:
        options = {"camera": ours.camera(0), "lights": ours.SUN, "size": SIZE, "progress": False}
        ink.sweep(scene, style, axes, store=Path(folder, "sweep.zarr"), **options)
    return resident("VmHWM") / MB


def huge_frame_peak(ink, ours):
    """Nine large meshes as one, with no instancing to help."""
    vertices, faces, _ = work.load_mesh("large")
    places = [np.float32([x, y, 0]) for x in (-1.5, 0, 1.5) for y in (-1.5, 0, 1.5)]
    mesh = ink.Mesh(
        np.concatenate([(vertices + place) / 2.6 for place in places]),
        np.concatenate([faces + i * len(vertices) for i in range(len(places))]),
    )
    ink.render(mesh, ours.outlined(ours.toon()), camera=ours.camera(0), lights=ours.SUN, size=4096)
    return resident("VmHWM") / MB


# The function, its title, the limit and the unit.
FIGURES = {
    "memory-view": (view_bytes_per_hit, "A View, for each sample that hits", 64, "bytes"),
    "memory-sweep": (
        sweep_overhead,
        "A sweep's peak beyond its result, a drawn pixel",
        64,
        "bytes",
    ),
    "memory-store": (stored_sweep_peak, "Peak of 1,024 variants written to disk", 1000, "MB"),
    "memory-huge": (huge_frame_peak, "Peak of ten million triangles at 4096²", 4000, "MB"),
}


def measure(name, environment):
    _, title, limit, unit = FIGURES[name]
    command = [sys.executable, __file__, name]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{name} ended:\n{done.stderr[-2000:]}")
    return {"figure": title, "value": float(done.stdout), "limit": limit, "unit": unit}


if __name__ == "__main__":
    import ours

    print(FIGURES[sys.argv[1]][0](ours.ink, ours))
