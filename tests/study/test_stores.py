import errno
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import xarray

import inkcast as ink

STYLE = ink.styles.toon() + ink.outlines.hull()


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def stored(models, path, style=STYLE, **options):
    axes = {"scene": sorted(models.glob("*.obj")), "camera.azimuth": [0, 40, 80], "bands": [2, 3]}
    return ink.sweep(None, style, axes, size=32, **({"store": path} if path else {}), **options)


def test_xarray_opens_what_memory_would_hold(models, tmp_path):
    stored(models, tmp_path / "a.zarr")
    dataset, kept = xarray.open_zarr(tmp_path / "a.zarr"), stored(models, None)
    assert dataset["done"].all()
    assert np.array_equal(dataset["image"], kept.data)
    assert np.array_equal(
        dataset["image"].sel(scene="box", bands=3), kept.sel(scene="box", bands=3)
    )
    opened = ink.open_sweep(tmp_path / "a.zarr")
    assert opened.axes == kept.axes and opened.metrics().equals(kept.metrics())
    kept["cone"].save(tmp_path / "b.zarr")
    assert np.array_equal(ink.open_sweep(tmp_path / "b.zarr"), kept["cone"])
    assert not any(
        str(tmp_path).encode() in data for data in contents(tmp_path / "a.zarr").values()
    )


def test_it_resumes_after_kill_9_and_no_unfinished_cell_reads(models, tmp_path):
    script = f"""
import os, pathlib, runpy
stored = runpy.run_path({__file__!r})["stored"]
kill = lambda done, _: done > 6 and os.kill(os.getpid(), 9)
stored(pathlib.Path("models"), "a.zarr", progress=kill)
"""
    assert (
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGKILL
    )
    path = tmp_path / "a.zarr"
    assert len(list(ink.open_sweep(path))) == 8
    with pytest.raises(ValueError, match="no picture"):
        ink.open_sweep(path)[2, 0, 0]
    with pytest.raises(RuntimeError):
        xarray.open_zarr(path)["image"][2, 0, 0].load()
    seen = []
    stored(models, path, progress=lambda done, _: seen.append(done))
    stored(models, tmp_path / "b.zarr")
    assert seen[0] == 10 and contents(path) == contents(tmp_path / "b.zarr")


def test_it_resumes_after_a_full_disk(models, tmp_path, monkeypatch):
    room, replace = iter(range(9)), os.replace

    def replace_until_full(*names, **folders):
        if folders and next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(*names, **folders)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_until_full)
        with pytest.raises(OSError, match=r"No space left.*resumes"):
            stored(models, tmp_path / "a.zarr")
    for name in ("a.zarr", "b.zarr"):
        stored(models, tmp_path / name)
    assert contents(tmp_path / "a.zarr") == contents(tmp_path / "b.zarr")


def test_changes_never_mix_with_old_results(models, tmp_path):
    path, box = tmp_path / "a.zarr", models / "box.obj"
    box.write_text("mtllib box.mtl\nusemtl paint\n" + box.read_text())
    (models / "box.mtl").write_text("newmtl paint\nKd 1 0 0\n")
    stored(models, path)
    before = contents(path)
    with pytest.raises(FileExistsError, match="different sweep"):
        stored(models, path, STYLE.replace(rim=0.2))
    (models / "box.mtl").write_text("newmtl paint\nKd 0 0 1\n")
    with pytest.raises(FileExistsError, match="box has changed"):
        stored(models, path)
    assert contents(path) == before
    assert np.array_equal(stored(models, path, overwrite=True), stored(models, None))
    with pytest.raises(FileExistsError, match="no inkcast store"):
        stored(models, models, overwrite=True)


def test_a_newer_store_is_refused(tmp_path):
    (tmp_path / "zarr.json").write_text(json.dumps({"attributes": {"inkcast": {"version": 2}}}))
    with pytest.raises(ValueError, match="version 2"):
        ink.open_sweep(tmp_path)


def test_broken_models_are_reported_and_the_rest_finish(models, tmp_path, monkeypatch):
    # The reader's process starts with this, and so dies on one file as a faulty parser would.
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.addaudithook(lambda event, args: event == 'open' and 'bomb' in str(args[0])"
        " and os.kill(os.getpid(), 9))"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (models / "a_bad.obj").write_text("v 0 0 0\nf 1 2 9\n")
    (models / "bomb.obj").write_bytes((models / "box.obj").read_bytes())
    with pytest.warns(ink.ModelWarning, match="was not rendered"):
        grid = stored(models, tmp_path / "a.zarr", None)
    assert list(grid.failures) == ["a_bad", "bomb"] and "crashed" in grid.failures["bomb"]
    assert str(tmp_path) not in grid.failures["a_bad"]
    done = xarray.open_zarr(tmp_path / "a.zarr")["done"].all(["camera.azimuth", "bands"])
    assert done.values.tolist() == [False, True, False, True, True]
    assert grid.metrics()["tones"].isna().sum() == 12
    monkeypatch.delenv("PYTHONPATH")
    (models / "a_bad.obj").write_bytes((models / "box.obj").read_bytes())
    assert stored(models, tmp_path / "a.zarr", None).failures == {}


def test_dask_gives_the_same_store_though_a_worker_is_killed(models, tmp_path):
    from distributed import Client, LocalCluster

    @ink.shader
    def steps(s, *, count=2, edge=0.1):
        return sum(ink.sl.step(edge + k / count, s.normal.y) for k in range(count)) / count

    styles = {"toon": STYLE, "own": steps()}
    axes = {"scene": sorted(models.iterdir()), "camera.azimuth": range(0, 80, 10), "count": [2, 3]}
    ink.compare(None, styles, axes, size=32, store=tmp_path / "here.zarr")
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
        Client(cluster) as client,
    ):
        victims = list(client.run(os.getpid).values())[:1]

        def kill_one(done, total):
            if done > total / 4 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        options = {"client": cluster.scheduler_address, "progress": kill_one}
        grid = ink.compare(None, styles, axes, size=32, store=tmp_path / "there.zarr", **options)
    assert not victims and not grid.failures
    assert contents(tmp_path / "there.zarr") == contents(tmp_path / "here.zarr")


