"""A line drawing, and the pictures and files that it makes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from inkcast._core import lines as native
from inkcast.color import as_color, to_srgb
from inkcast.drawing.kinds import checked_kinds
from inkcast.drawing.marks import Marks, make_marks
from inkcast.drawing.pen import Pen, default_hidden_pen, default_pen
from inkcast.io.atomic import atomic_path
from inkcast.io.images import SUFFIXES, encode_png
from inkcast.rendering.image import Image
from inkcast.rendering.view import View
from inkcast.shading.layer import Factory
from inkcast.shading.style import Style, as_style

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast.color import ColorLike
    from inkcast.drawing.paths import Page
    from inkcast.drawing.strokes import Strokes
    from inkcast.scene.camera import Camera
    from inkcast.scene.native import Snapshot
    from inkcast.scene.vectors import Vector

Pens: TypeAlias = Pen | Mapping[str, Pen] | None


class Drawing:
    """What `ink.lines` gives: `strokes`, and the pens that draw them at `size`."""

    def __init__(
        self,
        strokes: Strokes,
        scene: Snapshot,
        camera: Camera | None,
        size: tuple[int, int],
        light: Vector,
        pen: Pens,
        hidden_pen: Pen | None,
    ) -> None:
        self.strokes = strokes
        self.size = size
        self._scene = scene
        self._camera = camera
        self._light = light
        self._pens = _pens_by_kind(pen)
        self._hidden_pen = hidden_pen
        if not isinstance(hidden_pen, Pen | None):
            raise TypeError(f"hidden_pen must be an ink.Pen, got {hidden_pen!r}")

    def with_pen(self, pen: Pens = None, hidden_pen: Pen | None = None) -> Drawing:
        """The same strokes, with a new Pen for all of them or a dict of new ones by kind."""
        pens = self._pens | _pens_by_kind(pen)
        shot = (self._scene, self._camera, self.size, self._light)
        return Drawing(self.strokes, *shot, pens, hidden_pen or self._hidden_pen)

    def _marks(self) -> dict[str, Marks]:
        """By group, from the bottom up: hidden lines, then inner ones, then outlines."""
        groups = {}
        for hidden in (True, False):
            for kind in reversed(native.KINDS):
                chosen = np.flatnonzero(
                    (self.strokes.kinds == kind) & (self.strokes.hidden == hidden)
                )
                if not len(chosen):
                    continue
                if hidden:
                    pen = self._hidden_pen or default_hidden_pen(self.size)
                else:
                    pen = self._pens.get(kind) or default_pen(kind, self.size)
                name = f"hidden_{kind}" if hidden else kind
                groups[name] = make_marks(self.strokes, chosen, pen, self._light)
        return groups

    def _under(
        self, over: Any, background: ColorLike | None, options: dict[str, Any]
    ) -> NDArray[np.uint8] | None:
        """The picture beneath the strokes."""
        if isinstance(over, Style | Factory):
            options = dict(options)
            view = View(self._scene, self._camera, self.size, options.pop("samples", "auto"))
            return view.shade(as_style(over), background=background, **options).pixels
        if options:
            raise TypeError(f"{', '.join(options)} can be given only with a style, as over=")
        if over is None:
            return None
        pixels = np.asarray(over)
        if pixels.dtype != np.uint8 or pixels.shape not in [(*self.size[::-1], n) for n in (3, 4)]:
            raise ValueError(
                f"over must be a style, or a uint8 picture of the drawing's size, {self.size}; "
                f"got {pixels.dtype} of shape {pixels.shape}"
            )
        return np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])[..., :4]

    def image(
        self, over: Any = None, *, background: ColorLike | None = "white", **options: Any
    ) -> Image:
        """The drawing as pixels. Ink is blended as SVG and PDF viewers blend it, in sRGB.

        `over` is a picture, or a style to render beneath, with `lights`, `shadows` and `samples`.
        """
        canvas = np.zeros((self.size[1], self.size[0], 4), np.float32)
        if background is not None:
            canvas[:] = (*to_srgb(as_color(background, "background")).clip(0, 1), 1)
        if (under := self._under(over, background, options)) is not None:
            alpha = under[..., 3:] / np.float32(255)
            canvas[..., :3] += alpha * (under[..., :3] / np.float32(255) - canvas[..., :3])
            canvas[..., 3:] += alpha * (1 - canvas[..., 3:])
        for marks in self._marks().values():
            colors = to_srgb(marks.colors[:, :3]).clip(0, 1)
            dabs = np.column_stack([marks.points, marks.widths, colors, marks.colors[:, 3]])
            native.paint(canvas, dabs, marks.starts)
        if background is None:
            canvas[..., :3] /= np.maximum(canvas[..., 3:], 1e-9)
        return Image(np.rint(255 * canvas).astype(np.uint8))

    def _page(
        self, over: Any, flat: bool, background: ColorLike | None, options: dict[str, Any]
    ) -> Page:
        from inkcast.drawing.paths import Page, mark_paths, srgb_bytes
        from inkcast.drawing.regions import flat_regions

        paper = None if background is None else srgb_bytes(as_color(background, "background"))
        groups = {name: list(mark_paths(marks)) for name, marks in self._marks().items()}
        picture = None if flat else self._under(over, background, options)
        if flat:
            shot = (self._scene, self._camera, self.size)
            groups = {"regions": flat_regions(*shot, over, background, options), **groups}
        return Page(self.size, None if paper is None else tuple(paper.tolist()), picture, groups)

    def save(
        self,
        path: str | os.PathLike[str],
        over: Any = None,
        *,
        flat: bool = False,
        background: ColorLike | None = "white",
        **options: Any,
    ) -> None:
        """Saves paths (.svg, .pdf), pixels (.png and the like) or the strokes' arrays (.npz).

        `over` and the options are as for `image`. With `flat`, an SVG or PDF holds the style's
        regions of flat colour as filled shapes, in place of its pixels.
        """
        from inkcast.drawing.pdf import encode_pdf
        from inkcast.drawing.svg import encode_svg

        suffix = Path(path).suffix.lower()
        if flat and (suffix not in (".svg", ".pdf") or not isinstance(over, Style)):
            raise ValueError("flat=True needs an .svg or .pdf file, and a style as over=")
        if suffix in SUFFIXES:
            self.image(over, background=background, **options).save(path)
        elif suffix == ".npz":
            with atomic_path(path) as draft, draft.open("wb") as file:
                np.savez(file, **self.strokes.arrays())  # type: ignore[arg-type]
        elif suffix in (".svg", ".pdf"):
            page = self._page(over, flat, background, options)
            with atomic_path(path) as draft:
                draft.write_bytes(encode_svg(page) if suffix == ".svg" else encode_pdf(page))
        else:
            known = ", ".join((".svg", ".pdf", ".npz", *SUFFIXES))
            raise ValueError(f"cannot save {path}: the name must end in one of {known}")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.image(), dtype)

    def _repr_png_(self) -> bytes:
        return encode_png(self)

    def __repr__(self) -> str:
        return f"<Drawing {self.size[0]}x{self.size[1]}: {len(self.strokes)} strokes>"


def _pens_by_kind(pen: Pens) -> dict[str, Pen]:
    if pen is None:
        return {}
    pens = dict.fromkeys(native.KINDS, pen) if isinstance(pen, Pen) else pen
    if not isinstance(pens, Mapping) or not all(isinstance(each, Pen) for each in pens.values()):
        raise TypeError(f"pen must be an ink.Pen or a dict of them by kind, got {pen!r}")
    checked_kinds(pens, "pen")
    return dict(pens)
