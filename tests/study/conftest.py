import os
import shutil

import numpy as np
import pytest

import inkcast as ink


@pytest.fixture
def models(tmp_path):
    """A folder of three small OBJ files."""
    folder = tmp_path / "models"
    folder.mkdir()
    shapes = {
        "ball": ink.shapes.sphere(16, 8),
        "box": ink.shapes.cube(),
        "cone": ink.shapes.cone(12),
    }
    for name, mesh in shapes.items():
        with open(folder / f"{name}.obj", "w") as file:
            np.savetxt(file, mesh.vertices, "v %.6f %.6f %.6f")
            np.savetxt(file, mesh.faces + 1, "f %d %d %d")
    return folder


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    # Chromium never starts under the sanitizer that `make sanitize` preloads.
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}

    # Playwright keeps an event loop running in this thread, so it is stopped after each test.
    class Browser:
        def __enter__(self):
            self.driver = sync_playwright().start()
            self.browser = self.driver.chromium.launch(executable_path=chromium, env=environment)
            return self.browser.new_page(viewport={"width": 1400, "height": 1100})

        def __exit__(self, *error):
            self.browser.close()
            self.driver.stop()

    return Browser
