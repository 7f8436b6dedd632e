"""Draws a model over every combination of the axes' values.

The output's name chooses a sheet (.png, .pdf, .svg), a film (.gif, .mp4), a report (.html), a
store that resumes (.zarr), or a folder of pictures (a trailing slash, or no suffix).

  inkcast sweep knight.glb -s 'toon + hull' -a bands=2,3,4 -a hull.width=0,2,4 -o figure.pdf
  inkcast sweep knight.glb -a camera.azimuth=0:350:36 -o turntable.gif
"""

from __future__ import annotations

import argparse
from typing import Any

import inkcast as ink
from inkcast.cli import options as shared
from inkcast.study.notation import Notation
from inkcast.study.saving import format_of, save_csv


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_style(
        parser, "-s", "--style", help=f"{shared.STYLE_HELP}; by default, the materials' own"
    )
    shared.add_sweeping(parser)


def write(options: argparse.Namespace, style: ink.Style | None, axes: dict[str, Any]) -> None:
    """Renders and saves a sweep."""
    suffix = format_of(options.out)
    if options.scheduler and suffix != ".zarr":
        raise ValueError("Dask workers write to a store: give --out a name that ends in .zarr")
    progress = False if options.quiet else None
    is_turned = any(key.startswith("camera.") for key in axes)
    settings = shared.rendering_of(options, tight=not is_turned)
    if suffix == ".zarr":
        settings |= {
            "store": options.out,
            "overwrite": options.overwrite,
            "client": options.scheduler,
        }
    elif not suffix:
        settings["keep"] = False
    # Each of --up, --time and --animation is an axis of one value, which the outputs leave out.
    fixed = {f"scene.{key}": value for key, value in shared.loading_of(options).items()}
    for key in fixed.keys() & axes.keys():
        raise ValueError(f"give --{key.removeprefix('scene.')} or the axis {key}, not both")
    axes = axes | {key: [value] for key, value in fixed.items()}
    grid = ink.sweep(shared.source_of(options), style, axes, progress=progress, **settings)
    grid = grid.sel(fixed)
    saving: dict[str, Any] = {"wrap": options.wrap} if options.wrap else {}
    reference = options.reference
    if reference is not None and reference not in axes.get("style", ()):
        key, is_keyed, label = reference.rpartition("=")
        reference = {key: Notation().typed(label)} if is_keyed else Notation().typed(label)
    if options.metrics or (suffix == ".html" and reference is not None):
        saving["table"] = grid.metrics(reference=reference, progress=progress)
        if options.metrics:
            save_csv(saving["table"], options.metrics)
    elif reference is not None:
        saving["difference"] = reference
    if suffix == ".html":
        grid.save(options.out, table=saving.get("table"))
    elif not suffix:
        grid.save(options.out, overwrite=options.overwrite)
    elif suffix != ".zarr":
        grid.save(options.out, **{key: each for key, each in saving.items() if key != "table"})


def run(options: argparse.Namespace) -> None:
    if not options.axis:
        raise ValueError("a sweep needs an axis, such as --axis bands=2,3,4")
    write(options, shared.style_of(options.style), shared.axes_of(options))
