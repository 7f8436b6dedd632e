import itertools
import pickle

import numpy as np
import pytest
from PIL import Image as Pillow

import inkcast as ink
from inkcast.rendering.view import View
from inkcast.scene.lights import as_lights

KNOT = ink.shapes.trefoil(96, 12)
STYLE = ink.styles.toon() + ink.outlines.hull()


def same(a, b):
    return np.array_equal(np.asarray(a), np.asarray(b))


def test_each_cell_is_the_single_render():
    axes = {
        "bands": [2, 4],
        "light.azimuth": [-60, 40],
        "hull.width": [0, 3],
        "camera.azimuth": [0, 70],
    }
    camera, (sun, ambient) = ink.Camera.orbit(0, 20), as_lights(None)
    grid = ink.sweep(KNOT, STYLE, axes, camera=camera, size=(56, 40))
    assert grid.data.dims == (*axes, "y", "x", "channel")
    for bands, light, width, turn in itertools.product(*axes.values()):
        single = ink.render(
            KNOT,
            STYLE.replace(bands=bands, width=width),
            camera=camera.replace(azimuth=turn),
            lights=[sun.replace(azimuth=light), ambient],
            size=(56, 40),
        )
        labels = dict(zip(axes, (bands, light, width, turn), strict=True))
        assert same(grid.data.sel(labels), single)
        assert same(grid.sel(labels), single)
    assert len({image.pixels.tobytes() for _, image in grid}) == 16


def test_rays_are_cast_once_a_camera_and_shadows_once_a_light(monkeypatch):
    views, make = [], View.__init__
    monkeypatch.setattr(View, "__init__", lambda view, *a: views.append(view) or make(view, *a))
    options = {"size": 48, "samples": 1}
    stage = {"camera.azimuth": [0, 50, 100], "light.azimuth": [-60, 40]}
    ink.sweep(KNOT, ink.styles.toon(), stage, **options)
    alone = [view.stats for view in views]
    views.clear()
    ink.sweep(KNOT, ink.styles.toon(), {"bands": [2, 3, 4], **stage, "rim": [0, 1]}, **options)
    assert [view.stats for view in views] == alone
    assert len(alone) == 3 and alone[0]["shadow_rays"] > 0
    views.clear()
    zipped = {("camera.azimuth", "bands"): [(0, 2), (90, 2), (0, 3), (90, 4)]}
    ink.sweep(KNOT, STYLE, zipped, **options)
    assert len(views) == 2


def test_zipped_axes_into_a_reused_array():
    view, out = ink.trace(KNOT, size=32), np.zeros((3, 32, 32, 4), np.uint8)
    rows = [(2, "red"), (3, (0.1, 0.2, 0.9)), (2, "teal")]
    grid = ink.sweep(view, STYLE, {("bands", "toon.color"): rows}, out=out)
    for picture, (bands, color) in zip(out, rows, strict=True):
        assert same(picture, view.shade(STYLE.replace({"bands": bands, "toon.color": color})))
    assert np.shares_memory(grid.data.values, out)
    assert grid.sel(bands=2).shape == (2,)
    assert same(grid.sel(bands=2, color="teal"), out[2])
    assert same(grid.sel(color=(0.1, 0.2, 0.9)), out[1])


def test_ramps_textures_and_scenes_as_values(models):
    ramps = {"warm": ink.Ramp(["#401000", "#ffd080"]), "three": ink.Ramp.bands(3)}
    grid = ink.sweep(
        None, ink.styles.ramp(), {"scene": sorted(models.iterdir()), "ramp": ramps}, size=24
    )
    assert grid.axes == {"scene": ["ball", "box", "cone"], "ramp": ["warm", "three"]}
    assert same(
        grid["box"]["warm"], ink.render(models / "box.obj", ink.styles.ramp(ramps["warm"]), size=24)
    )
    textures = [ink.Texture(np.full((1, 1, 3), level, np.uint8)) for level in (40, 200)]
    grid = ink.sweep(ink.shapes.sphere(), ink.styles.unlit(), {"color": textures}, size=24)
    assert grid.data.values[:, 12, 12, 0].tolist() == [40, 200]


def test_time_poses_a_file(assets):
    fox = assets / "characters/fox/Fox.gltf"
    grid = ink.sweep(fox, None, {"time": [0, 0.8]}, size=48)
    assert same(grid.sel(time=0.8), ink.render(ink.load(fox, time=0.8), size=48))
    assert not same(grid[0], grid[1])


