"""Writes styles.png, a comparison of the styles, and sweep.png, a parameter sweep."""

from __future__ import annotations

import argparse
import time
from pathlib import Path
from typing import Any

import inkcast as ink
from inkcast import outlines, sl, styles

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


def _pale(s: Any) -> Any:
    """The albedo washed out, as one ink would make saturated colours dark. Blacks stay black."""
    return s.albedo**0.35 * sl.smoothstep(0.0, 0.3, sl.length(s.albedo))


def _looks() -> dict[str, ink.Style]:
    line = outlines.hull(width=2.5)
    pale: dict[str, Any] = {"color": _pale, "brightness": 1.25}
    magma = ink.Ramp.from_colormap("magma", 7)
    pen = outlines.hybrid(width=2, kinds=("contour", "crease", "material", "suggestive"), taper=6)
    return {
        "Blinn-Phong": styles.blinn_phong(mode="wrap", wrap=0.4),
        "toon": styles.toon() + line,
        "two tones": styles.two_tone(edge=0.4) + outlines.hull(width=5),
        "anime": styles.anime() + outlines.hull(width=2, darken=0.6),
        "Gooch": styles.gooch(blue=0.55, yellow=0.3, alpha=0.25, beta=0.5) + line,
        "colour ramp": styles.ramp(magma, color=_pale) + line,
        "hatching": styles.hatching(ink="#3a2415", **pale) + line,
        "halftone": styles.halftone(ink="#1f3c88", **pale) + line.replace(color="#1f3c88"),
        "stipple": styles.stipple(**pale) + outlines.hull(width=1.5),
        "line drawing": styles.unlit(color="white") + pen,
    }


def run(options: argparse.Namespace) -> None:
    scene = ink.shapes.mascot() if options.model is None else _painted(ink.load(options.model))
    options.out.mkdir(parents=True, exist_ok=True)
    start = time.perf_counter()
    view = ink.trace(scene, size=_SIZE)
    comparison = ink.compare(view, _looks())
    axes = {
        ("bands", "hull.width"): [(2, 6), (3, 3), (6, 0)],
        "light.azimuth": [-90, -45, 0, 45, 90],
    }
    grid = ink.sweep(view, styles.toon(edge=0.25) + outlines.hull(), axes)
    seconds = time.perf_counter() - start
    print(f"Rendered {len(comparison) + len(grid)} pictures in {seconds:.2f} s.")
    for name, sheet in (("styles", comparison.sheet(wrap=5)), ("sweep", grid.sheet())):
        sheet.save(options.out / f"{name}.png")
        print(options.out / f"{name}.png")
