"""Describes a model, a picture that inkcast saved, or a store. With no file, this installation."""

from __future__ import annotations

import argparse
import platform
from pathlib import Path
from typing import Any

import inkcast as ink
from inkcast._core.scene import thread_count
from inkcast.study.extras import version_of

_EXTRAS = {
    "jupyter": "ipywidgets",
    "metrics": "scikit-image",
    "store": "zarr",
    "dask": "distributed",
    "video": "imageio-ffmpeg",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", type=Path, help="a model, a PNG or EXR, or a .zarr store"
    )


def _installation() -> dict[str, Any]:
    facts = {"inkcast": version_of("inkcast"), "python": platform.python_version()}
    for extra, package in _EXTRAS.items():
        version = version_of(package)
        facts[f"[{extra}]"] = f"{package} {version}" if version else "not installed"
    return {**facts, "threads": thread_count()}


def _store(path: Path) -> dict[str, Any]:
    grid = ink.open_sweep(path)
    return {
        "size": "{}x{}".format(*grid.size),
        "axes": ", ".join(f"{name} ({len(labels)})" for name, labels in grid.axes.items()),
        "finished": f"{grid.source.done(grid.cells.ravel()).sum():,} of {len(grid):,}",
        **{f"failed: {name}": reason for name, reason in grid.failures.items()},
    }


def _model(path: Path) -> dict[str, Any]:
    scene = ink.load(path)
    low, high = (", ".join(f"{x:.6g}" for x in corner) for corner in scene.bounds)
    return {
        "objects": len(scene.instances),
        "triangles": f"{scene.triangle_count:,}",
        "bounds": f"({low}) to ({high})",
        "materials": ", ".join(material.name or "(unnamed)" for material in scene.materials),
        "textured": sum(material.texture is not None for material in scene.materials),
        "attributes": ", ".join(sorted({k for m in scene.meshes for k in m.attributes})) or "none",
        "cameras": len(scene.cameras),
        "lights": len(scene.lights),
    }


def run(options: argparse.Namespace) -> None:
    path = options.path
    if path is None:
        facts = _installation()
    elif path.is_dir():
        facts = _store(path)
    else:
        facts = ink.load_recipe(path) if path.suffix.lower() in (".png", ".exr") else _model(path)
    for name, fact in facts.items():
        print(f"{name:12} {fact}")
