"""Input past a limit is refused before memory is taken for it, so each case runs under a cap."""

import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import inkcast as ink

CUBE = ink.shapes.cube()
needs_failing_allocations = pytest.mark.skipif(
    "asan" in os.environ.get("LD_PRELOAD", ""), reason="the sanitizer aborts when memory runs out"
)


@contextmanager
def memory_cap(megabytes):
    """Allows the process this much more address space."""
    limits = resource.getrlimit(resource.RLIMIT_AS)
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (megabytes << 20), limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


def repeated(row, *shape):
    """A huge array that takes no memory."""
    return np.broadcast_to(row, (*shape, len(row)))


def many_parts():
    materials = [ink.Material() for _ in range(4097)]
    mesh = ink.Mesh(
        np.eye(3), [(0, 1, 2)] * 4097, material=materials, face_materials=np.arange(4097)
    )
    return ink.render(ink.Scene([mesh] * 4096))


@ink.shader
def wide(s):
    rows = [sum(ink.sl.sin(s.depth * (300 * i + k)) for k in range(300)) for i in range(200)]
    return sum(rows)


PAST_THE_LIMITS = {
    "side": (lambda: ink.render(CUBE, size=(16385, 1)), "at most 16384"),
    "pixels": (lambda: ink.render(CUBE, size=(16384, 8193)), "134,217,728 pixels"),
    "line pixels": (lambda: ink.lines(CUBE, size=(16384, 8193)), "134,217,728 pixels"),
    "samples": (lambda: ink.render(CUBE, samples=1025), "at most 1024"),
    "rays": (lambda: ink.render(CUBE, size=8192, samples=9), "limit of 536870912 rays"),
    "vertices": (lambda: ink.Mesh(repeated([0.0] * 3, 10**9), [(0, 1, 2)]), "805,306,368"),
    "triangles": (lambda: ink.Mesh(np.eye(3), repeated([0, 1, 2], 2**28 + 1)), "268,435,456"),
    "parts": (many_parts, "limit is 16777216"),
    "texture": (lambda: ink.Texture(repeated([0.5], 16385, 16384)), "16,384 pixels a side"),
    "graph": (lambda: ink.render(CUBE, wide(), size=8), "200000 operations"),
    "sweep": (
        lambda: ink.sweep(
            CUBE,
            ink.styles.toon(),
            {"edge": np.linspace(0, 1, 4000), "camera.azimuth": range(4000)},
        ),
        "limit is 10,000,000",
    ),
}


@pytest.mark.parametrize("case", PAST_THE_LIMITS)
def test_is_refused_in_little_memory(case):
    attempt, message = PAST_THE_LIMITS[case]
    ink.render(CUBE, size=128)  # The threads and Embree are not this case's to pay for.
    with pytest.raises(ValueError, match=message), memory_cap(400):
        attempt()


def test_a_scene_refuses_objects_past_the_limit_and_keeps_its_own(monkeypatch):
    monkeypatch.setattr("inkcast.scene.scene.MAX_DRAWS", 5)
    scene = ink.Scene([CUBE] * 3)
    with pytest.raises(ValueError, match="would have 6 objects; the limit is 5"):
        scene.add(scene)
    assert len(scene.instances) == 3


@pytest.mark.parametrize("size", [(16384, 1), (1, 16384)])
def test_the_longest_picture_and_texture_are_drawn(size):
    red = ink.Material(texture=repeated(np.uint8([255, 0, 0]), *size))
    camera = ink.Camera.look_at((0, 0, 5), (0, 0, 0), ortho_height=1e-4)
    image = ink.render(CUBE.replace(material=red), ink.styles.unlit(), camera=camera, size=size)
    assert (np.asarray(image) == (255, 0, 0, 255)).all()


@needs_failing_allocations
def test_a_picture_that_does_not_fit_is_a_memory_error():
    expected = np.asarray(ink.render(CUBE, size=128))
    with pytest.raises(MemoryError, match="not enough memory"), memory_cap(100):
        ink.render(CUBE, size=11000)
    assert np.array_equal(ink.render(CUBE, size=128), expected)


@needs_failing_allocations
def test_a_first_render_with_no_room_for_threads_or_embree_is_a_memory_error():
    script = """
import numpy as np, inkcast as ink
from test_limits import memory_cap
mesh, failures = ink.shapes.trefoil(), 0
for megabytes in (1, 2, 4, 8, 16, 32, 64):
    try:
        with memory_cap(megabytes):
            ink.render(mesh, size=256)
    except MemoryError:
        failures += 1
print(failures > 0, np.array_equal(ink.render(mesh), ink.render(ink.shapes.trefoil())))
"""
    start = f"import sys; sys.path.append({str(Path(__file__).parent)!r})"
    done = subprocess.run(
        [sys.executable, "-c", start + script], capture_output=True, text=True, timeout=120
    )
    assert done.stdout.split() == ["True", "True"], done.stderr
