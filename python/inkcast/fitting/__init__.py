"""Fits a style's parameters to a picture. See docs/fit.md."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from inkcast import checks
from inkcast.fitting.objective import Objective
from inkcast.fitting.result import Fit
from inkcast.fitting.variables import LIGHT_KEYS
from inkcast.shading.style import Style


def fit(
    view: Any,
    style: Style | None,
    target: Any,
    params: Any = None,
    *,
    mask: Any = None,
    lights: Any = None,
    shadows: bool = True,
    background: Any = "white",
    restarts: int = 16,
    seed: int = 0,
) -> Fit:
    """Finds the parameters under which `view.shade(style)` looks most like `target`.

    `target` is a picture of the view's size (an Image, an array or a path) or another style.
    `params` lists keys of the style, and "light.direction", "light.color" or "light.intensity"; as
    a dict it gives each a (low, high) in place of its declared range. None means every number,
    colour and ramp of the surface. `mask` weighs the pixels. With a list of views, `target` and
    `mask` may be lists too. `restarts` further descents from random starts escape local minima.
    """
    from threadpoolctl import threadpool_limits

    from inkcast.fitting.search import Search  # SciPy takes long to import.

    restarts, seed = checks.whole(restarts, "restarts", 0, 10000), checks.whole(seed, "seed", 0)
    objective = Objective(
        view,
        style,
        target,
        params,
        mask=mask,
        lights=lights,
        shadows=shadows,
        background=background,
    )
    search, variables = Search(objective, seed), objective.variables
    idle = [
        each.name if search.effective[variables.places_of(each.key)].any() else each.key
        for each, is_effective in zip(variables, search.effective, strict=True)
        if not is_effective
    ]
    no_effect = tuple(dict.fromkeys(idle))
    problem = f"no effect on the fitted pixels: {', '.join(no_effect)}"
    if not search.effective.any():
        raise ValueError(f"there is nothing to fit, since these have {problem}")
    if no_effect and params is not None:
        warnings.warn(f"left as they were, since they have {problem}", stacklevel=2)
    # BLAS's threads would spin against the renderer's, over matrices too small to need them.
    with threadpool_limits(1, "blas"):
        search.run(restarts)

    fitted, fitted_lights = variables.applied(search.best)
    light = variables.first_light(fitted_lights)
    values = {
        key: light.params[key.removeprefix("light.")]
        if light and key in LIGHT_KEYS
        else fitted.params[key]
        for key in dict.fromkeys(each.key for each in variables)
    }
    history = np.array(search.history)
    return Fit(
        fitted, fitted_lights, values, float(history[-1]), history, no_effect, objective.goals
    )
