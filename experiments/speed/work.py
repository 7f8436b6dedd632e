"""The work that every contestant does: the meshes, the cameras and the look.

This is imported in each peer's own environment, so it needs NumPy alone.
"""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "inkcast", "speed")
MESHES = ("small", "medium", "large")

SIZE = 1024
FOV = 30.0
DISTANCE = 3.4
FOCAL = 1 / np.tan(np.radians(FOV / 2))
TO_LIGHT = np.full(3, 1 / np.sqrt(3), np.float32)

TONES = (0.2, 0.55, 1.0)
SPECULAR = 0.6
RIM = 0.25
OUTLINE_PIXELS = 2
CREASE_DEGREES = 60


class Look(NamedTuple):
    """What a sweep varies."""

    thresholds: tuple[float, float]
    exponent: float
    rim_edge: float
    color: tuple[float, float, float]

    @property
    def highlight_cosine(self):
        """(N·H)^exponent > 1/2 is N·H > this, which spares the peers a pow() for each sample."""
        return 0.5 ** (1 / self.exponent)


# No two variants share a colour or a rim, so none can be copied from another.
LOOKS = [
    Look(
        thresholds=(0.15 + 0.04 * (i % 4), 0.6 + 0.05 * (i // 4 % 4)),
        exponent=60.0 + 20 * (i // 16),
        rim_edge=0.72 + 0.001 * i,
        color=(0.8, 0.3 + 0.004 * i, 0.12),
    )
    for i in range(64)
]


def mesh_path(name, suffix):
    return CACHE / "meshes" / f"{name}.{suffix}"


def load_mesh(name):
    """Vertices, faces and unit vertex normals."""
    with np.load(mesh_path(name, "npz")) as arrays:
        return arrays["vertices"], arrays["faces"], arrays["normals"]


def eye_position(step):
    """A point within 15 degrees of +Z. The golden ratio ensures that no step repeats another."""
    azimuth = np.radians(15 * (step * 0.6180339887 % 1))
    return DISTANCE * np.array([np.sin(azimuth), 0, np.cos(azimuth)], np.float32)


def camera_axes(eye):
    """Right, up and back, as rows, of an upright camera that looks at the origin."""
    back = eye / np.linalg.norm(eye)
    right = np.array([back[2], 0, -back[0]]) / np.hypot(back[0], back[2])
    return np.array([right, np.cross(back, right), back], np.float32)


def to_pixels(points, eye):
    local = (points - eye) @ camera_axes(eye).T
    return SIZE / 2 + local[:, :2] / local[:, 2:] * np.float32([-1, 1]) * float(FOCAL * SIZE / 2)
