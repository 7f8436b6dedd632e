"""`ink.load`: the one door for model files."""

from __future__ import annotations

import importlib
import math
import os
import warnings
from pathlib import Path

import numpy as np

from inkcast.io.source import Source, turn_to_y_up
from inkcast.scene.scene import Scene

# Each is a module of this package with `read(source) -> Scene`. Assimp takes all other suffixes.
_READERS = {
    ".obj": "obj",
    ".ply": "ply",
    ".off": "ply",
    ".coff": "ply",
    ".noff": "ply",
    ".stl": "stl",
    ".gltf": "gltf.scene",
    ".glb": "gltf.scene",
    ".vrm": "gltf.scene",
}


class ModelWarning(UserWarning):
    """A model loaded, but something that it names, such as a texture, was left out."""


def load(
    path: str | os.PathLike[str],
    *,
    up: str | None = None,
    time: float | None = None,
    animation: str | int | None = None,
    crease_angle: float | None = None,
) -> Scene:
    """Reads an OBJ, PLY, STL, OFF, glTF, GLB, VRM, FBX, DAE, PMX or other model file.

    The scene has +Y up, and is in metres if the file states its unit.

    Args:
        up: The file's upward axis, such as "z" or "-y", where it states none or a wrong one.
        time: Poses a glTF animation at this many seconds. By default there is no animation.
        animation: The name or index of that animation; by default the first.
        crease_angle: For meshes with no normals, the sharpest edge that is smoothed, in degrees.
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a string or a Path, got {type(path).__name__}")
    file = Path(path).expanduser()
    if not file.is_file():
        if "://" in os.fspath(path):
            raise ValueError(f"cannot load {path}: only local files are read; download it first")
        if file.is_dir():
            raise IsADirectoryError(f"cannot load {path}: it is a folder; name the model in it")
        raise FileNotFoundError(f"cannot load {path}: there is no such file")
    reader = _READERS.get(file.suffix.lower(), "assimp")
    if time is not None and not (isinstance(time, int | float | np.number) and math.isfinite(time)):
        raise ValueError(f"time must be a number of seconds, got {time!r}")
    if (time is not None or animation is not None) and reader != "gltf.scene":
        raise ValueError(f"cannot pose {path}: time= and animation= are for glTF, GLB and VRM")

    source = Source(file, None if up is None else turn_to_y_up(up), time, animation)
    try:
        source.check_is_model()
        # Overflow and NaN in a file's numbers are reported by the checks of Mesh and Scene.
        with np.errstate(all="ignore"):
            scene: Scene = importlib.import_module(f"inkcast.io.{reader}").read(source)
        if not scene.instances:
            raise ValueError("it has no triangles; points and lines alone cannot be drawn")
    except ValueError as error:
        raise ValueError(f"cannot load {path}: {error}") from None
    for mesh in scene.meshes:
        mesh.crease_angle = crease_angle
    for note in dict.fromkeys(source.notes):
        warnings.warn(f"{path}: {note}", ModelWarning, stacklevel=2)
    return scene
