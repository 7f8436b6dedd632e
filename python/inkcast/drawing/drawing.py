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
from inkcast.io.images import SUFFIXES, encode_png, write_image

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast.color import ColorLike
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

    def image(self, *, background: ColorLike | None = "white") -> NDArray[np.uint8]:
        """The drawing as pixels. Ink is blended as SVG and PDF viewers blend it, in sRGB."""
        canvas = np.zeros((self.size[1], self.size[0], 4), np.float32)
        if background is not None:
            canvas[:] = (*to_srgb(as_color(background, "background")).clip(0, 1), 1)
        for marks in self._marks().values():
            colors = to_srgb(marks.colors[:, :3]).clip(0, 1)
            dabs = np.column_stack([marks.points, marks.widths, colors, marks.colors[:, 3]])
            native.paint(canvas, dabs, marks.starts)
        canvas[..., :3] /= np.maximum(canvas[..., 3:], 1e-9)
        return np.asarray(np.rint(255 * canvas.clip(0, 1)), np.uint8)

    def save(self, path: str | os.PathLike[str], *, background: ColorLike | None = "white") -> None:
        """Saves paths (.svg, .pdf), the strokes' arrays (.npz) or pixels (.png and the like)."""
        from inkcast.drawing.paths import Page, mark_paths, srgb_bytes
        from inkcast.drawing.pdf import encode_pdf
        from inkcast.drawing.svg import encode_svg

        suffix = Path(path).suffix.lower()
        if suffix in SUFFIXES:
            write_image(path, self.image(background=background))
        elif suffix == ".npz":
            with atomic_path(path) as draft, draft.open("wb") as file:
                np.savez(file, **self.strokes.arrays())  # type: ignore[arg-type]
        elif suffix in (".svg", ".pdf"):
            paper = None if background is None else srgb_bytes(as_color(background, "background"))
            groups = {name: list(mark_paths(marks)) for name, marks in self._marks().items()}
            page = Page(self.size, None if paper is None else tuple(paper.tolist()), None, groups)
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
