"""Ramps: colours as a function of one number from 0 to 1."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from inkcast import checks, kernels, sl
from inkcast._core.expr import Expr, evaluate
from inkcast.color import RGB, ColorLike, as_color, is_color, to_linear
from inkcast.scene.native import native_texture
from inkcast.scene.texture import Texture, as_texture
from inkcast.shading.trace import tracing

FORMAT_VERSION = 1
INTERPOLATIONS = ("constant", "linear")
MAX_STOPS = 64
# An image or colormap with more distinct stops than this is cheaper to read as a texture.
_MAX_IMAGE_STOPS = 16


def _color(value: Any, color_space: str | None) -> RGB:
    if color_space not in (None, "srgb", "linear"):
        raise ValueError(f"color_space must be 'srgb', 'linear' or None, got {color_space!r}")
    is_bytes = getattr(value, "dtype", None) == np.uint8
    if is_bytes and color_space == "linear":
        value = value / 255
    color = as_color(value, "a ramp's colour")
    if color_space == "srgb" and not is_bytes and not isinstance(value, str):
        return as_color(to_linear(np.array(color)))
    return color


def _is_stop(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2


@dataclass(frozen=True, init=False, repr=False)
class Ramp:
    """An immutable map from [0, 1] to colours. It clamps at both ends and blends in linear light.

    `stops` is {position: colour}, a list of such pairs, or a list of colours to spread evenly.
    With "linear" interpolation, colours blend between the stops. With "constant", a stop's position
    is where its band *starts*, and `softness` is the width of the blend at each edge. Strings and
    bytes are sRGB; floats are linear unless `color_space` is "srgb".

    Call a ramp on a shader's value, or on numbers to get an array of linear colours.
    """

    positions: tuple[float, ...]
    colors: tuple[RGB, ...]
    interpolation: str
    softness: float
    table: Texture | None  # a long ramp's colours, in place of stops

    def __init__(
        self,
        stops: Mapping[float, ColorLike] | Iterable[Any],
        interpolation: str | None = None,
        *,
        softness: float = 0.0,
        color_space: str | None = None,
    ) -> None:
        softness = checks.number(softness, "a ramp's softness", 0)
        interpolation = interpolation or ("constant" if softness else "linear")
        if interpolation not in INTERPOLATIONS:
            advice = checks.nearest(interpolation, INTERPOLATIONS)
            raise ValueError(f"a ramp's interpolation cannot be {interpolation!r}: {advice}")
        if softness and interpolation == "linear":
            raise ValueError(
                "softness blends the edges of a 'constant' ramp; a linear one has none"
            )
        if isinstance(stops, str) or not isinstance(stops, Iterable):
            raise TypeError(
                f"a ramp's stops are {{position: colour}} or a list of colours, got {stops!r}; "
                "see also Ramp.bands, Ramp.from_image and Ramp.from_colormap"
            )
        items: list[Any] = list(stops.items() if isinstance(stops, Mapping) else stops)
        if not 1 <= len(items) <= MAX_STOPS:
            raise ValueError(
                f"a ramp has 1 to {MAX_STOPS} stops, got {len(items)}; Ramp.from_array takes more"
            )
        if not any(map(_is_stop, items)):
            spans = len(items) if interpolation == "constant" else max(len(items) - 1, 1)
            items = [(k / spans, color) for k, color in enumerate(items)]
        elif not all(map(_is_stop, items)):
            raise ValueError("give a position with each of a ramp's colours, or with none")
        placed = [(checks.number(at, "a ramp's stop", 0, 1), color) for at, color in items]
        placed.sort(key=lambda stop: stop[0])
        self.__dict__.update(
            positions=tuple(at for at, _ in placed),
            colors=tuple(_color(color, color_space) for _, color in placed),
            interpolation=interpolation,
            softness=softness,
            table=None,
        )

    @classmethod
    def bands(
        cls, count: int, dark: ColorLike = 0.2, light: ColorLike = 1.0, *, softness: float = 0.0
    ) -> Ramp:
        """Equal flat bands, in even steps from `dark` to `light`."""
        count = checks.whole(count, "a ramp's band count", 1, MAX_STOPS)
        colors = np.linspace(as_color(light, "light"), as_color(dark, "dark"), count)[::-1]
        return cls(colors, "constant", softness=softness)

    @classmethod
    def from_unity(cls, keys: Any, mode: str = "blend", *, color_space: str = "srgb") -> Ramp:
        """A Unity Gradient's {time: colour} keys. A "fixed" key is where its band *ends*."""
        if mode not in ("blend", "fixed"):
            raise ValueError(f"mode must be 'blend' or 'fixed', got {mode!r}")
        ramp = cls(keys, color_space=color_space)
        if mode == "blend":
            return ramp
        return cls(zip((0, *ramp.positions), ramp.colors, strict=False), "constant")

    @classmethod
    def from_array(
        cls, colors: Any, interpolation: str = "linear", *, color_space: str | None = None
    ) -> Ramp:
        """Evenly spread greys (n,) or colours (n, 3 or 4): the first at 0 and the last at 1."""
        array = np.asarray(colors)
        if array.ndim not in (1, 2) or array.shape[1:] not in ((), (3,), (4,)) or not array.size:
            raise ValueError(
                f"a ramp's array has shape (n,), (n, 3) or (n, 4), got {array.shape}; "
                "for a picture use Ramp.from_image"
            )
        row = Texture(array[None], color_space=color_space, name="a ramp's array")
        return cls._from_row(row, interpolation, ends_at_centres=False)

    @classmethod
    def from_image(
        cls, image: Any, interpolation: str | None = None, *, color_space: str | None = None
    ) -> Ramp:
        """A picture's middle row, left to right, read as a GPU reads a clamped texture.

        "constant" gives each of n texels an equal band. "linear" reaches its end colours at the
        end texels' centres, 0.5 / n and 1 - 0.5 / n. A Texture's own filter is the default. A
        picture that changes only from top to bottom is read upwards.
        """
        texture = as_texture(image)
        texture = texture.replace(color_space=color_space or texture.color_space)
        default = "constant" if texture.filter == "nearest" else "linear"
        return cls._from_row(texture, interpolation or default, ends_at_centres=True)

    @classmethod
    def from_colormap(cls, colormap: Any, bands: int | None = None) -> Ramp:
        """A matplotlib colormap or its name; with `bands`, that many flat colours from it."""
        import matplotlib

        if isinstance(colormap, str):
            if colormap not in matplotlib.colormaps:
                advice = checks.nearest(colormap, matplotlib.colormaps)
                raise ValueError(f"there is no colormap {colormap!r}: {advice}")
            colormap = matplotlib.colormaps[colormap]
        count = colormap.N if bands is None else checks.whole(bands, "bands", 1, MAX_STOPS)
        is_flat = bands is not None or count <= MAX_STOPS
        colors = colormap(np.linspace(0, 1, count))
        return cls.from_array(colors, "constant" if is_flat else "linear", color_space="srgb")

    @classmethod
    def _from_row(cls, texture: Texture, interpolation: str, ends_at_centres: bool) -> Ramp:
        interpolation = "constant" if interpolation == "nearest" else interpolation
        pixels = texture.pixels
        if (pixels == pixels[:, :1]).all():
            pixels = pixels[::-1].swapaxes(0, 1)
        row = pixels[len(pixels) // 2] / (255 if pixels.dtype == np.uint8 else 1)
        if texture.channel_index is not None:
            row = row[:, [texture.channel_index] * 3]
        row = to_linear(row[:, :3]) if texture.is_srgb() else row[:, :3]
        count = len(row)
        # Only the ends of each run of one colour matter, so a painted cel ramp becomes a few stops.
        changes = (row[1:] != row[:-1]).any(axis=1)
        starts, ends = np.append(True, changes), np.append(changes, False)
        if interpolation == "constant":
            kept, positions = starts, np.arange(count) / count
        else:
            kept = starts | ends
            centres = (np.arange(count) + 0.5) / count
            positions = centres if ends_at_centres else np.linspace(0, 1, count)
        if kept.sum() <= _MAX_IMAGE_STOPS:
            return cls(zip(positions[kept], row[kept], strict=True), interpolation)
        fits_ends = interpolation == "linear" and not ends_at_centres
        inset = 0.5 / count if fits_ends else 0
        table = Texture(
            row[None],
            wrap="clamp",
            filter="nearest" if interpolation == "constant" else "linear",
            transform=((1 - 2 * inset, 0, inset), (0, 1, 0)),
        )
        return cls([0], interpolation)._with(positions=(), colors=(), table=table)

    def _with(self, **changes: Any) -> Ramp:
        changed = object.__new__(Ramp)
        changed.__dict__.update(self.__dict__, **changes)
        return changed

    def reversed(self) -> Ramp:
        """The ramp of 1 - x, as for a picture that is bright on the left."""
        if self.table is not None:
            return self._with(table=self.table.replace(source=self.table.pixels[:, ::-1]))
        edges = (*self.positions[1:], 1) if self.interpolation == "constant" else self.positions
        return self._with(positions=tuple(1 - at for at in edges[::-1]), colors=self.colors[::-1])

    @property
    def _first_free(self) -> int:
        """A constant ramp's first band reaches down for ever, so its position means nothing."""
        return int(self.interpolation == "constant")

    @property
    def structure(self) -> Hashable:
        """Equal for ramps that differ only in their `numbers`."""
        return self.interpolation, len(self.colors), self.softness > 0, self.table

    @property
    def numbers(self) -> tuple[float, ...]:
        """The stops' positions, their linear colours, and any softness."""
        channels = (part for color in self.colors for part in color)
        softness = (self.softness,) if self.softness else ()
        return (*self.positions[self._first_free :], *channels, *softness)

    @property
    def labels(self) -> tuple[str, ...]:
        """A name for each of `numbers`."""
        count = len(self.colors)
        return (
            *(f"position{k}" for k in range(self._first_free, count)),
            *(f"color{k}_{channel}" for k in range(count) for channel in "rgb"),
            *(("softness",) if self.softness else ()),
        )

    @property
    def ranges(self) -> tuple[tuple[float, float], ...]:
        """The useful (low, high) of each of `numbers`."""
        return tuple((0.0, max(1.0, number)) for number in self.numbers)

    def _split(self, numbers: Sequence[Any]) -> tuple[list[Any], list[Any], Any]:
        count = len(self.positions[self._first_free :])
        end = count + 3 * len(self.colors)
        colors = [tuple(numbers[k : k + 3]) for k in range(count, end, 3)]
        return list(numbers[:count]), colors, numbers[end] if self.softness else None

    def with_numbers(self, numbers: Iterable[float]) -> Ramp:
        """The same structure with other `numbers`. A stop that passes the next pushes it along."""
        checked = checks.numbers(numbers, "a ramp's numbers", len(self.numbers))
        positions, colors, softness = self._split(checked)
        rising = accumulate((min(max(at, 0.0), 1.0) for at in positions), max)
        return self._with(
            positions=(*(0.0 for _ in self.positions[: self._first_free]), *rising),
            colors=tuple(colors),
            softness=0.0 if softness is None else max(softness, 1e-9),
        )

    def traced(self, components: Sequence[Any]) -> Callable[[Any], Expr]:
        """The ramp as a shader's function, given a shader value for each of `numbers`."""
        positions, colors, softness = self._split(components)

        def color_at(value: Any) -> Expr:
            x = Expr(value).sized(1, "a ramp's input")
            if self.table is not None:
                return sl.texture(self.table, sl.vec2(x, 0.5)).rgb
            tones = [sl.vec3(*color) for color in colors]
            if self.interpolation == "linear":
                return kernels.gradient(x, positions, tones)
            return kernels.bands(x, positions, tones, softness)

        return color_at

    def __call__(self, x: Any) -> Any:
        if isinstance(x, Expr):
            return self.traced(self.numbers)(x)
        values, at = np.asarray(x, np.float32), Expr.input("x")
        with tracing() as trace:
            if self.table is None:
                graph = self(at)
            else:  # Numbers have no pixel to be filtered over.
                graph = sl.texture(self.table, sl.vec2(at, 0.5), width=0).rgb
        textures = {name: native_texture(*known) for name, known in trace.textures.items()}
        colors = evaluate(graph, values.size, {"x": values.reshape(-1, 1)}, textures=textures)
        return colors.reshape(*values.shape, 3)

    def to_dict(self) -> dict[str, Any]:
        """JSON-safe values, with a format version."""
        return {
            "version": FORMAT_VERSION,
            "interpolation": self.interpolation,
            "softness": self.softness,
            "stops": [[at, list(rgb)] for at, rgb in zip(self.positions, self.colors, strict=True)],
            "table": None if self.table is None else self.table.to_dict(),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Ramp:
        """The inverse of `to_dict`."""
        if data.get("version") != FORMAT_VERSION:
            raise ValueError(
                f"this ramp has format version {data.get('version')}; "
                f"this release of inkcast reads version {FORMAT_VERSION}"
            )
        try:
            ramp = cls(data["stops"] or [0], data["interpolation"], softness=data["softness"])
            if data["table"] is None:
                return ramp
            return ramp._with(positions=(), colors=(), table=Texture.from_dict(data["table"]))
        except (KeyError, TypeError) as error:
            raise ValueError(f"this stored ramp is damaged: {error!r}") from None

    def _repr_png_(self) -> bytes:
        from inkcast.io.images import encode_png

        return encode_png(np.tile(self((np.arange(384) + 0.5) / 384), (32, 1, 1)))

    def __repr__(self) -> str:
        if self.table is not None:
            return f"<{self.interpolation} Ramp of {self.table.pixels.shape[1]} colours>"
        stops = ", ".join(
            f"({at:.4g}, ({r:.3g}, {g:.3g}, {b:.3g}))"
            for at, (r, g, b) in zip(self.positions, self.colors, strict=True)
        )
        softness = f", softness={self.softness:.4g}" if self.softness else ""
        return f"Ramp([{stops}], {self.interpolation!r}{softness})"


def as_ramp(value: Any) -> Ramp:
    """A Ramp from a band count, stops, colours, an array, an image, or a colormap or its name."""
    if isinstance(value, Ramp):
        return value
    if isinstance(value, int | np.integer):
        return Ramp.bands(int(value))
    if isinstance(value, str) and not os.path.splitext(value)[1]:
        if value.startswith("#") and is_color(value):
            return Ramp([value])
        return Ramp.from_colormap(value)
    if hasattr(value, "N") and callable(value):
        return Ramp.from_colormap(value)
    if isinstance(value, np.ndarray):
        # One row of three or four numbers is a picture of greys: a ramp of one colour is no use.
        is_list = value.ndim == 1 or (value.shape[1:] in ((3,), (4,)) and len(value) > 1)
        return Ramp.from_array(value) if is_list else Ramp.from_image(value)
    if isinstance(value, str | bytes | os.PathLike | Texture) or hasattr(value, "getbands"):
        return Ramp.from_image(value)
    return Ramp(value)
