"""The widget of `ink.explore`."""

from __future__ import annotations

import asyncio
import html
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import ipywidgets as widgets
import numpy as np

from inkcast.io.images import encode_png
from inkcast.notebook import controls
from inkcast.rendering.image import Image
from inkcast.rendering.looks import explicit_style
from inkcast.rendering.view import View, trace
from inkcast.scene.camera import DEFAULT_CAMERA, Camera
from inkcast.scene.lights import Ambient, Light, as_lights
from inkcast.shading.style import Style
from inkcast.study.keys import changed_lights
from inkcast.study.notation import style_source, value_source

_SPANS: dict[str, dict[str, tuple[float, float]]] = {
    "camera": {"azimuth": (-180, 180), "elevation": (-89, 89), "fov": (5, 100), "zoom": (0.5, 4)},
    "light": {
        "azimuth": (-180, 180),
        "elevation": (-90, 90),
        "intensity": (0, 3),
        "softness": (0, 20),
    },
}
# Beyond this many layers, as in a style for each of many materials, one control moves them all.
_MAX_PANELS = 8


class Explorer(widgets.VBox):  # type: ignore[misc]
    """Holds the current `style`, `other`, `camera`, `lights`, `image` and `code`.

    `controls` has the widgets by key: "toon.bands", "light.azimuth", or "other.toon.bands".
    """

    def __init__(
        self,
        scene: Any,
        style: Style | None,
        other: Style | None,
        *,
        camera: Camera | None = None,
        lights: Any = None,
        size: Any = 512,
        samples: int | str = "auto",
        shadows: bool = True,
        background: Any = "white",
    ) -> None:
        super().__init__()
        if not isinstance(scene, View):
            # A tight frame would breathe as the camera turns.
            camera = camera or DEFAULT_CAMERA.replace(tight=False)
            scene = trace(scene, camera=camera, size=size, samples=samples)
        self.view: View = scene
        given = {"style": style} if other is None else {"style": style, "other": other}
        self._first = {name: explicit_style(scene.snapshot, each) for name, each in given.items()}
        self._is_explicit = {name: each is self._first[name] for name, each in given.items()}
        self._first_lights, self._background = as_lights(lights), background
        self._first_camera: Camera = scene.camera
        self._images: dict[str, Image] = {}
        # What the controls have changed, for each style and for the stage that they share.
        self._changes: dict[str, dict[str, Any]] = {name: {} for name in (*given, "stage")}
        self._changes["stage"]["shadows"] = shadows
        self._stale, self._is_due = {"stage"}, False
        self.controls: dict[str, Any] = {}

        width, height = scene.size
        self.picture = widgets.Image(format="png", width=width, height=height)
        self._wipe = widgets.FloatSlider(0.5, max=1, step=0.005, readout=False, description="A | B")
        self._wipe.layout.display = "none" if other is None else None
        self._wipe.observe(lambda _: self._request(), "value")
        self.status, self._code = widgets.HTML(), widgets.HTML()
        panels = {"A" if other else "Style": self._style_panel("style")}
        if other is not None:
            panels["B"], self.controls["wipe"] = self._style_panel("other"), self._wipe
        panels |= {"Light": self._light_panel(shadows), "Camera": self._camera_panel()}
        scrolling = {"max_height": f"{max(height - 40, 360)}px", "overflow": "hidden auto"}
        tabs = widgets.Tab([widgets.VBox(rows, layout=scrolling) for rows in panels.values()])
        tabs.titles, tabs.layout.width = list(panels), "410px"
        stage = widgets.VBox(
            [self.picture, self._wipe, self.status], layout={"max_width": f"{width + 8}px"}
        )
        self.children = [widgets.HBox([stage, tabs], layout={"flex_flow": "row wrap"}), self._code]
        self._draw()

    def _add(self, owner: str, key: str, make: Callable[[controls.Setter], Any]) -> list[Any]:
        widget = make(partial(self._change, owner, key))
        if widget is not None:
            self.controls[f"other.{key}" if owner == "other" else key] = widget
        return [] if widget is None else [widget]

    def _style_panel(self, owner: str) -> list[Any]:
        places = list(self._first[owner].places())
        is_merged = len({(at.parts, at.layer.name) for at in places}) > _MAX_PANELS
        rows, heading = [], ""
        by_key = {f"{at.layer.name}.{at.name}" if is_merged else at.key: at for at in places}
        for key, at in by_key.items():
            if heading != (heading := key.removesuffix(f".{at.name}")):
                rows.append(widgets.HTML(f"<b>{html.escape(heading)}</b>"))
            param, value = at.layer.factory.declared[at.name], at.layer.values[at.name]
            rows += self._add(owner, key, partial(controls.control, param, value.kind, value.shown))
        return rows

    def _sliders(self, prefix: str, params: dict[str, Any]) -> list[Any]:
        rows = []
        for name, span in _SPANS[prefix].items():
            if params.get(name) is not None:
                make = partial(controls.slider, name, round(float(params[name]), 6), span)
                rows += self._add("stage", f"{prefix}.{name}", make)
        return rows

    def _light_panel(self, shadows: bool) -> list[Any]:
        rows = []
        key = next((each for each in self._first_lights if not isinstance(each, Ambient)), None)
        if key is not None:
            rows += self._sliders("light", key.params)
            rows += self._add(
                "stage", "light.color", partial(controls.color_picker, "color", key.color)
            )
        for light in [each for each in self._first_lights if isinstance(each, Ambient)][:1]:
            make = partial(controls.slider, "ambient", float(light.intensity), (0, 5))
            rows += self._add("stage", "ambient.intensity", make)
        return rows + self._add("stage", "shadows", partial(controls.checkbox, "shadows", shadows))

    def _camera_panel(self) -> list[Any]:
        return self._sliders("camera", self._first_camera.params)

    def _change(self, owner: str, key: str, value: Any) -> None:
        self._changes[owner][key] = value
        self._stale.add(owner)
        self._request()

    def _request(self) -> None:
        """Draws soon. Changes that are already waiting in the kernel then share one frame."""
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            self._refresh()
            return
        if not self._is_due:
            self._is_due = True
            loop.call_later(0.002, self._refresh)

    def _refresh(self) -> None:
        self._is_due = False
        try:
            self._draw()
        except (ValueError, TypeError, OSError) as error:
            self.status.value = f'<span style="color:#c0392b">{html.escape(str(error))}</span>'

    def _options(self) -> dict[str, Any]:
        shadows = self._changes["stage"]["shadows"]
        return {"lights": list(self.lights), "shadows": shadows, "background": self._background}

    def _draw(self) -> None:
        start = time.perf_counter()
        view, camera = self.view, self.camera
        if camera != view.camera:
            self.view = trace(view.snapshot, camera=camera, size=view.size, samples=view.samples)
        for name in self._first:
            if self._stale & {name, "stage"}:
                self._images[name] = self.view.shade(self._current(name), **self._options())
        self._stale.clear()
        pixels = np.asarray(self._images["style"])
        if "other" in self._images:
            edge = round(self._wipe.value * view.size[0])
            pixels = np.concatenate([pixels[:, :edge], self._images["other"][:, edge:]], axis=1)
            pixels[:, edge : edge + 1] = (60, 60, 60, 255)
        self.picture.value = encode_png(pixels)
        self._code.value = (
            f'<pre style="line-height:1.4;white-space:pre-wrap">{html.escape(self.code)}</pre>'
        )
        self.status.value = f"<small>{1000 * (time.perf_counter() - start):.0f} ms</small>"

    def _current(self, name: str) -> Style:
        changes = self._changes[name]
        changes.update({k: v.parsed() for k, v in changes.items() if isinstance(v, controls.Typed)})
        return self._first[name].replace(changes)

    @property
    def style(self) -> Style:
        return self._current("style")

    @property
    def other(self) -> Style | None:
        return self._current("other") if "other" in self._first else None

    @property
    def camera(self) -> Camera:
        stage = self._changes["stage"]
        changes = {
            k.removeprefix("camera."): v for k, v in stage.items() if k.startswith("camera.")
        }
        return self._first_camera.replace(**changes) if changes else self._first_camera

    @property
    def lights(self) -> tuple[Light, ...]:
        return changed_lights(self._first_lights, self._changes["stage"])

    @property
    def image(self) -> Image:
        """The picture in `style`."""
        if self._stale:
            self._draw()
        return self._images["style"]

    def _source(self, name: str) -> str:
        with suppress(LookupError):
            return style_source(self._current(name))
        # It holds something with no text, such as a texture. The changes alone may have one.
        with suppress(LookupError):
            if self._is_explicit[name]:
                changes = (f"{k!r}: {value_source(v)}" for k, v in self._changes[name].items())
                return f"{name}.replace({{{', '.join(changes)}}})"
        return f"explorer.{name}"

    @property
    def code(self) -> str:
        """Python that draws the current picture of `scene`."""
        options = {"camera": self.camera, **self._options(), "size": self.view.size}
        options["samples"] = self.view.samples
        usual: dict[str, Any] = {
            "lights": list(as_lights(None)),
            "shadows": True,
            "background": "white",
        }
        usual |= {"size": (512, 512), "samples": "auto"}
        given = {k: v for k, v in options.items() if not np.array_equal(v, usual.get(k, ()))}
        arguments = "".join(f"    {k}={value_source(v)},\n" for k, v in given.items())
        styles = "".join(f"{name} = {self._source(name)}\n" for name in self._first)
        return f"{styles}ink.render(\n    scene,\n    style,\n{arguments})"
