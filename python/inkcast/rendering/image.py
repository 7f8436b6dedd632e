"""Finished pictures."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from inkcast._core.render import allocate as allocate
from inkcast.color import to_linear

if TYPE_CHECKING:
    import os

    from numpy.typing import ArrayLike, DTypeLike, NDArray

RECIPE_KEY = "inkcast"
RECIPE_VERSION = 1


class Origin(Protocol):
    """How a picture was made."""

    def linear(self) -> NDArray[np.float32]: ...

    def to_dict(self) -> dict[str, Any]: ...


class Image:
    """A picture. `np.asarray(image)` is (H, W, 4) uint8: sRGB, straight alpha, top row first.

    A rendered image refers to its scene's arrays, to work out `linear` when that is first read.
    To keep many pictures of many meshes, keep their arrays.
    """

    def __init__(self, pixels: ArrayLike, origin: Origin | None = None) -> None:
        self.pixels: NDArray[np.uint8] = np.asarray(pixels)
        if self.pixels.dtype != np.uint8 or self.pixels.shape[2:] != (4,):
            raise ValueError(
                f"an Image holds (H, W, 4) uint8, got {self.pixels.shape} {self.pixels.dtype}"
            )
        self._origin = origin

    @property
    def shape(self) -> tuple[int, ...]:
        """(height, width, 4)."""
        return self.pixels.shape

    @property
    def size(self) -> tuple[int, int]:
        """(width, height)."""
        return self.pixels.shape[1], self.pixels.shape[0]

    @cached_property
    def linear(self) -> NDArray[np.float32]:
        """(H, W, 4) float32 linear light, unclamped, with straight alpha."""
        if self._origin is not None:
            return self._origin.linear()
        alpha = self.pixels[..., 3:] / np.float32(255)
        return np.concatenate([to_linear(self.pixels[..., :3]), alpha], axis=-1)

    @cached_property
    def recipe(self) -> dict[str, Any] | None:
        """The style, camera, lights and options of a rendered image, as JSON-safe values."""
        return None if self._origin is None else self._origin.to_dict()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes PNG, JPEG, TIFF, WebP or (from `linear`) EXR. PNG and EXR carry the recipe."""
        import json
        from pathlib import Path

        from inkcast.io.images import write_image

        suffix = Path(path).suffix.lower()
        has_recipe = suffix in (".png", ".exr") and self.recipe is not None
        metadata = {RECIPE_KEY: json.dumps(self.recipe)} if has_recipe else None
        write_image(path, self.linear if suffix == ".exr" else self.pixels, metadata)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.pixels, dtype) if copy else np.asarray(self.pixels, dtype)

    def __getitem__(self, index: Any) -> Any:
        return self.pixels[index]

    def __getstate__(self) -> dict[str, Any]:
        state = {"pixels": self.pixels, "recipe": self.recipe, "_origin": None}
        has_linear = self._origin is not None or "linear" in self.__dict__
        return {**state, "linear": self.linear} if has_linear else state

    def _repr_png_(self) -> bytes:
        from inkcast.io.images import encode_png

        return encode_png(self.pixels)

    def __repr__(self) -> str:
        return f"<Image {self.size[0]}x{self.size[1]}>"
