import shutil

import pytest

import inkcast as ink
from inkcast.io.images import read_image, read_metadata, write_image


def swept(*bands, **options):
    return ink.sweep(ink.shapes.torus(), ink.styles.toon(), {"bands": bands}, size=24, **options)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_the_same_sweep_saves_again_and_another_is_refused(tmp_path):
    swept(2, 3, 4)[:1].save(tmp_path)
    swept(2, 3, 4)[1:].save(tmp_path)
    before = contents(tmp_path)
    assert len(before) == 3
    swept(2, 3, 4, keep=False).save(tmp_path)
    for other in (swept(5, 6), swept(2, 3), swept(2, 3, 4, background="red")):
        with pytest.raises(FileExistsError, match="different sweep"):
            other.save(tmp_path)
    assert contents(tmp_path) == before


def test_overwriting_removes_the_earlier_cells_and_nothing_of_the_users(tmp_path):
    swept(2, 3, 4).save(tmp_path)
    shutil.copy(tmp_path / "0_bands=2.png", tmp_path / "0_bands=2 best.png")
    (tmp_path / "1_notes.png").write_text("no picture")
    painted = tmp_path / "2_bands=4.png"
    write_image(painted, read_image(painted) // 2, read_metadata(painted))
    own = {"0_bands=2 best.png", "1_notes.png", painted.name}
    swept(5, 6).save(tmp_path, overwrite=True)
    before = contents(tmp_path)
    assert before.keys() == own | {"0_bands=5.png", "1_bands=6.png"}
    with pytest.raises(FileExistsError, match="move it"):
        swept(2, 3, 4).save(tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_a_study_leaves_the_users_pictures_among_its_own(tmp_path):
    study = tmp_path / "a.toml"
    study.write_text('models = "shapes.cube"\nsize = 8\noutputs.pictures = true')
    pictures = ink.run_study(study).folder / "pictures"
    (pictures / "1_notes.png").write_text("mine")
    before = contents(pictures)
    ink.run_study(study)
    assert contents(pictures) == before


def test_a_trailing_slash_means_a_folder(tmp_path):
    swept(2, 3).save(f"{tmp_path}/run_0.5/")
    assert contents(tmp_path / "run_0.5").keys() == {"0_bands=2.png", "1_bands=3.png"}
    swept(2, 3).save(f"{tmp_path}/a.zarr/")
    assert ink.open_sweep(tmp_path / "a.zarr").shape == (2,)
