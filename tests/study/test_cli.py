import shlex
import subprocess
import sys

import numpy as np
import pandas
import pytest
from PIL import Image as Pillow

import inkcast as ink
from inkcast.cli import COMMANDS, main


@pytest.fixture
def run(models, monkeypatch):
    monkeypatch.chdir(models)
    return lambda line: main(shlex.split(line))


def test_render_and_again_from_its_picture(run, capsys):
    assert (
        run("render box.obj -s 'toon(bands=2) + hull' --size 40x30 --camera -30,20 -o a.png") == 0
    )
    style, camera = (
        ink.styles.toon(bands=2) + ink.outlines.hull(),
        ink.Camera.orbit(-30, 20, tight=True),
    )
    assert np.array_equal(
        Pillow.open("a.png"), ink.render("box.obj", style, camera=camera, size=(40, 30))
    )
    assert run("render ball.obj -s a.png --size 16 -o b.exr") == 0
    assert ink.load_style("b.exr") == style
    assert run("info b.exr") == 0 and "toon(bands=2)" in capsys.readouterr().out


def test_sweep_and_compare(run, capsys):
    assert (
        run("sweep ball.obj -a bands=2:4:3 -a 'toon.color=red,(0,0.5,1)' --size 24 -o a.zarr") == 0
    )
    assert ink.open_sweep("a.zarr").axes == {
        "bands": [2, 3, 4],
        "toon.color": ["red", "(0, 0.5, 1)"],
    }
    assert run("info a.zarr") == 0 and "6 of 6" in capsys.readouterr().out
    line = "compare shapes.torus -s gooch -s 'two=toon(bands=2)' --size 24 --reference gooch"
    assert run(f"{line} --metrics m.csv -o a.pdf") == 0
    table = pandas.read_csv("m.csv", index_col="style")
    assert table["flip"]["gooch"] == 0 < table["flip"]["two"]


def test_repeated_styles_stack(run):
    both = ink.styles.toon() + ink.outlines.hull()
    given = "ball.obj -s toon -s hull --size 16"
    assert run(f"render {given} -o a.png") == 0 and ink.load_style("a.png") == both
    assert run(f"sweep {given} -a bands=3 -o cells") == 0
    assert ink.load_style("cells/0_bands=3.png") == both
    assert run(f"fit {given} --like gooch --like hull -p edge --restarts 1 -o a.json") == 0
    assert [layer.name for layer in ink.load_style("a.json").layers] == ["toon", "hull"]


def test_a_folder_with_a_dot_in_its_name(run, models):
    assert run("sweep ball.obj -a bands=2,3 --size 16 -o out_0.5/") == 0
    assert run("sweep ball.obj -a bands=4 --size 16 -o out_0.5 --overwrite") == 0
    assert [file.name for file in (models / "out_0.5").iterdir()] == ["0_bands=4.png"]


def test_an_exr_as_the_reference(run, models):
    assert run("render ball.obj -s toon --size 16 -o q.exr") == 0
    assert run("compare ball.obj -s toon --size 16 --reference q.exr --metrics m.csv -o a.png") == 0
    (models / "a.toml").write_text(
        'models = "ball.obj"\nsize = 16\nstyles = "toon"\nmetrics.reference = "q.exr"'
    )
    assert run("run a.toml") == 0
    for table in ("m.csv", "a-results/metrics.csv"):
        assert pandas.read_csv(table)["psnr"][0] > 60


def test_a_model_is_turned_and_posed(run, models, assets):
    fox = assets / "characters/fox/Fox.gltf"
    posed = ink.load(fox, up="-z", animation="Run", time=0.3)
    given = f"{fox} --up -z --animation Run --size 32"
    assert run(f"render {given} --time 0.3 -o a.png") == 0
    assert run(f"sweep {given} -a time=0.3 -o cells") == 0
    (models / "a.toml").write_text(
        f'models = "{fox}"\nsize = 32\noutputs.pictures = true\n'
        '[axes]\nscene.up = "-z"\nscene.animation = "Run"\ntime = [0.3]'
    )
    assert run("run a.toml") == 0
    for file in ("a.png", *models.glob("cells/*"), *models.glob("a-results/pictures/*")):
        assert np.array_equal(Pillow.open(file), ink.render(posed, size=32))
    assert run(f"lines {given} --time 0.3 -o b.png") == 0
    assert np.array_equal(Pillow.open("b.png"), ink.lines(posed, size=32))


def test_lines_styles_info_and_demo(run, models, capsys):
    assert run("lines box.obj -k silhouette,crease -o a.svg") == 0
    assert "<path" in (models / "a.svg").read_text()
    assert run("styles") == run("styles toon") == run("info box.obj") == run("info") == 0
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("outlines.hull", "bands = 3", "triangles    12"))
    assert run("demo ball.obj --out demo") == 0
    assert all(np.std(Pillow.open(f"demo/{name}.png")) > 20 for name in ("styles", "sweep"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("render none.obj -o a.png", "no such file"),
        ("render box.obj -s tooon -o a.png", "did you mean 'toon'"),
        ("render box.obj -s 'toon(color=#fff)' -o a.png", "An example"),
        ("render box.obj -o none/a.png", "does not exist"),
        ("sweep box.obj -a band=2,3 -o a.png", "did you mean 'bands'"),
        ("sweep box.obj -a bands -o a.png", "bands=2,3,4"),
        ("render box.obj -s 'toon(color=red)' -o a.png", 'color="red"'),
        ("render box.obj -s toon -s gooch -o a.png", "one surface"),
        ("render torus -o a.png", "shapes.torus"),
        ("render shapes.torus --up z -o a.png", "--up is for a model's file"),
        ("sweep box.obj -a bands=2:5 -o a.png", "FROM:TO:COUNT"),
        ("sweep box.obj --up z -a scene.up=x,y -o a.png", "not both"),
        ("export toon+hull -o t.frag", "--omit hull"),
        ("lines box.obj -k contor -o a.svg", "contour"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(run, line, message, capsys):
    assert run(line) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: inkcast {command}" in capsys.readouterr().out


def test_rendering_imports_no_heavy_package(tmp_path):
    script = """import sys, inkcast.cli
inkcast.cli.main("render shapes.cube -s toon --size 8 -o a.png".split())
print(*{"matplotlib", "xarray", "pandas", "tqdm", "zarr", "PIL", "scipy"} & sys.modules.keys())"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (tmp_path / "a.png").exists() and done.stdout.strip() == ""
