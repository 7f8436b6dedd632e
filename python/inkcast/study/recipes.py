"""The recipes of a store's cells, kept without repeating what the cells share.

They are two lists of tables. A table spans some of the axes, and has a dict for each combination of
their rows. A cell's dicts in "fields" make up its recipe, and those in "changes" are parameters to
set on that recipe's style.
"""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from inkcast.color import as_color
from inkcast.rendering.image import RECIPE_VERSION, Image
from inkcast.shading.storage import decode_value, encode_value
from inkcast.shading.style import Style
from inkcast.study.keys import Level

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast.study.plan import Pixels, Plan

Recipes: TypeAlias = dict[str, list[dict[str, Any]]]


def _table(plan: Plan, keys: Iterable[str], entry: Callable[[int], Any]) -> dict[str, Any]:
    wanted = set(keys)
    axes = [at for at, axis in enumerate(plan.axes) if wanted & set(axis.keys)]
    strides = [math.prod(plan.shape[at + 1 :]) for at in axes]
    steps = [range(0, plan.shape[at] * n, n) for at, n in zip(axes, strides, strict=True)]
    return {"axes": axes, "entries": [entry(sum(each)) for each in itertools.product(*steps)]}


def _is_built_in(style: Style, key: str) -> bool:
    """Whether the stored graph of a user's shader would have this parameter built in."""
    values = [
        at.layer.values[at.name]
        for at in style.find(key)
        if at.layer.factory.qualified_name is None
    ]
    return any(not each.numbers or each.kind in ("ramp", "numbers") for each in values)


def _tables(plan: Plan) -> Recipes:
    def framing(cell: int) -> dict[str, Any]:
        found = plan.framing(cell)
        return found | {"camera": found["camera"].to_dict()}

    def lighting(cell: int) -> dict[str, Any]:
        found = plan.lighting(cell)
        color = None if found["background"] is None else as_color(found["background"])
        return found | {"lights": [each.to_dict() for each in found["lights"]], "background": color}

    def styling(cell: int) -> dict[str, Any]:
        base, changes = plan.base(cell)
        style = base.replace({k: v for k, v in changes.items() if k in fixed})
        if style.parts and len(plan.scenes) > 1:
            raise ValueError("each scene takes only some of the style's parts")
        return {"style": style.to_dict() if style.layers or style.parts else None}

    def change(key: str) -> dict[str, Any]:
        def entry(cell: int) -> dict[str, Any]:
            base, changes = plan.base(cell)
            if key not in changes:
                return {}
            value = changes[key]
            if not isinstance(value, int | float):
                # Checking it turns the name of a file into what the file holds.
                place = base.replace({key: value}).find(key)[0]
                value = place.layer.values[place.name].shown
            return {key: encode_value(value, None)}

        return _table(plan, ["style", key], entry)

    keys = {level: [k for k, at in plan.levels.items() if at == level] for level in Level}
    bases = _table(plan, ["style"], plan.base)["entries"]
    fixed = {"style", *(key for base, each in bases for key in each if _is_built_in(base, key))}
    return {
        "fields": [
            _table(plan, fixed, styling),
            _table(plan, keys[Level.CAMERA], framing),
            _table(plan, keys[Level.LIGHT], lighting),
        ],
        "changes": [change(key) for key in keys[Level.STYLE] if key not in fixed],
    }


def recipes_of(plan: Plan) -> Recipes | None:
    """A plan's recipes, or None if they hold Python code or depend on what is in each model."""
    if plan.varies_with_scene and len(plan.scenes) > 1:
        return None
    try:
        recipes = _tables(plan)
        # The graph of a shader that reads an attribute depends on its size in the model.
        return None if '"has_attribute.' in json.dumps(recipes) else recipes
    except (TypeError, ValueError):
        return None


def selected(
    recipes: Recipes, shape: Sequence[int], picks: Sequence[int | Sequence[int]]
) -> Recipes:
    """The recipes of some rows of each axis. One row, not in a list, drops its axis."""
    kept = [at for at, rows in enumerate(picks) if not isinstance(rows, int)]

    def part(table: dict[str, Any]) -> dict[str, Any]:
        places = [0]
        for at in table["axes"]:
            rows = np.ravel(picks[at]).tolist()
            places = [place * shape[at] + row for place in places for row in rows]
        axes = [kept.index(at) for at in table["axes"] if at in kept]
        return {"axes": axes, "entries": [table["entries"][place] for place in places]}

    return {name: [part(table) for table in tables] for name, tables in recipes.items()}


class StoredOrigin:
    """Gives the Image of a stored cell its recipe."""

    def __init__(self, recipes: Recipes, shape: Sequence[int], cell: int, pixels: Pixels) -> None:
        self._recipes, self._shape, self._cell, self._pixels = recipes, shape, cell, pixels

    def _merged(self, name: str) -> dict[str, Any]:
        rows, found = np.unravel_index(self._cell, self._shape), {}
        for table in self._recipes[name]:
            place = 0
            for at in table["axes"]:
                place = place * self._shape[at] + int(rows[at])
            found.update(table["entries"][place])
        return found

    def linear(self) -> NDArray[np.float32]:
        return Image(self._pixels).linear

    def to_dict(self) -> dict[str, Any]:
        recipe = {"version": RECIPE_VERSION, **self._merged("fields")}
        if changes := {key: decode_value(value) for key, value in self._merged("changes").items()}:
            recipe["style"] = Style.from_dict(recipe["style"]).replace(changes).to_dict()
        return recipe
