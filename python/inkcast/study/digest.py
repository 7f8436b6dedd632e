"""Hashes of content, which tell whether stored results still belong to their inputs."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from inkcast.scene.attribute import Attribute
from inkcast.scene.material import Material
from inkcast.scene.mesh import Mesh
from inkcast.scene.native import Snapshot
from inkcast.scene.scene import Scene
from inkcast.scene.texture import Texture


def file_digest(path: str | os.PathLike[str]) -> str:
    """The SHA-256 of a file's bytes."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _parts(value: Any) -> Any:
    """What decides how a value is drawn."""
    if isinstance(value, Scene | Snapshot):
        return value.instances
    if isinstance(value, Mesh):
        arrays = (value.vertices, value.faces, value.face_materials)
        return (*arrays, value.attributes, value.materials, value.crease_angle)
    if isinstance(value, Attribute):
        return value.domain, value.values, value.indices
    if isinstance(value, Material):
        fields = {k: v for k, v in vars(value).items() if k[0] != "_"}
        return {
            **fields,
            "alpha_mode": value.alpha_mode,
            "maps": value.maps,
            "extras": value.extras,
        }
    if isinstance(value, Texture):
        return {**vars(value), "source": value.source.decoded()}
    if isinstance(value, Mapping):
        return sorted(((str(key), part) for key, part in value.items()), key=lambda item: item[0])
    if hasattr(value, "to_dict"):
        return value.to_dict()
    raise TypeError(f"{value!r} cannot be part of a stored sweep")


def digest(value: Any) -> str:
    """The SHA-256 of scenes, styles, cameras and plain values. No path is part of it."""
    # Meshes and textures are shared, and large.
    known: dict[int, tuple[Any, bytes]] = {}

    def pieces(item: Any) -> Iterator[Any]:
        if isinstance(item, np.generic):
            item = item.item()
        if isinstance(item, Path):
            yield file_digest(item).encode()
        elif item is None or isinstance(item, bool | int | float | str | bytes):
            yield repr(item).encode()
        elif isinstance(item, np.ndarray):
            yield f"{item.dtype.str}{item.shape}".encode()
            yield np.ascontiguousarray(item).data
        else:
            yield b"("
            yield from map(hashed, item if isinstance(item, tuple | list) else [_parts(item)])

    def hashed(item: Any) -> bytes:
        if id(item) in known:
            return known[id(item)][1]
        state = hashlib.sha256()
        for piece in pieces(item):
            state.update(piece)
        if isinstance(item, Mesh | Material | Texture):
            known[id(item)] = (item, state.digest())
        return state.digest()

    return hashed(value).hex()
