"""Writes styles.png, a comparison of the styles, and sweep.png, a parameter sweep."""

from __future__ import annotations

import argparse
import time
from pathlib import Path

import inkcast as ink
from inkcast import outlines, styles

_CLAY = "#f08a5d"
_SIZE = 448


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", help="a model file; by default, inkcast's mascot")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DIR", help="a folder")


def _painted(scene: ink.Scene) -> ink.Scene:
    """The scene, with a colour if it has none of its own."""
    if any(each.has_color or each.texture for each in scene.materials) or any(
        "color" in mesh.attributes for mesh in scene.meshes
    ):
        return scene
    for mesh in scene.meshes:
        mesh.material = ink.Material(_CLAY)
    return scene


def _looks() -> dict[str, ink.Style]:
    line = outlines.hull(width=2.5)
    return {
        "Blinn-Phong": styles.blinn_phong(),
        "toon": styles.toon() + line,
        "two tones": styles.two_tone() + outlines.hull(width=5),
        "anime": styles.anime() + outlines.hull(width=1.5),
        "Gooch": styles.gooch() + line,
        "colour ramp": styles.ramp(ramp=ink.Ramp.from_colormap("magma", 6), color="white") + line,
        "hatching": styles.hatching() + line,
        "halftone": styles.halftone() + line,
        "stipple": styles.stipple() + outlines.hull(width=1.5),
        "line drawing": styles.unlit(color="white") + outlines.image(width=1.5) + line,
    }


def run(options: argparse.Namespace) -> None:
    scene = ink.shapes.mascot() if options.model is None else _painted(ink.load(options.model))
    options.out.mkdir(parents=True, exist_ok=True)
    start = time.perf_counter()
    view = ink.trace(scene, size=_SIZE)
    comparison = ink.compare(view, _looks())
    axes = {"bands": [2, 3, 5], "light.azimuth": [-110, -65, -20, 25, 70]}
    grid = ink.sweep(view, styles.toon() + outlines.hull(width=2.5), axes)
    seconds = time.perf_counter() - start
    print(f"Rendered {len(comparison) + len(grid)} pictures in {seconds:.2f} s.")
    for name, sheet in (("styles", comparison.sheet(wrap=5)), ("sweep", grid.sheet())):
        sheet.save(options.out / f"{name}.png")
        print(options.out / f"{name}.png")
