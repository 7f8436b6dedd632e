"""Contact sheets. The pictures are one mosaic, pixel for pixel; matplotlib sets the type."""

from __future__ import annotations

import itertools
import math
import os
import re
import textwrap
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw

from inkcast import checks
from inkcast.io.atomic import atomic_path
from inkcast.io.images import SUFFIXES, encode_png, write_image
from inkcast.study.labels import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from inkcast.study.grid import Sweep
    from inkcast.study.plan import Cells, Pixels

MAX_CELLS = 4096
MAX_SIDE = 16384
_POINTS = 8  # the size of the labels in print, which sets the sheet's physical size
_LINE = 1.3
_INK = "#222222"
_INSET_COLORS = ("#0072b2", "#d55e00", "#009e73")
# Text stays text, in fonts that publishers accept, and the same sheet gives the same file.
VECTOR_SETTINGS: Any = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "inkcast"}


def _regions(insets: Any, size: tuple[int, int]) -> list[tuple[int, int, int, int]]:
    if insets is None:
        return []
    regions = []
    for inset in insets if np.ndim(insets) == 2 else [insets]:
        x, y, side = (round(n) for n in checks.numbers(inset, "inset, as (x, y, side),", 3))
        if side < 1 or min(x, y) < 0 or x + side > size[0] or y + side > size[1]:
            raise ValueError(f"the inset {inset} is not inside the {size[0]}x{size[1]} pictures")
        regions.append((x, y, x + side, y + side))
    if len(regions) > len(_INSET_COLORS):
        raise ValueError(f"a sheet takes at most {len(_INSET_COLORS)} insets, got {len(regions)}")
    return regions


