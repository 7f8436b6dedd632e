import io
import json
import os
import secrets
import subprocess
import sys
import time

import nbformat
import numpy as np
from PIL import Image as Pillow

import inkcast as ink

KNOT = ink.shapes.trefoil(96, 12)


def shown(explorer):
    return np.asarray(Pillow.open(io.BytesIO(explorer.picture.value)))


def run_code(explorer, **names):
    *lines, call = explorer.code.split("\n", 1 + (explorer.other is not None))
    names |= {"ink": ink, "scene": KNOT, "explorer": explorer}
    exec("\n".join(lines), names)
    return eval(call, names)


def test_controls_reshade_without_tracing_and_the_code_repeats_the_picture():
    explorer = ink.explore(KNOT, ink.styles.toon() + ink.outlines.hull(), size=64)
    view, first = explorer.view, shown(explorer)
    changes = {
        "toon.bands": 5,
        "hull.color": "#ff0000",
        "toon.tones": "0.1, 0.5, 1",
        "light.azimuth": 20,
    }
    for key, value in changes.items():
        explorer.controls[key].value = value
    assert explorer.view is view and not np.array_equal(shown(explorer), first)
    explorer.controls["camera.azimuth"].value = 100
    assert explorer.style.params["tones"] == (0.1, 0.5, 1) and explorer.camera.azimuth == 100
    assert np.array_equal(run_code(explorer), shown(explorer))


def test_a_users_shader_beside_another_style():
    @ink.shader
    def mine(s, *, edge=0.3, shade="#445577", flip=False):
        return ink.sl.mix(shade, 1.0, ink.sl.step(edge, -s.normal.y if flip else s.normal.y))

    explorer = ink.explore(KNOT, mine(), ink.styles.gooch(), size=64)
    for key, value in {"mine.edge": 0.1, "mine.flip": True, "wipe": 0.25}.items():
        explorer.controls[key].value = value
    left, right = (
        explorer.view.shade(each) for each in (mine(edge=0.1, flip=True), ink.styles.gooch())
    )
    assert np.array_equal(shown(explorer)[:, :16], left[:, :16])
    assert np.array_equal(shown(explorer)[:, 17:], right[:, 17:])
    assert np.array_equal(run_code(explorer, mine=mine), left)


def test_every_built_in_layer_has_controls_and_a_bad_value_is_shown():
    from inkcast.shading.storage import builtin_layers

    view = ink.trace(KNOT, size=16)
    for factory in builtin_layers().values():
        if factory.role != "light":
            explorer = ink.explore(view, factory())
            assert np.array_equal(run_code(explorer), shown(explorer))
    explorer = ink.explore(view, ink.styles.ramp())
    explorer.controls["ramp.ramp"].value = "<magna>"
    assert "no colormap &#x27;&lt;magna&gt;" in explorer.status.value
    explorer.controls["ramp.ramp"].value = "magma"
    assert np.array_equal(run_code(explorer, style=ink.styles.ramp()), shown(explorer))


def test_in_jupyterlab(tmp_path, browser):
    source = "import inkcast as ink\n\nstyle = ink.styles.toon() + ink.outlines.hull()\n"
    source += "ink.explore(ink.shapes.mascot(), style)"
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(source)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "a.ipynb")
    token = secrets.token_hex()
    folders = ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")
    settings = {name: str(tmp_path / "jupyter") for name in folders} | {"JUPYTER_TOKEN": token}
    options = "--no-browser --allow-root --ip=127.0.0.1 --ServerApp.port=0 --LabApp.news_url=None"
    options += " --LabApp.extension_manager=readonly"
    options += " --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    command = [sys.executable, "-m", "jupyterlab", *options.split()]
    server = subprocess.Popen(command, cwd=tmp_path, env=os.environ | settings)
    try:
        deadline = time.monotonic() + 90
        while not list(tmp_path.glob("jupyter/jpserver-*-open.html")):
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        port = json.loads(next(tmp_path.glob("jupyter/jpserver-*.json")).read_text())["port"]
        with browser() as page:
            page.set_default_timeout(40_000)
            page.goto(f"http://127.0.0.1:{port}/lab/tree/a.ipynb?token={token}")
            page.wait_for_selector(".jp-Notebook-ExecutionIndicator[data-status=idle]")
            page.wait_for_selector("text=| Idle", state="attached")
            page.click(".lm-MenuBar-itemLabel:text-is('Run')")
            page.click(".lm-Menu-itemLabel:text-is('Run All Cells')")
            picture = page.locator("img.widget-image")
            page.wait_for_selector("pre:has-text('styles.toon() + ink.outlines.hull()')")
            before = picture.screenshot()
            slider = page.locator(".widget-slider", has_text="bands").first
            slider.locator(".noUi-handle").drag_to(slider.locator(".widget-readout"))
            page.wait_for_selector("pre:has-text('toon(bands=8)')")
            assert picture.screenshot() != before
            page.screenshot(path=tmp_path / "explore.png")
    finally:
        server.terminate()
        server.wait()
