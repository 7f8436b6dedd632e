"""Trace once, shade many."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast._core import render as native
from inkcast._core.expr import Expr
from inkcast.checks import flag, nearest, whole
from inkcast.color import RGB, as_color
from inkcast.rendering.buffers import BUFFERS, ID_BUFFERS, NO_ID, SHADED_BUFFERS, false_color
from inkcast.rendering.image import RECIPE_VERSION, Image
from inkcast.rendering.jobs import ONE_LOOK, Staging, job_of, native_look
from inkcast.rendering.looks import Casting, cast
from inkcast.scene.camera import DEFAULT_CAMERA, Camera, checked_size, resolve
from inkcast.scene.lights import Light, as_lights
from inkcast.scene.mesh import is_reserved
from inkcast.scene.native import Snapshot, snapshot_of
from inkcast.shading.compile import Graphs
from inkcast.shading.inputs import INPUTS, Inputs
from inkcast.shading.style import Style, as_style
from inkcast.shading.trace import tracing

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Variants are shaded in groups of about this many pixels, between reports of progress.
_PIXELS_AT_ONCE = 1 << 28
_VARIANTS_AT_ONCE = 1024


def _staging(lights: Any, shadows: bool, background: Any) -> Staging:
    color = None if background is None else as_color(background, "background")
    return Staging(as_lights(lights), flag(shadows, "shadows"), color)


def _checked_out(out: Any, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    if not isinstance(out, np.ndarray) or out.dtype != np.uint8 or out.shape != shape:
        given = f"{out.shape} {out.dtype}" if isinstance(out, np.ndarray) else type(out).__name__
        raise ValueError(f"out must be a uint8 array of shape {shape}, got {given}")
    if not out.flags.writeable or not out.flags.c_contiguous:
        raise ValueError("out must be writable and contiguous, as np.empty makes it")
    return out


@dataclass
class Frame:
    """What an overlay or an effect changes: `pixels`, in place.

    They are (H, W, 4) float32 linear light with premultiplied alpha, not yet over `background`.
    """

    pixels: NDArray[np.float32]
    background: RGB | None
    view: View
    lights: tuple[Light, ...]


class View:
    """What a camera sees of a scene, to shade any number of times and to read as arrays.

    `view[name]` is (H, W, ...) at pixel centres; `keys()` lists the names. Where no surface is
    hit, depth is inf, ids have all bits set, and the rest are 0.
    """

    def __init__(
        self,
        scene: Any,
        camera: Camera | None,
        size: Any,
        samples: int | str,
        offset: tuple[float, float] = (0, 0),
    ) -> None:
        if isinstance(samples, str) and samples != "auto":
            raise ValueError(f"samples must be 'auto' or a number a pixel, got {samples!r}")
        count = 0 if samples == "auto" else whole(samples, "samples", 1, native.MAX_SAMPLES)
        self.size = checked_size(size)
        self.snapshot = snapshot_of(scene)
        self.shot = resolve(camera, self.snapshot, self.size)
        self.camera = camera or DEFAULT_CAMERA
        self.samples: int | str = count or "auto"
        self.native = native.Renderer(self.snapshot.world, self.shot.native, count, offset)

    @property
    def stats(self) -> dict[str, int]:
        """The "primary_rays" and "shadow_rays" cast so far, and the "bytes" of its hits."""
        return self.native.stats()

    def shade(
        self,
        style: Style | None = None,
        *,
        lights: Any = None,
        shadows: bool = True,
        background: Any = "white",
        out: NDArray[np.uint8] | None = None,
    ) -> Image:
        """Draws the view in a style, with no new camera rays. The options are `render`'s."""
        staging, checked = _staging(lights, shadows, background), as_style(style)
        shape = (self.size[1], self.size[0], 4)
        pixels = native.allocate(shape) if out is None else _checked_out(out, shape)
        self._draw([cast(checked, self.snapshot)], staging, [pixels])
        return Image(pixels, _Origin(self, checked, staging))

    def shade_many(
        self,
        styles: Iterable[Style | None],
        *,
        lights: Any = None,
        shadows: bool = True,
        background: Any = "white",
        out: Any = None,
        progress: Callable[[int], Any] | None = None,
    ) -> Any:
        """Draws many styles, as (n, H, W, 4) uint8. What they have in common is computed once.

        `out` is such an array, or a list of n pictures. `progress(k)` hears of k more finished.
        """
        staging = _staging(lights, shadows, background)
        castings = [cast(as_style(style), self.snapshot) for style in styles]
        shape = (self.size[1], self.size[0], 4)
        result = native.allocate((len(castings), *shape)) if out is None else out
        if len(result) != len(castings):
            raise ValueError(f"out has {len(result)} pictures for {len(castings)} styles")
        pictures = [_checked_out(picture, shape) for picture in result]
        groups: dict[Hashable, list[int]] = {}
        for place, casting in enumerate(castings):
            groups.setdefault(place if casting.passes else casting.structure, []).append(place)
        step = min(max(_PIXELS_AT_ONCE // (shape[0] * shape[1]), 8), _VARIANTS_AT_ONCE)
        for group in groups.values():
            for places in (group[first : first + step] for first in range(0, len(group), step)):
                self._draw([castings[k] for k in places], staging, [pictures[k] for k in places])
                if progress is not None:
                    progress(len(places))
        return result

    def _draw(
        self, variants: Sequence[Casting], staging: Staging, pictures: Sequence[NDArray[np.uint8]]
    ) -> None:
        if variants[0].passes:
            self._develop(variants[0], staging, pictures[0])
        else:
            self.native.shade(job_of(variants, self.snapshot, self.shot, staging), pictures)

    def _develop(
        self, casting: Casting, staging: Staging, pixels: NDArray[np.uint8] | None
    ) -> NDArray[np.float32]:
        """The picture in linear light, which `pixels` also gets as bytes."""
        linear = native.allocate_floats((self.size[1], self.size[0], 4))
        self.native.shade_linear(job_of([casting], self.snapshot, self.shot, staging), [linear])
        frame = Frame(linear, staging.background, self, staging.lights)
        for layer in casting.passes:
            layer.factory.function(frame, **layer.plain_params())
        native.develop(frame.pixels, staging.background, pixels)
        return frame.pixels

    def evaluate(
        self,
        expression: Callable[[Inputs], Any],
        *,
        lights: Any = None,
        shadows: bool = True,
        miss: float = 0.0,
    ) -> NDArray[np.float32]:
        """`expression(s)` at each pixel's centre, as (H, W, n), with `miss` off the surfaces."""
        with tracing(self.snapshot.offers) as trace:
            graphs = Graphs(Expr(expression(INPUTS)), [], trace.textures, {})
        job = native.Job(1, None, ONE_LOOK)
        lighting = _staging(lights, shadows, None).lighting(self.snapshot, self.shot)
        job.add(native_look(graphs), (), lighting)
        return self.native.evaluate(job, miss)

    def tape(self, *styles: Style, lights: Any = None, shadows: bool = True) -> str:
        """The instructions that shade the first material, for one style or variants of one."""
        castings = [cast(as_style(style), self.snapshot) for style in styles or [None]]
        if len({casting.structure for casting in castings}) > 1:
            raise ValueError("these styles share no tape: make them from one, with replace")
        staging = _staging(lights, shadows, None)
        return self.native.listing(job_of(castings, self.snapshot, self.shot, staging))

    def _attributes(self) -> dict[str, str]:
        """The meshes' own attributes, by the names of their buffers."""
        names = sorted({name for kind, name, _ in self.snapshot.offers if kind == "attribute"})
        taken, found = {*BUFFERS, *names}, {}
        for name in names:
            key = name
            while name in BUFFERS and not is_reserved(name) and key in taken:
                key += "_"
            found[key] = name
        return found

    def keys(self) -> list[str]:
        """The buffers' names, which include those of the meshes' own attributes."""
        return list(dict.fromkeys([*BUFFERS, *self._attributes()]))

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __getitem__(self, name: str) -> NDArray[Any]:
        ids: NDArray[Any]
        if name == "mask" or name in ID_BUFFERS:
            ids = self.native.identify()
            return np.array(ids[0] != NO_ID if name == "mask" else ids[ID_BUFFERS.index(name)])
        if name not in self.keys():
            raise KeyError(f"a View has no buffer {name!r}: {nearest(name, self.keys())}")
        expression = SHADED_BUFFERS.get(name, lambda s: s.attribute(self._attributes()[name]))
        values = self.evaluate(expression, miss=np.inf if name == "depth" else 0)
        return values[..., 0] if values.shape[2] == 1 else values

    def show(self, name: str) -> Image:
        """A buffer in false colour."""
        return Image(false_color(name, self[name], self["mask"]))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes every buffer as a named layer of one OpenEXR file."""
        import json

        from inkcast.io.exr import write_layers

        if not os.fspath(path).lower().endswith(".exr"):
            raise ValueError(
                f"cannot save {path}: a View's name must end in .exr; for a picture of one buffer, "
                "save view.show(name)"
            )
        metadata = {"camera": json.dumps(self.camera.to_dict())}
        write_layers(path, {name: self[name] for name in self}, metadata)

    def __reduce__(self) -> tuple[Any, ...]:
        return View, (self.snapshot, self.camera, self.size, self.samples)

    def __repr__(self) -> str:
        return f"<View {self.size[0]}x{self.size[1]}, samples={self.samples!r}>"


class _Origin:
    """What made an Image. It keeps no hits or BVH alive, and makes them again if need be."""

    def __init__(self, view: View, style: Style, staging: Staging) -> None:
        self._view, self._snapshot = weakref.ref(view), weakref.ref(view.snapshot)
        self._instances = view.snapshot.instances
        self._camera, self._size, self._samples = view.camera, view.size, view.samples
        self._style, self._staging = style, staging

    def linear(self) -> NDArray[np.float32]:
        view = self._view() or View(
            self._snapshot() or Snapshot(self._instances), self._camera, self._size, self._samples
        )
        return view._develop(cast(self._style, view.snapshot), self._staging, None)

    def to_dict(self) -> dict[str, Any]:
        style: Any
        try:
            style = self._style.to_dict() if self._style.layers or self._style.parts else None
        except (TypeError, ValueError):  # It holds Python code or objects: name its layers.
            style = " + ".join(layer.name for layer in self._style.layers)
        return {
            "version": RECIPE_VERSION,
            "style": style,
            "camera": self._camera.to_dict(),
            "lights": [light.to_dict() for light in self._staging.lights],
            "size": self._size,
            "samples": self._samples,
            "shadows": self._staging.shadows,
            "background": self._staging.background,
        }


def trace(
    scene: Any, *, camera: Camera | None = None, size: Any = 512, samples: int | str = "auto"
) -> View:
    """Casts the camera's rays. The arguments are `render`'s."""
    return View(scene, camera, size, samples)


def render(
    scene: Any,
    style: Style | None = None,
    *,
    camera: Camera | None = None,
    lights: Any = None,
    size: Any = 512,
    samples: int | str = "auto",
    shadows: bool = True,
    background: Any = "white",
    out: NDArray[np.uint8] | None = None,
) -> Image:
    """Draws a scene, a mesh, a path or another library's mesh.

    With no `style` each material has its own: a toon with a thin hull, unless its file
    says otherwise. With no `camera` the scene is framed; with no `lights` a key light follows the
    camera. `size` is an int or (width, height). `samples` is "auto", which smooths every edge, or
    a number of rays in each pixel. A `background` of None is transparent. `out` is an
    (H, W, 4) uint8 array to draw into.
    """
    if isinstance(scene, View):
        raise TypeError("render takes a scene; to draw a View, write view.shade(style)")
    view = View(scene, camera, size, samples)
    return view.shade(style, lights=lights, shadows=shadows, background=background, out=out)