def test_a_files_animation_and_upward_axis(assets, tmp_path):
    fox = assets / "characters/fox/Fox.gltf"
    axes = {"scene.animation": ["Run", 0], "scene.up": ["y", "z"], "time": [0.3]}
    for options in ({}, {"store": tmp_path / "fox.zarr"}):
        grid = ink.sweep(fox, None, axes, size=32, **options)
        for (row, animation), up in itertools.product(enumerate(["Run", 0]), "yz"):
            single = ink.render(ink.load(fox, animation=animation, up=up, time=0.3), size=32)
            assert same(grid[row].sel(up=up, time=0.3), single)
        assert len({image.pixels.tobytes() for _, image in grid}) == 4
    with pytest.raises(ValueError, match="up must be"):
        ink.sweep(fox, None, {"up": ["w"]}, keep=False)
    with pytest.raises(ValueError, match="same parameter"):
        ink.sweep(fox, None, {"time": [0], "scene.time": [1]}, keep=False)


def test_a_light_axis_that_would_change_nothing_is_refused():
    suns = [ink.Sun((1, 1, 1)), ink.Sun((-1, 1, 1))]
    lit = ink.styles.toon() + ink.styles.lit_by(suns[0])
    own = KNOT.replace(material=ink.Material(style=lit))
    for scene, style in ((KNOT, lit), (own, None)):
        for axes in ({"light.azimuth": [0, 90]}, {"lights": suns}, {"ambient.color": [0, 1]}):
            with pytest.raises(ValueError, match=r"lights=.*lit_by\.lights"):
                ink.sweep(scene, style, axes)
    assert not same(*ink.sweep(KNOT, lit, {"lit_by.lights": suns}, size=24).data)
    pair = ink.Scene().add(KNOT, name="knot").add(ink.shapes.cube(), name="box")
    partly = ink.styles.per_object({"knot": lit}, default=ink.styles.toon())
    assert not same(*ink.sweep(pair, partly, {"light.azimuth": [0, 90]}, size=24).data)


def test_a_materials_name_need_match_in_only_one_scene():
    face = KNOT.replace(material=ink.Material(name="Face"))
    gooch, toon = ink.styles.gooch(), ink.styles.toon()
    style = ink.styles.per_material({"Face": gooch}, default=toon)
    grid = ink.sweep(None, style, {"scene": [KNOT, face]}, size=24)
    assert same(grid[0], ink.render(KNOT, toon, size=24))
    assert same(grid[1], ink.render(face, gooch, size=24))
    assert same(grid[0].linear, ink.render(KNOT, toon, size=24).linear)
    assert grid.metrics("difference", reference=style)["difference"].tolist() == [0, 0]
    typo = ink.styles.per_material({"Fase": gooch}, default=toon)
    for scenes in ([KNOT, face], [face]):
        with pytest.raises(ValueError, match="did you mean 'Face'"):
            ink.sweep(None, typo, {"scene": scenes}, size=24)
    with pytest.raises(ValueError, match="did you mean 'Face'"):
        grid.metrics("difference", reference=typo)


def test_names_across_model_files_in_a_store(assets, tmp_path):
    scenes = [assets / "characters/kaykit/Knight.glb", assets / "vrm/Godette_vrm_v4.vrm"]
    style = ink.styles.per_material({"Face": ink.styles.gooch()}, default=ink.styles.toon())
    grid = ink.sweep(None, style, {"scene": scenes}, size=32, store=tmp_path / "a.zarr")
    assert same(grid[0], ink.render(scenes[0], ink.styles.toon(), size=32))
    assert same(grid[1], ink.render(scenes[1], style, size=32))


def test_a_list_of_layers_is_told_to_join_them():
    with pytest.raises(TypeError, match=r"join layers with \+"):
        ink.render(KNOT, [ink.styles.toon(), ink.outlines.hull()])


def test_the_materials_own_style_can_be_swept():
    grid = ink.sweep(KNOT, None, {"bands": [4, 5]}, size=32)
    assert same(grid[0], ink.render(KNOT, size=32))
    assert same(grid[1], ink.render(KNOT, STYLE.replace(bands=5, rim=0, width=1.5), size=32))


def test_an_axis_changes_only_the_styles_that_have_it():
    grid = ink.compare(
        KNOT, {"toon": STYLE, "gooch": ink.styles.gooch()}, {"bands": [2, 5]}, size=32
    )
    assert same(grid["gooch"][0], grid["gooch"][1])
    assert same(grid["toon"][1], ink.render(KNOT, STYLE.replace(bands=5), size=32))


