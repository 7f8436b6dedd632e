"""The arrays that a View offers by name."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcast.color import to_srgb
from inkcast.shading.inputs import Inputs

ID_BUFFERS = ("object_id", "face_id", "material_id")
NO_ID = 0xFFFFFFFF

# Each is a shader expression, read at pixel centres.
SHADED_BUFFERS: dict[str, Callable[[Inputs], Any]] = {
    name: attrgetter(name)
    for name in (
        "depth",
        "position",
        "normal",
        "face_normal",
        "view",
        "tangent",
        "uv",
        "barycentric",
        "albedo",
        "color",
        "curvature",
        "principal_curvatures",
        "principal_direction",
        "occlusion",
    )
}
BUFFERS = ("mask", *ID_BUFFERS, *SHADED_BUFFERS)


def false_color(name: str, values: NDArray[Any], mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """RGBA that shows a buffer: ids as colours, and each component of the rest over its range."""
    if name in ID_BUFFERS:
        mixed = (values + np.uint32(1)) * np.uint32(2654435761)  # Knuth's multiplicative hash
        rgb = 0.2 + 0.8 * np.stack([mixed >> shift & 255 for shift in (24, 16, 8)], axis=-1) / 255
    elif name in ("albedo", "color"):
        rgb = to_srgb(values[..., :3])
    else:
        planes = np.where(mask[..., None], np.atleast_3d(values), 0)[..., :3].astype(np.float64)
        low, high = np.percentile(planes[mask], [1, 99], axis=0) if mask.any() else (0, 1)
        planes = np.where(high > low, (planes - low) / np.maximum(high - low, 1e-30), 0.5)
        rgb = planes[..., [0, 0, 0] if planes.shape[2] == 1 else [0, 1, -1]]
    return np.asarray(np.rint(255 * np.dstack([np.clip(rgb, 0, 1), mask])), np.uint8)
