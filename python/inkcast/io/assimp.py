"""FBX, DAE, PMX and the other formats that Assimp reads."""

from __future__ import annotations

import codecs
import os
import pickle
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast import _core
from inkcast._core import assimp as native
from inkcast.io import geometry
from inkcast.io.assimp_materials import read_material
from inkcast.io.source import Source, text_of, turn_to_y_up
from inkcast.scene.material import Material
from inkcast.scene.mesh import Attribute, Mesh
from inkcast.scene.scene import Scene

if TYPE_CHECKING:
    from numpy.typing import NDArray

_3MF_UNITS = {"micron": 1e-6, "centimeter": 0.01, "inch": 0.0254, "foot": 0.3048, "meter": 1.0}


def _import(path: Path) -> dict[str, Any]:
    """Assimp's scene, with limits on time and memory that grow with the file."""
    size = path.stat().st_size
    seconds, memory = 10 + size / 250_000, (1 << 30) + 200 * size
    worker = Path(__file__).with_name("assimp_worker.py")
    command = [sys.executable, "-P", worker, _core.__file__, path, memory, *sys.path]
    try:
        done = subprocess.run(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        )
    except subprocess.TimeoutExpired:
        raise ValueError(
            f"it seems damaged: Assimp had not read it after {seconds:.0f} s"
        ) from None
    if done.returncode != 0:
        last_words = text_of(done.stderr).strip().rpartition("\n")[2]
        raise ValueError(f"it seems damaged: Assimp stopped with {last_words or done.returncode}")
    imported: dict[str, Any] = pickle.loads(done.stdout)
    if "error" in imported:
        raise ValueError(f"it is damaged or cut short: {text_of(imported['error']).strip()}")
    return imported


def _import_fbx(path: Path) -> dict[str, Any]:
    """Assimp takes a byte order mark for a token, so it is given a copy without one."""
    with path.open("rb") as file:
        if file.read(3) != codecs.BOM_UTF8:
            return _import(path)
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, path.name)
            copy.write_bytes(file.read())
            return _import(copy)


def _is_from_blender(imported: dict[str, Any]) -> bool:
    return b"Blender" in imported["metadata"].get(b"SourceAsset_Generator", b"")


def _root_transform(source: Source, imported: dict[str, Any]) -> NDArray[np.float64]:
    """The root's matrix, to metres and +Y up. `up=` replaces the axes that the file states."""
    given: NDArray[np.float64] = imported["nodes"][0][2].astype(np.float64)
    suffix = source.path.suffix.lower()
    if suffix == ".fbx":
        # Assimp's own correction depends on its version, so it is made afresh.
        stated = imported["metadata"].get
        metres = (stated(b"UnitScaleFactor") or 1) / 100
        axes = np.eye(4)
        for row, (name, usual) in enumerate([(b"Coord", 0), (b"Up", 1), (b"Front", 2)]):
            axis, sign = stated(name + b"Axis", usual), stated(name + b"AxisSign", 1)
            axes[row] = np.where(np.arange(4) == axis, sign, 0)
        axes = axes if abs(np.linalg.det(axes)) == 1 else np.eye(4)
    elif suffix == ".3mf":
        metres, axes = _3mf_unit(source.path), turn_to_y_up("z")
    elif suffix in (".dae", ".zae", ".3ds"):
        metres = float(np.linalg.norm(given[:3, 0])) or 1
        axes = given @ np.diag([1 / metres] * 3 + [1])
    else:
        return given if source.turn is None else source.turn @ given
    return (axes if source.turn is None else source.turn) @ np.diag([metres] * 3 + [1])


def _3mf_unit(path: Path) -> float:
    try:
        with zipfile.ZipFile(path) as archive:
            name = next(name for name in archive.namelist() if name.lower().endswith(".model"))
            with archive.open(name) as model:
                found = re.search(r"""\bunit=["'](\w+)""", text_of(model.read(4096)))
    except (zipfile.BadZipFile, StopIteration):
        raise ValueError("it is not a whole 3MF archive") from None
    return _3MF_UNITS.get(found[1] if found else "", 0.001)


def _missing_bind_shape(
    suffix: str, imported: dict[str, Any], local: NDArray[Any], in_file: NDArray[Any]
) -> NDArray[Any]:
    """What the bones' offsets lack of a skinned node's transform `in_file`."""
    if suffix == ".fbx" and imported["version"] < 6:
        return in_file
    # Blender's DAE has the node's own matrix, `local`, but not its armature's.
    if suffix == ".dae" and _is_from_blender(imported):
        return np.asarray(np.linalg.pinv(local) @ in_file)
    return np.eye(4)


