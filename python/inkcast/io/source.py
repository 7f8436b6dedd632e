"""The file being loaded, and the other files that it names."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.scene.mesh import Mesh
from inkcast.scene.scene import Scene
from inkcast.scene.texture import Texture

if TYPE_CHECKING:
    from numpy.typing import NDArray

_TURNS = {
    "y": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "-y": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "z": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "-z": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "x": ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    "-x": ((0, 1, 0), (-1, 0, 0), (0, 0, 1)),
}
# Where downloads keep their images, whatever the model says.
_TEXTURE_FOLDERS = ("textures", "texture", "tex", "images", "../textures")


def turn_to_y_up(up: str) -> NDArray[np.float64]:
    """The 4x4 rotation that takes the axis `up` to +Y."""
    turn = _TURNS.get(str(up).lower().removeprefix("+"))
    if turn is None:
        raise ValueError(f"up must be one of {', '.join(map(repr, _TURNS))}, got {up!r}")
    matrix = np.eye(4)
    matrix[:3, :3] = turn
    return matrix


def text_of(data: bytes) -> str:
    """A name from a file. Bytes that are not UTF-8 become U+FFFD."""
    return data.decode("utf-8-sig", "replace")


def _walk(folder: Path, parts: list[str]) -> Path | None:
    """Follows `parts` from `folder`, in any case, as Windows would."""
    for part in parts:
        if os.path.exists(folder / part):
            folder /= part
            continue
        try:
            matches = [name for name in os.listdir(folder) if name.casefold() == part.casefold()]
        except (OSError, ValueError):
            return None
        if not matches:
            return None
        folder /= min(matches)
    # Devices, pipes and the kernel's files have no size, and reading them may never end.
    return folder if os.path.isfile(folder) and os.path.getsize(folder) > 0 else None


@dataclass
class Source:
    """What a reader is given. `turn` is the rotation that `up=` asked for, if it did."""

    path: Path
    turn: NDArray[np.float64] | None = None
    time: float | None = None
    animation: str | int | None = None
    notes: list[str] = field(default_factory=list)
    _textures: dict[Path, Texture] = field(default_factory=dict)

    def read(self) -> NDArray[np.uint8]:
        """The whole file. NumPy's large pages make this quicker than reading bytes."""
        data = np.fromfile(self.path, np.uint8)
        start = data[: 1 << 16].tobytes()
        if b"\n" not in start and b"\0" not in start:  # text whose lines end in CR alone
            data[data == ord("\r")] = ord("\n")
        return data

    def check_is_model(self) -> None:
        """Names the usual stand-ins that a failed download leaves."""
        with self.path.open("rb") as file:
            start = file.read(64)
        if not start:
            raise ValueError("the file is empty")
        if start.startswith(b"version https://git-lfs"):
            raise ValueError("it is a Git LFS pointer, not the model; run `git lfs pull`")
        if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise ValueError("it is a web page, not the model; download the raw file")

    def scene_of(self, mesh: Mesh) -> Scene:
        """The scene of a format that holds one mesh and states no axes."""
        mesh.name = text_of(os.fsencode(self.path.stem))
        return Scene().add(mesh, self.turn)

    def find(self, name: str, folder: Path | None = None) -> Path | None:
        """The local file that the model means by `name`, which may be a path on another machine."""
        folder = folder or self.path.parent
        name = name.replace("\\", "/").removeprefix("file://")
        parts = [part for part in name.split("/") if part]
        if not parts or len(parts) > 64:
            return None
        # A URL or a network share is looked for only by its last parts, beside the model.
        is_absolute = re.match(r"(/|[A-Za-z]:/)(?!/)", name)
        places = [(folder, parts[start:]) for start in range(len(parts))]
        places += [(folder, [*sub.split("/"), parts[-1]]) for sub in _TEXTURE_FOLDERS]
        if folder != self.path.parent:
            places.append((self.path.parent, parts))
        if is_absolute:
            places.insert(0, (Path(is_absolute[0]), parts if name[0] == "/" else parts[1:]))
        return next(filter(None, (_walk(*place) for place in places)), None)

    def texture(self, name: str, folder: Path | None = None, **settings: Any) -> Texture | None:
        """The image that the model names, or None, with a warning, if it is not there."""
        path = self.find(name, folder)
        if path is None:
            where = "is not fetched from the network" if "://" in name else "was not found"
            self.notes.append(f"the texture '{name}' {where}, so it is left out")
            return None
        if path not in self._textures:
            self._textures[path] = Texture(path)
        return self._textures[path].replace(**settings)
