"""glTF primitives, posed and joined into meshes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.io import geometry
from inkcast.io.gltf.document import Document, Json, extension, to_numbers, within
from inkcast.io.gltf.materials import Materials
from inkcast.scene.attribute import checked_indices
from inkcast.scene.material import Material
from inkcast.scene.mesh import Attribute, Mesh

if TYPE_CHECKING:
    from numpy.typing import NDArray

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_WIDTHS = {
    "POSITION": (3,),
    "NORMAL": (3,),
    "TANGENT": (4,),
    "TEXCOORD": (2,),
    "COLOR": (3, 4),
    "JOINTS": (4,),
    "WEIGHTS": (4,),
}


@dataclass
class _Primitive:
    """`arrays` is one object for all the primitives of a mesh that share their vertices."""

    arrays: dict[str, NDArray[Any]]
    faces: NDArray[np.uint32]
    material: Material


def _decode_draco(
    document: Document, primitive: Json, draco: Json
) -> tuple[dict[str, NDArray[Any]], NDArray[Any]]:
    import DracoPy

    try:
        decoded = DracoPy.decode(document.view(draco["bufferView"]).tobytes())
    except (DracoPy.FileTypeException, DracoPy.EncodingFailedException, RuntimeError) as error:
        raise ValueError(f"its Draco data is damaged: {error}") from None
    by_id = {attribute["unique_id"]: attribute["data"] for attribute in decoded.attributes}
    arrays = {
        name: to_numbers(by_id[draco["attributes"][name]], document.get("accessors", index))
        for name, index in primitive["attributes"].items()
        if name in draco["attributes"]
    }
    return arrays, np.asarray(decoded.faces).ravel()


def _triangles(indices: NDArray[Any], mode: int) -> NDArray[Any]:
    if mode == _TRIANGLES:
        if len(indices) % 3:
            raise ValueError(f"its {len(indices)} indices do not make whole triangles")
        return indices.reshape(-1, 3)
    if mode == _STRIP:
        return geometry.strip_triangles(indices)
    return np.stack(np.broadcast_arrays(indices[1:-1], indices[2:], indices[:1]), axis=1)


def _read_arrays(
    document: Document, primitive: Json, decoded: dict[str, NDArray[Any]], weights: Sequence[float]
) -> dict[str, NDArray[Any]]:
    """The vertex data, with morph targets applied."""
    arrays = dict(decoded)
    for name, index in primitive["attributes"].items():
        if name not in arrays and index != -1:
            arrays[name] = document.accessor(index, *_WIDTHS.get(name.partition("_")[0], ()))
    for name, values in arrays.items():
        if len(values) != len(arrays["POSITION"]):
            raise ValueError(f"{name} has {len(values)} rows, POSITION {len(arrays['POSITION'])}")
    for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
        for name in arrays.keys() & target.keys() if weight else ():
            if target[name] != -1:
                shift = document.accessor(target[name])
                arrays[name] = arrays[name].astype(np.float64)
                arrays[name][:, : shift.shape[1]] += weight * shift
    return arrays


def _skin_matrices(arrays: dict[str, NDArray[Any]], joints: NDArray[Any]) -> NDArray[Any]:
    """Each vertex's blend of the joints' matrices."""
    blend = np.zeros((len(arrays["POSITION"]), 4, 4))
    for name in [name for name in arrays if name.startswith("JOINTS_")]:
        weights = arrays[name.replace("JOINTS", "WEIGHTS")]
        used = np.where(weights > 0, arrays[name], 0)
        indices = checked_indices(used, len(joints), name, "joints")
        for slot in range(4):
            blend += weights[:, slot, None, None] * joints[indices[:, slot]]
    # The corner holds the sum of the weights, which rounding leaves a little off 1.
    total = blend[:, 3:, 3:]
    return np.where(total > 0, blend / total, joints[0])


def _joined(blocks: Sequence[dict[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    """The rows of every block. Where one lacks an array, colours are white and the rest zero."""
    if len(blocks) == 1:
        return dict(blocks[0])
    starts = np.cumsum([0, *(len(block["POSITION"]) for block in blocks)])
    joined = {}
    for name in dict.fromkeys(name for block in blocks for name in block):
        given = [(s, b[name]) for s, b in zip(starts, blocks, strict=False) if name in b]
        if name == "TANGENT" and len(given) < len(blocks):
            continue
        shape = starts[-1], max(values.shape[1] for _, values in given)
        joined[name] = np.full(shape, float(name.startswith("COLOR_")))
        for start, values in given:
            joined[name][start : start + len(values), : values.shape[1]] = values
    return joined


def _attributes(arrays: dict[str, NDArray[Any]], has_tint: bool) -> dict[str, Attribute]:
    attributes = {}
    for name, values in arrays.items():
        kind, _, number = name.partition("_")
        suffix = "" if number == "0" else number
        if name in ("NORMAL", "TANGENT"):
            if geometry.finite(values).any():
                attributes[name.lower()] = Attribute(geometry.finite(values))
        elif kind == "TEXCOORD":
            attributes[f"uv{suffix}"] = Attribute(geometry.finite(values) * (1, -1) + (0, 1))
        elif name == "COLOR_0":
            attributes["color" if has_tint else "vertex_color"] = Attribute(geometry.finite(values))
        elif kind not in ("POSITION", "JOINTS", "WEIGHTS"):
            attributes.update(geometry.extra_attributes(name, values, "vertex"))
    return attributes


def _mesh_of(
    primitives: Sequence[_Primitive], name: str, joints: NDArray[Any] | None
) -> tuple[Mesh, NDArray[Any] | None]:
    blocks = {id(primitive.arrays): primitive.arrays for primitive in primitives}
    counts = [len(block["POSITION"]) for block in blocks.values()]
    starts = dict(zip(blocks, np.cumsum([0, *counts]).tolist(), strict=False))
    arrays = _joined(list(blocks.values()))

    placement = None
    if joints is not None and "JOINTS_0" in arrays:
        matrices = _skin_matrices(arrays, joints)
        placement = geometry.skin_placement(matrices)
        matrices = placement @ matrices
        arrays["POSITION"] = geometry.moved(matrices, arrays["POSITION"])
        if "NORMAL" in arrays:
            arrays["NORMAL"] = geometry.turned_normals(matrices, arrays["NORMAL"])
        if "TANGENT" in arrays:
            along = geometry.unit(geometry.turned(matrices, arrays["TANGENT"][:, :3]))
            arrays["TANGENT"] = np.column_stack([along, arrays["TANGENT"][:, 3]])

    materials = list(dict.fromkeys(primitive.material for primitive in primitives))
    choices = [materials.index(primitive.material) for primitive in primitives]
    lengths = [len(primitive.faces) for primitive in primitives]
    # MToon's specification has it ignore vertex colours.
    has_tint = not all("mtoon" in material.extras for material in materials)
    mesh = Mesh(
        arrays["POSITION"],
        np.concatenate(
            [primitive.faces + starts[id(primitive.arrays)] for primitive in primitives]
        ),
        material=materials,
        face_materials=np.repeat(choices, lengths) if len(materials) > 1 else None,
        attributes=_attributes(arrays, has_tint),
        name=name,
    )
    return mesh, placement


def read_mesh(
    document: Document,
    materials: Materials,
    index: Any,
    weights: Sequence[float],
    joints: NDArray[Any] | None,
) -> list[tuple[Mesh, NDArray[Any] | None]]:
    """A glTF mesh, each with the transform that replaces its node's if it is skinned.

    The primitives make one Mesh, so that outlines run on across a change of material, unless
    only some of them have normals or joints.
    """
    mesh = document.get("meshes", index)
    shared: dict[str, dict[str, NDArray[Any]]] = {}
    groups: dict[tuple[bool, bool], list[_Primitive]] = {}
    with within(f"meshes[{index}]"):
        for number, primitive in enumerate(mesh["primitives"]):
            with within(f"primitives[{number}]"):
                mode = primitive.get("mode", _TRIANGLES)
                if mode not in (_TRIANGLES, _STRIP, _FAN):
                    document.source.notes.append("points and lines are left out")
                    continue
                if "POSITION" not in primitive["attributes"]:
                    continue
                decoded: dict[str, NDArray[Any]] = {}
                indices = None
                if draco := extension(primitive, "KHR_draco_mesh_compression"):
                    (decoded, indices), mode = _decode_draco(document, primitive, draco), _TRIANGLES
                elif "indices" in primitive:
                    indices = document.accessor(primitive["indices"], 1)[:, 0]
                key = repr((primitive["attributes"], primitive.get("targets"), draco))
                if key not in shared:
                    shared[key] = _read_arrays(document, primitive, decoded, weights)
                arrays, count = shared[key], len(shared[key]["POSITION"])
                faces = _triangles(np.arange(count) if indices is None else indices, mode)
                if len(faces):
                    faces = checked_indices(faces, count, "triangles", "vertices")
                    part = _Primitive(arrays, faces, materials.get(primitive.get("material")))
                    groups.setdefault(("NORMAL" in arrays, "JOINTS_0" in arrays), []).append(part)
        return [_mesh_of(group, str(mesh.get("name", "")), joints) for group in groups.values()]
