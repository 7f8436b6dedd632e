"""Image files. Arrays have straight alpha and their top row first."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.color import to_linear, to_srgb
from inkcast.io import exr, png
from inkcast.io.atomic import atomic_path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".exr")
MAX_PIXELS = 16384 * 16384
# The only text field that JPEG and TIFF share holds all the metadata, as JSON.
_DESCRIPTION = "ImageDescription"
_MAX_JPEG_TEXT = 30_000


def _checked(array: ArrayLike) -> NDArray[Any]:
    pixels = np.asarray(array)
    if pixels.ndim == 2:
        pixels = np.repeat(pixels[..., None], 3, axis=2)
    is_supported = pixels.dtype == np.uint8 or pixels.dtype.kind == "f"
    if not is_supported or pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or not pixels.size:
        raise ValueError(
            "an image must be uint8 (sRGB) or float (linear) of shape (H, W), (H, W, 3) or "
            f"(H, W, 4); got {pixels.dtype} of shape {pixels.shape}"
        )
    return pixels


def _as_bytes(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    if pixels.dtype == np.uint8:
        return pixels
    encoded = np.concatenate([to_srgb(pixels[..., :3]), pixels[..., 3:]], axis=-1)
    return np.asarray(np.rint(255 * np.nan_to_num(encoded).clip(0, 1)), np.uint8)


def _premultiplied(pixels: NDArray[Any]) -> NDArray[np.float32]:
    """Linear light times alpha."""
    linear = pixels.astype(np.float32)
    if pixels.dtype == np.uint8:
        linear[..., :3] = to_linear(pixels[..., :3])
        linear[..., 3:] /= 255
    if linear.shape[2] == 4:
        linear[..., :3] *= linear[..., 3:]
    return linear


def encode_png(array: ArrayLike, metadata: Mapping[str, str] | None = None) -> bytes:
    """The bytes of a PNG file of `array`."""
    return png.encode(_as_bytes(_checked(array)), metadata or {})


def write_image(
    path: str | os.PathLike[str], array: ArrayLike, metadata: Mapping[str, str] | None = None
) -> None:
    """Saves sRGB bytes or linear floats in the format that the suffix names.

    EXR is linear and, as its standard asks, premultiplied. JPEG is laid over white. WebP is
    lossless. JPEG keeps metadata only up to 30 kB.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise ValueError(f"cannot save {path}: the name must end in one of {', '.join(SUFFIXES)}")
    pixels = _checked(array)
    if suffix == ".exr":
        planes = np.moveaxis(_premultiplied(pixels), 2, 0)
        exr.write_channels(path, dict(zip("RGBA", planes, strict=False)), metadata or {})
        return
    with atomic_path(path) as draft:
        if suffix == ".png":
            draft.write_bytes(encode_png(pixels, metadata))
        elif problem := _write_with_oiio(draft, suffix, _as_bytes(pixels), metadata or {}):
            raise OSError(f"cannot save {path}: {problem}")


def _write_with_oiio(
    path: Path, suffix: str, pixels: NDArray[np.uint8], metadata: Mapping[str, str]
) -> str:
    """Returns what went wrong, if anything."""
    import json

    import OpenImageIO as oiio

    is_jpeg = suffix in (".jpg", ".jpeg")
    if is_jpeg and pixels.shape[2] == 4:
        alpha, over_white = pixels[..., 3], pixels[..., :3].copy()
        over_white[alpha == 0] = 255
        partial = (alpha > 0) & (alpha < 255)
        edge = _premultiplied(pixels[partial][None])
        over_white[partial] = _as_bytes(edge[..., :3] + (1 - edge[..., 3:]))[0]
        pixels = over_white
    height, width, channels = pixels.shape
    spec = oiio.ImageSpec(width, height, channels, oiio.UINT8)
    spec.attribute("oiio:UnassociatedAlpha", 1)
    spec.attribute("compression", "jpeg:95" if is_jpeg else "zip")
    spec.attribute("jpeg:subsampling", "4:4:4")  # subsampled colour bleeds across ink lines
    if suffix == ".webp":
        spec.attribute("compression", "lossless:70")
    text = json.dumps({"inkcast": dict(metadata)})
    if metadata and not (is_jpeg and len(text) > _MAX_JPEG_TEXT):
        spec.attribute(_DESCRIPTION, text)
    output = oiio.ImageOutput.create(suffix[1:])
    if output is None:
        return str(oiio.geterror())
    is_written = output.open(str(path), spec) and output.write_image(np.ascontiguousarray(pixels))
    is_closed = output.close()
    return "" if is_written and is_closed else output.geterror() or "the writer failed"


@contextmanager
def _opened(path: str | os.PathLike[str], label: str) -> Iterator[Any]:
    import OpenImageIO as oiio

    if not os.path.isfile(path):
        raise FileNotFoundError(f"there is no image file at {path}")
    settings = oiio.ImageSpec()
    settings.attribute("oiio:UnassociatedAlpha", 1)
    image = oiio.ImageInput.open(os.fspath(path), settings)
    if image is None:
        reason = oiio.geterror().replace(os.fspath(path), label).strip().partition("\n")[0]
        raise ValueError(f"{label} is not an image that can be read: {reason}")
    try:
        yield image
    finally:
        image.close()


def _read(path: str | os.PathLike[str], label: str) -> NDArray[Any]:
    with _opened(path, label) as image:
        spec = image.spec()
        if spec.width * spec.height * spec.depth > MAX_PIXELS:
            raise ValueError(
                f"{label} is {spec.width}x{spec.height}; the limit is {MAX_PIXELS:,} pixels"
            )
        kind = str(spec.format) if str(spec.format) in ("uint8", "uint16") else "float"
        channels = min(spec.nchannels, 4)
        pixels = image.read_image(0, 0, 0, channels, kind)
        if pixels is None or image.has_error:
            raise ValueError(f"{label} is damaged or cut short: {image.geterror().strip()}")
        is_premultiplied = image.format_name() in ("openexr", "tiff") and not spec.getattribute(
            "oiio:UnassociatedAlpha"
        )
        if is_premultiplied and channels in (2, 4) and spec.alpha_channel == channels - 1:
            solid = 1 if kind == "float" else np.iinfo(pixels.dtype).max
            alpha = pixels[..., -1:] / np.float32(solid)
            straight = pixels[..., :-1] / np.where(alpha > 0, alpha, 1)
            pixels[..., :-1] = straight if kind == "float" else np.rint(straight).clip(0, solid)
    return np.asarray(pixels)


def read_image(path: str | os.PathLike[str]) -> NDArray[Any]:
    """(H, W, channels) as stored: uint8, uint16 or float32, with no colour conversion."""
    return _read(path, os.fspath(path))


def decode_image(data: bytes, label: str) -> NDArray[Any]:
    """Like `read_image`, for a file's bytes. `label` is its name, for errors."""
    import tempfile

    # OpenImageIO decodes only files. It finds the format from the contents, except TGA's.
    suffix = ".tga" if label.lower().endswith(".tga") else ""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "image" + (".png" if data.startswith(png.SIGNATURE) else suffix))
        path.write_bytes(data)
        return _read(path, label)


def read_metadata(path: str | os.PathLike[str]) -> dict[str, str]:
    """The text stored in an image file, with what `write_image` was given among it."""
    import json

    with _opened(path, os.fspath(path)) as image:
        text = {a.name: a.value for a in image.spec().extra_attribs if isinstance(a.value, str)}
    if text.get(_DESCRIPTION, "").startswith('{"inkcast": '):
        text.update(json.loads(text.pop(_DESCRIPTION))["inkcast"])
    return text
