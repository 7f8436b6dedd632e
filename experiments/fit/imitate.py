"""Fits each simple style to each other one, and prints how nearly it can imitate it, in dB."""

import argparse
import warnings
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import inkcast as ink

NAMES = ("unlit", "lambert", "blinn_phong", "gooch", "two_tone", "ramp", "toon")


def free_parameters(style: ink.Style) -> list[str]:
    """Every number, colour and ramp that is set, and the colour that replaces the albedo."""
    is_free = [at for at in style.places() if at.layer.values[at.name].numbers]
    return [at.name for at in is_free] + ["color"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="a model file (default: a coloured trefoil)")
    parser.add_argument("--size", type=int, default=256)
    parser.add_argument("--figure", type=Path, help="where to save a sheet of the imitations")
    arguments = parser.parse_args()

    warnings.filterwarnings("ignore", "left as they were")  # Such as `wrap`, outside its mode.
    model = arguments.model
    if model is None:
        model = ink.shapes.trefoil()
        model.material = ink.Material(color="#d9825b")
    view = ink.trace(model, size=arguments.size)
    styles = {name: getattr(ink.styles, name)() for name in NAMES}
    figure = Figure(figsize=(10, 11), layout="compressed")
    grid = figure.subplots(len(NAMES), len(NAMES), subplot_kw={"xticks": [], "yticks": []})

    print("| Imitator \\ target | " + " | ".join(NAMES) + " |")
    print("|---|" + "---:|" * len(NAMES))
    for row, (name, style) in zip(grid, styles.items(), strict=True):
        # One colour in place of the albedo would only harm a model that has several.
        params = [k for k in free_parameters(style) if k != "color" or arguments.model is None]
        cells = []
        for axes, (other, target) in zip(row, styles.items(), strict=True):
            shown, cell = target, ""
            if other != name and params:
                found = ink.fit(view, style, target, params, restarts=40)
                shown, cell = found.style, f"{found.psnr:.1f}" if found.psnr < 60 else ">60"
            cells.append(cell)
            axes.imshow(np.asarray(view.shade(shown if cell else style)))
            axes.set_frame_on(other == name)
            axes.set_xlabel(f"{cell} dB" if cell else "default")
            axes.set_title(other if name == NAMES[0] else "")
        row[0].set_ylabel(f"by {name}", size="large")
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)
    if arguments.figure:
        figure.savefig(arguments.figure, dpi=90)


if __name__ == "__main__":
    main()
