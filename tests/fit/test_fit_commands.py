"""`inkcast fit` and `inkcast export`."""

import numpy as np
import pytest

import inkcast as ink
from inkcast.cli import main
from inkcast.io.images import read_image


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_render_fit_and_render_again(capsys):
    picture = ["shapes.torus", "--size", "96x64", "--camera", "-20,40"]
    painted = ["-s", "two_tone(shade_color='teal')", "--light", "50,10", "-o", "painted.png"]
    assert main(["render", *picture, *painted]) == 0
    fitting = ["-s", "two_tone", "--target", "painted.png", "-p", "shade_color=0:0.5"]
    fitting += ["-p", "light.direction", "-o", "mine.json", "--figure", "fit.svg"]
    assert main(["fit", "shapes.torus", "--camera", "-20,40", *fitting]) == 0
    assert "shade_color = (" in capsys.readouterr().out
    assert main(["render", *picture, "-s", "mine.json", "-o", "again.png"]) == 0
    error = read_image("again.png").astype(float) - read_image("painted.png")
    assert np.sqrt(np.mean(error**2)) < 2


def test_a_fitted_style_can_be_exported(tmp_path):
    fitting = ["-s", "ramp(ramp=3)", "--like", "gooch", "--restarts", "1", "--size", "64"]
    assert main(["fit", "shapes.sphere", *fitting, "-o", "mine.json"]) == 0
    assert main(["export", "mine.json", "-o", "mine.gdshader"]) == 0
    assert "u_ramp_color2" in (tmp_path / "mine.gdshader").read_text()


def test_export_prints_or_saves(tmp_path, capsys):
    assert main(["export", "toon + hull", "--to", "hlsl", "--omit", "hull"]) == 0
    style = ink.styles.toon() + ink.outlines.hull()
    assert capsys.readouterr().out == style.export("hlsl", omit="hull")
    assert main(["export", "matcap", "--to", "glsl"]) == 0
    assert "needs the textures" in capsys.readouterr().err
    assert main(["export", "matcap", "-o", "clay.frag"]) == 0
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fit shapes.cube -s toon --like gooch -o painted.png", ".json"),
        ("fit shapes.cube -s toon --like gooch -p bands -o a.json", "bands cannot be fitted"),
        ("fit shapes.cube -s toon --target missing.png -o a.json", "missing.png"),
        ("export toon+hull -o a.frag", "hull"),
        ("export toon -o a.txt", "give --to"),
    ],
)
def test_bad_input_writes_nothing(words, message, tmp_path, capsys):
    assert main(words.split()) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_fit_takes_the_camera_and_lights_of_its_target(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    staging = ["--size", "96", "--camera", "100,40", "--light", "40,10"]
    assert main(["render", "shapes.torus", "-s", "toon(edge=0.3)", *staging, "-o", "r.png"]) == 0
    fitting = ["fit", "shapes.torus", "-s", "toon", "-p", "edge", "-o", "f.json", "--target"]

    def psnr(*more):
        assert main([*fitting, "r.png", *more]) == 0
        return float(capsys.readouterr().out.split()[-2])

    assert psnr() > 45
    assert abs(ink.load_style("f.json").params["edge"] - 0.3) < 0.01
    assert psnr("--camera", "100,40") > 45
    assert psnr("--light", "-60,10") < 30 and psnr("--camera", "0,0") < 30
    assert main([*fitting, "missing.png"]) == 2
    assert "error: --target: there is no file" in capsys.readouterr().err
