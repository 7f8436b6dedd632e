"""Lists the styles, outlines and effects. Given a name, it describes that one."""

from __future__ import annotations

import argparse
import inspect

from inkcast.checks import nearest
from inkcast.shading.layer import Factory
from inkcast.shading.storage import builtin_layers


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="such as toon or outlines.hull")


def _describe(name: str, factory: Factory) -> None:
    print(f"{name}\n\n{inspect.getdoc(factory)}\n")
    for key, param in factory.declared.items():
        span = f"  [{param.range[0]:g} to {param.range[1]:g}]" if param.range else ""
        choices = f"  [{', '.join(map(str, param.choices))}]" if param.choices else ""
        print(f"  {key} = {param.default!r}{span}{choices}\n      {param.doc}".rstrip())


def run(options: argparse.Namespace) -> None:
    layers = builtin_layers()
    if options.name is None:
        for name, factory in layers.items():
            summary = " ".join((inspect.getdoc(factory) or "").partition("\n\n")[0].split())
            print(f"{name:22}{summary}")
        return
    found = [name for name in layers if options.name in (name, name.partition(".")[2])]
    if not found:
        known = (name.partition(".")[2] for name in layers)
        raise ValueError(f"there is no layer {options.name!r}: {nearest(options.name, known)}")
    for name in found:
        _describe(name, layers[name])
