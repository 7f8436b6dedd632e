"""The fields that lines are found from, for each vertex or each pixel."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast._core import lines as native
from inkcast.checks import whole
from inkcast.rendering.view import View
from inkcast.scene.camera import resolve
from inkcast.scene.native import snapshot_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast.scene.camera import Camera

    Fields = dict[str, NDArray[np.float32]]


def _spread(samples: Fields, present: NDArray[np.bool_]) -> Fields:
    """Lays samples out where `present` holds, with NaN elsewhere."""
    fields = {}
    for name, values in samples.items():
        fields[name] = np.full(present.shape + values.shape[1:], np.nan, np.float32)
        fields[name][present] = values
    return fields


def vertex_fields(
    scene: Any,
    *,
    camera: Camera | None = None,
    object_id: int = 0,
    smoothing: int = native.DEFAULT_SMOOTHING,
) -> Fields:
    """Curvatures at the vertices of one object, by name, in the world's units and axes.

    Each array has a row for each of the mesh's vertices, which is NaN if no face uses it. On a
    sharp edge it holds for one of the sides. docs/lines.md lists the names.
    """
    snapshot = snapshot_of(scene)
    index = whole(object_id, "object_id", 0, len(snapshot.instances) - 1)
    mesh = snapshot.instances[index].mesh
    corners = np.full(len(mesh.vertices), -1)
    corners[mesh.faces.ravel()] = np.arange(mesh.faces.size)
    faces, places = np.divmod(corners[corners >= 0], 3)
    samples = native.fields(
        snapshot.world,
        resolve(camera, snapshot, 512).native,
        whole(smoothing, "smoothing", 0, native.MOST_SMOOTHING),
        np.full(len(faces), index),
        faces,
        np.eye(3, dtype=np.float32)[places],
    )
    return _spread(samples, corners >= 0)


def pixel_fields(
    scene: Any,
    *,
    camera: Camera | None = None,
    size: int | tuple[int, int] = 512,
    smoothing: int = native.DEFAULT_SMOOTHING,
) -> Fields:
    """The fields of `vertex_fields` at each pixel's centre, as (H, W, ...), with NaN on a miss.

    `scene` may be a View, whose camera and size are then used.
    """
    view = scene if isinstance(scene, View) else View(scene, camera, size, 1)
    mask = view["mask"]
    samples = native.fields(
        view.snapshot.world,
        view.shot.native,
        whole(smoothing, "smoothing", 0, native.MOST_SMOOTHING),
        view["object_id"][mask],
        view["face_id"][mask],
        view["barycentric"][mask],
    )
    return _spread(samples, mask)
