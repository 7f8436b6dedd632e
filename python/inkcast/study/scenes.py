"""The scenes of a sweep, and the axes that say how a file is read."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from inkcast import checks
from inkcast.io.source import turn_to_y_up
from inkcast.scene.native import Snapshot, snapshot_of

# The options of `load` that may be axes, as "time" or as "scene.time".
LOAD_OPTIONS = ("up", "animation", "time")


def held(scene: Any) -> Path | Snapshot:
    """A file is read when its turn comes. Anything else is fixed as it stands now."""
    if not isinstance(scene, str | os.PathLike):
        return snapshot_of(scene)
    path = Path(scene).expanduser().absolute()
    if not path.is_file():
        raise FileNotFoundError(f"cannot load {scene}: there is no such file")
    return path


def load_options(scene: Path | Snapshot, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The checked arguments to `load` among a cell's settings."""
    options = {}
    for name in LOAD_OPTIONS:
        keys = [key for key in (name, f"scene.{name}") if key in settings]
        if len(keys) > 1:
            raise ValueError(f"{keys[0]!r} and {keys[1]!r} are the same parameter")
        if not keys or (value := settings[keys[0]]) is None:
            continue
        if not isinstance(scene, Path):
            raise ValueError(
                f"{keys[0]!r} says how to read a model's file: pass its path, not a loaded scene "
                "or a built-in shape"
            )
        if name == "up":
            turn_to_y_up(value)
        elif name == "time":
            value = checks.number(value, "time")
        elif not isinstance(value, str):
            value = checks.whole(value, "animation, if not a name,", 0)
        options[name] = value
    return options
