"""Folders with a PNG of each cell. A folder holds one sweep's, beside any files of the user's."""

from __future__ import annotations

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from inkcast.io.images import read_image, read_metadata, write_image
from inkcast.rendering.image import RECIPE_KEY
from inkcast.study.digest import digest
from inkcast.study.labels import text_of
from inkcast.study.saving import file_stem

if TYPE_CHECKING:
    from inkcast.study.grid import Sweep

# A hash of a cell's file name and pixels. A copy that was renamed or painted on no longer fits it.
_MARK = "inkcast-cell"


def _name(sweep: Sweep, cell: int) -> str:
    # The number keeps names apart, and in order, whatever the labels are.
    digits = len(str(math.prod(sweep.source.shape) - 1))
    words = ",".join(f"{key}={text_of(label)}" for key, label in sweep.labels(cell).items())
    return f"{cell:0{digits}}_{file_stem(words)}.png"


def saved_cells(folder: Path) -> dict[str, str]:
    """The mark of each file that is still as `save_pictures` wrote it, by name."""
    marks = {}
    for file in folder.glob("[0-9]*_*.png"):
        try:
            mark = read_metadata(file).get(_MARK)
            if mark and mark == digest((file.name, read_image(file))):
                marks[file.name] = mark
        except (ValueError, OSError):
            continue
    return marks


def _are_of(sweep: Sweep, marks: dict[str, str]) -> bool:
    """Whether saved cells are all this sweep's, selected or not."""
    source = sweep.source
    cells = np.unique([int(name.partition("_")[0]) for name in marks])
    if len(cells) < len(marks) or cells[-1] >= math.prod(source.shape):
        return False
    return bool(source.done(cells).all()) and all(
        marks.get(name := _name(sweep, cell)) == digest((name, pixels))
        for cell, pixels in source.pictures(cells)
    )


def save_pictures(sweep: Sweep, folder: Path, *, overwrite: bool = False) -> None:
    """A PNG for each finished cell, named by its labels."""
    cells = np.unique(sweep.cells)
    cells = cells[sweep.source.done(cells)]
    names = {cell: _name(sweep, cell) for cell in cells.tolist()}
    earlier = saved_cells(folder)
    for name in names.values():
        if name not in earlier and (folder / name).exists():
            raise FileExistsError(
                f"{folder / name} exists, and is not as a sweep saved it; "
                "move it, or name another folder"
            )
    if overwrite:
        for name in earlier:
            (folder / name).unlink()
    elif earlier and not _are_of(sweep, earlier):
        raise FileExistsError(
            f"{folder} holds the cells of a different sweep. Name another folder, or replace them "
            "with overwrite=True (--overwrite on the command line)"
        )
    folder.mkdir(parents=True, exist_ok=True)
    for group in sweep.source.groups(cells):
        for cell, pixels in sweep.source.pictures(group):
            metadata = {_MARK: digest((names[cell], pixels))}
            if (recipe := sweep.image(cell, pixels).recipe) is not None:
                metadata[RECIPE_KEY] = json.dumps(recipe)
            write_image(folder / names[cell], pixels, metadata)
