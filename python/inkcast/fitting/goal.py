"""One view, the picture that it should look like, and the pixels that count."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.color import to_linear, to_srgb
from inkcast.rendering.image import Image
from inkcast.rendering.view import View
from inkcast.scene.texture import Texture
from inkcast.shading.layer import Factory
from inkcast.shading.style import Style, as_style

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast.scene.lights import Light


def _check_shape(array: NDArray[Any], shape: tuple[int, ...], name: str) -> None:
    if array.shape[:2] != shape:
        raise ValueError(
            f"{name} is {array.shape[1]}x{array.shape[0]}, but the view is {shape[1]}x{shape[0]}; "
            "trace the view at the picture's size"
        )


def _picture(source: Any, name: str) -> tuple[NDArray[np.float32], Texture]:
    """RGBA as stored, with 1 for full, of a path, an array or a Pillow image."""
    texture = source if isinstance(source, Texture) else Texture(source, name=name)
    pixels = texture.pixels
    return pixels / np.float32(255) if pixels.dtype == np.uint8 else pixels, texture


def _linear(target: Any) -> NDArray[np.float32]:
    if isinstance(target, Image):
        return target.linear
    values, texture = _picture(target, "target")
    if texture.is_srgb():
        return np.dstack([to_linear(texture.pixels[..., :3]), values[..., 3]])
    if np.median(values[..., :3].max(axis=2)) > 32:
        raise ValueError(
            f"target holds floats up to {values.max():g}, but floats are linear light, where 1 is "
            "white; give values from 0 to 255 as uint8"
        )
    return values


def _only(style: Style, roles: tuple[str, ...]) -> Style:
    return Style(
        [layer for layer in style.layers if layer.role in roles],
        [part._replace(style=_only(part.style, roles)) for part in style.parts],
    )


class Goal:
    """`weights` are (H, W), and 0 wherever the surface's shader does not decide the pixel."""

    def __init__(
        self,
        view: View,
        style: Style,
        target: Any,
        mask: Any,
        lights: tuple[Light, ...],
        shadows: bool,
        background: Any,
    ) -> None:
        if target is None:
            raise TypeError("target is None; give a picture, its path or a style")
        self.view, self.shadows, self._background = view, shadows, background
        if isinstance(target, Style | Factory):
            target = self.shade(as_style(target), lights)
        self.wanted = _linear(target)

        surface = _only(style, ("light", "surface", "coat"))
        bare = view.shade(surface, lights=lights, shadows=shadows, background=None).linear
        _check_shape(self.wanted, bare.shape[:2], "target")
        # Where the background shows through, the target's own background would count as shading.
        counts = view["mask"] & (bare[..., 3] > 0.999)
        drawn = _only(style, ("light", "surface", "coat", "ink", "overlay"))
        inked = view.shade(drawn, lights=lights, shadows=shadows, background=None).linear
        counts &= np.abs(inked - bare).max(axis=2) < 0.004
        self.weights: NDArray[np.float32] = counts * self.wanted[..., 3].clip(0, 1)
        if mask is not None:
            values, _ = _picture(mask, "mask")
            _check_shape(values, counts.shape, "mask")
            if values.min() < 0:
                raise ValueError(
                    f"mask holds weights, which cannot be negative: got {values.min()}"
                )
            self.weights *= values[..., :3].mean(axis=2) * values[..., 3]

    def shade(self, style: Style, lights: tuple[Light, ...]) -> Image:
        return self.view.shade(
            style, lights=lights, shadows=self.shadows, background=self._background
        )

    def target(self, pixels: NDArray[np.intp]) -> NDArray[np.float32]:
        """The wanted sRGB colours, from 0 to 1, at these flat indices."""
        return to_srgb(self.wanted.reshape(-1, 4).take(pixels, axis=0)[:, :3].clip(0, 1))
