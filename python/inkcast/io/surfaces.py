"""Maps as OBJ, FBX and DAE give them, made into what a Material takes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.scene.texture import Texture

if TYPE_CHECKING:
    from numpy.typing import NDArray


def _as_unit(pixels: NDArray[Any]) -> NDArray[Any]:
    return pixels / np.float32(255) if pixels.dtype == np.uint8 else pixels


def _stretched(pixels: NDArray[Any], height: int, width: int) -> NDArray[Any]:
    rows = np.arange(height) * pixels.shape[0] // height
    return np.asarray(pixels[rows[:, None], np.arange(width) * pixels.shape[1] // width])


def with_opacity_map(texture: Texture | None, opacity: Texture) -> Texture:
    """`texture`, or white, with the alpha of `opacity`, or its grey if it has no alpha."""
    pixels = opacity.pixels
    has_alpha = pixels[..., 3].min() < (255 if pixels.dtype == np.uint8 else 1)
    if texture is not None and texture.source is opacity.source:
        return texture
    alpha = pixels[..., 3 if has_alpha else 0]
    base = texture or opacity.replace(source=np.full((1, 1), 255, np.uint8))
    height, width = np.maximum(base.pixels.shape[:2], alpha.shape)
    merged = _stretched(base.pixels, height, width)
    alpha = _as_unit(_stretched(alpha, height, width)).clip(0, 1)
    merged[..., 3] = np.rint(255 * alpha) if merged.dtype == np.uint8 else alpha
    return base.replace(source=merged, color_space="srgb" if base.is_srgb() else "linear")


def is_normal_map(bump: Texture) -> bool:
    """Exporters put both normal maps, which are mostly blue, and grey heights under "bump"."""
    red, green, blue = _as_unit(bump.pixels[::7, ::7, :3]).mean(axis=(0, 1))
    return bool(blue > 0.7 and abs(red - 0.5) < 0.15 and abs(green - 0.5) < 0.15)
