"""The gallery must be made again when a style's declaration changes."""

import runpy
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"


def test_the_gallery_is_up_to_date():
    page = runpy.run_path(DOCS / "make_gallery.py")["page"]()
    assert (DOCS / "gallery.md").read_text("utf-8") == page, "run docs/make_gallery.py"
