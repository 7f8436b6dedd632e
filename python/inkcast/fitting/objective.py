"""The loss of a style against a target, and its derivatives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast import checks
from inkcast.fitting.goal import Goal
from inkcast.fitting.patch import Patch
from inkcast.fitting.variables import Variables
from inkcast.rendering.looks import cast, explicit_style
from inkcast.rendering.view import View
from inkcast.scene.lights import Light, as_lights
from inkcast.shading.style import Style

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def _each(given: Any, count: int, name: str) -> list[Any]:
    if not isinstance(given, list | tuple):
        return [given] * count
    if len(given) != count:
        raise ValueError(f"there are {count} views, but {name} is a list of {len(given)}")
    return list(given)


class Objective:
    """What `fit` minimises, as a function of one vector `x`, for an optimiser of your own.

    It takes `fit`'s arguments. `names`, `start` and `bounds` describe `x`. The loss is the mean
    squared error in sRGB, with 1 for white, over the pixels that the surface's shader decides.
    """

    def __init__(
        self,
        view: Any,
        style: Style | None,
        target: Any,
        params: Any = None,
        *,
        mask: Any = None,
        lights: Any = None,
        shadows: bool = True,
        background: Any = "white",
    ) -> None:
        views = list(view) if isinstance(view, list | tuple) else [view]
        if not views:
            raise ValueError("the list of views is empty")
        for each in views:
            if not isinstance(each, View):
                raise TypeError(f"fit takes a View, got {each!r}; make one with ink.trace(scene)")
        style = explicit_style(views[0].snapshot, style)
        self.variables = variables = Variables(style, as_lights(lights), params)
        self.names = tuple(each.name for each in variables)
        self.start = variables.start.copy()
        self.bounds = tuple((each.low, each.high) for each in variables)

        targets, masks = _each(target, len(views), "target"), _each(mask, len(views), "mask")
        self.goals = [
            Goal(at, variables.style, wanted, where, as_lights(lights), shadows, background)
            for at, wanted, where in zip(views, targets, masks, strict=True)
        ]
        self._total_weight = 3 * sum(float(goal.weights.sum(dtype=float)) for goal in self.goals)
        if not self._total_weight > 0:
            raise ValueError(
                "no pixel is left to fit: the mask, and the target's alpha, must be above 0 "
                "somewhere that the view shows a surface"
            )
        self._patches = [patch for goal in self.goals for patch in self._patches_of(goal)]
        self.pixel_count = sum(len(patch.pixels) for patch in self._patches)

    def _patches_of(self, goal: Goal) -> Iterator[Patch]:
        snapshot, variables = goal.view.snapshot, self.variables
        casting = cast(variables.style, snapshot)
        pixels = np.random.default_rng(0).permutation(np.flatnonzero(goal.weights))
        stack_of_pixel = np.zeros(len(pixels), int)
        if casting.stack_of_kind:
            first_draws = np.cumsum([0, *(len(each.mesh.materials) for each in snapshot.instances)])
            objects, materials = (goal.view[k].take(pixels) for k in ("object_id", "material_id"))
            kinds = snapshot.kinds[1][first_draws[objects] + materials]
            stack_of_pixel = np.take(casting.stack_of_kind, kinds)
        for place in np.flatnonzero(np.bincount(stack_of_pixel)):
            layers, own = casting.stacks[place]
            lights = variables.lights if own is None else own
            yield Patch(goal, pixels[stack_of_pixel == place], layers, lights, variables)

    def _checked(self, x: ArrayLike) -> NDArray[np.float64]:
        return np.array(checks.numbers(x, "x", len(self.names)))

    def style(self, x: ArrayLike) -> Style:
        """The style with these numbers."""
        return self.variables.applied(self._checked(x))[0]

    def lights(self, x: ArrayLike) -> tuple[Light, ...]:
        """The lights with these numbers."""
        return self.variables.applied(self._checked(x))[1]

    def loss(self, x: ArrayLike) -> float:
        """The loss of the real picture, as `view.shade` draws it."""
        at = self._checked(x)
        return float(self.products(at, 0.01, pictures=self.pictures(at))[-1, -1])

    def loss_and_gradient(
        self, x: ArrayLike, softness: float = 0.02
    ) -> tuple[float, NDArray[np.float64]]:
        """The loss of the shader at pixel centres, and its gradient.

        Each step that `x` moves is widened to `softness` times the range of its argument; with 0,
        steps stay hard and have no gradient. Cast shadows are traced for `x` and held constant.
        """
        at, softness = self._checked(x), checks.number(softness, "softness", 0)
        if effects := [each.name for each in self.variables.style.layers if each.role == "effect"]:
            raise ValueError(f"there is no gradient through {', '.join(effects)}; leave it out")
        self.cast_shadows(at)
        products = self.products(at, softness)
        return float(products[-1, -1]), 2 * products[:-1, -1]

    def cast_shadows(self, x: NDArray[np.float64] | None) -> None:
        """Traces a moving light's shadows at `x`, for `products` to hold. None clears them."""
        if self.variables.moves_light:
            for patch in self._patches:
                patch.cast_shadows(None if x is None else self.lights(x))

    def pictures(self, x: NDArray[np.float64]) -> list[NDArray[np.float32]]:
        """Each view's real picture, in linear light."""
        return [goal.shade(*self.variables.applied(x)).linear for goal in self.goals]

    def products(
        self,
        x: NDArray[np.float64],
        softness: float,
        share: float = 1,
        pictures: Sequence[NDArray[np.float32]] | None = None,
    ) -> NDArray[np.float64]:
        """[J r]ᵀ[J r], for residuals r with rᵀr the loss, estimated from a share of the pixels.

        With `pictures`, r is their error and only J comes from the graph.
        """
        shown = dict(zip(self.goals, pictures or (), strict=False))
        each = [
            patch.products(x, softness, share, shown.get(patch.goal)) for patch in self._patches
        ]
        return np.asarray(np.sum(each, axis=0) / self._total_weight)
