import struct
import zipfile

import numpy as np
import pytest

import inkcast as ink
import model_files as files
from model_files import PYRAMID_FACES, PYRAMID_VERTICES

BOX = [[-1, 0, -1], [1, 1.5, 1]]
Z_UP = PYRAMID_VERTICES[:, [0, 2, 1]] * (1, -1, 1)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.fbx", files.fbx(Z_UP / 0.0254, PYRAMID_FACES, z_up=True, centimetres=2.54)),
        ("模型.DAE", files.dae(Z_UP * 100, PYRAMID_FACES, "Z_UP", 0.01)),
    ],
    ids=["fbx", "dae"],
)
def test_saying_the_axis_that_the_file_states_changes_nothing(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    for up in (None, "z"):
        np.testing.assert_allclose(ink.load(tmp_path / name, up=up).bounds, BOX, atol=1e-5)


def test_an_ascii_fbx_saved_by_a_windows_editor(assets, tmp_path):
    clean = assets / "fbx/maya_pivots_7500_ascii.fbx"
    (tmp_path / "a.fbx").write_text(clean.read_text(), "utf-8-sig", newline="\r\n")
    edited, wanted = ink.load(tmp_path / "a.fbx"), ink.load(clean)
    np.testing.assert_array_equal(edited.meshes[0].vertices, wanted.meshes[0].vertices)
    np.testing.assert_array_equal(edited.bounds, wanted.bounds)


def test_a_bone_moves_a_skin_from_where_it_was_bound(tmp_path):
    (tmp_path / "a.fbx").write_bytes(files.fbx(100 * PYRAMID_VERTICES, PYRAMID_FACES, skinned=True))
    bounds = ink.load(tmp_path / "a.fbx").bounds
    np.testing.assert_allclose(bounds, [[-2.5, -1, -1], [-1, 1, 1]], atol=1e-5)


def test_3mf_is_z_up_in_its_unit(tmp_path):
    space = "http://schemas.microsoft.com/3dmanufacturing"
    points = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in 100 * Z_UP)
    faces = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in PYRAMID_FACES)
    with zipfile.ZipFile(tmp_path / "a.3mf", "w") as archive:
        archive.writestr(
            "_rels/.rels",
            f'<Relationships><Relationship Target="/3D/3dmodel.model" Id="r" '
            f'Type="{space}/2013/01/3dmodel"/></Relationships>',
        )
        archive.writestr(
            "3D/3dmodel.model",
            f'<model unit="centimeter"><resources><object id="1" type="model"><mesh>'
            f"<vertices>{points}</vertices><triangles>{faces}</triangles></mesh></object>"
            '</resources><build><item objectid="1"/></build></model>',
        )
    np.testing.assert_allclose(ink.load(tmp_path / "a.3mf").bounds, BOX, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.dae", files.dae(PYRAMID_VERTICES, PYRAMID_FACES)[:-300]),
        ("a.dae", files.dae(PYRAMID_VERTICES, PYRAMID_FACES + 900_000_000)),
        ("a.fbx", files.fbx(PYRAMID_VERTICES, PYRAMID_FACES)[:-150]),
        ("a.pmx", b"PMX " + struct.pack("<f9B5i", 2, 8, 1, 0, *[4] * 6, 0, 0, 0, 0, 2**31 - 1)),
    ],
    ids=["cut dae", "dae index", "cut fbx", "pmx count"],
)
def test_damaged_files_are_refused(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ValueError, match=f"{name}: .*damaged"):
        ink.load(tmp_path / name)
