"""The demo model: smooth forms, overhangs that cast shadows, and a few hard edges."""

from __future__ import annotations

from inkcast import shapes
from inkcast.scene.material import Material
from inkcast.scene.scene import Scene


def build() -> Scene:
    return Scene([shapes.trefoil(material=Material("#f2795c", name="skin"))])
