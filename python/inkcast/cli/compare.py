"""Draws a model in several styles, side by side. The outputs are those of `inkcast sweep`.

inkcast compare knight.glb -s gooch -s 'cel=toon(bands=2) + hull' -o styles.png
inkcast compare knight.glb -s gooch -s toon --reference gooch --metrics table.csv -o styles.pdf
"""

from __future__ import annotations

import argparse
import re

from inkcast.cli import options as shared
from inkcast.cli.sweep import write
from inkcast.study.notation import Notation


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-s",
        "--style",
        action="append",
        required=True,
        metavar="[NAME=]STYLE",
        help=f"{shared.STYLE_HELP}; repeat it for each",
    )
    shared.add_sweeping(parser)


def run(options: argparse.Namespace) -> None:
    notation, styles = Notation(), {}
    for text in options.style:
        named = re.fullmatch(r"([^(=]+)=(.*)", text, re.DOTALL)
        name, source = (named[1].strip(), named[2]) if named else (text, text)
        if name in styles:
            raise ValueError(f"two styles are called {name!r}; write NAME=STYLE to tell them apart")
        styles[name] = notation.style(source)
    write(options, None, {"style": styles, **shared.axes_of(options)})
