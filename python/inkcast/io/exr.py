"""OpenEXR files of named layers."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.io.atomic import atomic_path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

FORMAT_VERSION = 1
_VERSION_KEY = "inkcast:layers"
_COLOR_LAYERS = ("albedo", "color", "emission", "image")


def _channel_letters(layer: str, count: int) -> str:
    if layer.startswith("uv") and count == 2:
        return "UV"
    return ("RGBA" if layer in _COLOR_LAYERS else "XYZW")[:count]


def write_channels(
    path: str | os.PathLike[str], channels: Mapping[str, NDArray[Any]], header: Mapping[str, Any]
) -> None:
    """Writes (H, W) float32 or uint32 planes, without loss."""
    import OpenEXR

    settings = {**header, "compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    # OpenEXR ignores strides.
    planes = {name: np.ascontiguousarray(plane) for name, plane in channels.items()}
    with atomic_path(path) as draft:
        try:
            OpenEXR.File(settings, planes).write(str(draft))
        except RuntimeError as error:
            raise OSError(f"cannot save {path}: {error}") from None


def write_layers(
    path: str | os.PathLike[str],
    layers: Mapping[str, ArrayLike],
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Writes (H, W) and (H, W, 2 to 4) arrays as the layers of one file.

    A plane becomes the channel `name`; the others become `name.X`, `name.Y`... (`.R`... for
    colours, `.U` and `.V` for UVs). Integers and masks are uint32, so -1 is 0xFFFFFFFF.
    """
    channels: dict[str, NDArray[Any]] = {}
    for name, layer in layers.items():
        array = np.asarray(layer)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.uint32, copy=False)
        if array.ndim == 2:
            array = array[..., None]
        if array.ndim != 3 or not 1 <= array.shape[2] <= 4 or not array.size:
            raise ValueError(f"layer {name!r} must be (H, W) or (H, W, 1 to 4), got {array.shape}")
        if array.shape[2] == 1:
            channels[name] = array[..., 0]
        else:
            for index, letter in enumerate(_channel_letters(name, array.shape[2])):
                channels[f"{name}.{letter}"] = array[..., index]
    sizes = {plane.shape for plane in channels.values()}
    if len(sizes) != 1:
        raise ValueError(f"there must be layers, all of one size; got the sizes {sorted(sizes)}")
    write_channels(path, channels, {**(metadata or {}), _VERSION_KEY: FORMAT_VERSION})


def read_layers(path: str | os.PathLike[str]) -> dict[str, NDArray[Any]]:
    """The arrays that `write_layers` or `View.save` wrote."""
    import OpenEXR

    try:
        file = OpenEXR.File(os.fspath(path), separate_channels=True)
        version = file.header().get(_VERSION_KEY)
        planes = {name: channel.pixels for name, channel in file.channels().items()}
    except (RuntimeError, ValueError) as error:
        raise ValueError(f"{path} is not a whole OpenEXR file: {error}") from None
    if version != FORMAT_VERSION:
        raise ValueError(
            f"{path} has layer format version {version}; "
            f"this release of inkcast reads version {FORMAT_VERSION}"
        )
    layers = {}
    for channel, plane in planes.items():
        name, dot, letter = channel.rpartition(".")
        if not dot or letter not in tuple("RGBAUVXYZW"):
            layers[channel] = plane
        elif name not in layers:
            parts = [f"{name}.{each}" for each in "RGBAUVXYZW"]
            layers[name] = np.stack([planes[part] for part in parts if part in planes], axis=-1)
    return layers
