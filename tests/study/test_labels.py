from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image as Pillow

import inkcast as ink

STYLE = ink.styles.toon() + ink.outlines.hull()


def sweep(axes, **options):
    return ink.sweep(ink.shapes.trefoil(), STYLE, axes, **{"size": 64, **options})


def captions(grid):
    return [text.get_text() for text in grid.sheet().figure.texts]


def test_flicker_is_measured_between_the_selected_cameras():
    grid = sweep({"camera.azimuth": [0, 5, 10]})
    for angles in ([0, 10], [10, 0], [5, 10]):
        part, alone = grid.sel(azimuth=angles), sweep({"camera.azimuth": angles})
        assert part.metrics("flicker").equals(alone.metrics("flicker"))


@pytest.mark.parametrize("fps", [12, 30, 50])
def test_a_gif_lasts_as_long_as_asked(tmp_path, fps):
    sweep({"camera.azimuth": range(0, 360, 12)}, size=16).save(tmp_path / "a.gif", fps=fps)
    with Pillow.open(tmp_path / "a.gif") as film:
        lengths = [film.seek(k) or film.info["duration"] for k in range(film.n_frames)]
    assert sum(lengths) == 30_000 / fps and min(lengths) >= 20


def test_an_axis_that_another_overrides_is_refused():
    with pytest.raises(ValueError, match=r"'light.azimuth' would override 'light.direction'"):
        sweep({"light.azimuth": [0, 90], "light.direction": [(1, 0, 0), (0, 0, 1)]})
    camera = ink.Camera.look_at((0, 0, 5), (0, 0, 0))
    with pytest.raises(ValueError, match=r"would override 'camera.eye'"):
        sweep({"camera.eye": [(1, 0, 5)], "camera.azimuth": [0, 90]}, camera=camera)
    assert len(sweep({"camera.target": [(0, 1, 0)], "camera.azimuth": [0, 9]}, camera=camera)) == 2


def test_many_numbers_get_a_colour_bar():
    table = sweep(ink.sample({"edge": (0, 0.5), "rim": (0, 1)}, 32), size=16).metrics()
    plot, bar = ink.plot_metric(table, "edge", "ink_coverage", by="rim").axes
    assert plot.get_legend() is None and bar.get_ylabel() == "rim"
    assert ink.plot_metric(table[:4], "edge", "ink_coverage", by="rim").axes[0].get_legend()


def test_colours_are_labelled_in_hex(tmp_path):
    colors = [ink.srgb(10, 20, 200), ink.srgb(255, 0, 0), (0.5, 0.5, 0.25)]
    axes = {"toon.color": colors, "light.direction": [(1.0, 0.0, 0.0)]}
    grid = sweep(axes, store=tmp_path / "a.zarr")
    labels = [["#0a14c8", "#ff0000", "(0.5, 0.5, 0.25)"], ["(1, 0, 0)"]]
    assert list(grid.axes.values()) == labels
    assert np.array_equal(ink.open_sweep(tmp_path / "a.zarr").sel(color=colors[1]), grid[1])


def test_captions_differ_and_break_between_words(tmp_path):
    close = captions(sweep({"edge": [0.1234561, 0.1234562, 0.12345]}))
    assert [text.split()[-1] for text in close] == ["0.1234561", "0.1234562", "0.12345"]
    assert captions(sweep({"light.azimuth": [0, 90]}))[0].split() == ["light.", "azimuth", "=", "0"]
    ink.compare(ink.shapes.cube(), {"a\x01<&>": STYLE}, size=64).save(tmp_path / "a.svg")
    assert "a\ufffd<&>" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())


def test_a_label_selects_as_it_is_shown():
    grid = sweep({"edge": np.linspace(0, 0.9, 40), "bands": [2, 3]}, size=8)
    for label in (0.02308, "0.02308"):
        assert grid.sel(edge=label, bands=["3"]).cells.tolist() == [3]
    with pytest.raises(KeyError, match="no label"):
        grid.sel(edge=0.0231)


def test_a_range_of_whole_numbers(tmp_path):
    table = sweep(ink.sample({"bands": (2, 5), "rim": (0, 1)}, 8), size=8).metrics()
    assert sorted(table["bands"]) == [2, 2, 3, 3, 4, 4, 5, 5] and table["rim"].nunique() == 8
    study = tmp_path / "a.toml"
    study.write_text(
        'models = "shapes.cube"\nsize = 8\nsample = {count = 4, ranges.bands = [2, 5]}'
    )
    assert sorted(ink.run_study(study).table["bands"]) == [2, 3, 4, 5]
    with pytest.raises(ValueError, match=r"list the values, such as \[3, 4\]"):
        sweep({"bands": np.linspace(2, 6, 4)})


def test_messages_name_the_way_out(tmp_path):
    with pytest.raises(ValueError, match="size cannot be swept"):
        sweep({"size": [64, 96]})
    with pytest.raises(ValueError, match=r"\.gif.*\.zarr.*to_csv"):
        sweep({"bands": [2]}).save(tmp_path / "a.csv")
    for value in (ink.sl.attribute("color", "a"), lambda s: s.normal.y):
        with pytest.raises(TypeError, match=r"'edge' holds an expression.*ink\.compare"):
            sweep({"edge": [0, value]}, store=tmp_path / "a.zarr")
