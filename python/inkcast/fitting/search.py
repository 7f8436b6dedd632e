"""The search for the best numbers. Each descent is SciPy's bounded least squares."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import least_squares

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast.fitting.objective import Objective

    Vector = NDArray[np.float64]

# Steps are widened to these shares of their arguments' ranges, one after another.
_SOFTNESS = (0.2, 0.06, 0.015, 0.004)
_POLISH_SOFTNESS = (0.015, 0.004, 0.001)
_SAMPLED_PIXELS = 6000
# The loss that rounding to 8 bits causes, about 59 dB. No better fit could be seen.
_EXACT = 1 / 255**2 / 12
_NEAR = 1e-3


class _Scale:
    """Maps each variable's range to [1, 2], by its logarithm where it spans orders of magnitude.

    SciPy's first trust region is as large as the starting point, which therefore avoids 0.
    """

    def __init__(self, start: Vector, low: Vector, high: Vector) -> None:
        self._low, self._high = low, high
        self._is_log = (low > 0) & (high > 20 * low) & np.isfinite(high)
        reach = np.maximum(np.abs(start), 0.5)
        self._origin = self._warped(np.where(np.isfinite(low), low, start - reach))
        self._width = self._warped(np.where(np.isfinite(high), high, start + reach)) - self._origin

    def _warped(self, x: Vector) -> Vector:
        return np.where(self._is_log, np.log(np.maximum(x, 1e-300)), x)

    def inward(self, x: Vector) -> Vector:
        return 1 + (self._warped(x) - self._origin) / self._width

    def outward(self, u: Vector) -> Vector:
        x = self._origin + (u - 1) * self._width
        return np.clip(np.where(self._is_log, np.exp(x * self._is_log), x), self._low, self._high)

    def slope(self, x: Vector) -> Vector:
        return self._width * np.where(self._is_log, x, 1)


def _root(products: Vector) -> Vector:
    """A square R with RᵀR = products. Least squares cannot tell it from the tall [J r]."""
    norms = np.sqrt(products.diagonal()) + 1e-30
    values, vectors = np.linalg.eigh(products / norms / norms[:, None])
    return np.sqrt(values.clip(0))[:, None] * vectors.T * norms  # type: ignore[no-any-return]


class Search:
    """`run` leaves the answer in `best`, and in `history` the least loss after each picture."""

    def __init__(self, objective: Objective, seed: int) -> None:
        self._objective, self._variables = objective, objective.variables
        self._rng = np.random.default_rng(seed)
        self._share = _SAMPLED_PIXELS / objective.pixel_count
        self._scale = _Scale(objective.start, self._variables.low, self._variables.high)
        self.best: Vector = objective.start
        self.history: list[float] = []
        self.effective = self._effective()

    def _effective(self) -> NDArray[np.bool_]:
        """Which variables change the picture: at the start, or else somewhere in the ranges."""
        found = np.zeros(len(self.best), bool)
        for x in [self.best, *(self._random() for _ in range(4))]:
            # Widening gives an edge's place a slope, but hides that of the edge's own width.
            for softness in (0.5, 1e-4):
                if not found.all():
                    found |= self._objective.products(x, softness).diagonal()[:-1] > 0
        return found

    def _random(self) -> Vector:
        return self._sorted(self._scale.outward(self._rng.uniform(1.02, 1.98, len(self.best))))

    def _sorted(self, x: Vector) -> Vector:
        """`x` with each ramp's stops, and each list that began in rising order, in order."""
        for key in {each.key for each in self._variables}:
            places = self._variables.places_of(key)
            rises = (np.diff(self._variables.start[places]) > 0).all()
            is_list = rises and self._variables[places[0]].name.endswith("]")
            places = [k for k in places if is_list or self._variables[k].ordered]
            x[places] = np.sort(x[places])
        return x

    def _descend(self, x: Vector, products: Callable[[Vector], Vector], steps: int) -> Vector:
        free, scale = self.effective, self._scale
        whole = scale.inward(x)
        latest: dict[bytes, Vector] = {}

        def point(u: Vector) -> Vector:
            whole[free] = u
            return np.where(free, scale.outward(whole), x)

        def system(u: Vector) -> Vector:
            if u.tobytes() not in latest:
                latest.clear()
                at = point(u)
                latest[u.tobytes()] = _root(products(at)) * np.append(scale.slope(at), 1)
            return latest[u.tobytes()]

        low, high = (
            scale.inward(ends)[free] for ends in (self._variables.low, self._variables.high)
        )
        found = least_squares(
            lambda u: system(u)[:, -1],
            whole[free].clip(low + 1e-5, high - 1e-5),
            lambda u: system(u)[:, :-1][:, free],
            (low, high),
            ftol=2e-3,
            xtol=1e-6,
            gtol=1e-12,
            max_nfev=steps,
        )
        return point(found.x)

    def _annealed(self, x: Vector, stages: Sequence[float] = _SOFTNESS) -> tuple[float, Vector]:
        """A descent on a sample of the pixels with ever harder steps, and the loss at its end."""
        # A light that starts far off would cast its shadows in the wrong places, so it has none.
        self._objective.cast_shadows(None if stages[0] == _SOFTNESS[0] else x)
        for softness in stages:
            products = partial(self._objective.products, softness=softness, share=self._share)
            x = self._descend(x, products, 14)
            self._objective.cast_shadows(x)
        return self._objective.products(x, 0, 4 * self._share)[-1, -1], x

    def _measure(self, x: Vector, softness: float = _POLISH_SOFTNESS[0]) -> Vector:
        """Shades the real picture, and keeps `x` if it is the best yet."""
        products = self._objective.products(x, softness, pictures=self._objective.pictures(x))
        least = min(self.history, default=np.inf)
        if products[-1, -1] < least or not self.history:
            self.best = x
        self.history.append(min(least, float(products[-1, -1])))
        return products

    def _explore(self, least: float, best: Vector, restarts: int) -> Vector:
        """The best of further descents, each from the best so far with some numbers thrown anew."""
        for attempt in range(restarts):
            if least < _EXACT:
                break
            chance = (1.0, 0.5, 0.25)[attempt % 3]
            thrown = self.effective & (self._rng.random(len(best)) < chance)
            start = self._sorted(np.where(thrown, self._random(), best))
            loss, x = self._annealed(start, _SOFTNESS[attempt % 2 :])
            if loss < 0.98 * least:
                least, best = loss, x
        return best

    def _polish(self, x: Vector) -> None:
        """Descends on the real picture, with its smoothing and effects, by the graph's slopes."""
        self._objective.cast_shadows(x)
        for softness in _POLISH_SOFTNESS:
            x = self._descend(x, partial(self._measure, softness=softness), 12)
            if self.history[-1] < _EXACT:
                break

    def run(self, restarts: int) -> None:
        self._measure(self.best)
        if self.history[-1] == 0:
            return
        loss, first = self._annealed(self.best)
        # A near miss is usually the answer, and refining it at once may spare the restarts.
        if loss < _NEAR:
            self._polish(first)
            if self.history[-1] < _EXACT:
                return
        x = self._explore(loss, first, restarts)
        if x is not first or loss >= _NEAR:
            self._polish(x)
