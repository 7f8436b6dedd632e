"""A data set of line drawings, depth and normals from a folder of models.

Each view of each model gives a line drawing as PNG and SVG, and an EXR with the layers depth (along
the view axis, infinite off the model) and normal (in the world). table.csv lists them, with each
camera's OpenCV matrices. Views are spread evenly round the model. One that cannot be read is listed
here, and the rest go on.
"""

import json
from pathlib import Path

import numpy as np
import pandas
from reporting import parser_for, write_report

import inkcast as ink
from inkcast.io.exr import write_layers
from inkcast.study.progress import Progress
from inkcast.study.reader import Reader
from inkcast.study.saving import file_stem
from inkcast.study.studyfile import find_models

KINDS = ("contour", "crease", "border", "suggestive")
PREVIEWS = 8


def opencv_matrices(shot):
    turn = np.array([shot.right, np.negative(shot.up), shot.forward])
    intrinsics = np.reshape(shot.intrinsics, (3, 3)) - [[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]]
    pose = np.column_stack([turn, -turn @ shot.eye])
    return {"K": json.dumps(intrinsics.tolist()), "world_to_camera": json.dumps(pose.tolist())}


def write_view(scene, camera, size, stem):
    """Returns the view's row of the table, and its three pictures side by side."""
    drawing = ink.lines(scene, KINDS, camera=camera, size=size)
    view = ink.trace(scene, camera=camera, size=size, samples=1)
    drawing.save(f"{stem}.png")
    drawing.save(f"{stem}.svg")
    write_layers(f"{stem}.exr", {name: view[name] for name in ("depth", "normal")})
    row = {"strokes": len(drawing.strokes), **opencv_matrices(view.shot)}
    return row, lambda: np.hstack([drawing, view.show("depth"), view.show("normal")])


def main():
    parser = parser_for("line_dataset", __doc__, 512)
    parser.add_argument("models", help="a folder, or a pattern such as 'models/*.obj'")
    parser.add_argument("--views", type=int, default=8, help="default: 8")
    options = parser.parse_args()
    try:
        models = find_models([options.models], Path())
    except ValueError as error:
        parser.error(str(error))
    if options.out.exists() and any(options.out.iterdir()):
        parser.error(f"{options.out} is not empty; name a new folder with --out")
    read, rows, previews, failures = Reader(), [], [], []
    with Progress(None, len(models) * options.views, "Drawing") as advance:
        for number, (name, model) in enumerate(models.items()):
            try:
                scene = read(model) if isinstance(model, Path) else model
            except ValueError as error:
                failures.append(f"Left out: {error}")
                advance(options.views)
                continue
            folder = f"{number:04}_{file_stem(name)}"
            (options.out / folder).mkdir(parents=True)
            for k in range(options.views):
                camera = ink.Camera.orbit(30 + 360 * k / options.views, 20)
                row, preview = write_view(
                    scene, camera, options.size, options.out / folder / f"{k:03}"
                )
                rows.append(
                    {"model": name, "files": f"{folder}/{k:03}", "azimuth": camera.azimuth, **row}
                )
                if k == 0 and len(previews) < PREVIEWS:
                    previews.append(ink.Image(preview()))
                advance()
    finding = (
        f"{len(rows)} views of {len(models) - len(failures)} models; {len(failures)} left out."
    )
    write_report(options.out, __doc__, finding, pandas.DataFrame(rows), *failures, *previews)


if __name__ == "__main__":
    main()
