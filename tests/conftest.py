import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def assets():
    """The folder of real models, which are not part of the repository."""
    folder = os.environ.get("INKCAST_ASSETS")
    if not folder:
        pytest.skip("INKCAST_ASSETS is unset")
    if not Path(folder).is_dir():
        pytest.fail(f"INKCAST_ASSETS is {folder!r}, which is not a folder")
    return Path(folder).resolve()
