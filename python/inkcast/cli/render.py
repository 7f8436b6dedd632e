"""Draws a model, as PNG, JPEG, TIFF, WebP or EXR. A PNG or EXR carries its recipe.

inkcast render knight.glb -s 'toon(bands=3) + hull(width=2)' -o knight.png
"""

from __future__ import annotations

import argparse

import inkcast as ink
from inkcast.cli.options import (
    STYLE_HELP,
    add_rendering,
    add_style,
    model_of,
    rendering_of,
    style_of,
)


def configure(parser: argparse.ArgumentParser) -> None:
    add_style(parser, "-s", "--style", help=f"{STYLE_HELP}; by default, the materials' own")
    add_rendering(parser)


def run(options: argparse.Namespace) -> None:
    style = style_of(options.style)
    ink.render(model_of(options), style, **rendering_of(options)).save(options.out)
