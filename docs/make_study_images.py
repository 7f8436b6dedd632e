"""Draws images/styles.png, sweep.png and sheet.png: python docs/make_study_images.py

images/explore.png is cut from the screenshot that tests/study/test_explore.py leaves in its folder.
"""

from pathlib import Path

from PIL import Image

import inkcast as ink
from inkcast.cli import main

FOLDER = Path(__file__).with_name("images")

main(["demo", "--out", str(FOLDER)])
for name in ("styles.png", "sweep.png"):
    with Image.open(FOLDER / name) as picture:
        picture.load()
        picture.save(FOLDER / name, optimize=True)
style = ink.styles.toon() + ink.outlines.hull(width=1.5)
grid = ink.sweep(ink.shapes.mascot(), style, {"bands": [2, 3, 4, 8]}, size=240)
grid.sheet(inset=(92, 84, 60), difference={"bands": 8}, metric="flip").save(FOLDER / "sheet.png")
