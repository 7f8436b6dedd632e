"""Draws a model, as PNG, JPEG, TIFF, WebP or EXR. A PNG or EXR carries its recipe.

inkcast render knight.glb -s 'toon(bands=3) + hull(width=2)' -o knight.png
"""

from __future__ import annotations

import argparse

import inkcast as ink
from inkcast.cli.options import STYLE_HELP, add_rendering, model_of, rendering_of
from inkcast.study.notation import Notation


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-s", "--style", help=f"{STYLE_HELP}; by default, the materials' own")
    add_rendering(parser)


def run(options: argparse.Namespace) -> None:
    style = options.style and Notation().style(options.style)
    ink.render(model_of(options), style, **rendering_of(options)).save(options.out)