def small(axes, style=STYLE, **options):
    return ink.sweep(ink.shapes.trefoil(), style, axes, size=24, **options)


def test_data_reads_no_missing_cell_as_a_picture(tmp_path):
    path, axes = tmp_path / "a.zarr", {"bands": [2, 3, 4, 5, 6]}
    small(axes, store=path)
    (path / "image/c.0.0.0.0").unlink()
    (path / "image/c.1.0.0.0").write_bytes(b"")
    (path / "image/c.2.0.0.0").write_bytes(b"noise")
    data, kept = ink.open_sweep(path).data, small(axes).data
    for row, cause in enumerate(["deleted", "unfinished", "damaged"]):
        with pytest.raises(ValueError, match=cause):
            data[row].load()
    for key in (3, ([4, 3], 5, [9, 2], 0), (slice(4, 2, -1), slice(2, 9), 12, [0, 2])):
        assert np.array_equal(data[key], kept[key])
    assert not xarray.open_zarr(path)["image"][0].values.any()


def test_a_sweep_knows_that_its_store_was_overwritten(tmp_path):
    old, other = (small({"bands": [2, 3]}, store=tmp_path / "a.zarr") for _ in range(2))
    data = other.data
    small({"bands": [5, 6]}, store=tmp_path / "a.zarr", overwrite=True)
    for use in (lambda: old.sel(bands=2), old.metrics, lambda: old.data, data.load):
        with pytest.raises(ValueError, match="overwritten"):
            use()


def test_the_same_sweep_is_saved_again(tmp_path):
    path, axes = tmp_path / "a.zarr", {"bands": [2, 3]}
    small(axes).save(path)
    before = contents(path)
    small(axes).save(path)
    (path / "image/c.1.0.0.0").write_bytes(b"")
    small(axes).save(path)
    with pytest.raises(FileExistsError, match="other pictures"):
        small(axes, background="red").save(path)
    with pytest.raises(FileExistsError, match="other axes"):
        small({"bands": [2]}).save(path)
    with pytest.raises(FileExistsError, match=r"from Sweep\.save"):
        small(axes, store=path)
    assert contents(path) == before


@ink.shader
def stripes(s, *, count=2, edge=0.1):
    return sum(ink.sl.step(edge + k / count, s.normal.y) for k in range(count)) / count


@pytest.mark.parametrize(
    ("style", "axes"),
    [
        (STYLE, {"bands": np.array([2, 3]), "camera.azimuth": [0, 50], "light.azimuth": [0, 70]}),
        (STYLE, {("toon.color", "background"): [("red", None), ((0.1, 0.2, 0.3), "blue")]}),
        (None, {"style": [STYLE, ink.styles.gooch()], "bands": [2, 5]}),
        (None, {"bands": [2, 5]}),
        (stripes(), {"count": [2, 3], "edge": [0.0, 0.3]}),
        (ink.styles.matcap(), {"samples": [1, 4]}),
        (ink.styles.ramp(), {"ramp": [ink.Ramp.bands(2), ink.Ramp(["red", "blue"])]}),
    ],
)
def test_a_reopened_store_has_its_recipes(tmp_path, style, axes):
    small(axes, style, store=tmp_path / "a.zarr")
    small(axes, style)[::-1].save(tmp_path / "b.zarr")
    opened = ink.open_sweep(tmp_path / "a.zarr")
    (opened[1] if len(opened.shape) > 1 else opened[1:]).save(tmp_path / "c.zarr")
    for name in ("a.zarr", "b.zarr", "c.zarr"):
        for _, image in ink.open_sweep(tmp_path / name):
            image.save(tmp_path / "a.png")
            again = ink.render(ink.shapes.trefoil(), **ink.load_recipe(tmp_path / "a.png"))
            assert np.array_equal(again, image)


def test_recipes_hold_a_texture_and_not_its_path(tmp_path):
    ink.render(ink.shapes.cube(), size=8).save(tmp_path / "paint.png")
    small({"toon.color": [ink.Texture(tmp_path / "paint.png")]}, store=tmp_path / "a.zarr")
    assert ink.open_sweep(tmp_path / "a.zarr")[0].recipe
    assert str(tmp_path).encode() not in b"".join(contents(tmp_path / "a.zarr").values())
