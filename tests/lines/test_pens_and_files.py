"""Pens, and independent renderers' view of our SVG and PDF."""

from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
import resvg_py

import inkcast as ink
from inkcast.io.images import decode_image, read_image
from line_tools import CAMERA, bumpy_sphere, quad

FRONT = ink.Camera.look_at((0, 0, 8), (0, 0, 0), ortho_height=4)
PENS = [
    None,
    ink.Pen(3, "teal", opacity=0.6, dash=(9, 7)),
    ink.Pen(6, taper=20, wobble=3, overshoot=12),
    ink.Pen(ink.Vary("nib", 1, 7), ink.Vary("depth", "navy", "orange")),
    ink.Pen(4, opacity=ink.Vary("light", 1, 0.2)),
]


def ink_of(drawing):
    return 1 - np.asarray(drawing)[..., 0] / 255


def square(pen):
    """A square from pixel 64 to 192."""
    return ink.lines(quad(), camera=FRONT, size=256, pen=pen)


def drawn_svg(path):
    return decode_image(bytes(resvg_py.svg_to_bytes(svg_path=str(path))), "resvg.png")


def drawn_pdf(path):
    """Drawn large and averaged, as PDFium widens thin lines."""
    large = pypdfium2.PdfDocument(path)[0].render(scale=4, rev_byteorder=True).to_numpy()
    return large.reshape(len(large) // 4, 4, -1, 4, large.shape[2]).mean((1, 3))


@pytest.mark.parametrize("width", [0.4, 1, 2.5, 9])
def test_a_line_is_as_wide_as_its_pen(width):
    drawing = ink.lines(ink.shapes.sphere(), "contour", camera=FRONT, pen=ink.Pen(width))
    assert ink_of(drawing).sum() / (2 * np.pi * 128) == pytest.approx(width, abs=0.03)


@pytest.mark.parametrize("pen", PENS)
@pytest.mark.parametrize(("suffix", "draw"), [("svg", drawn_svg), ("pdf", drawn_pdf)])
def test_other_renderers_draw_our_files_as_we_do(tmp_path, pen, suffix, draw):
    scene = ink.Scene(bumpy_sphere()).add(quad())
    kinds = ("contour", "border", "suggestive")
    drawing = ink.lines(scene, kinds, camera=CAMERA, size=(300, 260), hidden=True, pen=pen)
    drawing.save(tmp_path / f"a.{suffix}")
    ours = np.asarray(drawing)[..., :3].astype(float)
    errors = np.abs(draw(tmp_path / f"a.{suffix}")[..., :3] - ours)
    assert errors.sum() < 0.09 * (255 - ours).sum()
    assert (errors > 80).mean() < 2e-4


def test_an_svg_has_a_group_of_paths_for_each_kind(tmp_path):
    ink.lines(ink.shapes.cube(), camera=CAMERA, hidden=True).save(
        tmp_path / "a.svg", background=None
    )
    groups = {group.get("id"): group for group in ElementTree.parse(tmp_path / "a.svg").getroot()}
    assert list(groups) == ["hidden_crease", "crease", "silhouette"]
    assert len(groups["silhouette"]) == 1
    assert len(groups["hidden_crease"]) > 30  # dashes


def test_arrays_and_pixels_are_saved(tmp_path):
    drawing = ink.lines(ink.shapes.cube(), size=64)
    drawing.save(tmp_path / "a.npz")
    drawing.save(tmp_path / "a.png")
    assert np.array_equal(np.load(tmp_path / "a.npz")["points3d"], drawing.strokes.points3d)
    assert np.array_equal(read_image(tmp_path / "a.png")[..., :3], np.asarray(drawing)[..., :3])
    with pytest.raises(ValueError, match=r"\.svg"):
        drawing.save(tmp_path / "a.doc")


def test_an_empty_drawing_is_blank(tmp_path):
    drawing = ink.lines(ink.shapes.sphere(16), "border", size=32)
    for suffix, draw in (("svg", drawn_svg), ("pdf", drawn_pdf)):
        drawing.save(tmp_path / f"a.{suffix}")
        assert draw(tmp_path / f"a.{suffix}").min() == np.asarray(drawing).min() == 255


def test_a_nib_is_thin_along_itself():
    picture = ink_of(square(ink.Pen(ink.Vary("nib", 1, 6, angle=0))))
    assert picture[:128, 128].sum() == pytest.approx(1, abs=0.05)
    assert picture[128, :128].sum() == pytest.approx(6, abs=0.05)


def test_overshoot_runs_past_corners_and_taper_narrows_ends():
    picture = ink_of(square(ink.Pen(6, overshoot=20, taper=20)))
    assert picture[:128, 128].sum() == pytest.approx(6, abs=0.05)
    for turned in (np.rot90(picture, turns) for turns in range(4)):
        assert 0.5 < turned[:128, 55].sum() < 5
        assert turned[:, :42].sum() == 0


def test_dashes_cover_their_share():
    assert ink_of(square(ink.Pen(1, dash=(11, 21)))).sum() == pytest.approx(512 * 12 / 32, rel=0.06)


def test_wobble_is_seeded_and_bounded():
    first, again, other = (ink_of(square(ink.Pen(1, wobble=4, seed=seed))) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert first[70:186, 70:186].sum() == first[:58].sum() == 0


def test_width_follows_depth_and_light():
    floor = ink.lines(
        ink.shapes.plane(), camera=ink.Camera.orbit(0, 40), pen=ink.Pen(ink.Vary("depth", 6, 2))
    )
    column = ink_of(floor)[:, 256]
    assert (column[256:].sum(), column[:256].sum()) == pytest.approx((6, 2), abs=0.1)
    ball = ink.lines(ink.shapes.sphere(), "contour", camera=FRONT, light=(1, 0, 0))
    row = ink_of(ball.with_pen({"contour": ink.Pen(ink.Vary("light", 5, 1))}))[256]
    assert (row[:256].sum(), row[256:].sum()) == pytest.approx((5, 1), abs=0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"width": -1}, "width"),
        ({"opacity": 2}, "opacity"),
        ({"dash": (1, 0)}, "gap"),
        ({"color": "nope"}, "not a colour"),
    ],
)
def test_bad_pens_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        ink.Pen(**options)


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize(("suffix", "draw"), [("svg", drawn_svg), ("pdf", drawn_pdf)])
def test_strokes_lie_over_a_style_as_pixels_or_as_flat_shapes(tmp_path, suffix, draw, flat):
    drawing = ink.lines(ink.shapes.torus(material=ink.Material("coral")), camera=CAMERA, size=200)
    style, path = ink.styles.two_tone(softness=0), tmp_path / f"a.{suffix}"
    drawing.save(path, style, flat=flat, background="#eeeeff")
    ours = np.asarray(drawing.image(style, background="#eeeeff"))[..., :3].astype(float)
    assert (ours[..., 0] - ours[..., 2] > 50).mean() > 0.03
    assert np.abs(draw(path)[..., :3] - ours).mean() < 1
    assert (b"image" in path.read_bytes().lower()) != flat


