"""Non-photorealistic rendering for research, on the CPU: trace once, shade many."""

from inkcast import shapes as shapes
from inkcast.color import srgb as srgb
from inkcast.io.load import ModelWarning as ModelWarning
from inkcast.io.load import load as load
from inkcast.scene.attribute import Attribute as Attribute
from inkcast.scene.material import Material as Material
from inkcast.scene.mesh import Mesh as Mesh
from inkcast.scene.scene import Scene as Scene
from inkcast.scene.texture import Texture as Texture
