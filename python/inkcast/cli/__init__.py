"""The `inkcast` command. Each subcommand is a module here, with `configure` and `run`."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from inkcast.checks import nearest

# Only the module of the command that was asked for is imported.
COMMANDS = {
    "render": "draw a model in one style",
    "sweep": "draw a model over a grid of parameters",
    "compare": "draw a model in several styles, side by side",
    "lines": "make a line drawing, as SVG, PDF or pixels",
    "run": "run a study from its TOML file",
    "fit": "fit a style's parameters to a picture or to another style",
    "export": "write a style as GLSL, HLSL or a Godot shader",
    "styles": "list the styles, outlines and effects, or one's parameters",
    "info": "describe a model, a saved picture, a store or this installation",
    "demo": "write a comparison of the styles and a parameter sweep",
}
FAILED, BAD_INPUT, INCOMPLETE, INTERRUPTED = 1, 2, 3, 130
_EXIT_CODES = """exit codes:
  0    done
  1    the machine failed: a full disk, too little memory, a missing package
  2    bad input: an argument, a study or a model
  3    done, but some models could not be rendered
  130  interrupted
"""
_WRONG_PATHS = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError)


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="inkcast",
        description="Non-photorealistic rendering on the CPU.",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=parser.formatter_class)
        if name == chosen:
            module = importlib.import_module(f"inkcast.cli.{name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.configure(command)
    return parser


def _show_warning(message: Any, *details: Any, **more: Any) -> None:
    print(f"inkcast: warning: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    chosen = next((word for word in words if not word.startswith("-")), None)
    parser = _parser(chosen)
    if chosen is not None and chosen not in COMMANDS:
        parser.error(f"there is no command {chosen!r}: {nearest(chosen, COMMANDS)}")
    options = parser.parse_args(words)
    if options.version:
        from inkcast.study.extras import version_of

        print("inkcast", version_of("inkcast"))
        return 0
    if chosen is None:
        parser.print_help(sys.stderr)
        return BAD_INPUT
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            code = options.run(options) or 0
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        print("inkcast: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has seen enough, as `head` has. Python must not flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ValueError, TypeError, KeyError, OSError, MemoryError, ImportError) as error:
        if os.environ.get("INKCAST_TRACEBACK"):
            raise
        message = error.args[0] if isinstance(error, KeyError) else error
        print(f"inkcast: error: {message}", file=sys.stderr)
        is_input = isinstance(error, (ValueError, TypeError, KeyError, *_WRONG_PATHS))
        return BAD_INPUT if is_input else FAILED
