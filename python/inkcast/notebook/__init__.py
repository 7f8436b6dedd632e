"""Controls for Jupyter. They need the extra "jupyter", which is imported when first used."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from inkcast.study.extras import require

if TYPE_CHECKING:
    from inkcast.notebook.explorer import Explorer
    from inkcast.shading.style import Style


def explore(
    scene: Any, style: Style | None = None, other: Style | None = None, **options: Any
) -> Explorer:
    """A picture with a control for each parameter of the style, the light and the camera.

    With `other`, the two styles share the picture, either side of a wipe. `scene` may be a View,
    and `options` are those of `render`.
    """
    require("ipywidgets", "jupyter")
    from inkcast.notebook.explorer import Explorer

    return Explorer(scene, style, other, **options)
