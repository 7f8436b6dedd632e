import hashlib
import json

import numpy as np
import pandas
import pytest

import inkcast as ink
from inkcast.cli import main
from inkcast.study.notation import Notation, style_source

STUDY = """
title = "<i>Bands</i>"
models = ["models/*", "shapes.torus"]
size = 48

[camera]
elevation = 25

[styles]
toon = "toon(rim=0) + hull(width=1)"
"=1+1</script>" = "gooch"

[axes]
camera.azimuth = {from = 0, to = 20, count = 2}
bands = [2, 3]

[metrics]
names = ["psnr", "tones", "flicker"]
reference = {bands = 3}
mask = true

[outputs]
sheets = ["png"]
"""


@pytest.fixture
def study(models):
    path = models.parent / "study.toml"
    path.write_text(STUDY)
    return path


def test_a_study_writes_what_it_takes_to_repeat_it(study, models):
    results = ink.run_study(study)
    style = ink.styles.toon(bands=2, rim=0) + ink.outlines.hull(width=1)
    single = ink.render(models / "box.obj", style, camera=ink.Camera.orbit(20, 25), size=48)
    assert np.array_equal(results.sweep.sel(scene="box", style="toon", azimuth=20, bands=2), single)
    table = pandas.read_csv(results.folder / "metrics.csv")
    assert len(table) == 32 and set(table["style"]) == {"toon", "'=1+1</script>"}
    assert (table.query("bands == 3")["psnr"] == np.inf).all()
    record = json.loads((results.folder / "provenance.json").read_text())
    digest = hashlib.sha256((models / "box.obj").read_bytes()).hexdigest()
    assert {"file": "models/box.obj", "sha256": digest} in record["inputs"]
    assert ink.Style.from_dict(record["styles"]["toon"]) == style.replace(bands=3)
    assert len(list(results.folder.glob("sheets/*.png"))) == 4
    files = [path for path in results.folder.rglob("*") if path.is_file()]
    assert not any(str(study.parent).encode() in path.read_bytes() for path in files)

    assert ink.run_study(study).rendered == 0
    study.write_text(STUDY.replace('sheets = ["png"]', ""))
    with pytest.raises(FileExistsError, match="different study"):
        ink.run_study(study)
    (results.folder / "notes.txt").write_text("mine")
    assert ink.run_study(study, overwrite=True).rendered == 0
    assert (results.folder / "notes.txt").exists() and not list(results.folder.glob("sheets/*"))


def test_a_file_that_the_study_did_not_write_is_kept(study, tmp_path):
    (tmp_path / "metrics.csv").write_text("mine")
    assert main(["run", str(study), "--out", str(tmp_path)]) == 2
    assert (tmp_path / "metrics.csv").read_text() == "mine"


def test_a_broken_model_has_its_own_exit_code(study, models, capsys):
    (models / "bad.obj").write_text("f 1 2 3")
    assert main(["run", str(study)]) == 3
    assert "bad was not rendered" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("size", "sise", "'sise': did you mean 'size'"),
        ("[metrics]", "[metric]", "did you mean 'metrics'"),
        ("elevation", "elevaton", "did you mean 'elevation'"),
        ("rim=0", "rimm=0", "styles.toon: toon has no parameter 'rimm': did you mean 'rim'"),
        ("hull(", "hul(", "did you mean 'hull'"),
        ("bands = [", "bnds = [", "did you mean 'bands'"),
        ("count", "cuont", "did you mean 'count'"),
        ('"psnr"', '"psnrr"', "did you mean 'psnr'"),
        ("{bands = 3}", '"tone"', "did you mean 'toon'"),
        ("models/*", "modles/*", "no model matches"),
        ("mask = true", 'mask = "false"', "true or false"),
        ("title", "version = 2\ntitle", "version 2"),
        ("[2, 3]", "[2, 3", "not valid TOML"),
        ('"gooch"', "\"__import__('os').getcwd()\"", "there is no layer"),
    ],
)
def test_a_typo_is_named_before_any_rendering(study, right, wrong, message, capsys):
    study.write_text(STUDY.replace(right, wrong))
    assert main(["run", str(study)]) == 2
    assert message in capsys.readouterr().err
    assert not (study.parent / "study-results").exists()