class Sheet:
    """A sweep's pictures in a labelled grid.

    Args:
        rows, columns: The axes down and across. By default the last is across.
        wrap: Pictures to a row, each with its own caption. One long axis wraps by itself.
        title: A line above the sheet.
        inset: (x, y, side) of a square to enlarge under each picture, or a list of up to three.
        difference: A reference, as `Sweep.metrics` takes it. Each cell gets a map of `metric`.
        metric: "difference", "flip", "ciede2000" or "ssim".
        max_width: The pictures shrink to keep the sheet within this many pixels.
        labels: False leaves out all captions.
    """

    def __init__(
        self,
        sweep: Sweep,
        *,
        rows: str | Sequence[str] | None = None,
        columns: str | Sequence[str] | None = None,
        wrap: int | None = None,
        title: str | None = None,
        inset: Any = None,
        difference: Any = None,
        metric: str = "difference",
        max_width: int = 8192,
        labels: bool = True,
    ) -> None:
        if len(sweep) > MAX_CELLS:
            raise ValueError(
                f"a sheet holds at most {MAX_CELLS:,} pictures, and this sweep has {len(sweep):,}; "
                "select some with .sel()"
            )
        self._sweep, self._title, self._metric = sweep, title, metric
        self._insets = _regions(inset, sweep.size)
        self._captions: list[str] = []
        self._across: list[str] = []
        self._down: list[str] = []
        self._arrange(rows, columns, wrap)
        if not labels:
            self._captions, self._across, self._down = [], [], []
        self._has_maps = difference is not None
        self._measure(checks.whole(max_width, "max_width", 64, MAX_SIDE))
        self._mosaic = Pillow.new("RGB", self.size, "white")
        self._missing: list[tuple[int, int]] = []
        self._paste_pictures()
        self._scale = self._paste_maps(difference) if self._has_maps else 0.0

    def _arrange(self, rows: Any, columns: Any, wrap: int | None) -> None:
        kept = self._sweep.kept
        names = [axis.name for axis, _ in kept]

        def places(keys: Any) -> list[int]:
            every = [] if keys is None else [keys] if isinstance(keys, str) else keys
            axes = [self._sweep.source.axes[self._sweep.axis_index(key)] for key in every]
            return [names.index(axis.name) for axis in axes if axis.name in names]

        def captions(order: list[int]) -> list[str]:
            each = [[kept[at][0].caption(row) for row in kept[at][1]] for at in order]
            return ["\n".join(parts) for parts in itertools.product(*each)]

        down, across = places(rows), places(columns)
        if len({*down, *across}) < len(down + across):
            raise ValueError(f"an axis is in both rows={rows!r} and columns={columns!r}")
        rest = [at for at in range(len(kept)) if at not in down + across]
        if not across and rest:
            across = [rest.pop()]
        down += rest
        cells = self._sweep.cells.transpose(down + across).ravel()
        self._down, self._across = captions(down), captions(across)
        if wrap is not None or not down:
            count = len(cells)
            fitting = count if count <= 6 else math.ceil(math.sqrt(1.5 * count))
            wrap = math.ceil(count / math.ceil(count / fitting)) if wrap is None else wrap
            wrap = min(checks.whole(wrap, "wrap", 1), count)
            self._captions, self._down, self._across = captions(down + across), [], []
            cells = np.append(cells, [-1] * (-count % wrap)).astype(np.intp)
        self._grid: Cells = cells.reshape(-1, wrap or len(self._across))

    def _measure(self, max_width: int) -> None:
        width, height = self._sweep.size
        texts = (self._captions, self._across, self._down)
        scale = min(1.0, max_width / (width * self._grid.shape[1]))
        while True:
            self._cell = w, h = max(round(width * scale), 1), max(round(height * scale), 1)
            self._font = font = max(11, round(min(w, 1.5 * h) / 17))
            self._gap = gap = max(2, round(font / 3))
            # Captions are broken to the width of a picture, and row labels stand upright.
            rooms = (w, w, max(w, 16 * font))
            self._texts = [
                [_broken(text, max(int(room / (0.58 * font)), 6)) for text in each]
                for each, room in zip(texts, rooms, strict=True)
            ]
            lines = [max((t.count("\n") + 1 for t in each if t), default=0) for each in self._texts]
            longest = max((len(x) for text in self._texts[2] for x in text.split("\n")), default=0)
            self._is_turned = longest * 0.58 * font <= h
            side = lines[2] * _LINE if self._is_turned else longest * 0.62
            self._left = gap + math.ceil(side * font) + gap * bool(side)
            self._top = gap + math.ceil((lines[1] * _LINE + 2.2 * bool(self._title)) * font)
            count = len(self._insets)
            self._inset_side = (w - gap * (count - 1)) // count if count else 0
            self._maps_top = h + (self._inset_side + gap) * bool(count) + gap
            self._caption_top = self._maps_top + (h + gap) * self._has_maps
            self._step = (w + gap, self._caption_top + math.ceil(lines[0] * _LINE * font))
            self.size = (
                self._left + self._step[0] * self._grid.shape[1],
                self._top + self._step[1] * self._grid.shape[0] + 4 * font * self._has_maps,
            )
            excess = max(self.size[0] / max_width, self.size[1] / MAX_SIDE)
            if excess <= 1 or scale * width < 16:
                break
            scale /= max(excess, 1.01)
        if max(self.size) > 2 * MAX_SIDE:
            raise ValueError(f"the sheet would be {self.size} pixels; pass wrap=, or select fewer")

    def _corners(self, cell: int) -> list[tuple[int, int]]:
        rows, columns = np.nonzero(self._grid == cell)
        return [self._corner(*place) for place in zip(rows.tolist(), columns.tolist(), strict=True)]

    def _corner(self, row: int, column: int) -> tuple[int, int]:
        return self._left + column * self._step[0], self._top + row * self._step[1]

    def _fitted(self, picture: Pillow.Image) -> Pillow.Image:
        return picture.resize(self._cell, Pillow.Resampling.HAMMING, reducing_gap=2)

    def _paste_pictures(self) -> None:
        cells = np.unique(self._sweep.cells)
        done = self._sweep.source.done(cells)
        draw = ImageDraw.Draw(self._mosaic)
        (w, h), side, pen = self._cell, self._inset_side, max(1, self._font // 10)
        for x, y in (corner for cell in cells[~done] for corner in self._corners(cell)):
            draw.rectangle((x, y, x + w - 1, y + h - 1), "#eeeeee")
            self._missing.append((x, y))
        for cell, pixels in self._sweep.source.pictures(cells[done]):
            picture = over_white(pixels)
            for x, y in self._corners(cell):
                self._mosaic.paste(self._fitted(picture), (x, y))
                for k, (box, color) in enumerate(zip(self._insets, _INSET_COLORS, strict=False)):
                    left, top = x + k * (side + self._gap), y + h + self._gap
                    enlarged = picture.resize((side, side), Pillow.Resampling.NEAREST, box)
                    self._mosaic.paste(enlarged, (left, top))
                    draw.rectangle((left, top, left + side - 1, top + side - 1), None, color, pen)
                    x0, y0, x1, y1 = (edge * w / picture.width for edge in box)
                    draw.rectangle((x + x0, y + y0, x + x1, y + y1), None, color, pen)

    def _paste_maps(self, reference: Any) -> float:
        """Returns the error that has the last colour. All the maps share it."""
        from matplotlib import colormaps

        from inkcast.study.measuring import error_maps

        maps = {
            cell: np.asarray(self._fitted(Pillow.fromarray(error.astype(np.float32))))
            for cell, error in error_maps(self._sweep, self._metric, reference)
        }
        scale = max((float(error.max()) for error in maps.values()), default=0) or 1.0
        for cell, error in maps.items():
            colored = Pillow.fromarray(colormaps["magma"](error / scale, bytes=True))
            for x, y in self._corners(cell):
                self._mosaic.paste(colored, (x, y + self._maps_top))
        return scale

    def _lettering(self) -> Figure:
        from matplotlib.figure import Figure

        font, (width, height), (w, h) = self._font, self.size, self._cell
        dpi = font * 72 / _POINTS
        # The canvas rounds its size down.
        figure = Figure(((width + 1e-6) / dpi, (height + 1e-6) / dpi), dpi, facecolor="none")
        figure.set_layout_engine("none")

        def write(x: float, y: float, text: str, ha: str, va: str, **more: Any) -> None:
            settings: Any = {"size": _POINTS, "color": _INK, "parse_math": False, "usetex": False}
            figure.text(x / width, 1 - y / height, printable(text), ha=ha, va=va, **settings | more)

        if self._title:
            middle = (self._left + width) / 2
            write(middle, self._gap + font, self._title, "center", "center", size=1.2 * _POINTS)
        for k, text in enumerate(self._texts[0]):
            x, y = self._corner(*divmod(k, self._grid.shape[1]))
            write(x + w / 2, y + self._caption_top, text, "center", "top")
        for column, text in enumerate(self._texts[1]):
            write(
                self._corner(0, column)[0] + w / 2,
                self._top - self._gap / 2,
                text,
                "center",
                "bottom",
            )
        for row, text in enumerate(self._texts[2]):
            turn = {"rotation": 90, "ma": "center"} if self._is_turned else {}
            write(
                self._left - self._gap,
                self._corner(row, 0)[1] + h / 2,
                text,
                "right",
                "center",
                **turn,
            )
        for x, y in self._missing:
            write(x + w / 2, y + h / 2, "not\nrendered", "center", "center", color="#888888")
        if self._has_maps:
            self._draw_key(figure)
        return figure

    def _draw_key(self, figure: Figure) -> None:
        from matplotlib.cm import ScalarMappable
        from matplotlib.colors import Normalize

        from inkcast.study.metrics import MAP_TITLES

        font, (width, height) = self._font, self.size
        length = min(20 * font, 0.7 * width) / width
        bar = figure.add_axes(((1 - length) / 2, 3.2 * font / height, length, 0.5 * font / height))
        key = figure.colorbar(
            ScalarMappable(Normalize(0, self._scale), "magma"), cax=bar, orientation="horizontal"
        )
        key.set_label(MAP_TITLES[self._metric], size=_POINTS, color=_INK, labelpad=1)
        key.outline.set_visible(False)
        bar.tick_params(labelsize=0.85 * _POINTS, length=1.5, pad=1, width=0.4, colors=_INK)

    @cached_property
    def figure(self) -> Figure:
        """The sheet as a matplotlib Figure, to add to. `save` then draws your additions too."""
        figure = self._lettering()
        axes = figure.add_axes((0, 0, 1, 1), zorder=-1)
        axes.imshow(self._mosaic, interpolation="none", aspect="auto")
        axes.set_axis_off()
        return figure

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        from matplotlib.backends.backend_agg import FigureCanvasAgg

        # Resampling the mosaic through matplotlib is slow, so only the type is drawn there.
        canvas: Any = FigureCanvasAgg(self.__dict__.get("figure") or self._lettering())
        canvas.draw()
        lettering = Pillow.fromarray(np.asarray(canvas.buffer_rgba()))
        sheet = self._mosaic.copy()
        sheet.paste(lettering, (0, 0), lettering)
        return np.array(sheet, dtype)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Saves a PDF or SVG, in which labels stay text, or a PNG, JPEG, TIFF or WebP."""
        suffix = Path(path).suffix.lower()
        if suffix in SUFFIXES:
            write_image(path, np.asarray(self))
        elif suffix in (".pdf", ".svg"):
            import matplotlib

            undated = {"CreationDate" if suffix == ".pdf" else "Date": None}
            with atomic_path(path) as draft, matplotlib.rc_context(VECTOR_SETTINGS):
                self.figure.savefig(draft, dpi="figure", metadata=undated)
        else:
            known = ", ".join((".pdf", ".svg", *SUFFIXES))
            raise ValueError(f"cannot save {path}: a sheet's name must end in one of {known}")

    def _repr_png_(self) -> bytes:
        return encode_png(np.asarray(self))

    def __repr__(self) -> str:
        return f"<Sheet of {len(self._sweep):,} pictures, {self.size[0]}x{self.size[1]}>"


class _Wrapper(textwrap.TextWrapper):
    # A name such as light.azimuth may break between its words. A number stays whole.
    wordsep_re = re.compile(r"(\s+|(?<=\w[._/-])(?=[^\W\d]))")


def _broken(text: str, columns: int) -> str:
    wrapper = _Wrapper(columns, max_lines=4, placeholder="…")
    return "\n".join(part for line in text.split("\n") for part in wrapper.wrap(line))


def is_opaque(pixels: Pixels) -> bool:
    # Alpha is the top byte of a pixel read as one number, which is far quicker than a strided pass.
    return bool(np.ascontiguousarray(pixels).view("<u4").min() >= 0xFF000000)


def over_white(pixels: Pixels) -> Pillow.Image:
    """An RGBA picture as RGB, as it looks on a white page."""
    picture = Pillow.fromarray(pixels)
    if not is_opaque(pixels):
        picture = Pillow.alpha_composite(Pillow.new("RGBA", picture.size, "white"), picture)
    return picture.convert("RGB")
