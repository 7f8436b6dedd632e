"""The pixels of one view that share a graph, and their part of the normal equations."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast import sl
from inkcast._core import expr as native
from inkcast._core.expr import Expr
from inkcast._core.fit import Gram, derivative, soften
from inkcast.fitting.graph import CAST, Split
from inkcast.scene.lights import Ambient, Light
from inkcast.scene.native import native_texture
from inkcast.shading.compile import graphs_of
from inkcast.shading.inputs import Inputs
from inkcast.shading.layer import Layer
from inkcast.shading.rows import Row, rewritten, rows_of
from inkcast.shading.trace import current_trace

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast.fitting.goal import Goal
    from inkcast.fitting.variables import Variables

# The samples from which the range of each step's argument is judged.
_PROBED = 4096


def _encoded(linear: Expr) -> Expr:
    return sl.where(linear > 0.0031308, 1.055 * sl.pow(linear, 1 / 2.4) - 0.055, 12.92 * linear)


def _residual(linear: Expr, target: Expr, leak: Expr | float) -> Expr:
    """The weighted error in sRGB. `leak` of what clipping hides counts, so it has a slope."""
    encoded = _encoded(linear)
    shown = sl.saturate(encoded)
    hidden = sl.where(abs(shown - target) > 0.002, encoded - shown, 0)
    return Expr.input("root_weight") * (shown - target + leak * hidden)


class Patch:
    """`pixels` are flat indices. The first ones of any count are a fair sample of them all."""

    def __init__(
        self,
        goal: Goal,
        pixels: NDArray[np.intp],
        layers: Sequence[Layer],
        lights: tuple[Light, ...],
        variables: Variables,
    ) -> None:
        self.goal, self.pixels, self._variables = goal, pixels, variables
        self._graphs = graphs_of(layers, goal.view.snapshot.offers)
        self._textures = {k: native_texture(*each) for k, each in self._graphs.textures.items()}
        direct = [light for light in lights if not isinstance(light, Ambient)]
        ambient = [light for light in lights if isinstance(light, Ambient)]
        fitted = variables.light_graphs() if lights is variables.lights else {}
        self._casts = "direction" in fitted and goal.shadows and direct[0].params["shadows"]
        if self._casts:
            facing = sl.dot(Expr.input("normal", 3), fitted["direction"]) > 0
            fitted["shadow"] = Expr.input(CAST) * facing
        split = Split(layers, self._graphs, variables, len(direct), fitted)

        self._inputs = {"root_weight": np.sqrt(goal.weights.ravel()[pixels])}
        self._inputs |= self._channels("target", goal.target(pixels))
        constants: dict[str, list[float]] = {}
        for light in {column.light for column in split.columns.values()}:
            names = [name for name, column in split.columns.items() if column.light == light]
            for four in (names[k : k + 4] for k in range(0, len(names), 4)):
                graph = Expr.join([split.columns[name].graph for name in four])
                columns = self._rendered(graph, [*direct[light : light + 1], *ambient])
                for name, column in zip(four, columns, strict=True):
                    if column.min() == column.max():
                        constants[name] = [float(column[0])]
                    else:
                        self._inputs[name] = column
        self._color = native.substitute(split.color, constants)
        self.cast_shadows(None)

    def _channels(self, name: str, values: NDArray[Any]) -> dict[str, NDArray[np.float32]]:
        return {f"{name}{c}": np.ascontiguousarray(values[:, c], np.float32) for c in range(3)}

    def _rendered(self, graph: Expr, lights: Sequence[Light]) -> NDArray[np.float32]:
        """(components, pixels) of a graph that may read the style's textures."""

        def build(_: Inputs) -> Expr:
            for texture, use in self._graphs.textures.values():
                current_trace().texture_name(texture, use)
            return graph

        planes = self.goal.view.evaluate(build, lights=lights, shadows=self.goal.shadows)
        return np.ascontiguousarray(planes.reshape(-1, graph.size).take(self.pixels, axis=0).T)

    def cast_shadows(self, lights: Sequence[Light] | None) -> None:
        """Holds the moving light's cast shadows as they are under these lights, or has none."""
        if not self._casts:
            return
        if lights is None:
            self._inputs[CAST] = np.ones(len(self.pixels), np.float32)
            return
        facing = sl.dot(Expr.input("normal", 3), Expr.input("light.direction", 3)) > 0
        (self._inputs[CAST],) = self._rendered(
            sl.where(facing, Expr.input("light.shadow"), 1), lights
        )

    def _sharpness(self, difference: Expr) -> Expr | None:
        """A step blends over `softness` times the range of its argument, whatever its units."""
        if not any(row.op == "input" for row in rows_of(difference)[0]):
            return None
        count = min(len(self.pixels), _PROBED)
        inputs = {name: column[:count, None] for name, column in self._inputs.items()}
        params = {"x": self._variables.start.tolist(), "softness": [0.1]}
        values = native.evaluate(difference, count, inputs, params, self._textures)
        values = np.sort(values[np.isfinite(values)])
        spread = (
            float(values[-1 - len(values) // 200] - values[len(values) // 200])
            if len(values)
            else 0
        )
        return 1 / (Expr.param("softness") * (spread or 1))

    @cached_property
    def _soft_color(self) -> Expr:
        def blurred(row: Row, operands: list[Expr]) -> Expr | None:
            if row.op != "sample":
                return None
            blur = Expr.param("softness") * native.texture_size(row.name).x / 4
            return native.texture(row.name, Expr.join(operands[:2]), sl.max(operands[2], blur))

        return soften(rewritten(self._color, blurred), self._sharpness)

    def _jacobian(self, color: Expr, leak: Expr | float) -> list[list[Expr]]:
        """For each channel, the residual's derivative by each variable, and then the residual."""
        changes = [
            derivative(color, lambda name, index, k=k: 1 if (name, index) == ("x", k) else None)  # type: ignore[misc]
            for k in range(len(self._variables))
        ]
        rows = []
        for c in range(3):
            residual = _residual(Expr.input("linear"), Expr.input(f"target{c}"), leak)
            gain = derivative(residual, lambda name, _: 1 if name == "linear" else None)
            gain, residual = native.substitute(sl.vec2(gain, residual), {"linear": [color[c]]})
            rows.append([*(gain * change[c] for change in changes), residual])
        return rows

    @cached_property
    def _soft_rows(self) -> list[list[Expr]]:
        return self._jacobian(self._soft_color, Expr.param("leak"))

    @cached_property
    def _hard(self) -> Gram:
        return Gram(self._jacobian(self._color, 0))

    @cached_property
    def _soft(self) -> Gram:
        return Gram(self._soft_rows)

    @cached_property
    def _measured(self) -> Gram:
        shown = [_residual(Expr.input(f"shown{c}"), Expr.input(f"target{c}"), 0) for c in range(3)]
        return Gram([[*row[:-1], end] for row, end in zip(self._soft_rows, shown, strict=True)])

    def products(
        self, x: NDArray[Any], softness: float, share: float, picture: NDArray[Any] | None
    ) -> NDArray[np.float64]:
        """[J r]ᵀ[J r], estimated from a share of the pixels.

        With a linear `picture`, r is that picture's error in place of the graph's.
        """
        gram, inputs = self._soft if softness else self._hard, self._inputs
        if picture is not None:
            shown = picture.reshape(-1, 4).take(self.pixels, axis=0)
            gram, inputs = self._measured, inputs | self._channels("shown", shown)
        count = min(max(round(share * len(self.pixels)), 64), len(self.pixels))
        params = {"x": x.tolist(), "softness": [softness], "leak": [min(4 * softness, 1)]}
        return gram(count, inputs, params, self._textures) * (len(self.pixels) / count)
