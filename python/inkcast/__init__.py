"""Non-photorealistic rendering for research, on the CPU: trace once, shade many."""

from importlib import import_module
from typing import TYPE_CHECKING

from inkcast import effects as effects
from inkcast import kernels as kernels
from inkcast import outlines as outlines
from inkcast import shapes as shapes
from inkcast import sl as sl
from inkcast import styles as styles
from inkcast.color import srgb as srgb
from inkcast.io.load import ModelWarning as ModelWarning
from inkcast.io.load import load as load
from inkcast.ramp import Ramp as Ramp
from inkcast.rendering.image import Image as Image
from inkcast.rendering.view import View as View
from inkcast.rendering.view import render as render
from inkcast.rendering.view import trace as trace
from inkcast.scene.attribute import Attribute as Attribute
from inkcast.scene.camera import Camera as Camera
from inkcast.scene.lights import Ambient as Ambient
from inkcast.scene.lights import PointLight as PointLight
from inkcast.scene.lights import SpotLight as SpotLight
from inkcast.scene.lights import Sun as Sun
from inkcast.scene.material import Material as Material
from inkcast.scene.mesh import Mesh as Mesh
from inkcast.scene.scene import Scene as Scene
from inkcast.scene.texture import Texture as Texture
from inkcast.shading.layer import layer as layer
from inkcast.shading.layer import shader as shader
from inkcast.shading.params import param as param
from inkcast.shading.style import Style as Style

# What a first picture does not need is imported when first used.
_LATER = {
    "Drawing": "drawing.drawing",
    "pixel_fields": "drawing.fields",
    "vertex_fields": "drawing.fields",
    "lines": "drawing.find",
    "Pen": "drawing.pen",
    "Vary": "drawing.pen",
    "fit": "fitting",
    "Objective": "fitting.objective",
    "Fit": "fitting.result",
    "explore": "notebook",
    "sample": "study.axes",
    "Sweep": "study.grid",
    "line_scores": "study.metrics",
    "load_recipe": "study.notation",
    "load_style": "study.notation",
    "plot_distances": "study.plots",
    "plot_metric": "study.plots",
    "compare": "study.sweep",
    "open_sweep": "study.sweep",
    "run_study": "study.sweep",
    "sweep": "study.sweep",
}

if TYPE_CHECKING:
    from inkcast.drawing.drawing import Drawing as Drawing
    from inkcast.drawing.fields import pixel_fields as pixel_fields
    from inkcast.drawing.fields import vertex_fields as vertex_fields
    from inkcast.drawing.find import lines as lines
    from inkcast.drawing.pen import Pen as Pen
    from inkcast.drawing.pen import Vary as Vary
    from inkcast.fitting import fit as fit
    from inkcast.fitting.objective import Objective as Objective
    from inkcast.fitting.result import Fit as Fit
    from inkcast.notebook import explore as explore
    from inkcast.study.axes import sample as sample
    from inkcast.study.grid import Sweep as Sweep
    from inkcast.study.metrics import line_scores as line_scores
    from inkcast.study.notation import load_recipe as load_recipe
    from inkcast.study.notation import load_style as load_style
    from inkcast.study.plots import plot_distances as plot_distances
    from inkcast.study.plots import plot_metric as plot_metric
    from inkcast.study.sweep import compare as compare
    from inkcast.study.sweep import open_sweep as open_sweep
    from inkcast.study.sweep import run_study as run_study
    from inkcast.study.sweep import sweep as sweep
else:

    def __getattr__(name):
        if name not in _LATER:
            raise AttributeError(f"module 'inkcast' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"inkcast.{_LATER[name]}"), name)
        return globals()[name]

    def __dir__():
        return sorted({*globals(), *_LATER})
