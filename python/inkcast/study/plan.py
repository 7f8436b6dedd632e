"""What each cell of a sweep shows, and the order that shares the most work between cells.

A cell is a flat index into the grid. Its settings fall into levels, each far cheaper to change
than the one before: the scene, the camera, the lighting and the style.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast import checks
from inkcast.color import as_color
from inkcast.io.load import load
from inkcast.rendering.image import Image, allocate
from inkcast.rendering.looks import check_parts, explicit_style, is_self_lit, narrowed
from inkcast.rendering.view import View, trace
from inkcast.scene.camera import DEFAULT_CAMERA, Camera, checked_size
from inkcast.scene.lights import as_lights
from inkcast.scene.native import Snapshot, snapshot_of
from inkcast.scene.scene import Scene
from inkcast.shading.style import Style, as_style
from inkcast.study.axes import Axis
from inkcast.study.keys import (
    COLOR_KEYS,
    OPTIONS,
    Level,
    changed,
    changed_lights,
    has,
    level_of,
    refuse,
)
from inkcast.study.labels import identity
from inkcast.study.scenes import held, load_options

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Cells = NDArray[np.intp]
    Pixels = NDArray[np.uint8]

# The most pictures held at once, where they are not all kept.
BATCH_BYTES = 64 << 20
_KEPT_STYLES = 4096
_MATERIALS_OWN = Style()


def _has_surface(style: Style) -> bool:
    return bool(style.parts) or any(layer.role == "surface" for layer in style.layers)


class Plan:
    """A sweep before it is rendered. Making one checks every value that needs no model file."""

    def __init__(
        self,
        scene: Any,
        style: Any,
        axes: list[Axis],
        *,
        camera: Camera | None = None,
        lights: Any = None,
        size: Any = None,
        samples: Any = None,
        shadows: bool = True,
        background: Any = "white",
        reader: Callable[..., Scene] = load,
    ) -> None:
        self.axes, self.reader = axes, reader
        self.shape = tuple(map(len, axes))
        self.count = math.prod(self.shape)
        self._given_view = scene if isinstance(scene, View) else None
        if isinstance(scene, View):
            if camera is not None or size is not None or samples is not None:
                raise ValueError("a View has its own camera, size and samples; leave them out")
            scene, camera, size, samples = scene.snapshot, scene.camera, scene.size, scene.samples
        self.size = checked_size(512 if size is None else size)
        self.picture_shape = (self.size[1], self.size[0], 4)

        columns = {k: [row[i] for row in a.rows] for a in axes for i, k in enumerate(a.keys)}
        if style is not None and "style" in columns:
            raise ValueError("the axis 'style' takes the place of the style: pass None for it")
        self._styles = [as_style(each) for each in columns.get("style", [style])]
        self.levels = {key: level_of(key, self._styles) for key in columns}
        self._parameters = [
            k for k, at in self.levels.items() if at == Level.STYLE and k != "style"
        ]
        if scene is None and "scene" not in columns:
            raise ValueError("there is no scene: pass one, or an axis 'scene'")
        self.scenes = [held(each) for each in columns.get("scene", [scene])]
        if camera is None:
            # A tight frame would change its scale from one direction to the next.
            is_turned = any(key.startswith("camera.") for key in columns)
            camera = DEFAULT_CAMERA.replace(tight=False) if is_turned else DEFAULT_CAMERA
        self.defaults = {
            "style": self._styles[0],
            "camera": camera,
            "samples": "auto" if samples is None else samples,
            "lights": as_lights(lights),
            "shadows": shadows,
            "background": background,
        }
        self._firsts = [[self._first_rows(axis, level) for axis in axes] for level in Level]
        self._snapshot: tuple[int, Snapshot] | None = None
        self._view: tuple[tuple[int, int], View] | None = None
        self._variants: dict[int, Style] = {}
        self._bases: dict[int, tuple[Style, list[str]]] = {}
        self._check()
        self._check_lights()
        self.check_names(self._styles)

    def release(self) -> None:
        """Frees the last model and View."""
        self._snapshot = self._view = None

    def __getstate__(self) -> dict[str, Any]:
        # The values of the scene axis are in `scenes`, and only their labels are needed.
        axes = []
        for axis in self.axes:
            rows = [
                tuple(None if k == "scene" else v for k, v in zip(axis.keys, row, strict=True))
                for row in axis.rows
            ]
            axes.append(Axis(axis.keys, rows, axis.names))
            axes[-1].columns = axis.columns
        return {
            **self.__dict__,
            **dict.fromkeys(("_given_view", "_snapshot", "_view")),
            "axes": axes,
            "_variants": self.custom_variants(),
            "_bases": {},
        }

    def _first_rows(self, axis: Axis, level: Level) -> Cells:
        """For each row, the first one that has the same settings at this level."""
        columns = [i for i, key in enumerate(axis.keys) if self.levels[key] == level]
        if not columns:
            return np.zeros(len(axis), np.intp)
        if level == Level.STYLE and len(columns) == len(axis.keys):
            return np.arange(len(axis))
        seen: dict[Any, int] = {}
        values = (identity([row[i] for i in columns]) for row in axis.rows)
        return np.array([seen.setdefault(value, i) for i, value in enumerate(values)], np.intp)

    def first(self, cells: Any, level: Level) -> Any:
        """For each cell, the first one that has the same settings at this level."""
        found, stride = cells * 0, 1
        for firsts in reversed(self._firsts[level]):
            found = found + firsts[cells // stride % len(firsts)] * stride
            stride *= len(firsts)
        return found

    def groups(self, cells: Cells, level: Level) -> list[Cells]:
        """The cells in the order of work, split wherever this level or a dearer one changes."""
        codes = np.array(
            [self.first(cells, each) for each in (Level.LIGHT, Level.CAMERA, Level.SCENE)]
        )
        order = np.lexsort(codes)
        changes = np.diff(codes[Level.LIGHT - level :, order]).any(axis=0)
        return np.split(cells[order], np.flatnonzero(changes) + 1) if len(cells) else []

    def rows(self, cell: int) -> list[int]:
        """A cell's place along each axis."""
        found = []
        for length in reversed(self.shape):
            cell, row = divmod(cell, length)
            found.append(row)
        return found[::-1]

    def _settings(self, cell: int, level: Level) -> dict[str, Any]:
        return {
            key: value
            for axis, row in zip(self.axes, self.rows(cell), strict=True)
            for key, value in zip(axis.keys, axis.rows[row], strict=True)
            if self.levels[key] == level
        }

    def source(self, cell: int) -> tuple[Any, dict[str, Any]]:
        """A cell's file or scene, and its options for `load`."""
        places = zip(self.axes, self.rows(cell), strict=True)
        scene = self.scenes[next((row for axis, row in places if "scene" in axis.keys), 0)]
        return scene, load_options(scene, self._settings(cell, Level.SCENE))

    def snapshot(self, cell: int) -> Snapshot:
        """A cell's scene. Only the last one read is kept."""
        code = int(self.first(cell, Level.SCENE))
        if self._snapshot is None or self._snapshot[0] != code:
            self.release()
            scene, options = self.source(cell)
            if isinstance(scene, Path):
                scene = self.reader(scene, **options)
            self._snapshot = (code, snapshot_of(scene))
        return self._snapshot[1]

    def framing(self, cell: int) -> dict[str, Any]:
        """A cell's arguments to `trace`."""
        settings = self.defaults | self._settings(cell, Level.CAMERA)
        camera, samples = settings["camera"], settings["samples"]
        if not isinstance(camera, Camera):
            raise TypeError(
                f"camera must be an ink.Camera, such as Camera.orbit(30, 15): {camera!r}"
            )
        if samples != "auto":
            samples = checks.whole(samples, 'samples, if not "auto",', 1)
        return {
            "camera": changed(camera, "camera.", settings),
            "size": self.size,
            "samples": samples,
        }

    def view(self, cell: int) -> View:
        """A cell's View. Only the last one traced is kept."""
        if self._given_view is not None and min(self.levels.values(), default=3) > Level.CAMERA:
            return self._given_view
        code = (int(self.first(cell, Level.SCENE)), int(self.first(cell, Level.CAMERA)))
        if self._view is None or self._view[0] != code:
            self._view = None
            self._view = (code, trace(self.snapshot(cell), **self.framing(cell)))
        return self._view[1]

    def lighting(self, cell: int) -> dict[str, Any]:
        """A cell's arguments to `View.shade`, other than its style."""
        settings = self.defaults | self._settings(cell, Level.LIGHT)
        if settings["background"] is not None:
            as_color(settings["background"], "background")
        return {
            "lights": changed_lights(settings["lights"], settings),
            "shadows": checks.flag(settings["shadows"], "shadows"),
            "background": settings["background"],
        }

    def _base(self, style: Style, cell: int) -> tuple[Style, list[str]]:
        """A style with every parameter spelt out, and the keys that it has."""
        if id(style) in self._bases:
            return self._bases[id(style)]
        keys = [key for key in self._parameters if has(style, key)]
        if len(keys) < len(self._parameters) and not _has_surface(style):
            explicit = explicit_style(self.snapshot(cell), style)
            return explicit, [key for key in self._parameters if has(explicit, key)]
        self._bases[id(style)] = (style, keys)
        return style, keys

    def base(self, cell: int) -> tuple[Style, dict[str, Any]]:
        """A cell's style before the axes change its parameters, and those changes."""
        changes = self._settings(cell, Level.STYLE)
        given = changes.get("style", self.defaults["style"])
        base, keys = self._base(given or _MATERIALS_OWN, cell)
        return base, {key: changes[key] for key in keys}

    def style(self, cell: int) -> Style:
        """A cell's style. Of several styles, an axis changes those that have its parameter."""
        base, changes = self.base(cell)
        return base.replace(changes) if changes else base

    def styles(self, cells: Cells) -> list[Style]:
        """The style of each cell, made once however many cameras and lights it is seen with."""
        found = []
        for cell, code in zip(cells.tolist(), self.first(cells, Level.STYLE).tolist(), strict=True):
            style = self._variants.get(code)
            if style is None:
                style = self.style(cell)
                if not self.varies_with_scene and len(self._variants) < _KEPT_STYLES:
                    self._variants[code] = style
            found.append(style)
        return found

    def _line(self, origin: int, at: int) -> Cells:
        """The cells along one axis, through `origin`."""
        steps = np.arange(self.shape[at]) - self.rows(origin)[at]
        return origin + steps * math.prod(self.shape[at + 1 :])

    def _along(self, key: str, origin: int) -> list[int]:
        found = [self._line(origin, at) for at, axis in enumerate(self.axes) if key in axis.keys]
        return found[0].tolist() if found else [origin]

    def _check(self) -> None:
        self.source(0), self.framing(0), self.lighting(0)
        # The materials' own styles come from a model, and the first ones may be broken.
        origins = self._along("scene", 0)
        for origin in origins:
            try:
                bases = [self._base(style, origin) for style in self._styles]
                break
            except ValueError:
                if origin == origins[-1]:
                    raise
        self.varies_with_scene = any(id(style) not in self._bases for style in self._styles)
        for key in self._parameters:
            if not any(key in keys for _, keys in bases):
                refuse(key, [base for base, _ in bases])
        kinds = {(key, "color") for key in COLOR_KEYS}
        for base, keys in bases:
            owners: dict[str, str] = {}
            for key, place in [(each, at) for each in keys for at in base.find(each)]:
                if owners.setdefault(place.key, key) != key:
                    raise ValueError(f"{owners[place.key]!r} and {key!r} are the same parameter")
                declared = place.layer.factory.declared[place.name]
                kinds |= {(key, declared.kind), (key, place.layer.values[place.name].kind)}
        for axis in self.axes:
            axis.suit(kinds)
        for at, axis in enumerate(self.axes):
            levels = {self.levels[key] for key in axis.keys}
            for level, check in enumerate((self.source, self.framing, self.lighting)):
                for cell in self._line(origin, at).tolist() if level in levels else ():
                    check(cell)
            if Level.STYLE in levels and not (Level.SCENE in levels and self.varies_with_scene):
                for start in [origin] if "style" in axis.keys else self._along("style", origin):
                    cells = self._line(start, at)
                    for begin in range(0, len(cells), _KEPT_STYLES):
                        self.styles(cells[begin : begin + _KEPT_STYLES])

    def _check_lights(self) -> None:
        keys = [k for k, at in self.levels.items() if at == Level.LIGHT and k not in OPTIONS]
        for style in self._styles if keys else ():
            if all(is_self_lit(style, scene) for scene in self.scenes):
                raise ValueError(
                    f"the axis {keys[0]!r} changes the sweep's lights, and lit_by gives the style "
                    "its own in their place. Leave out lit_by and pass its lights as lights=, or "
                    'sweep whole lights: {"lit_by.lights": [ink.Sun(...), ink.Sun(...)]}'
                )

    def check_names(self, styles: list[Style]) -> None:
        """Of several scenes, one must have each material or object that a style names."""
        unread: list[str] = []

        def readable() -> Iterator[Snapshot]:
            for cell in self._along("scene", 0):
                try:
                    yield self.snapshot(cell)
                except ValueError as error:
                    unread.append(str(error))

        if len(self.scenes) > 1:
            try:
                check_parts(styles, readable())
            except ValueError as error:
                raise ValueError(". Also, ".join([str(error), *unread[:1]])) from None

    def custom_variants(self) -> dict[int, Style]:
        """Every variant, if an axis changes the shape of a user's shader; otherwise none.

        Such a shader is stored as one graph, which cannot stand for the other shapes.
        """
        if self.varies_with_scene or not any(
            place.layer.factory.qualified_name is None
            and place.layer.values[place.name].kind not in ("number", "color", "vector")
            for style, keys in (self._base(style, 0) for style in self._styles)
            for key in keys
            for place in style.find(key)
        ):
            return {}
        cells = np.unique(self.first(np.arange(self.count), Level.STYLE))
        return dict(zip(cells.tolist(), self.styles(cells), strict=True))

    def _suited(self, style: Style, view: View) -> Style:
        return narrowed(style, view.snapshot) if len(self.scenes) > 1 else style

    def shade(self, cell: int, style: Style) -> Image:
        """A cell's scene, camera and lighting in a style."""
        view = self.view(cell)
        return view.shade(self._suited(style, view), **self.lighting(cell))

    def render(self, cells: Cells, out: Any, progress: Callable[[int], None] | None = None) -> None:
        """Draws cells that differ only in style into `out`, an array or a list of pictures."""
        first = int(cells[0])
        view = self.view(first)
        styles = [self._suited(style, view) for style in self.styles(cells)]
        view.shade_many(styles, **self.lighting(first), out=out, progress=progress)

    @property
    def batch_size(self) -> int:
        """How many pictures may be held at once."""
        return min(max(BATCH_BYTES // math.prod(self.picture_shape), 1), _KEPT_STYLES)

    def batches(self, cells: Cells, most: int) -> Iterator[Cells]:
        """Runs of at most `most` cells that `render` takes, in the order of work."""
        for group in self.groups(cells, Level.LIGHT):
            yield from (group[start : start + most] for start in range(0, len(group), most))

    def pictures(self, cells: Cells) -> Iterator[tuple[int, Pixels]]:
        """Each cell with its picture, in the order of work."""
        for batch in self.batches(cells, self.batch_size):
            pixels = allocate((len(batch), *self.picture_shape))
            self.render(batch, pixels)
            yield from zip(batch.tolist(), pixels, strict=True)


class CellOrigin:
    """Gives a cell's Image its recipe and its linear light, by rendering it alone if asked."""

    def __init__(self, plan: Plan, cell: int) -> None:
        self._plan, self._cell = plan, cell

    def _alone(self) -> Image:
        return self._plan.shade(self._cell, self._plan.style(self._cell))

    def linear(self) -> NDArray[np.float32]:
        return self._alone().linear

    def to_dict(self) -> dict[str, Any]:
        return self._alone().recipe or {}
