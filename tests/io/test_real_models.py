"""Every real model against the triangle count and box that an independent reader found."""

import csv
import os
import warnings
from pathlib import Path

import numpy as np
import pytest

import inkcast as ink


def manifest():
    path = Path(os.environ.get("INKCAST_ASSETS", ""), "MANIFEST.tsv")
    if not path.is_file():
        return []
    with path.open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["triangles"] != "-"]


# These rows give the box in the file's own terms; `load` gives metres, facing +Z.
CONVERSIONS = {
    "fbx/blender_340_z_up_7400_binary.fbx": 0.01,
    "fbx/blender_279_internal_textures_7400_binary.fbx": 0.01,
    "fbx/maya_pivots_7500_ascii.fbx": 0.01,
    "vrm/Godette_vrm_v4.vrm": (-1, 1, -1),
}
INCOMPLETE = {"obj/cube_usemtl.obj", "fbx/blender_279_internal_textures_7400_binary.fbx"}


@pytest.mark.parametrize("row", manifest(), ids=lambda row: row["path"])
def test_model_matches_its_row(assets, row):
    if row["triangles"] == "0":
        with pytest.raises(ValueError, match="no triangles"):
            ink.load(assets / row["path"])
        return
    with warnings.catch_warnings(record=True, action="always") as caught:
        scene = ink.load(assets / row["path"])
    assert bool(caught) == (row["path"] in INCOMPLETE)
    assert scene.triangle_count == int(row["triangles"])

    box = np.array([row["bounds_min"].split(), row["bounds_max"].split()], float)
    box = np.sort(box * CONVERSIONS.get(row["path"], 1), axis=0)
    size = np.ptp(box, axis=0).max()
    slack = (scene.bounds - box) * [[1], [-1]] / size
    assert slack.min() > -1e-4
    assert slack.max() < (0.05 if "may be loose" in row["expected_from"] else 1e-4)


def test_a_polygon_with_a_hole_keeps_its_area(assets):
    path = assets / "obj/concave_polygon.obj"
    mesh = ink.load(path).meshes[0]
    (face,) = [line for line in path.read_text().splitlines() if line.startswith("f ")]
    outline = mesh.vertices[[int(word.split("/")[0]) - 1 for word in face.split()[1:]]]
    a, b, c = mesh.vertices[mesh.faces.T]
    area = np.linalg.norm(np.cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0))
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() == pytest.approx(area, rel=1e-4)