def test_a_sweep_that_keeps_nothing_gives_the_same():
    axes = {"bands": [2, 3], "camera.azimuth": [0, 40]}
    kept, lazy = (ink.sweep(KNOT, STYLE, axes, size=32, keep=keep) for keep in (True, False))
    assert all(same(image, kept.sel(labels)) for labels, image in lazy)
    assert lazy[::-1, 1].data.identical(kept[::-1, 1].data)
    assert lazy.metrics(reference={"bands": 3}).equals(kept.metrics(reference={"bands": 3}))
    assert same(pickle.loads(pickle.dumps(kept)), kept)


def test_later_edits_of_the_scene_do_not_reach_a_sweep():
    scene = ink.Scene([KNOT])
    lazy, before = (
        ink.sweep(scene, STYLE, {"bands": [3]}, size=32, keep=False),
        ink.render(scene, STYLE, size=32),
    )
    scene.add(ink.shapes.cube())
    assert same(lazy[0], before)


def test_a_cell_saves_its_recipe(tmp_path):
    axes = {"bands": [2, 5], "light.azimuth": [10], "camera.azimuth": [80]}
    grid = ink.sweep(KNOT, STYLE, axes, size=32)
    grid.save(tmp_path / "cells")
    files = sorted((tmp_path / "cells").iterdir())
    assert same(ink.render(KNOT, **ink.load_recipe(files[1])), Pillow.open(files[1]))
    assert ink.load_style(files[1]).params["bands"] == 5
    with pytest.raises(FileExistsError):
        ink.sweep(KNOT, STYLE, axes, size=24).save(tmp_path / "cells")


@pytest.mark.parametrize("method", ["sobol", "random"])
def test_samples_are_seeded_and_in_range(method):
    ranges = {"edge": (0.2, 0.6), "bands": [2, 3], "toon.color": ((0, 0, 0), (1, 0.5, 0.1))}
    axis = ink.sample(ranges, 16, method=method, seed=3)
    assert (
        axis
        == ink.sample(ranges, 16, method=method, seed=3)
        != ink.sample(ranges, 16, method=method)
    )
    edges, bands, colors = map(np.array, zip(*axis[tuple(ranges)], strict=True))
    assert 0.2 <= edges.min() < edges.max() <= 0.6 and set(bands) == {2, 3}
    assert (colors <= (1, 0.5, 0.1)).all()
    if method == "sobol":
        assert sorted(((edges - 0.2) * 40).astype(int)) == list(range(16))
    assert ink.sweep(KNOT, STYLE, axis | {"hull.width": [1, 2]}, size=16).shape == (16, 2)


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        ({"band": [2]}, "did you mean 'bands'"),
        ({"color": ["red"]}, "ambiguous"),
        ({"camera.azimut": [0]}, "did you mean 'azimuth'"),
        ({"lihgt.azimuth": [0]}, "did you mean 'light.azimuth'"),
        ({"azimuth": [0]}, "did you mean 'camera.azimuth' or 'light.azimuth'"),
        ({"background": ["none"]}, "background=None"),
        ({"background": ["transparent"]}, "background=None"),
        ({"scene.up": ["z"]}, "pass its path"),
        ({"bands": 3}, "list of values"),
        ({"bands": []}, "no values"),
        ({"bands": [2, 0]}, "at least 1"),
        ({"bands": [2], "toon.bands": [3]}, "same parameter"),
        ({("bands", "rim"): [(2,)]}, "needs 2 parts"),
        ({"time": [0]}, "pass its path"),
        ({"bands": range(10**4), "rim": range(10**4)}, "limit"),
    ],
)
def test_mistakes_are_named_before_any_rendering(axes, message, monkeypatch):
    monkeypatch.setattr(View, "__init__", None)
    with pytest.raises((ValueError, TypeError), match=message):
        ink.sweep(KNOT, STYLE, axes)


def test_a_sweep_too_large_for_memory_names_the_way_out():
    axes = {"rim": np.linspace(0, 1, 500), "edge": np.linspace(0, 1, 500)}
    with pytest.raises(MemoryError, match=r"store=.*keep=False"):
        ink.sweep(KNOT, STYLE, axes, size=4096)
    assert ink.sweep(KNOT, STYLE, axes, size=4096, keep=False).shape == (500, 500)


def test_progress_is_reported():
    seen = []
    ink.sweep(
        KNOT, STYLE, {"camera.azimuth": [0, 1, 2]}, size=16, progress=lambda *at: seen.append(at)
    )
    assert seen == [(1, 3), (2, 3), (3, 3)]
