"""Which styles flicker least over an orbit?

The camera turns 2 degrees a frame, from three starting directions, under a light that is fixed in
the world. Flicker is the mean change in L* of a surface point from one frame to the next, so motion
alone scores 0. It counts whatever does not stay on the surface: highlights and rims that follow the
eye, marks that are fixed to the screen, and aliasing.
"""

import pandas
from reporting import parser_for, write_report

import inkcast as ink

STEP = 2
NAMES = "lambert blinn_phong gooch two_tone toon ramp anime rim_toon hatching stipple halftone"


def main():
    parser = parser_for("flicker", __doc__, 384)
    parser.add_argument("models", nargs="*", help="model files; by default two built-in shapes")
    parser.add_argument("--steps", type=int, default=6, help="frames from each start; default: 6")
    options = parser.parse_args()
    styles = {name: getattr(ink.styles, name)() for name in NAMES.split()}
    styles["hatching, on screen"] = ink.styles.hatching(direction="screen")
    scenes = options.models or {"mascot": ink.shapes.mascot(), "knot": ink.shapes.trefoil()}
    stage = {"lights": [ink.Sun((-1, 1.5, 1)), ink.Ambient()], "size": options.size, "keep": False}
    tables = []
    for start in (240, 120, 0):
        turns = [start + STEP * frame for frame in range(options.steps)]
        grid = ink.compare(None, styles, {"scene": scenes, "camera.azimuth": turns}, **stage)
        tables.append(grid.metrics("flicker").dropna())
    table = pandas.concat(tables, ignore_index=True)
    means = table.groupby("style")["flicker"].mean().sort_values()
    table = table.sort_values("style", key=lambda names: names.map(means), kind="stable")
    least = ", ".join(f"{name} ({value:.3f})" for name, value in means.head(3).items())
    write_report(
        options.out,
        __doc__,
        f"Least flicker: {least}. Most: {means.index[-1]} ({means.iloc[-1]:.1f}).",
        table,
        ink.plot_metric(table, "style", "flicker", by="scene"),
        table.pivot_table("flicker", "style", "scene", sort=False),
        grid[:, 0, 0].sheet(max_width=1800),
    )


if __name__ == "__main__":
    main()
