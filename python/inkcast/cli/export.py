"""Writes a style as shader source, with its textures beside it.

inkcast export 'toon(bands=4)' -o toon.gdshader
inkcast export mine.json --to hlsl --omit hull
"""

from __future__ import annotations

import argparse
import sys
import warnings
from pathlib import Path

from inkcast.cli.options import STYLE_HELP
from inkcast.exporting import TARGETS, MustOmit
from inkcast.study.notation import Notation

_BY_SUFFIX = {".glsl": "glsl"} | {each.LANGUAGE.suffix: name for name, each in TARGETS.items()}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("style", help=STYLE_HELP)
    parser.add_argument("--to", choices=TARGETS, help="by default, what --out's suffix means")
    parser.add_argument("-o", "--out", type=Path, metavar="FILE", help="by default, it is printed")
    parser.add_argument(
        "--omit",
        action="append",
        default=[],
        metavar="LAYER",
        help="an outline or effect to leave out; may be repeated",
    )
    parser.add_argument("--model", help="a model file, for the sizes of attributes that are read")


def run(options: argparse.Namespace) -> None:
    language = options.to or (options.out and _BY_SUFFIX.get(options.out.suffix.lower()))
    if not language:
        raise ValueError(f"give --to, or an --out that ends in one of {', '.join(_BY_SUFFIX)}")
    style = Notation().style(options.style)
    try:
        source = style.export(language, omit=options.omit, scene=options.model)
    except MustOmit as error:
        flags = " ".join(f"--omit {name}" for name in error.layers)
        raise ValueError(error.advising(flags)) from None
    if options.out:
        print(*source.save(options.out), sep="\n")
        return
    sys.stdout.write(source)
    if source.textures:
        names = ", ".join(each.name for each in source.textures)
        warnings.warn(f"it needs the textures {names}; give --out to save them", stacklevel=1)
