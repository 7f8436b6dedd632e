"""Takes local folders out of a study's text, so that its results can be published."""

from __future__ import annotations

import itertools
import os
import re
from pathlib import Path

from inkcast.study.labels import file_labels

# Quoted text that begins as an absolute path does. It may lie inside the quotes of a style.
_ABSOLUTE = re.compile(r"""(["'])\s*((?:/|~[\w.-]*/)(?:(?!\\?\1).)*)""")


def _split(name: str) -> tuple[Path, tuple[str, ...]]:
    """The file or folder that a name or a pattern starts from, and the rest of the pattern."""
    path = Path(os.path.abspath(os.path.expanduser(name)))
    if os.path.exists(path):
        return path, ()
    plain = list(itertools.takewhile(lambda part: not set(part) & set("*?["), path.parts))
    return Path(*plain), path.parts[len(plain) :]


def portable(text: str, folder: Path) -> str:
    """Text with each quoted absolute path made relative to `folder`, or else cut to its end."""
    root = Path(os.path.abspath(folder))
    names = {found[2]: _split(found[2]) for found in _ABSOLUTE.finditer(text)}
    # Other text, such as a title, may begin with a slash too.
    paths = [p for p, _ in names.values() if any(map(os.path.exists, [p, *p.parents][:-1]))]
    ends = {
        path: end if "/" in end else path.name
        for path, end in zip(paths, file_labels(paths), strict=True)
    }

    def shortened(found: re.Match[str]) -> str:
        path, pattern = names[found[2]]
        if path not in ends:
            return found[0]
        start = path.relative_to(root) if path.is_relative_to(root) else ends[path]
        return found[1] + Path(start, *pattern).as_posix()

    return _ABSOLUTE.sub(shortened, text)
