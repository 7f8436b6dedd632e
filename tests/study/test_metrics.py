import flip_evaluator
import numpy as np
import OpenImageIO as oiio
import pytest
from skimage import color, metrics

import inkcast as ink

BALL = ink.shapes.sphere()
unlit = ink.styles.unlit


def test_metrics_agree_with_their_libraries():
    grid = ink.compare(BALL, {"toon": ink.styles.toon(), "gooch": ink.styles.gooch()}, size=64)
    row, itself = grid.metrics(reference="gooch").to_dict("records")
    a, b = grid.data.values[..., :3] / 255
    settings = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 1}
    assert row["psnr"] == pytest.approx(-10 * np.log10(((a - b) ** 2).mean()))
    assert row["ssim"] == pytest.approx(
        metrics.structural_similarity(a, b, channel_axis=2, **settings), 1e-4
    )
    assert row["flip"] == pytest.approx(flip_evaluator.evaluate(b, a, "LDR")[1], 1e-4)
    assert row["ciede2000"] == pytest.approx(
        color.deltaE_ciede2000(*map(color.rgb2lab, (b, a))).mean(), 1e-4
    )
    assert [itself[name] for name in ("psnr", "ssim", "flip", "ciede2000")] == [np.inf, 1, 0, 0]


def test_the_mask_and_each_kind_of_reference(tmp_path):
    view = ink.trace(BALL, size=48, samples=1)
    grid = ink.sweep(view, unlit(), {"color": ["#000000", "#333333"]})
    grid[0].save(tmp_path / "black.png")
    for reference in (
        "#000000",
        {"color": "#000000"},
        unlit(color="black"),
        grid[0],
        tmp_path / "black.png",
    ):
        masked, whole = (
            grid.metrics("difference", reference=reference, mask=m) for m in (True, False)
        )
        assert masked["difference"].tolist() == pytest.approx([0, 0.2])
        assert whole["difference"].tolist() == pytest.approx([0, 0.2 * view["mask"].mean()])
    assert grid.metrics()["ink_coverage"][0] == pytest.approx(view["mask"].mean(), 1e-5)


def test_tones_are_counted_without_their_smoothed_edges():
    style = ink.styles.toon(specular=0, rim=0)
    grid = ink.sweep(BALL, style, {"bands": [1, 2, 3, 6], "samples": ["auto", 4]}, size=128)
    table = grid.metrics("tones")
    assert table["tones"].tolist() == (table["bands"] + 1).tolist()  # and the page
    outlined = ink.sweep(ink.shapes.cube(), style + ink.outlines.hull(), {"bands": [2]}, size=64)
    assert outlined.metrics("tones")["tones"][0] == 3


@pytest.mark.parametrize("size", [200, 512])
def test_edges_between_close_tones_are_no_tones_and_a_gradient_is_many(size):
    grid = ink.sweep(BALL, ink.styles.toon(specular=0, rim=0), {"bands": [7, 8, 10]}, size=size)
    assert grid.metrics("tones", mask=True)["tones"].tolist() == [7, 8, 10]
    smooth = ink.compare(BALL, [ink.styles.lambert()], size=size)
    assert smooth.metrics("tones", mask=True)["tones"][0] > 40


@pytest.mark.parametrize("background", ["white", None])
def test_references_of_more_than_eight_bits(tmp_path, background):
    grid = ink.compare(BALL, [ink.styles.toon()], size=32, background=background)
    grid[0].save(tmp_path / "a.exr")
    spec = oiio.ImageSpec(32, 32, 4, oiio.UINT16)
    spec.attribute("oiio:UnassociatedAlpha", 1)
    file = oiio.ImageOutput.create("png")
    file.open(str(tmp_path / "a.png"), spec)
    file.write_image(grid[0].pixels.astype(np.uint16) * 257)
    file.close()
    assert grid.metrics("psnr", reference=tmp_path / "a.png")["psnr"][0] == np.inf
    assert grid.metrics("psnr", reference=str(tmp_path / "a.exr"))["psnr"][0] > 60


def test_flicker_is_change_on_the_surface_and_not_motion():
    @ink.shader
    def painted(s):
        return ink.sl.step(0.5, ink.sl.fract(3 * s.position.x))

    @ink.shader
    def on_the_glass(s):
        return ink.sl.step(0.5, ink.sl.fract(s.pixel.x / 8))

    styles = {"painted": painted(), "glass": on_the_glass()}
    grid = ink.compare(BALL, styles, {"camera.azimuth": [0, 5, 10]}, size=96)
    flicker = grid.metrics("flicker")["flicker"].to_numpy().reshape(2, 3)
    assert np.isnan(flicker[:, 0]).all()
    assert flicker[0, 1:].max() < 0.5 and flicker[1, 1:].min() > 20


def test_line_scores_of_shifted_and_partial_lines():
    true = np.zeros((40, 40), bool)
    true[10] = true[30] = True
    found = np.zeros_like(true)
    found[11] = True
    assert ink.line_scores(found, true) == {"precision": 1, "recall": 0.5, "chamfer": (1 + 10) / 2}
    drawing = ink.lines(BALL, "contour", size=96)
    scores = ink.line_scores(drawing, np.asarray(drawing))
    assert scores["precision"] == scores["recall"] == 1 and scores["chamfer"] < 0.7
    white = unlit(color="white")
    styles = {"hull": white + ink.outlines.hull(), "none": white}
    table = ink.compare(BALL, styles, size=96).metrics(
        ["recall", "chamfer"], reference=np.asarray(drawing)
    )
    assert table["recall"].tolist() == [1, 0] and table["chamfer"][0] < 1.5


def test_a_users_own_functions():
    grid = ink.sweep(BALL, unlit(), {"color": ["#200000", "#800000"]}, size=32, samples=1)
    own = {
        "red": lambda image: image[..., 0],
        "rise": lambda image, reference, mask: (image[mask, 0] - reference[mask, 0]).max(),
    }
    table = grid.metrics(own, reference="#200000", mask=True)
    assert table[["red", "rise"]].values.tolist() == [[32, 0], [128, 96]]
    with pytest.raises(TypeError, match="cannot honour mask"):
        grid.metrics(lambda image: image.mean(), mask=True)
    with pytest.raises(ValueError, match="did you mean 'ssim'"):
        grid.metrics("sim", reference="#200000")
    with pytest.raises(ValueError, match="needs a reference"):
        grid.metrics("flip")


def test_distances_and_plots():
    greys = {name: unlit(color=f"#{name * 6}") for name in "036"}
    grid = ink.compare(BALL, greys, {"camera.azimuth": [0, 40]}, size=32, samples=1)
    matrix = grid.distances("style", "difference", mask=True)
    assert matrix.to_numpy() == pytest.approx(0.2 * np.abs(np.subtract.outer(range(3), range(3))))
    assert ink.plot_distances(matrix)._repr_png_().startswith(b"\x89PNG")
    table = grid.metrics("difference", reference="0", mask=True)
    (axes,) = ink.plot_metric(table, "camera.azimuth", "difference", by="style").axes
    assert axes.lines[2].get_xydata() == pytest.approx(np.array([[0, 0.4], [40, 0.4]]))
