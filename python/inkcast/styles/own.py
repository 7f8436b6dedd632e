"""The style that a material has when it is given none."""

from inkcast.scene.material import Material
from inkcast.shading.style import Style
from inkcast.styles.toon import toon
from inkcast.styles.unlit import unlit

_TOON, _UNLIT = toon(), unlit()


def own_style(material: Material) -> Style:
    """MToon for a VRM's material, `unlit` for an unlit one, and otherwise `toon`."""
    return _UNLIT if material.unlit else _TOON
