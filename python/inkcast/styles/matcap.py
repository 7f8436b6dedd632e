from functools import cache
from typing import Any

import numpy as np

from inkcast import kernels, sl
from inkcast.scene.texture import Texture
from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, albedo, arriving


@cache
def default_sphere() -> Texture:
    """Glazed clay in a studio: a warm key, a cool rim, light from the floor and two softboxes."""
    x, y = np.meshgrid(np.linspace(-1, 1, 256), np.linspace(1, -1, 256))
    normal = np.stack([x, y, np.sqrt(np.maximum(1 - x * x - y * y, 0))], axis=-1)
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)

    def facing(*direction: float) -> Any:
        return (normal @ direction / np.linalg.norm(direction))[..., None]

    def softbox(edge: float, *direction: float) -> Any:
        return np.clip((facing(*direction) - edge) / (0.5 * (1 - edge)), 0, 1) ** 2

    key = 0.5 + 0.5 * facing(-0.55, 0.65, 0.55)
    picture = (0.1, 0.035, 0.04) + key ** np.array([2, 2.9, 3.4]) * (0.9, 0.85, 0.78)
    picture += np.maximum(facing(0.9, 0.15, -0.3), 0) ** 2.5 * (0.45, 0.7, 1.1)
    picture += np.maximum(facing(0.1, -1, 0.05), 0) ** 3 * (0.25, 0.12, 0.06)
    picture += 1.3 * softbox(0.975, -0.35, 0.45, 0.85) + 0.2 * softbox(0.98, 0.6, 0.1, 0.8)
    return Texture(picture, name="matcap's sphere")


@shader
def matcap(
    s: Inputs,
    *,
    image: Texture | None = param(
        None, doc="A picture of a lit sphere. The default is glazed clay.", kind="texture"
    ),
    shadow: Expr = param(0.6, (0, 1), "How much a cast shadow darkens it."),
    color: Expr | None = COLOR,
) -> Expr:
    """Shading copied from a picture of a sphere, by the normal as the eye sees it.

        out = k_d · image(0.5 + 0.495·(N·right, N·up))
              · (ambient + Σ E·(1 − shadow·sat(N·L)·[in a cast shadow]))

    The picture holds its own lighting, so lights only tint it and cast shadows on it. Pass
    color="white" to see its colours unchanged.

    Source: Sloan, Martin, Gooch and Gooch 2001.
    """
    at = kernels.matcap_coordinates(s.normal, s.view, s.camera.up)
    sphere = sl.vec4(sl.texture((image or default_sphere()).replace(wrap="clamp"), at)).rgb

    def tint(light: LightInputs) -> Expr:
        blocked = kernels.lambert(sl.dot(s.normal, light.direction)) * (1 - light.shadow)
        return arriving(light) * (1 - shadow * blocked)

    return albedo(s, color) * sphere * (s.sum_lights(tint) + s.ambient) + s.emission
