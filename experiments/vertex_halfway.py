"""What does finding H at the vertices cost in error, as tessellation falls?

Blinn-Phong is drawn with the halfway vector found at each pixel, and with it found at the vertices
and interpolated. Both use the same mesh, so the difference is that of H alone. H changes over a
surface only as the eye's and the light's directions do, so both are near: the eye is 3 radii from
the centre, and a point light 2.3. Errors are over the object's own pixels.
"""

import pandas
from reporting import parser_for, write_report

import inkcast as ink

SEGMENTS = [6, 8, 12, 16, 24, 32, 64, 128]
PAINT = ink.Material("#2e86ab")
SHAPES = {
    "sphere": lambda n: ink.shapes.sphere(n, material=PAINT),
    "torus": lambda n: ink.shapes.torus(n, max(n // 2, 3), material=PAINT),
}
STAGE = {
    "camera": ink.Camera.look_at((0, 1.8, 2.4), (0, 0, 0), fov=42),
    "lights": [ink.PointLight((-1.2, 1.7, 1)), ink.Ambient()],
    "shadows": False,
}


def worst(image, reference, mask):
    """The largest difference of a channel, in levels of 255."""
    return abs(image[mask].astype(int) - reference[mask]).max()


def main():
    options = parser_for("vertex_halfway", __doc__, 384).parse_args()
    tables, sheets = [], []
    for name, make in SHAPES.items():
        axes = {
            "scene": {f"{n} segments": make(n) for n in SEGMENTS},
            "exponent": [16, 64, 256],
            "highlight": ["blinn", "per_vertex"],
        }
        grid = ink.sweep(None, ink.styles.blinn_phong(strength=1), axes, size=options.size, **STAGE)
        approximate = grid.sel(highlight="per_vertex")
        found = approximate.metrics(["psnr", "ciede2000", worst], reference="blinn", mask=True)
        segments = found.pop("scene").str.split().str[0].astype(int)
        tables.append(found.drop(columns="highlight").assign(shape=name, segments=segments))
        sheets.append(approximate.sel(exponent=64)[:6].sheet(difference="blinn", max_width=1800))
    table = pandas.concat(tables, ignore_index=True)
    largest = table.groupby("segments")["worst"].max()
    plot = ink.plot_metric(table, "segments", "ciede2000", by="shape")
    plot.axes[0].set(xscale="log", yscale="log")
    steps = ", ".join(f"{largest[n]:.0f} at {n}" for n in SEGMENTS)
    finding = f"The worst pixel's error, in levels of 255, by segments round the shape: {steps}."
    summary = table.pivot_table("psnr", "segments", ["shape", "exponent"])
    write_report(options.out, __doc__, finding, table, plot, "PSNR, in dB:", summary, *sheets)


if __name__ == "__main__":
    main()
