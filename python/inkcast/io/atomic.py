"""Saves that either finish or leave the old file as it was."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a path to write, which takes the place of `path` if the block succeeds.

    It has the same folder and suffix, so writers that choose a format by suffix work on it.
    """
    named = Path(path).expanduser()
    target = named.resolve()  # writing through a link must not replace the link
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot save {path}: the folder {target.parent} does not exist")
    if target.is_dir():
        raise IsADirectoryError(f"cannot save {path}: it is a folder")
    if target.exists() and not target.is_file():
        yield target  # a pipe or a device has no old contents to keep
        return
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise PermissionError(f"cannot save {path}: it is read-only")

    draft = target.with_name(f".{target.stem[:40]}-{os.urandom(6).hex()}{named.suffix}")
    try:
        # The draft is no more widely readable than the file it replaces, even while being written.
        mode = target.stat().st_mode & 0o777 if target.exists() else None
        draft.touch(0o666 if mode is None else mode, exist_ok=False)
        yield draft
        if mode is not None:
            draft.chmod(mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
