"""Makes a line drawing, as SVG, PDF or pixels.

inkcast lines bunny.obj --kinds contour,suggestive -o bunny.svg
"""

from __future__ import annotations

import argparse

import inkcast as ink
from inkcast._core.lines import KINDS
from inkcast.cli.options import add_view, background_of, camera_of, model_of
from inkcast.drawing.kinds import DEFAULT_KINDS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-k",
        "--kinds",
        default=",".join(DEFAULT_KINDS),
        help=f"any of {', '.join(KINDS)}; default: %(default)s",
    )
    parser.add_argument("--hidden", action="store_true", help="draw hidden lines too, dashed")
    parser.add_argument(
        "--crease-angle", type=float, default=40, metavar="DEGREES", help="default: 40"
    )
    parser.add_argument("--width", type=float, metavar="PIXELS", help="one width for every stroke")
    add_view(parser)


def run(options: argparse.Namespace) -> None:
    drawing = ink.lines(
        model_of(options),
        options.kinds.replace(",", " ").split(),
        camera=camera_of(options),
        size=options.size,
        hidden=options.hidden,
        crease_angle=options.crease_angle,
        pen=None if options.width is None else ink.Pen(options.width),
    )
    drawing.save(options.out, background=background_of(options))
