"""Which outline method holds its width best over shape and distance?

Each method is asked for a black line 3 pixels wide on a white, convex shape, with inner lines
switched off where it can. Along 90 rays from the picture's centre, the ink crossed near the
silhouette is summed, and multiplied by the cosine between the ray and the silhouette's normal,
which gives the width there. Rays at corners are left out. The error is the root mean square of the
width less 3. "hull, world units" and "view, threshold" are set to give 3 pixels on the nearest
sphere.
"""

import numpy as np
import pandas
from reporting import parser_for, write_report
from scipy import ndimage

import inkcast as ink

WIDTH, FOV = 3, 30
DISTANCES = [5, 7, 10, 14]
ANGLES = np.radians(np.arange(0, 360, 4) + 1)
STEP = 0.1  # pixels, along a ray
# The direction of the eye. No face of the cube is edge on.
AWAY = np.array([0.5, 0.4, 0.77])


def methods(size):
    pixel = 2 * DISTANCES[0] * np.tan(np.radians(FOV / 2)) / size
    line = {"width": WIDTH, "color": "black"}
    outlines = {
        "hull": ink.outlines.hull(**line),
        "hull, world units": ink.outlines.hull(WIDTH * pixel, "black", unit="world"),
        "view": ink.outlines.view(**line),
        "view, threshold": ink.outlines.view(np.sqrt(1 - (1 - WIDTH * pixel) ** 2), color="black"),
        "zbias": ink.outlines.zbias(**line),
        "stencil": ink.outlines.stencil(**line),
        "image": ink.outlines.image(**line, angle=180),
        "edges": ink.outlines.edges(**line, kinds=("silhouette",)),
        "hybrid": ink.outlines.hybrid(**line, kinds=("silhouette",)),
    }
    return {name: ink.styles.unlit(color="white") + each for name, each in outlines.items()}


def shapes():
    def scaled(mesh, *factors):
        return ink.Scene().add(mesh, np.diag([*factors, 1]))

    return {
        "sphere": ink.shapes.sphere(),
        "ellipsoid": scaled(ink.shapes.sphere(), 1, 0.5, 0.7),
        "cylinder": scaled(ink.shapes.cylinder(), 0.8, 0.8, 0.8),
        "cube": scaled(ink.shapes.cube(), 0.6, 0.6, 0.6),
    }


def along_rays(plane, angles):
    """A picture sampled outwards from its centre, as (ray, step)."""
    radii = np.arange(0.5 * STEP, len(plane) / 2, STEP)
    places = np.multiply.outer([np.sin(angles), np.cos(angles)], radii) + len(plane) / 2 - 0.5
    return ndimage.map_coordinates(plane, places, order=1)


def silhouette(scene, camera, size):
    """On each ray: the radius, the cosine to the normal, and whether it is clear of corners."""
    cover = ink.render(scene, camera=camera, size=size, samples=16, background=None)[..., 3] / 255
    turn = np.radians(5)
    before, radius, after = (
        along_rays(cover, ANGLES + offset).sum(axis=1) * STEP for offset in (-turn, 0, turn)
    )
    slopes = np.arctan(np.log([radius / before, after / radius]) / turn)
    return radius, np.cos(slopes.mean(axis=0)), np.abs(slopes[1] - slopes[0]) < 0.25


def main():
    options = parser_for("outline_width", __doc__, 384).parse_args()
    cameras = {d: ink.Camera.look_at(d * AWAY, (0, 0, 0), fov=FOV) for d in DISTANCES}
    scenes = shapes()
    axes = {"scene": scenes, "camera": cameras}
    grid = ink.compare(None, methods(options.size), axes, size=options.size, shadows=False)
    edges = {
        (name, str(distance)): silhouette(scene, camera, options.size)
        for name, scene in scenes.items()
        for distance, camera in cameras.items()
    }
    rows = []
    for labels, image in grid:
        radius, cosine, is_clear = edges[labels["scene"], labels["camera"]]
        dark = along_rays(1 - ink.Image(image.pixels).linear[..., 1], ANGLES)
        is_near = np.abs(np.arange(dark.shape[1]) * STEP - radius[:, None]) < 3 * WIDTH
        widths = ((dark * is_near).sum(axis=1) * STEP * cosine)[is_clear]
        error = np.sqrt(np.mean((widths - WIDTH) ** 2))
        rows.append((labels["style"], labels["scene"], int(labels["camera"]), widths.mean(), error))
    table = pandas.DataFrame(rows, columns=["method", "shape", "distance", "width", "error"])
    errors = (
        table.pivot_table("error", "method", "shape", margins=True).drop("All").sort_values("All")
    )
    overall = errors["All"]
    # Differences smaller than this are below what the sampling of the picture can tell.
    is_best = overall < overall.min() + 0.02
    rest = "; ".join(f"{name}: {error:.2f}" for name, error in overall[~is_best].items())
    write_report(
        options.out,
        __doc__,
        f"Best, with a mean error of {overall[is_best].max():.2f} pixels or less: "
        f"{', '.join(overall.index[is_best])}. Then {rest}.",
        table,
        errors,
        ink.plot_metric(table, "distance", "width", by="method"),
        grid.sel(camera=str(DISTANCES[0])).sheet(columns="style", max_width=1800),
    )


if __name__ == "__main__":
    main()
