"""Fits a style's parameters to a picture or to another style, and saves the style as JSON.

  inkcast render knight.glb -o base.png            (then paint over it)
  inkcast fit knight.glb -s two_tone --target painted.png -p shade_color -p edge -o mine.json
  inkcast fit knight.glb -s 'ramp(ramp=3)' --like gooch -o mine.json --figure fit.png

A target that inkcast saved brings its camera and lights, unless options say otherwise. For any
other, give the camera and light that it was rendered with.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

import inkcast as ink
from inkcast.cli.options import (
    STYLE_HELP,
    add_rendering,
    add_style,
    model_of,
    rendering_of,
    rendering_over,
    style_of,
)
from inkcast.fitting.variables import LIGHT_KEYS
from inkcast.io.atomic import atomic_path
from inkcast.study.notation import read_recipe


def _param(text: str) -> tuple[str, tuple[float, float] | None]:
    key, has_range, span = text.partition("=")
    try:
        low, high = map(float, span.split(":")) if has_range else (0, 0)
    except ValueError:
        raise argparse.ArgumentTypeError(f"write edge or edge=0.1:0.5, not {text!r}") from None
    return key.strip(), (low, high) if has_range else None


def configure(parser: argparse.ArgumentParser) -> None:
    add_style(parser, "-s", "--style", required=True, help=f"the start: {STYLE_HELP}")
    wanted = parser.add_mutually_exclusive_group(required=True)
    wanted.add_argument("--target", metavar="PICTURE", help="what to match; it sets the size")
    add_style(wanted, "--like", help="a style to imitate")
    parser.add_argument(
        "-p",
        "--param",
        type=_param,
        action="append",
        metavar="KEY[=LOW:HIGH]",
        help="such as edge or light.direction; may be repeated; by default, all of the surface's",
    )
    parser.add_argument("--mask", metavar="PICTURE", help="white where the target counts")
    parser.add_argument("--restarts", type=int, default=16, metavar="N", help="default: 16")
    parser.add_argument("--seed", type=int, default=0, help="of the restarts; default: 0")
    parser.add_argument("--figure", type=Path, metavar="FILE", help="target, result and difference")
    add_rendering(parser)


def _text(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_text, value))})"
    return f"{value:.4g}" if isinstance(value, float) else repr(value)


def run(options: argparse.Namespace) -> None:
    if Path(options.out).suffix.lower() != ".json":
        raise ValueError(f"--out is the fitted style, so it ends in .json; got {options.out}")
    for flag, name in (("--target", options.target), ("--mask", options.mask)):
        if name is not None and not Path(name).expanduser().is_file():
            raise FileNotFoundError(f"{flag}: there is no file {name!r}")
    recipe = options.target and read_recipe(options.target, with_style=False)
    model = model_of(options)
    settings = rendering_over(recipe, options) if recipe else rendering_of(options)
    target = style_of(options.like) if options.like else ink.Texture(options.target)
    if isinstance(target, ink.Texture):
        settings["size"] = target.pixels.shape[1::-1]
    view = ink.trace(model, **{key: settings.pop(key) for key in ("camera", "size", "samples")})
    found = ink.fit(
        view,
        style_of(options.style),
        target,
        options.param and dict(options.param),
        mask=options.mask,
        restarts=options.restarts,
        seed=options.seed,
        **settings,
    )
    style = found.style
    if found.params.keys() & LIGHT_KEYS:
        style += ink.styles.lit_by(found.lights)
    with atomic_path(options.out) as draft:
        draft.write_text(json.dumps(style.to_dict(), indent=1) + "\n", encoding="ascii")
    for key, value in found.params.items():
        print(f"{key} = {_text(value)}{'  (no effect)' * (key in found.no_effect)}")
    print(f"{found.psnr:.1f} dB")
    if options.figure:
        found.save(options.figure)
