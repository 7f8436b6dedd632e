"""Makes the figures of docs/lines.md and docs/outlines.md.

INKCAST_ASSETS=path/to/models python docs/figures/lines.py
"""

import os
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import inkcast as ink

ASSETS = Path(os.environ["INKCAST_ASSETS"])
IMAGES = Path(__file__).parents[1] / "images"
SIZE = (560, 560)
CAPTION = 40  # pixels


def save_sheet(name, pictures, columns):
    """Lays captioned pictures out pixel for pixel, and saves them with a palette, to stay small."""
    height, width = np.asarray(pictures[0][1]).shape[:2]
    rows = -(-len(pictures) // columns)
    total = np.array([columns * width, rows * (height + CAPTION)])
    figure = Figure(figsize=total / 100, dpi=100)
    for place, (caption, picture) in enumerate(pictures):
        left, bottom = place % columns * width, (rows - 1 - place // columns) * (height + CAPTION)
        figure.figimage(np.asarray(picture), left, bottom + CAPTION)
        figure.text(*((left + width / 2, bottom + 16) / total), caption, ha="center", size=15)
    path = IMAGES / f"{name}.png"
    figure.savefig(path)
    Image.open(path).convert("RGB").quantize(
        255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE
    ).save(path, optimize=True)


def plain(scene, color):
    """The scene in one colour, so that only its lines differ."""
    result = ink.Scene()
    for each in scene.instances:
        mesh = ink.Mesh(each.mesh.vertices, each.mesh.faces, material=ink.Material(color))
        result.add(mesh, each.transform)
    return result


def outlines(spot, truck):
    names = ("view", "hull", "zbias", "stencil", "image", "edges", "hybrid")
    pictures = []
    for scene, azimuth in ((spot, 140), (truck, 35)):
        view = ink.trace(scene, camera=ink.Camera.orbit(azimuth, 15, tight=True), size=(420, 380))
        base = ink.styles.toon(rim=0, specular=0)
        layers = [(name, getattr(ink.outlines, name)(width=2.5)) for name in names]
        layers[0] = ("view", ink.outlines.view(threshold=0.3))
        layers.insert(3, ("zbias(bias=25)", ink.outlines.zbias(bias=25)))
        pictures += [(name, view.shade(base + layer)) for name, layer in layers]
    save_sheet("outlines", pictures, 4)


def kinds(igea, spot, truck, robot, godette):
    def panel(scene, camera, shown, context=("contour",), **options):
        pens = (
            dict.fromkeys(context, ink.Pen(1.2, "#b4b4bc")) if options.pop("grey", False) else None
        )
        drawing = ink.lines(scene, (*context, shown), camera=camera, size=SIZE, pen=pens, **options)
        return shown, drawing

    side, behind, front = (ink.Camera.orbit(azimuth, 15, tight=True) for azimuth in (50, 140, 25))
    outline = {"context": ("silhouette",), "grey": True}
    save_sheet(
        "line_kinds",
        [
            panel(igea, front, "silhouette", ()),
            panel(igea, front, "contour", ()),
            panel(igea, front, "suggestive"),
            panel(igea, front, "ridge"),
            panel(igea, front, "valley"),
            panel(igea, front, "apparent_ridge", ()),
            panel(spot, behind, "isophote"),
            panel(truck, side, "crease", ()),
            panel(godette, front, "border", **outline),
            panel(robot, front, "material", **outline),
            panel(robot, front, "intersection", **outline),
            ("hidden=True", ink.lines(ink.shapes.trefoil(), "contour", size=SIZE, hidden=True)),
        ],
        3,
    )


def pens(spot, truck):
    camera = ink.Camera.orbit(140, 15, tight=True, zoom=0.95)
    cow = ink.lines(spot, ("contour", "suggestive"), camera=camera, size=(420, 380))
    car = ink.lines(truck, camera=camera.replace(azimuth=35), size=(420, 380))
    save_sheet(
        "pens",
        [
            ("taper, light", cow.with_pen(ink.Pen(ink.Vary("light", 6, 1.5), taper=25))),
            ("nib", cow.with_pen(ink.Pen(ink.Vary("nib", 0.8, 6), "#23305c"))),
            (
                "depth",
                car.with_pen(
                    ink.Pen(ink.Vary("depth", 3.5, 0.7), ink.Vary("depth", "black", "#6f9fd0"))
                ),
            ),
            (
                "wobble, overshoot",
                car.with_pen(ink.Pen(1.2, opacity=0.8, wobble=1.2, overshoot=9, taper=8)),
            ),
        ],
        4,
    )
    cow.with_pen(ink.Pen(2.5, taper=12)).save(
        IMAGES / "flat_regions.svg", ink.styles.toon(rim=0), flat=True
    )


def main():
    def load(name):
        return ink.load(ASSETS / name)

    spot = plain(load("classic/spot/spot_triangulated.obj"), "#f2c29b")
    truck = plain(load("characters/kenney_racing/vehicle-truck-red.glb"), "#a9cbe8")
    outlines(spot, truck)
    kinds(
        load("classic/igea.ply"),
        spot,
        truck,
        load("characters/robot.glb"),
        load("vrm/Godette_vrm_v4.vrm"),
    )
    pens(spot, truck)


if __name__ == "__main__":
    main()
