"""What can be measured in a picture, or between two. docs/metrics.md defines each metric."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast import checks
from inkcast.color import to_linear, to_srgb
from inkcast.scene.texture import Texture
from inkcast.study.extras import require

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast.study.plan import Pixels

    Mask = NDArray[np.bool_]
    Plane = NDArray[Any]

LINE_TOLERANCE = 2.0
# A one-pixel black line that straddles two pixels leaves each with a luminance of 0.5.
_LINE_LUMINANCE = 0.6
_LUMINANCE = to_linear(np.arange(256, dtype=np.uint8)) * np.array(
    [[0.2126], [0.7152], [0.0722]], "f4"
)
_SSIM_WINDOW = 11
_EDGE_REACH = 2  # the most pixels that smoothing blends across an edge


class Picture:
    """A picture on a white page, in the forms that metrics need. Each is made once."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels

    @cached_property
    def rgb(self) -> Pixels:
        from inkcast.study.sheet import is_opaque, over_white

        is_solid = self.pixels.shape[2] == 3 or is_opaque(self.pixels)
        return self.pixels[..., :3] if is_solid else np.asarray(over_white(self.pixels))

    @cached_property
    def unit(self) -> Plane:
        return np.ascontiguousarray(self.rgb / np.float32(255))

    @cached_property
    def luminance(self) -> Plane:
        red, green, blue = (_LUMINANCE[k].take(self.rgb[..., k]) for k in range(3))
        return np.asarray(red + green + blue)

    @cached_property
    def lightness(self) -> Plane:
        """CIE L*, from 0 to 100."""
        y = self.luminance
        return np.where(y > 216 / 24389, 116 * np.cbrt(y) - 16, y * (24389 / 27))

    @cached_property
    def lab(self) -> Plane:
        return np.asarray(require("skimage.color", "metrics").rgb2lab(self.unit))

    @cached_property
    def lines(self) -> Mask:
        """The centre lines of the dark marks."""
        thin = require("skimage.morphology", "metrics").skeletonize
        return np.asarray(thin(self.luminance < _LINE_LUMINANCE))


def _mean(plane: Plane, mask: Mask | None) -> float:
    counted = plane if mask is None else plane[mask]
    return float(counted.mean(dtype=np.float64)) if counted.size else math.nan


def _difference_map(picture: Picture, reference: Picture) -> Plane:
    return np.asarray(np.abs(picture.unit - reference.unit).max(axis=2))


def _flip_map(picture: Picture, reference: Picture) -> Plane:
    flip = require("flip_evaluator", "metrics")
    error, _, _ = flip.evaluate(reference.unit, picture.unit, "LDR", applyMagma=False)
    return np.asarray(error).reshape(picture.unit.shape[:2])


def _ciede2000_map(picture: Picture, reference: Picture) -> Plane:
    # The formula is slow, and where the pixels agree, as the background does, it gives 0.
    differs = (picture.rgb != reference.rgb).any(axis=2)
    error = np.zeros(differs.shape, np.float32)
    formula = require("skimage.color", "metrics").deltaE_ciede2000
    error[differs] = formula(reference.lab[differs], picture.lab[differs])
    return error


def _ssim_map(picture: Picture, reference: Picture) -> Plane:
    if min(picture.rgb.shape[:2]) < _SSIM_WINDOW:
        raise ValueError(f"SSIM needs pictures of at least {_SSIM_WINDOW} pixels a side")
    # The settings of Wang et al. 2004.
    _, similarity = require("skimage.metrics", "metrics").structural_similarity(
        reference.unit,
        picture.unit,
        data_range=1,
        channel_axis=2,
        gaussian_weights=True,
        use_sample_covariance=False,
        full=True,
    )
    return np.asarray(similarity.mean(axis=2))


MAPS: dict[str, Callable[[Picture, Picture], Plane]] = {
    "difference": _difference_map,
    "flip": _flip_map,
    "ciede2000": _ciede2000_map,
    "ssim": lambda picture, reference: 1 - _ssim_map(picture, reference),
}
MAP_TITLES = {
    "difference": "largest difference of a channel",
    "flip": "FLIP",
    "ciede2000": "CIEDE2000",
    "ssim": "1 − SSIM",
}


