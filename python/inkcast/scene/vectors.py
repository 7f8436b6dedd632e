"""Single 3-vectors as tuples, which cost a small render far less than NumPy's would."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeAlias

Vector: TypeAlias = tuple[float, ...]


def combine(*terms: tuple[float, Sequence[float]]) -> Vector:
    """The sum of weight x vector."""
    x = y = z = 0.0
    for weight, (a, b, c) in terms:
        x, y, z = x + weight * a, y + weight * b, z + weight * c
    return x, y, z


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def unit(vector: Vector, name: str) -> Vector:
    length = math.hypot(*vector)
    if length == 0:
        raise ValueError(f"{name} is zero, so it has no direction")
    return vector[0] / length, vector[1] / length, vector[2] / length


def from_angles(azimuth: float, elevation: float) -> Vector:
    """The unit vector at these degrees. Azimuth 0 is +Z and 90 is +X; elevation 90 is +Y."""
    a, e = math.radians(azimuth), math.radians(elevation)
    return math.sin(a) * math.cos(e), math.sin(e), math.cos(a) * math.cos(e)


def angles_of(vector: Vector) -> dict[str, float]:
    """The inverse of `from_angles`."""
    x, y, z = vector
    return {
        "azimuth": math.degrees(math.atan2(x, z)),
        "elevation": math.degrees(math.atan2(y, math.hypot(x, z))),
    }
