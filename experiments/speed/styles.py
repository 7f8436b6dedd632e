"""Times each style's reshade against toon's, and each effect against a finished frame.

    python experiments/speed/styles.py [MODEL]

The default model is a built-in trefoil. Prints Markdown, and fails if a ratio is over its limit.
"""

import argparse
import statistics
import sys
import time

import numpy as np

import inkcast as ink
from inkcast import effects, styles
from inkcast.shading.compile import graphs_of

SIZE, TURNS = 1024, 15
PLAIN_LIMIT, TEXTURED_LIMIT = 3, 6
OUT = np.empty((SIZE, SIZE, 4), np.uint8)


def layers_of(family):
    return {name: each for name, each in vars(family).items() if hasattr(each, "declared")}


def surfaces():
    """Every style, with each of its choices and flags alone, and with its costliest parts."""
    for factory in layers_of(styles).values():
        if factory.role == "surface":
            yield factory()
            for key, declared in factory.declared.items():
                values = (True,) if declared.kind == "flag" else declared.choices
                if key != "strands":
                    yield from (factory(**{key: v}) for v in values if v != declared.default)
    yield styles.anime(hair=0.4, fill=0.2)


def milliseconds(work, step):
    start = time.perf_counter()
    work(step)
    return 1000 * (time.perf_counter() - start)


def in_turns(*works):
    """The times of each, as columns. They alternate, so that a busy moment slows all alike."""
    return np.array([[milliseconds(w, k) for w in works] for k in range(TURNS + 2)])[2:].T


def row(name, times, ratios, limit):
    ratio = statistics.median(ratios)
    is_met = limit is None or ratio <= limit
    verdict = "" if limit is None else f"{limit}×" + ("" if is_met else " MISSED")
    print(f"| `{name}` | {statistics.median(times):.2f} | {ratio:.2f}× | {verdict} |", flush=True)
    return is_met


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", nargs="?")
    model = parser.parse_args().model
    scene = ink.load(model) if model else ink.shapes.trefoil()
    view = ink.trace(scene, camera=ink.Camera.orbit(20, 15, tight=True), size=SIZE)

    def reshade(style):
        return lambda step: view.shade(style, out=OUT)

    met = []
    print("| Style | Reshade, ms | Of toon's | Limit |\n|---|---|---|---|")
    for style in surfaces():
        toon, ours = in_turns(reshade(styles.toon()), reshade(style))
        limit = TEXTURED_LIMIT if graphs_of(style.layers).textures else PLAIN_LIMIT
        met.append(row(repr(style), ours, ours / toon, limit))

    finished = styles.toon() + ink.outlines.hull(width=2)

    def frame(style):
        def render(step):
            camera = ink.Camera.orbit(20 + step, 15, tight=True)
            ink.render(scene, style, camera=camera, size=SIZE, out=OUT)

        return render

    print("\n| Effect | Added to a frame, ms | Of a finished frame | Limit |\n|---|---|---|---|")
    for name, effect in layers_of(effects).items():
        settings = {"saturation": 1.2, "contrast": 1.1} if name == "grade" else {}
        plain, ours = in_turns(frame(finished), frame(finished + effect(**settings)))
        met.append(row(name, ours - plain, ours / plain - 1, None if name == "kuwahara" else 1))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
