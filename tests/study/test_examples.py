"""Runs the notebooks, the experiments, and the manual's study and commands."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pandas
import pytest
from PIL import Image as Pillow

from inkcast.cli import main
from inkcast.io.exr import read_layers

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebook(path, tmp_path):
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "commit it without outputs"
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 3


@pytest.mark.parametrize("page", ["cli", "studies"])
def test_the_manuals_commands(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / f"docs/{page}.md").read_text("utf-8")
    for study in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        Path("study.toml").write_text(study)
    lines = re.findall(r"^inkcast (.*)$", text, re.MULTILINE)
    assert {main(shlex.split(line, comments=True)) for line in lines} == {0}


@pytest.fixture
def experiment(tmp_path, monkeypatch):
    def run(name, *arguments):
        monkeypatch.syspath_prepend(ROOT / "experiments")
        monkeypatch.setattr(
            sys, "argv", [name, *map(str, arguments), "--out", str(tmp_path / "out")]
        )
        runpy.run_path(str(ROOT / f"experiments/{name}.py"), run_name="__main__")
        assert "<img" in (tmp_path / "out/report.html").read_text()
        return pandas.read_csv(tmp_path / "out/table.csv")

    return run


def test_outline_width(experiment):
    hull = experiment("outline_width", "--size", 128).query(
        "method == 'hull' and shape == 'sphere'"
    )
    assert hull["width"].tolist() == pytest.approx([3] * len(hull), abs=0.2)


def test_vertex_halfway(experiment):
    sphere = experiment("vertex_halfway", "--size", 64).query("shape == 'sphere'")
    errors = sphere.groupby("segments")["ciede2000"].mean()
    assert errors.iloc[0] > 10 * errors.iloc[-1]


def test_flicker(experiment):
    flicker = experiment("flicker", "--size", 64, "--steps", 2).groupby("style")["flicker"].mean()
    assert flicker["lambert"] < flicker["halftone"] / 3


def test_line_dataset(experiment, models, tmp_path):
    (models / "bad.obj").write_text("f 1 2 3")
    table = experiment("line_dataset", models, "--size", 64, "--views", 2)
    assert len(table) == 6 and "bad.obj" in (tmp_path / "out/report.html").read_text()
    stem = tmp_path / "out" / table["files"][0]
    layers = read_layers(f"{stem}.exr")
    hit = np.isfinite(layers["depth"])
    assert np.linalg.norm(layers["normal"][hit], axis=1) == pytest.approx(1, abs=1e-4)
    assert np.asarray(Pillow.open(f"{stem}.png"))[~hit].min() < 128
