"""`Sweep.save`: films, tables, and the choice of format."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast import checks
from inkcast.io.atomic import atomic_path
from inkcast.io.images import SUFFIXES
from inkcast.study.extras import require

if TYPE_CHECKING:
    import pandas

    from inkcast.study.grid import Sweep
    from inkcast.study.plan import Pixels


def format_of(name: str | os.PathLike[str]) -> str:
    """The suffix that says what to save, or "" for a folder of pictures."""
    path = Path(name).expanduser()
    suffix = path.suffix.lower()
    is_folder = os.fspath(name).endswith(("/", os.sep)) or path.is_dir()
    return "" if is_folder and suffix != ".zarr" else suffix


def save(sweep: Sweep, name: str | os.PathLike[str], options: dict[str, Any]) -> None:
    path, suffix = Path(name).expanduser(), format_of(name)
    if not suffix:
        from inkcast.study.cellfiles import save_pictures

        save_pictures(sweep, path, **options)
    elif suffix in (".gif", ".mp4"):
        save_film(sweep, path, **options)
    elif suffix == ".zarr":
        from inkcast.study.copying import save_store

        save_store(sweep, path, **options)
    elif suffix == ".html":
        from inkcast.study.report import save_report

        save_report(sweep, path, **options)
    elif suffix in (sheets := (".pdf", ".svg", *SUFFIXES)):
        sweep.sheet(**options).save(path)
    else:
        raise ValueError(
            f"cannot save {name}: a sweep is saved as a sheet ({', '.join(sheets)}), a film (.gif, "
            ".mp4), a report (.html), a store (.zarr) or a folder of pictures (name/). For a "
            "table, use .metrics().to_csv(name), or --metrics on the command line"
        )


def save_csv(table: pandas.DataFrame, path: Path) -> None:
    """Saves a table. Text that a spreadsheet would run as a formula gets a quote in front."""

    def inert(value: Any) -> Any:
        is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_formula else value

    with atomic_path(path) as draft:
        table.map(inert).rename(columns=inert).to_csv(draft, index=False)


def file_stem(text: str) -> str:
    """Text made safe as the name of a file on any system."""
    return re.sub(r"[^\w.=+,-]+", "_", text).strip("._").encode()[:180].decode(errors="ignore")


def _frames(sweep: Sweep, axis: str | None, options: dict[str, Any]) -> Iterator[Pixels]:
    from inkcast.study.sheet import over_white

    names = list(sweep.axes)
    if axis is None:
        whole = ("time", "scene.time", "camera")
        moving = [n for n in names if n in whole or n.startswith(("camera.", "light"))]
        axis = (moving or names or ["camera.azimuth"])[0]
    at = names.index(sweep.source.axes[sweep.axis_index(axis)].name)
    for row in range(sweep.shape[at]):
        frame = sweep[(*[slice(None)] * at, row)]
        yield np.asarray(
            frame.sheet(**options) if len(names) > 1 else over_white(np.asarray(frame))
        )


def save_film(
    sweep: Sweep, path: Path, *, axis: str | None = None, fps: float = 20, **sheet: Any
) -> None:
    """A looping film along one axis, by default the camera's. Other axes make it of sheets."""
    frames = _frames(sweep, axis, {"max_width": 2048} | sheet)
    is_gif = path.suffix.lower() == ".gif"
    # Browsers slow down a GIF whose frames are shorter than 20 ms.
    fps = checks.number(fps, "fps", 0.1, 50 if is_gif else 240)
    with atomic_path(path) as draft:
        (_write_gif if is_gif else _write_mp4)(draft, frames, fps)


def _write_gif(path: Path, frames: Iterator[Pixels], fps: float) -> None:
    from PIL import Image as Pillow

    every = list(frames)
    # One palette for all the frames, so that flat tones do not shimmer.
    sample = np.concatenate([frame[::2, ::2] for frame in every[:: -(-len(every) // 8)]])
    palette = Pillow.fromarray(sample).quantize(256, Pillow.Quantize.MAXCOVERAGE)
    colors = np.array(palette.getpalette(), np.int32).reshape(-1, 3)
    indexed = []
    for frame in every:
        # Pillow's own mapping is only to 6 bits, which turns a white page grey.
        packed = frame.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
        used, places = np.unique(packed, return_inverse=True)
        rgb = used[:, None] >> np.array([16, 8, 0]) & 255
        nearest = ((colors**2).sum(axis=1) - 2 * rgb @ colors.T).argmin(axis=1).astype(np.uint8)
        indexed.append(Pillow.fromarray(nearest[places].reshape(packed.shape)))
        indexed[-1].putpalette(colors.astype(np.uint8).tobytes())
    # A GIF counts in hundredths of a second. Rounding when each frame starts lets no error add up.
    starts = np.floor(np.arange(len(every) + 1) * 100 / fps + 0.5).astype(int)
    durations = (10 * np.diff(starts)).tolist()
    indexed[0].save(path, save_all=True, append_images=indexed[1:], duration=durations, loop=0)


def _write_mp4(path: Path, frames: Iterator[Pixels], fps: float) -> None:
    ffmpeg = require("imageio_ffmpeg", "video")
    writer = None
    try:
        for frame in frames:
            # H.264 in the form that every player takes needs even sides.
            even = np.pad(frame, [(0, n % 2) for n in frame.shape[:2]] + [(0, 0)], "edge")
            if writer is None:
                size = (even.shape[1], even.shape[0])
                writer = ffmpeg.write_frames(
                    str(path), size, fps=fps, quality=8, macro_block_size=2
                )
                writer.send(None)
            writer.send(even)
    finally:
        if writer is not None:
            writer.close()
