import xml.etree.ElementTree as ET

import imageio_ffmpeg
import numpy as np
import pypdfium2
import pytest
from PIL import Image as Pillow
from PIL import ImageSequence

import inkcast as ink

KNOT = ink.shapes.trefoil(96, 12)
STYLE = ink.styles.toon() + ink.outlines.hull()


def places_of(sheet, picture):
    """The corners at which a picture stands in a sheet, pixel for pixel."""
    sheet, picture = np.asarray(sheet), np.asarray(picture)[..., :3]
    h, w = picture.shape[:2]
    matches = (sheet[h // 2 :, w // 2 :] == picture[h // 2, w // 2]).all(axis=2)
    return [
        (y, x)
        for y, x in np.argwhere(matches)
        if np.array_equal(sheet[y : y + h, x : x + w], picture)
    ]


def test_cells_stand_exactly_in_rows_and_columns():
    grid = ink.sweep(
        ink.shapes.sphere(),
        STYLE,
        {"toon.color": ["red", "blue"], "hull.width": [1, 2, 3]},
        size=40,
    )
    for sheet, order in ((grid.sheet(), 1), (grid.sheet(rows="hull.width"), -1)):
        corners = np.array(
            [[places_of(sheet, grid[i, j])[0][::order] for j in range(3)] for i in range(2)]
        )
        assert (np.diff(corners[..., 0], axis=0) >= 40).all() and not np.diff(
            corners[..., 0], axis=1
        ).any()
        assert (np.diff(corners[..., 1], axis=1) >= 40).all() and not np.diff(
            corners[..., 1], axis=0
        ).any()
    assert grid._repr_png_().startswith(b"\x89PNG")


def test_labels_stay_text(tmp_path):
    names = ["<b>&amp;", r"$\frac$"]
    sheet = ink.compare(KNOT, dict.fromkeys(names, STYLE), size=128).sheet(title="Title")
    sheet.save(tmp_path / "a.svg")
    sheet.save(tmp_path / "a.pdf")
    texts = [each.text for each in ET.parse(tmp_path / "a.svg").iterfind(".//{*}text")]
    assert texts == ["Title", *names]
    page = pypdfium2.PdfDocument(tmp_path / "a.pdf")[0]
    assert all(name in page.get_textpage().get_text_range() for name in names)
    (picture,) = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    assert picture.get_bitmap().to_pil().size == sheet.size


def test_insets_enlarge_and_maps_show_where_cells_differ():
    grid = ink.sweep(KNOT, STYLE, {"hull.width": [1, 4]}, size=64)
    sheet = np.asarray(grid.sheet(inset=(20, 24, 16), difference={"hull.width": 1}, labels=False))
    gap = 4
    inset = sheet[2 * gap + 64 :, 2 * gap + 64 :][:64, :64]
    enlarged = grid[1][24:40, 20:36, :3].repeat(4, axis=0).repeat(4, axis=1)
    assert np.array_equal(inset[1:-1, 1:-1], enlarged[1:-1, 1:-1])
    maps = sheet[3 * gap + 128 :][:64]
    error = np.abs(grid[0].pixels.astype(int) - grid[1].pixels).max(axis=2)
    assert maps[:, gap : gap + 64].max() < 8
    second = maps[:, 2 * gap + 64 :][:, :64].max(axis=2)
    assert second[error == 0].max() < 8 < second[error > 10].min()
    with pytest.raises(ValueError, match="not inside"):
        grid.sheet(inset=(60, 0, 16))


def test_turntables(tmp_path):
    grid = ink.sweep(KNOT, STYLE, {"camera.azimuth": [0, 30, 60, 90]}, size=(65, 48))
    grid.save(tmp_path / "turn.gif")
    frames = [
        np.array(f.convert("RGB"))
        for f in ImageSequence.Iterator(Pillow.open(tmp_path / "turn.gif"))
    ]
    assert np.abs(np.array(frames, int) - grid.data.values[..., :3]).mean() < 0.5
    assert frames[0][0, 0].tolist() == [255, 255, 255]
    grid.save(tmp_path / "turn.mp4")
    about, *frames = imageio_ffmpeg.read_frames(str(tmp_path / "turn.mp4"))
    film = np.frombuffer(b"".join(frames), np.uint8).reshape(4, 48, 66, 3)
    assert np.abs(film[:, :, :65].astype(int) - grid.data.values[..., :3]).mean() < 5
    assert about["fps"] == 20
