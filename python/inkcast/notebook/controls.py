"""A widget for each kind of parameter."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import ipywidgets as widgets
import numpy as np

from inkcast.color import as_color, to_srgb
from inkcast.shading.params import Param
from inkcast.study.notation import Notation

Setter = Callable[[Any], None]


def _look(name: str, doc: str = "") -> dict[str, Any]:
    return {
        "description": name,
        "tooltip": f"{name}: {doc}" if doc else name,
        "style": {"description_width": "110px"},
        "layout": {"width": "350px", "flex": "none"},
    }


def _watched(widget: Any, setter: Setter) -> Any:
    widget.observe(lambda change: setter(change["new"]), "value")
    return widget


def slider(
    name: str, value: float, span: tuple[float, float], setter: Setter, doc: str = ""
) -> Any:
    """A slider over `span`, widened if need be to hold the value."""
    low, high = min(span[0], value), max(span[1], value)
    if isinstance(value, int):
        return _watched(widgets.IntSlider(value, int(low), int(high), **_look(name, doc)), setter)
    step = 10.0 ** math.floor(math.log10((high - low or 1) / 100))
    digits = max(-round(math.log10(step)), 0)
    limits = {"min": low, "max": high, "step": step, "readout_format": f".{digits}f"}
    made = widgets.FloatSlider(value, **limits, **_look(name, doc))

    def moved(change: dict[str, float]) -> None:
        # The browser rounds the first value to a step, and sends that back as if it were a move.
        old, new = (
            value if abs(change[key] - value) <= 0.501 * step else float(f"{change[key]:.9g}")
            for key in ("old", "new")
        )
        if new != old:
            setter(new)

    made.observe(moved, "value")
    return made


def color_picker(name: str, value: Any, setter: Setter, doc: str = "") -> Any:
    code = bytes(np.rint(255 * to_srgb(as_color(value)).clip(0, 1)).astype(np.uint8)).hex()
    return _watched(widgets.ColorPicker(value=f"#{code}", **_look(name, doc)), setter)


def checkbox(name: str, value: bool, setter: Setter, doc: str = "") -> Any:
    return _watched(widgets.Checkbox(bool(value), **_look(name, doc)), setter)


def _span(param: Param, value: float) -> tuple[float, float]:
    if param.range is not None:
        return param.range
    reach = max(2 * abs(value), 8 if isinstance(value, int) else 1)
    low, high = param.limits
    return -reach * (value < 0) if low is None else low, reach if high is None else high


def _optional(name: str, param: Param, setter: Setter) -> Any:
    """A parameter that is None, with a box that gives it a value."""
    if param.kind == "color":
        inner = color_picker(name, "#e4572e", setter, param.doc)
    else:
        low, high = param.range or (0, 1)
        start = (low + high) // 2 if param.kind == "integer" else (low + high) / 2
        inner = slider(name, start, (low, high), setter, param.doc)
    inner.disabled, inner.layout.width = True, "322px"
    inner.style.description_width = "82px"

    def switch(is_on: bool) -> None:
        inner.disabled = not is_on
        setter(inner.value if is_on else None)

    box = widgets.Checkbox(False, indent=False, tooltip=f"Set {name}", layout={"width": "24px"})
    return widgets.HBox([_watched(box, switch), inner], layout={"flex": "none"})


class Typed(NamedTuple):
    """The text of a box: numbers, a ramp, or a colormap's or an image's name. Blank is `first`."""

    text: str
    first: Any

    def parsed(self) -> Any:
        return Notation().typed(self.text) if self.text.strip() else self.first


def control(param: Param, kind: str, value: Any, setter: Setter) -> Any:
    """The widget for a parameter, or None where no widget could give it a value."""
    name, doc = param.name, param.doc
    if kind == "choice":
        choices = [(str(choice), choice) for choice in param.choices]
        return _watched(widgets.Dropdown(options=choices, value=value, **_look(name, doc)), setter)
    if kind == "flag":
        return checkbox(name, value, setter, doc)
    if value is None and param.kind in ("number", "setting", "integer", "color"):
        return _optional(name, param, setter)
    if kind == "color" and isinstance(value, str | tuple):
        return color_picker(name, value, setter, doc)
    if kind != "fixed" and isinstance(value, int | float):
        return slider(name, value, _span(param, value), setter, doc)
    if kind in ("vector", "numbers") and isinstance(value, tuple):
        parts = list(value)

        def part_setter(at: int) -> Setter:
            def assign(number: float) -> None:
                parts[at] = number
                setter(tuple(parts))

            return assign

        span = param.range or ((-1, 1) if kind == "vector" else (0, 1))
        rows = [slider(f"{name}[{k}]", x, span, part_setter(k), doc) for k, x in enumerate(value)]
        return widgets.VBox(rows, layout={"flex": "none"})
    if param.kind in ("ramp", "numbers", "texture"):
        hints = {"ramp": "magma, or Ramp.bands(4)", "numbers": "0.2, 0.6", "texture": "image.png"}
        box = widgets.Text(
            placeholder=hints[param.kind], continuous_update=False, **_look(name, doc)
        )
        # The text is parsed by the explorer, which shows what is wrong with it.
        return _watched(box, lambda text: setter(Typed(text, value)))
    return None
