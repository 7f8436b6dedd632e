"""A sweep as one HTML file: sheets, a wipe between any two cells, and a sortable table."""

from __future__ import annotations

import base64
import html
import io
import json
import math
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image as Pillow

from inkcast._core.scene import thread_count
from inkcast.io.atomic import atomic_path
from inkcast.io.images import encode_png
from inkcast.study.sheet import is_opaque, over_white
from inkcast.study.sources import Source

if TYPE_CHECKING:
    import pandas

    from inkcast.study.grid import Sweep
    from inkcast.study.plan import Cells, Pixels

# Up to this many pixels, the pictures are exact. Past it they shrink, to keep the file near 30 MB.
_MAX_PIXELS = 140_000_000
_MAX_PICTURES = 20_000
_MAX_ROWS = 200_000


def _address(pixels: Pixels, shrink: int) -> str:
    if shrink == 1:
        kind, data = "png", encode_png(pixels)
    else:
        file, size = io.BytesIO(), pixels.shape[1::-1]
        if is_opaque(pixels):
            # As RGBX, Pillow neither copies the picture nor weighs it by its alpha.
            picture = Pillow.frombuffer("RGBX", size, pixels, "raw", "RGBX", 0, 1)
        else:
            picture = over_white(pixels)
        picture.reduce(shrink).save(file, "JPEG", quality=85, subsampling=0)
        kind, data = "jpeg", file.getvalue()
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _pictures(sweep: Sweep) -> tuple[list[str | None], str]:
    """The address of each cell's picture, and what the reader should know about them."""
    cells = sweep.cells.ravel()[:_MAX_PICTURES]
    shown = np.unique(cells[sweep.source.done(cells)])
    shrink = max(math.ceil(math.sqrt(len(shown) * math.prod(sweep.size) / _MAX_PIXELS)), 1)
    found: dict[int, str] = {}

    def add(part: Cells) -> None:
        for cell, pixels in sweep.source.pictures(part):
            found[cell] = _address(pixels, shrink)

    # A source that renders on demand has one View at a time, and already uses every core.
    count = 1 if type(sweep.source) is Source else thread_count()
    with ThreadPoolExecutor(count) as threads:
        list(threads.map(add, np.array_split(shown, len(shown) // 64 + 1)))
    note = f"{len(sweep):,} pictures at {sweep.size[0]}×{sweep.size[1]}."
    if shrink > 1:
        note += (
            f" This page holds JPEG previews at 1/{shrink} of that size; metrics use the originals."
        )
    if len(cells) < len(sweep):
        note += f" It shows the first {len(cells):,}."
    return [found.get(cell) for cell in cells.tolist()], note


def _cell_value(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else {"infinite": math.copysign(1, value)}
    return value


def save_report(
    sweep: Sweep,
    path: Path,
    *,
    title: str = "Sweep",
    table: pandas.DataFrame | None = None,
    record: Mapping[str, Any] | None = None,
) -> None:
    """`table` has a row for each cell, as `Sweep.metrics` gives; `record` is shown as JSON."""
    from inkcast.study.measuring import table_of

    table = table_of(sweep, [], {}) if table is None else table
    if len(table) != len(sweep):
        raise ValueError(f"the table has {len(table):,} rows, for {len(sweep):,} cells")
    pictures, note = _pictures(sweep)
    listed = table.sort_index()[:_MAX_ROWS]
    if len(listed) < len(table):
        note += f" Its table stops at {_MAX_ROWS:,} rows."
    data = {
        "note": note,
        "size": sweep.size,
        "axes": [
            {"name": axis.name, "captions": [axis.caption(row) for row in rows]}
            for axis, rows in sweep.kept
        ],
        "columns": [str(name) for name in table.columns],
        "rows": [[_cell_value(x) for x in row] for row in listed.to_dict("split")["data"]],
        "pictures": pictures,
        "failures": list(sweep.failures.items()),
        "record": record
        and json.dumps({k: v for k, v in record.items() if k != "styles"}, indent=1),
    }
    # With no "<" in it, no label can end the script that holds the data.
    fields = {"title": html.escape(title), "data": json.dumps(data).replace("<", "\\u003c")}
    template = Path(__file__).with_name("report.html").read_text("utf-8")
    with atomic_path(path) as draft:
        draft.write_text(re.sub(r"\{\{(\w+)\}\}", lambda at: fields[at[1]], template), "utf-8")