def _psnr(picture: Picture, reference: Picture, mask: Mask | None) -> float:
    test, true = (each.rgb if mask is None else each.rgb[mask] for each in (picture, reference))
    if np.array_equal(test, true):
        return math.inf if test.size else math.nan
    return float(require("skimage.metrics", "metrics").peak_signal_noise_ratio(true, test))


def _ssim(picture: Picture, reference: Picture, mask: Mask | None) -> float:
    inside = (slice(_SSIM_WINDOW // 2, -(_SSIM_WINDOW // 2)),) * 2
    return _mean(_ssim_map(picture, reference)[inside], None if mask is None else mask[inside])


def _spread(marks: Mask, reach: int) -> Mask:
    """The pixels within `reach` rows and columns of a marked one."""
    for _ in range(2):
        padded = np.pad(marks, ((reach, reach), (0, 0)))
        marks = np.any([padded[k : k + len(marks)] for k in range(2 * reach + 1)], axis=0).T
    return marks


def _tones(picture: Picture, mask: Mask | None) -> float:
    levels = np.rint(picture.lightness).astype(np.int8)
    counted = np.ones(levels.shape, bool) if mask is None else mask.copy()
    # A sharp edge or a thin line is no tone, so only pixels like their neighbours count.
    for plane, kept in ((levels, counted), (levels.T, counted.T)):
        three = np.stack([plane[:-2], plane[1:-1], plane[2:]])
        kept[1:-1] &= np.ptp(three, axis=0) < 5
        kept[[0, -1]] = False
    # A smoothed edge between close tones is as gentle as a gradient, but lies beside a flat patch.
    corners = [np.s_[y : y - 1 or None, x : x - 1 or None] for y in (0, 1) for x in (0, 1)]
    is_even = np.ptp([levels[corner] for corner in corners], axis=0) == 0
    is_flat = np.zeros(levels.shape, bool)
    for corner in corners:
        is_flat[corner] |= is_even
    counted &= is_flat | ~_spread(is_flat, _EDGE_REACH)
    counts = np.bincount(levels[counted])
    return int(np.count_nonzero(counts > 0.001 * counts.sum()))


def line_scores(
    lines: Any, reference: Any, *, tolerance: float = LINE_TOLERANCE
) -> dict[str, float]:
    """The precision, recall and chamfer distance of lines against reference lines.

    Each is a Drawing, a picture of dark lines on white, or a boolean array. A point of one counts
    as found within `tolerance` pixels of the other.
    """
    tolerance = checks.number(tolerance, "tolerance", 0)
    return _scores(_line_points(lines), _line_points(reference), tolerance)


def _line_points(lines: Any) -> Plane:
    """Points along the lines, about a pixel apart."""
    if hasattr(lines, "strokes"):
        parts = [np.empty((0, 2))]
        for points in (stroke.points for stroke in lines.strokes if not stroke.hidden):
            along = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())
            count = max(round(along[-1]), 1)
            steps = (np.arange(count) + 0.5) * along[-1] / count
            parts.append(np.column_stack([np.interp(steps, along, each) for each in points.T]))
        return np.concatenate(parts)
    marks = np.asarray(lines)
    if marks.dtype != bool or marks.ndim != 2:
        marks = as_picture(lines).lines
    return np.argwhere(marks)[:, ::-1] + 0.5


def _scores(points: Plane, true: Plane, tolerance: float) -> dict[str, float]:
    tree = require("scipy.spatial", "metrics").KDTree
    to_true, to_points = tree(true).query(points)[0], tree(points).query(true)[0]
    return {
        "precision": _mean(to_true <= tolerance, None),
        "recall": _mean(to_points <= tolerance, None),
        "chamfer": (_mean(to_true, None) + _mean(to_points, None)) / 2,
    }


def _line_metric(name: str) -> Callable[[Picture, Picture, Mask | None], float]:
    def score(picture: Picture, reference: Picture, mask: Mask | None) -> float:
        marks = [each.lines if mask is None else each.lines & mask for each in (picture, reference)]
        return _scores(_line_points(marks[0]), _line_points(marks[1]), LINE_TOLERANCE)[name]

    return score


def flicker(picture: Picture, earlier: Picture, pixels: Plane, neighbours: Plane) -> float:
    """The mean change in L* of surface points between two views.

    `pixels` are flat indices into `picture`, and `neighbours` (4, n) the pixels of `earlier` around
    the same points. Only what lies outside their range counts, so resampling an edge does not.
    """
    now, before = picture.lightness.take(pixels), earlier.lightness.take(neighbours)
    return _mean(np.abs(now - now.clip(before.min(axis=0), before.max(axis=0))), None)


def as_picture(value: Any) -> Picture:
    """A Picture of an Image, a Texture of any depth, or an array of sRGB bytes."""
    if isinstance(value, Texture):
        texture, value = value, value.pixels
        if value.dtype != np.uint8:
            rgb = value[..., :3] if texture.is_srgb() else to_srgb(value[..., :3])
            unit = np.nan_to_num(np.dstack([rgb, value[..., 3]])).clip(0, 1)
            value = np.rint(255 * unit).astype(np.uint8)
    pixels = np.asarray(value)
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] > 4:
        raise ValueError(
            "a picture must be an Image or uint8 of shape (H, W) or (H, W, 1 to 4); "
            f"got {pixels.dtype} of shape {pixels.shape}"
        )
    is_grey = pixels.shape[2] < 3
    return Picture(pixels[..., [0, 0, 0, 1][: pixels.shape[2] + 2]] if is_grey else pixels)