def test_zips_samples_and_files_as_windows_saves_them(study, capsys):
    text = """models = 'models\\box.obj'
[[zip]]
light.azimuth = [0, 40]
toon.color = ["red", [0, 0.5, 1]]
[sample]
count = 4
ranges.edge = [0.0, 0.5]
choices.bands = [2, 3]
"""
    study.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert main(["run", str(study), "--check"]) == 0
    assert "8 pictures" in capsys.readouterr().out


def test_styles_round_trip_through_their_text():
    ramp = ink.Ramp.bands(3, "navy", softness=0.1)
    style = ink.styles.ramp(ramp) + ink.outlines.hull(width=3, name="edge") + ink.effects.bloom()
    assert Notation().style(style_source(style)) == style


def test_the_report_in_a_browser(study, browser):
    results = ink.run_study(study)
    with browser() as page:
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "request", lambda request: request.url.startswith("http") and problems.append(request)
        )
        page.goto((results.folder / "report.html").as_uri())
        assert page.inner_text("h1") == "<i>Bands</i>"

        page.locator("#side-a select").first.select_option("cone")
        page.locator("#sheet img").nth(2).click(modifiers=["Shift"])
        for side, cell in (("a", (2, 0, 0, 0)), ("b", (0, 0, 1, 0))):
            pixels = page.eval_on_selector(
                f"#picture-{side}",
                """async (picture) => {
                    await picture.decode();
                    const pen = new OffscreenCanvas(48, 48).getContext("2d");
                    pen.drawImage(picture, 0, 0);
                    return [...pen.getImageData(0, 0, 48, 48).data];
                }""",
            )
            assert pixels == results.sweep[cell].pixels.ravel().tolist()
        page.fill("#position", "20")
        assert "80%" in page.eval_on_selector("#picture-a", "(picture) => picture.style.clipPath")

        for ascending in (True, False):
            page.click("#table th:has-text('psnr')")
            shown = page.locator("#table tbody td:nth-child(5)").all_inner_texts()
            wanted = results.table["psnr"].sort_values(ascending=ascending).tolist()
            assert [float(text.replace("∞", "inf")) for text in shown] == pytest.approx(
                wanted, 1e-3
            )
        assert "=1+1</script>" in page.inner_text("#table") and not problems


def test_results_hold_no_absolute_path_and_can_be_repeated(models, tmp_path):
    (tmp_path / "mine.json").write_text(json.dumps(ink.styles.toon().to_dict()))
    ink.render(ink.shapes.cube(), size=16).save(tmp_path / "a.png")
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/study.toml").write_text(f"""title = "/no path"
models = ["{models}/**/*"]
size = 16
styles = ["{tmp_path}/mine.json", "matcap('{tmp_path}/a.png')"]
metrics = {{names = ["psnr"], reference = '{tmp_path}/a.png'}}
""")
    first = ink.run_study(tmp_path / "deep/study.toml")
    files = [path for path in first.folder.rglob("*") if path.is_file()]
    assert not [path for path in files if str(tmp_path).encode() in path.read_bytes()]
    copy = (first.folder / "study.toml").read_text()
    (tmp_path / "study.toml").write_text(copy)
    assert "/no path" in copy and ink.run_study(tmp_path / "study.toml").table.equals(first.table)


def test_an_added_model_names_the_way_out(study, models, capsys):
    ink.run_study(study)
    (models / "more.obj").write_bytes((models / "box.obj").read_bytes())
    assert main(["run", str(study)]) == 2
    assert "--out or --overwrite" in capsys.readouterr().err
