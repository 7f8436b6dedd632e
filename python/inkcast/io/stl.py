"""STL. Equal corners are welded, and the facets' normals give way to the crease angle."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast._core import io as native
from inkcast.io.geometry import display_colors
from inkcast.io.source import Source
from inkcast.scene.material import Material
from inkcast.scene.mesh import Attribute, Mesh
from inkcast.scene.scene import Scene

if TYPE_CHECKING:
    from numpy.typing import NDArray


def _face_colors(header: bytes, tags: NDArray[Any]) -> Attribute | None:
    """The 15-bit colours of a binary file, in Materialise's convention or else VisCAM's."""
    if not tags.any():
        return None
    channels = ((tags[:, None] >> np.array([0, 5, 10])) & 31) / 31
    has_top_bit = tags[:, None] >= 0x8000
    default = header.partition(b"COLOR=")[2][:3]
    if len(default) == 3:
        colors = np.where(has_top_bit, np.frombuffer(default, np.uint8) / 255, channels)
    elif has_top_bit.all():
        colors = channels[:, ::-1]
    else:
        return None
    return Attribute(display_colors(colors), "face")


def read(source: Source) -> Scene:
    data = source.read()
    positions, faces, tags = native.read_stl(data)
    if not len(faces):
        return Scene()
    colors = _face_colors(data[:80].tobytes(), tags)
    return source.scene_of(Mesh(positions, faces, colors=colors, material=Material(), copy=False))
