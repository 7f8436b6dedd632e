"""Wavefront OBJ. The whole file is one mesh, so that its vertices keep their numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast._core import io as native
from inkcast.io.geometry import Polygons, display_colors, finite, unit
from inkcast.io.source import Source, text_of
from inkcast.scene.material import Material
from inkcast.scene.mesh import Attribute, Mesh
from inkcast.scene.scene import Scene

if TYPE_CHECKING:
    from numpy.typing import NDArray


def _runs(changes: Sequence[tuple[int, Any]], count: int) -> tuple[list[Any], NDArray[np.uint32]]:
    """The values in use, and which each polygon has, from (first polygon, value) changes."""
    starts = [start for start, _ in changes]
    lengths = np.diff([*starts, count])
    used = [(value, length) for (_, value), length in zip(changes, lengths, strict=True) if length]
    numbers: dict[Any, int] = {}
    runs = [numbers.setdefault(value, len(numbers)) for value, _ in used]
    return list(numbers), np.repeat(np.array(runs, np.uint32), [length for _, length in used])


def _group_normals(
    positions: NDArray[Any], faces: NDArray[Any], groups: NDArray[Any], is_flat: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Normals, and each corner's index into them, shared at a vertex within a smoothing group."""
    corners = positions[faces]
    outgoing = unit(np.roll(corners, -1, axis=1) - corners)
    angles = np.arccos(-(outgoing * np.roll(outgoing, 1, axis=1)).sum(axis=2).clip(-1, 1))
    weighted = unit(np.cross(outgoing[:, 0], outgoing[:, 1]))[:, None] * angles[..., None]
    owners = np.where(is_flat, -1 - np.arange(len(faces)), groups)
    _, indices = np.unique(owners[:, None] * len(positions) + faces, return_inverse=True)
    sums = [np.bincount(indices.ravel(), axis) for axis in weighted.reshape(-1, 3).T]
    return unit(np.stack(sums, axis=1)), indices.reshape(-1, 3)


def _normals(
    obj: dict[str, Any], polygons: Polygons, smoothing: Sequence[tuple[int, str]]
) -> Attribute | None:
    values, indices = finite(obj["normals"]), obj["normal_indices"]
    is_authored = len(indices) > 0 and values.any()
    if is_authored:
        indices = polygons.from_corners(indices)
        if indices.max() != native.NO_INDEX:
            return Attribute(values, "corner", indices, copy=False)
    elif len(smoothing) == 1:
        return None
    names, groups = _runs(smoothing, len(obj["sizes"]))
    # One setting for the whole file is an exporter's default, and says nothing about the shape.
    if not is_authored and len(names) == 1:
        return None
    groups = polygons.from_polygons(groups)
    is_flat = np.isin(names, ("off", "0", ""))[groups]
    computed, numbers = _group_normals(obj["positions"], polygons.faces, groups, is_flat)
    if not is_authored:
        return Attribute(computed, "corner", numbers)
    merged = np.where(indices == native.NO_INDEX, numbers + len(values), indices)
    return Attribute(np.concatenate([values, computed]), "corner", merged)


def _uvs(obj: dict[str, Any], polygons: Polygons) -> Attribute | None:
    values, indices = finite(obj["uvs"]), obj["uv_indices"]
    if not len(indices):
        return None
    if indices.max() == native.NO_INDEX:
        indices = np.minimum(indices, len(values))
        values = np.concatenate([values, np.zeros((1, 2), np.float32)])
    return Attribute(values, "corner", polygons.from_corners(indices), copy=False)


def read(source: Source) -> Scene:
    obj = native.read_obj(source.read())
    count = len(obj["sizes"])
    if not count and not len(obj["positions"]):
        raise ValueError("it has no vertices and no faces, so it does not seem to be an OBJ model")
    polygons = Polygons(obj["positions"], obj["sizes"], obj["vertex_indices"])
    if obj["sizes"].min() < 3:
        source.notes.append("faces with fewer than three corners are left out")

    changes: dict[str, list[tuple[int, str]]] = {key: [(0, "")] for key in ("usemtl", "s", "g")}
    libraries = []
    for keyword, text, polygon in obj["statements"]:
        value = text_of(text).partition(" #")[0].partition("\t#")[0].strip()
        if keyword == "mtllib":
            libraries.append(value)
        else:
            changes["g" if keyword == "o" else keyword].append((polygon, value))

    attributes = polygons.origins()
    if len(changes["g"]) > 1:
        names, groups = _runs(changes["g"], count)
        if len(names) > 1:
            attributes["group"] = Attribute(polygons.from_polygons(groups), "face")

    materials, face_materials = [Material()], None
    if libraries or len(changes["usemtl"]) > 1:
        from inkcast.io.mtl import read_materials

        names, choices = _runs(changes["usemtl"], count)
        materials = read_materials(source, libraries, names, has_colors=len(obj["colors"]) > 0)
        face_materials = polygons.from_polygons(choices) if len(names) > 1 else None

    mesh = Mesh(
        obj["positions"],
        polygons.faces,
        normals=_normals(obj, polygons, changes["s"]),
        uvs=_uvs(obj, polygons),
        colors=Attribute(display_colors(obj["colors"])) if len(obj["colors"]) else None,
        material=materials,
        face_materials=face_materials,
        attributes=attributes,
        copy=False,
    )
    return source.scene_of(mesh)
