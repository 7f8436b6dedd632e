"""The checks. Each runs in a process of its own, prints what it measured and raises if it fails."""

import gc
import importlib
import resource
import signal
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from jobs import JOBS, STYLE, digest, knot, write_obj

import inkcast as ink

MB = 1 << 20
MOST_GROWTH = 4 * MB
MOST_DELAY = 1.0  # seconds
# Scales of the jobs. Work that is over within the delay would pass with no check for signals.
SHORT, LONG = 0.5, 16


def status(field):
    rows = dict(row.split(":", 1) for row in Path("/proc/self/status").read_text().splitlines())
    return int(rows[field].split()[0]) * 1024


def new_shader(step):
    """The bits of `step` choose the operations, so no two steps share a graph."""

    @ink.shader
    def made(s, *, gain=1.0):
        tone = ink.sl.dot(s.normal, s.light.direction) * s.light.shadow
        for bit in f"{step:b}":
            tone = ink.sl.sin(tone) if bit == "1" else ink.sl.cos(tone)
        return s.albedo * tone * gain

    return made()


def memory(folder, rng, rounds):
    """Each round loads a file, and draws it with a new texture in a new style."""
    paths = [write_obj(folder / f"{count}.obj", knot(count)) for count in (200, 400, 600)]
    surfaces = [ink.styles.toon, ink.styles.gooch, ink.styles.hatching, ink.styles.blinn_phong]
    outlines = [ink.outlines.hull, ink.outlines.image, ink.outlines.edges]
    resident = []
    for step in range(int(rounds)):
        mesh = ink.load(rng.choice(paths)).meshes[0]
        texture = rng.integers(0, 256, (*rng.integers(1, 64, 2), 3), np.uint8)
        mesh = mesh.replace(uvs=mesh.vertices[:, :2], material=ink.Material(texture=texture))
        style = new_shader(step) if step % 2 else rng.choice(surfaces)()
        style += rng.choice(outlines)(width=rng.uniform(1, 3), color=tuple(rng.random(3)))
        size = tuple(rng.integers(16, 80, 2))
        ink.render(mesh, style, camera=ink.Camera.orbit(step, 20), size=size)
        if step % 50 == 0:
            ink.lines(mesh, ["silhouette", "suggestive"], size=size)
            ink.sweep(mesh, STYLE, {"edge": rng.random(3)}, size=size, progress=False)
        resident.append(status("VmRSS"))
    fifths = [np.median(part) for part in np.array_split(resident, 5)]
    print("resident MB in each fifth:", *(f"{each / MB:.1f}" for each in fifths))
    assert fifths[-1] - fifths[2] < MOST_GROWTH, "memory grows after the caches have filled"


def interrupt(folder, rng, job, rounds):
    """A timer's signal, handled as Ctrl-C is, needs no GIL to arrive on time."""
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    fresh = JOBS[job](folder, LONG)
    work, start = fresh(), time.monotonic()
    expected = work()
    duration, delays = time.monotonic() - start, []
    expected = digest(*expected)
    for moment in rng.uniform(0, duration, int(rounds)):
        work = fresh()
        due = time.monotonic() + moment
        try:
            signal.setitimer(signal.ITIMER_REAL, moment)
            work()
            left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
        except KeyboardInterrupt:
            delays.append(time.monotonic() - due)
        else:
            assert left > 0, "an interrupt was lost"
        assert digest(*work()) == expected, "the result differs after an interrupt"
    assert delays, "the work always finished first"
    print(f"{len(delays)} interrupts in {duration:.2f} s of work, slowest {max(delays):.3f} s")
    assert max(delays) < MOST_DELAY


def starve(folder, rng, job):
    """Allows the work more and more address space, until it has enough.

    Unless `fresh` renders, the first tries find no threads started and no Embree device.
    """
    fresh = JOBS[job](folder, SHORT)
    # Imports are done first: with no room they raise ImportError, and SciPy's OpenBLAS spins.
    importlib.import_module("inkcast.io.obj")
    importlib.import_module("xarray").DataArray(np.zeros(1))
    limits = resource.getrlimit(resource.RLIMIT_AS)
    work, room, failures, result = fresh(), 0.25 * MB, 0, None
    while result is None:
        gc.collect()
        resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") + int(room), limits[1]))
        try:
            result = work()
        except MemoryError:
            failures += 1
            room *= rng.uniform(1.05, 1.4)
        finally:
            resource.setrlimit(resource.RLIMIT_AS, limits)
    print(f"{failures} MemoryErrors, then done with {room / MB:.0f} MB to spare")
    assert failures, "the work never ran short"
    assert digest(*result) == digest(*fresh()()), "the result differs after a MemoryError"


if __name__ == "__main__":
    seed, check, *arguments = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        globals()[check](Path(scratch), np.random.default_rng(int(seed)), *arguments)
