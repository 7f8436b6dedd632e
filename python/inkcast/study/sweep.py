"""`ink.sweep` and `ink.compare`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.rendering.image import allocate
from inkcast.study.axes import as_axes
from inkcast.study.grid import Sweep
from inkcast.study.keys import Level
from inkcast.study.plan import Plan
from inkcast.study.progress import Progress, ProgressOption
from inkcast.study.sources import Memory, Source, require_room

if TYPE_CHECKING:
    from inkcast.scene.camera import Camera
    from inkcast.study.plan import Pixels
    from inkcast.study.running import Results


def _checked_out(out: Any, plan: Plan) -> Pixels:
    shapes = [(*plan.shape, *plan.picture_shape), (plan.count, *plan.picture_shape)]
    if not (
        isinstance(out, np.ndarray)
        and out.dtype == np.uint8
        and out.shape in shapes
        and out.flags.c_contiguous
        and out.flags.writeable
    ):
        found = f"{out.dtype} of shape {out.shape}" if isinstance(out, np.ndarray) else repr(out)
        raise ValueError(
            f"out must be a writable, contiguous uint8 array of shape {shapes[0]}, got {found}"
        )
    return out.reshape(shapes[1])


def _in_memory(plan: Plan, out: Any, progress: ProgressOption) -> Memory:
    if out is None:
        require_room((plan.count, *plan.picture_shape))
        pixels = allocate((plan.count, *plan.picture_shape))
    else:
        pixels = _checked_out(out, plan)
    is_one_batch = min(plan.levels.values(), default=Level.STYLE) == Level.STYLE
    with Progress(progress, plan.count, "Rendering") as advance:
        for batch in plan.batches(np.arange(plan.count), 1024):
            cells = pixels[batch[0] : batch[-1] + 1] if is_one_batch else [pixels[i] for i in batch]
            plan.render(batch, cells, None if progress is False else advance)
    plan.release()
    return Memory(plan, pixels)


def sweep(
    scene: Any,
    style: Any,
    axes: Mapping[Any, Any],
    *,
    camera: Camera | None = None,
    lights: Any = None,
    size: Any = None,
    samples: Any = None,
    shadows: bool = True,
    background: Any = "white",
    out: Any = None,
    keep: bool = True,
    store: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    client: Any = None,
    progress: ProgressOption = None,
) -> Sweep:
    """Renders every combination of the axes' values. Each cell equals the single render.

    Rays are cast once for each camera, and shadow rays once for each light.

    Args:
        scene: Anything that `render` takes, or a View. None if there is an axis "scene".
        axes: {key: values}. A key is a parameter of the style ("bands", "hull.width"), of the
            camera or a light ("camera.azimuth", "light.elevation", "ambient.color"), or one of
            "scene", "style", "camera", "lights", "samples", "shadows" and "background", or for a
            model given by its path "scene.time", "scene.animation" and "scene.up".
            A tuple of keys takes tuples of values. A dict of values gives them names.
        camera, lights, size, samples, shadows, background: As for `render`.
        out: An array of shape (*axes, H, W, 4) to reuse.
        keep: False renders pictures only when they are asked for, and keeps none.
        store: Writes the pictures to this Zarr store, and resumes it if it is unfinished.
        overwrite: Replaces a store that holds a different sweep.
        client: A Dask client or a scheduler's address, on which to fill the store.
        progress: True, False, or a function of (done, total). By default, shown after a second.
    """
    if (out is not None) + (not keep) + (store is not None) > 1:
        raise ValueError("out=, keep=False and store= each say where the pictures go; give one")
    if client is not None and store is None:
        raise ValueError("Dask workers write to a store that they all reach: pass store=")
    options = {"camera": camera, "lights": lights, "size": size, "samples": samples}
    options |= {"shadows": shadows, "background": background}
    if store is not None:
        from inkcast.study.filling import stored_sweep

        return Sweep(stored_sweep(scene, style, axes, options, store, overwrite, client, progress))
    plan = Plan(scene, style, as_axes(axes), **options)
    if not keep:
        return Sweep(Source(plan.axes, plan.picture_shape, plan))
    return Sweep(_in_memory(plan, out, progress))


def compare(
    scene: Any, styles: Any, axes: Mapping[Any, Any] | None = None, **options: Any
) -> Sweep:
    """A sweep along the axis "style", from {name: style} or a list, and along any further `axes`.

    An axis changes those of the styles that have its parameter. `options` are those of `sweep`.
    """
    if not isinstance(styles, Mapping | list | tuple):
        raise TypeError(f'styles must be a dict such as {{"toon": toon()}} or a list: {styles!r}')
    if axes and "style" in axes:
        raise ValueError("'style' is on more than one axis")
    return sweep(scene, None, {"style": styles, **(axes or {})}, **options)


def open_sweep(path: str | os.PathLike[str]) -> Sweep:
    """The sweep in a Zarr store. Pictures are read when they are asked for."""
    from inkcast.study.store import Store

    return Sweep(Store(path))


def run_study(path: str | os.PathLike[str], **options: Any) -> Results:
    """Runs or resumes the study in a TOML file, as `inkcast run` does.

    Args:
        out: The folder for the results, in place of the study's own.
        overwrite: Replaces the results of a different study. Pictures that still hold are kept.
        client, progress: As for `sweep`.
    """
    from inkcast.study.running import run

    return run(path, **options)
