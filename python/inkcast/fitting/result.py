"""What `fit` returns."""

from __future__ import annotations

import io
import math
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.color import to_srgb
from inkcast.io.atomic import atomic_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import NDArray

    from inkcast.fitting.goal import Goal
    from inkcast.scene.lights import Light
    from inkcast.shading.style import Style


def _shown(linear: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.dstack([to_srgb(linear[..., :3]), linear[..., 3]]).clip(0, 1)


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """The fitted `style` and `lights`. In Jupyter it shows target, result and difference.

    `params` holds the fitted values by key. `history` is the least loss after each picture that was
    shaded, from the start's to `loss`. `no_effect` names the numbers that were left as they began.
    """

    style: Style
    lights: tuple[Light, ...]
    params: dict[str, Any]
    loss: float
    history: NDArray[np.float64]
    no_effect: tuple[str, ...]
    _goals: list[Goal] = field(repr=False)

    @property
    def psnr(self) -> float:
        """The loss in decibels. Above 40, the pictures are hard to tell apart."""
        return -10 * math.log10(self.loss) if self.loss > 0 else math.inf

    def figure(self) -> Figure:
        """Target, result and difference, in a row for each view."""
        from matplotlib.figure import Figure

        height, width = self._goals[0].weights.shape
        size = (9.6, len(self._goals) * min(2.9 * height / width + 0.1, 6) + 0.3)
        figure = Figure(figsize=size, layout="compressed")
        grid = figure.subplots(len(self._goals), 3, squeeze=False)
        top = max(4 * 255 * math.sqrt(self.loss), 4)
        for goal, row in zip(self._goals, grid, strict=True):
            target = _shown(goal.wanted)
            result = _shown(goal.shade(self.style, self.lights).linear)
            error = 255 * np.abs(target - result)[..., :3].max(axis=2)
            row[0].imshow(target)
            row[1].imshow(result)
            drawn = row[2].imshow(
                np.ma.array(error, mask=goal.weights == 0), "magma", vmin=0, vmax=top
            )
            for axes in row:
                axes.set_axis_off()
        titles = ("target", f"result, {self.psnr:.1f} dB", "difference")
        for axes, title in zip(grid[0], titles, strict=True):
            axes.set_title(title)
        figure.colorbar(drawn, ax=grid[:, 2], shrink=0.7, extend="max", label="sRGB steps, of 255")
        return figure

    def save(self, path: str | os.PathLike[str]) -> None:
        """Saves `figure()` as PNG, PDF or SVG."""
        with atomic_path(path) as draft:
            self.figure().savefig(draft, dpi=150, format=draft.suffix[1:] or "png")

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.figure().savefig(file, format="png")
        return file.getvalue()

    def __repr__(self) -> str:
        return f"<Fit at {self.psnr:.1f} dB: {self.style!r}>"