@pytest.mark.parametrize(
    ("style", "opacity", "error"),
    [
        (ink.styles.two_tone(softness=0) + ink.outlines.hull(width=6, color="navy"), 1, 2.5),
        (ink.styles.unlit(), 0.3, 2.5),
        (ink.styles.halftone(spacing=16), 1, 8),  # Its many edges are blended in sRGB there.
    ],
)
def test_flat_shapes_keep_pixel_sizes_a_calibrated_camera_and_pale_glass(
    tmp_path, style, opacity, error
):
    pose = [[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 5]]
    camera = ink.Camera.from_opencv([[400, 0, 110], [0, 400, 90], [0, 0, 1]], pose)
    ring = ink.shapes.torus(material=ink.Material("coral", opacity=opacity))
    drawing = ink.lines(ring, camera=camera, size=200)
    drawing.save(tmp_path / "a.svg", style, flat=True)
    ours = np.asarray(drawing.image(style))[..., :3].astype(float)
    assert np.abs(ours - np.asarray(drawing.image())[..., :3]).mean() > 3 * error
    assert np.abs(drawn_svg(tmp_path / "a.svg")[..., :3] - ours).mean() < error


# Where two colours abut, a renderer leaves a faint hairline.
@pytest.mark.parametrize(
    ("color", "error"), [("black", 16), (ink.Vary("depth", "red", "blue"), 24)]
)
@pytest.mark.parametrize(("suffix", "draw"), [("svg", drawn_svg), ("pdf", drawn_pdf)])
def test_ink_of_changing_opacity_has_no_cracks(tmp_path, suffix, draw, color, error):
    pen = ink.Pen(10, color, opacity=ink.Vary("light", 0.9, 0.3))
    drawing = ink.lines(
        ink.shapes.sphere(), "contour", size=160, pen=pen, camera=ink.Camera.orbit(zoom=0.9)
    )
    drawing.save(tmp_path / f"a.{suffix}")
    ours = np.asarray(drawing.image())[..., 1].astype(float)
    inside = np.asarray(drawing.with_pen(ink.Pen(8)).image())[..., 1] == 0
    assert np.ptp(ours[inside]) > 80
    assert np.abs(draw(tmp_path / f"a.{suffix}")[..., 1] - ours)[inside].max() < error


def test_flat_shapes_keep_a_tinted_page(tmp_path):
    style = ink.styles.toon() + ink.effects.paper(color="wheat", strength=0)
    ink.lines(ink.shapes.sphere(), size=60).save(tmp_path / "a.svg", style, flat=True)
    assert drawn_svg(tmp_path / "a.svg")[2, 2, :3].tolist() == [245, 222, 179]


def test_a_drawing_lies_over_any_picture_or_over_nothing():
    drawing = square(ink.Pen(4, "red", opacity=0.5))
    assert drawing.image(background=None)[64, 128].tolist() == [255, 0, 0, 128]
    assert drawing.image(np.zeros((256, 256, 3), np.uint8))[64, 128].tolist() == [128, 0, 0, 255]
    with pytest.raises(ValueError, match="drawing's size"):
        drawing.image(np.zeros((9, 9, 3), np.uint8))