@dataclass(frozen=True)
class Metric:
    """`function` takes a Picture, the reference's if it `compares`, and the mask or None."""

    function: Callable[..., Any]
    compares: bool


def _averaged(name: str) -> Metric:
    return Metric(
        lambda picture, reference, mask: _mean(MAPS[name](picture, reference), mask), True
    )


METRICS = {
    "psnr": Metric(_psnr, True),
    "ssim": Metric(_ssim, True),
    **{name: _averaged(name) for name in ("flip", "ciede2000", "difference")},
    "tones": Metric(_tones, False),
    "ink_coverage": Metric(lambda picture, mask: max(1 - _mean(picture.luminance, mask), 0), False),
    "flicker": Metric(flicker, False),
    **{name: Metric(_line_metric(name), True) for name in ("precision", "recall", "chamfer")},
}


def _own_metric(function: Callable[..., Any], name: str) -> Metric:
    arguments = inspect.signature(function).parameters
    needed = [
        key
        for key, each in arguments.items()
        if key != "mask" and each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
    ]
    if len(needed) not in (1, 2):
        raise TypeError(f"the metric {name!r} must take (image) or (image, reference)")

    def call(*given: Any) -> float:
        *pictures, mask = given
        arrays = [picture.pixels.copy() for picture in pictures]
        whole = np.ones(arrays[0].shape[:2], bool)
        extra = {"mask": whole if mask is None else mask.copy()} if "mask" in arguments else {}
        result = np.asarray(function(*arrays, **extra))
        if result.dtype.kind in "biuf" and result.shape[:2] == whole.shape:
            return _mean(result, mask)
        if result.dtype.kind not in "biuf" or result.ndim:
            raise TypeError(f"the metric {name!r} must return a number or an (H, W) map")
        if mask is not None and not extra:
            raise TypeError(
                f"the metric {name!r} cannot honour mask=True: give it an argument named mask, "
                "or return an (H, W) map"
            )
        return float(result)

    return Metric(call, len(needed) == 2)


def chosen_metrics(wanted: Any, has_reference: bool) -> dict[str, Metric]:
    """The metrics that `Sweep.metrics` was asked for, by the names of their columns."""
    if wanted is None:
        wanted = ["psnr", "ssim", "flip", "ciede2000"] * has_reference + ["tones", "ink_coverage"]
    if isinstance(wanted, str) or callable(wanted):
        wanted = [wanted]
    if not isinstance(wanted, Mapping):
        names = [getattr(each, "__name__", str(each)) for each in wanted]
        if len(set(names)) < len(names):
            raise ValueError(f"two of the metrics {names} share a name; give a dict of them")
        wanted = dict(zip(names, wanted, strict=True))
    chosen = {}
    for name, each in wanted.items():
        if callable(each):
            chosen[name] = _own_metric(each, name)
        elif (key := str(each).lower()) in METRICS:
            chosen[name] = METRICS[key]
        else:
            raise ValueError(f"there is no metric {each!r}: {checks.nearest(key, METRICS)}")
        if chosen[name].compares and not has_reference:
            raise ValueError(f"the metric {name!r} compares two pictures, so it needs a reference")
    return chosen
