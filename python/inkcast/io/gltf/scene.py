"""A glTF scene: its nodes' meshes, cameras and lights."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.io.geometry import place, unit
from inkcast.io.gltf.document import Document, Json, extension, pick, within
from inkcast.io.gltf.materials import Materials
from inkcast.io.gltf.meshes import read_mesh
from inkcast.io.gltf.pose import compose, posed_nodes, world_transforms
from inkcast.io.source import Source
from inkcast.scene.camera import Camera
from inkcast.scene.lights import Light, PointLight, SpotLight, Sun
from inkcast.scene.scene import Scene

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MAX_INSTANCES = 2_000_000
_ABOUT_TURN = np.diag([-1.0, 1, -1, 1])


def _camera(camera: Json, transform: NDArray[Any]) -> Camera:
    eye, up = transform[:3, 3], unit(transform[:3, 1])
    target = eye - unit(transform[:3, 2]) * max(1, float(np.linalg.norm(eye)))
    if camera["type"] == "orthographic":
        return Camera.look_at(eye, target, up, ortho_height=2 * abs(camera["orthographic"]["ymag"]))
    return Camera.look_at(eye, target, up, fov=math.degrees(camera["perspective"]["yfov"]))


def _light(light: Json, transform: NDArray[Any]) -> Light:
    color, intensity = light.get("color", 1), light.get("intensity", 1)
    position, behind = transform[:3, 3], unit(transform[:3, 2])
    if light["type"] == "directional":
        return Sun(behind, color, intensity=intensity)
    reach = light.get("range") or None
    if light["type"] == "point":
        return PointLight(position, color, intensity=intensity, range=reach)
    inner = math.degrees(light.get("spot", {}).get("innerConeAngle", 0))
    outer = math.degrees(light.get("spot", {}).get("outerConeAngle", math.pi / 4))
    return SpotLight(
        position,
        -behind,
        color,
        intensity=intensity,
        inner=min(inner, outer),
        outer=outer,
        range=reach,
    )


class _Builder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.scene = Scene()
        self.materials = Materials(document)
        self.nodes = posed_nodes(document)
        root = np.eye(4) if document.source.turn is None else document.source.turn
        with within("extensions"):
            if extension(document.json, "VRM") is not None:
                root = root @ _ABOUT_TURN  # VRM 0.x faces -Z
        self.transforms, self.roots = world_transforms(self.nodes, root)
        self.meshes: dict[Any, Any] = {}
        self.instance_count = 0

    def build(self) -> Scene:
        if not self.nodes:  # a library of meshes
            self.nodes = [{"mesh": index} for index in range(len(self.document.all("meshes")))]
            self.transforms, self.roots = world_transforms(self.nodes, np.eye(4))
        with within("scenes"):
            roots = self.roots
            if self.document.all("scenes"):
                chosen = self.document.get("scenes", self.document.json.get("scene", 0))
                roots = chosen.get("nodes", [])
            pending = list(reversed(roots))
            for index in pending:
                pick(self.nodes, index, "nodes")
        visited = set()
        while pending:
            index = int(pending.pop())
            node = self.nodes[index]
            with within(f"nodes[{index}]"):
                is_visible = (extension(node, "KHR_node_visibility") or {}).get("visible", True)
                if is_visible and index not in visited:
                    visited.add(index)
                    self.add(node, self.transforms[index])
                    pending.extend(reversed(node.get("children", ())))
        return self.scene

    def add(self, node: Json, transform: NDArray[Any]) -> None:
        if "mesh" in node:
            self.add_mesh(node, transform)
        # A model is still worth drawing when its camera or its light makes no sense.
        try:
            if "camera" in node:
                with within("a camera is left out"):
                    camera = self.document.get("cameras", node["camera"])
                    self.scene.cameras.append(_camera(camera, transform))
            if reference := extension(node, "KHR_lights_punctual"):
                with within("a light is left out"):
                    lights = self.document.json["extensions"]["KHR_lights_punctual"]["lights"]
                    light = pick(lights, reference["light"], "lights")
                    self.scene.lights.append(_light(light, transform))
        except ValueError as error:
            self.document.source.notes.append(str(error))

    def add_mesh(self, node: Json, transform: NDArray[Any]) -> None:
        description = self.document.get("meshes", node["mesh"])
        weights = tuple(map(float, node.get("weights") or description.get("weights") or ()))
        skin = node.get("skin")
        key = node["mesh"], weights, skin
        if key not in self.meshes:
            joints = None if skin is None else self.joint_matrices(skin)
            self.meshes[key] = read_mesh(self.document, self.materials, key[0], weights, joints)
        copies = self.copies(node)
        for mesh, skinned_placement in self.meshes[key]:
            name = str(node.get("name") or mesh.name)
            # The joints alone place a skinned mesh: its own node's transform is ignored.
            for copy in (transform if skinned_placement is None else skinned_placement) @ copies:
                place(self.scene, mesh, copy, name)

    def joint_matrices(self, index: Any) -> NDArray[Any]:
        skin = self.document.get("skins", index)
        with within(f"skins[{index}]"):
            joints = np.array([pick(self.transforms, node, "nodes") for node in skin["joints"]])
            if "inverseBindMatrices" not in skin:
                return joints
            columns = self.document.accessor(skin["inverseBindMatrices"], 16)[: len(joints)]
            unbind = columns.reshape(len(joints), 4, 4).transpose(0, 2, 1).astype(np.float64)
            unbind[:, 3] = 0, 0, 0, 1
            return np.asarray(joints @ unbind)

    def copies(self, node: Json) -> NDArray[Any]:
        """The transforms of EXT_mesh_gpu_instancing, or just the identity."""
        given = (extension(node, "EXT_mesh_gpu_instancing") or {}).get("attributes")
        if not given:
            return np.eye(4)[None]
        defaults = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}
        parts = [
            self.document.accessor(given[name], len(default)) if name in given else [default]
            for name, default in defaults.items()
        ]
        self.instance_count += max(map(len, parts))
        if self.instance_count > _MAX_INSTANCES:
            raise ValueError(f"the scene has more than {_MAX_INSTANCES:,} instances")
        return compose(*parts)


def read(source: Source) -> Scene:
    return _Builder(Document(source)).build()