def _skin_matrices(
    part: dict[str, Any], bones: dict[bytes, NDArray[Any]], bind: NDArray[Any], own: NDArray[Any]
) -> NDArray[Any]:
    """Each vertex's matrix to the world: its bones' blend, or else its node's."""
    blend = np.zeros((len(part["positions"]), 4, 4))
    for name, offset, vertices, weights in part["bones"]:
        if name in bones:
            np.add.at(blend, vertices, weights[:, None, None] * (bones[name] @ offset @ bind))
    total = blend[:, 3:, 3:]
    return np.where(total > 0, blend / total, own)


def _mesh_of(
    parts: list[dict[str, Any]], materials: dict[int, Material], matrices: NDArray[Any] | None
) -> Mesh:
    """One mesh of a node's parts, which Assimp has split by material."""
    counts = [len(part["positions"]) for part in parts]

    def joined(rows: list[Any], fill: float) -> NDArray[Any] | None:
        widths = [values.shape[1] for values in rows if values is not None]
        if not widths:
            return None
        pairs = zip(rows, counts, strict=True)
        filled = [np.full((n, widths[0]), fill) if v is None else v for v, n in pairs]
        return geometry.finite(np.concatenate(filled))

    positions = np.concatenate([part["positions"] for part in parts])
    normals = joined([part["normals"] for part in parts], 0)
    if matrices is not None:
        positions = geometry.moved(matrices, positions)
        normals = None if normals is None else geometry.turned_normals(matrices, normals)
    starts = np.cumsum([0, *counts])
    corners = np.concatenate([p["corners"] + s for p, s in zip(parts, starts, strict=False)])
    polygons = geometry.Polygons(positions, np.concatenate([p["sizes"] for p in parts]), corners)

    attributes = polygons.origins()
    if normals is not None and normals.any():
        attributes["normal"] = Attribute(normals)
    for number in range(max(len(part["uvs"]) for part in parts)):
        uvs = joined([(part["uvs"][number:] or [None])[0] for part in parts], 0)
        assert uvs is not None
        attributes[f"uv{number or ''}"] = Attribute(uvs[:, :2])
    used = [materials[part["material"]] for part in parts]
    if (colors := joined([part["colors"] for part in parts], 1)) is not None:
        # Beside a texture, game models keep masks and outline widths in their vertex colours.
        name = "vertex_color" if any(material.texture for material in used) else "color"
        attributes[name] = Attribute(geometry.display_colors(colors))
    choices = np.repeat(np.arange(len(parts)), [len(part["sizes"]) for part in parts])
    return Mesh(
        positions,
        polygons.faces,
        material=used,
        face_materials=polygons.from_polygons(choices) if len(parts) > 1 else None,
        attributes=attributes,
        name=text_of(parts[0]["name"]),
    )


def read(source: Source) -> Scene:
    suffix = source.path.suffix.lower()
    if not suffix.isascii() or not suffix or not native.supports(suffix):
        raise ValueError(
            f"{suffix or 'a name with no suffix'} is not a known model format; "
            "use OBJ, PLY, STL, OFF, glTF, GLB, VRM, FBX, DAE, PMX or another that Assimp reads"
        )
    imported = _import_fbx(source.path) if suffix == ".fbx" else _import(source.path)
    parts, nodes = imported["meshes"], imported["nodes"]
    transforms = [_root_transform(source, imported)]
    for _, parent, local, _ in nodes[1:]:
        transforms.append(transforms[parent] @ local)
    # A mesh is often named after its bone, so nodes without meshes come last and win.
    ordered = sorted(range(len(nodes)), key=lambda index: not nodes[index][3])
    bones = {nodes[index][0]: transforms[index] for index in ordered}
    is_linear = _is_from_blender(imported)  # other programs write colours as they are displayed
    materials = {
        index: read_material(source, imported["materials"][index], imported["textures"], is_linear)
        for index in sorted({part["material"] for part in parts})
    }

    if suffix == ".pmx":
        from inkcast.io.pmx import complete_materials

        basics = [materials.get(index, Material()) for index in range(len(imported["materials"]))]
        materials.update(enumerate(complete_materials(source, basics)))

    scene = Scene()
    meshes: dict[tuple[int, ...], Mesh] = {}
    for (name, _, local, indices), transform in zip(nodes, transforms, strict=True):
        key = tuple(index for index in indices if len(parts[index]["sizes"]))
        own = [parts[index] for index in key]
        # A PMX file's vertices are its rest pose already.
        if suffix != ".pmx" and any(part["bones"] for part in own):
            in_file = np.linalg.solve(transforms[0], transform)
            bind = _missing_bind_shape(suffix, imported, local, in_file)
            matrices = np.concatenate([_skin_matrices(p, bones, bind, transform) for p in own])
            placement = geometry.skin_placement(matrices)
            scene.add(_mesh_of(own, materials, placement @ matrices), placement, text_of(name))
        elif own:
            if key not in meshes:
                meshes[key] = _mesh_of(own, materials, None)
            geometry.place(scene, meshes[key], transform, text_of(name))
    return scene
