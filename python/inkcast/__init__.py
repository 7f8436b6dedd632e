"""Non-photorealistic rendering for research, on the CPU: trace once, shade many."""

from inkcast import effects as effects
from inkcast import kernels as kernels
from inkcast import shapes as shapes
from inkcast import sl as sl
from inkcast import styles as styles
from inkcast.color import srgb as srgb
from inkcast.io.load import ModelWarning as ModelWarning
from inkcast.io.load import load as load
from inkcast.ramp import Ramp as Ramp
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
