"""Meshes placed in the world."""

from __future__ import annotations

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from inkcast._core.scene import MAX_DRAWS
from inkcast.scene.attribute import frozen, numbers
from inkcast.scene.material import Material
from inkcast.scene.mesh import Mesh, box_of, next_version

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class Instance(NamedTuple):
    """One placement of a mesh. Its index in `Scene.instances` is its object id."""

    mesh: Mesh
    transform: NDArray[np.float64]
    name: str


def _checked_transform(transform: ArrayLike | None) -> NDArray[np.float64]:
    matrix = np.eye(4)
    if transform is not None:
        given = numbers(transform, "transform")
        if given.shape not in ((4, 4), (3, 4), (3, 3)):
            raise ValueError(f"transform must be a 4x4 matrix, got shape {given.shape}")
        matrix[: given.shape[0], : given.shape[1]] = given
        if not np.isfinite(matrix).all():
            raise ValueError("transform holds NaN or infinite values")
        if np.abs(matrix[3] - (0, 0, 0, 1)).max() > 1e-6:
            raise ValueError(
                f"transform's last row must be (0, 0, 0, 1), got {matrix[3].tolist()}; "
                "the translation goes in the last column"
            )
        if np.linalg.slogdet(matrix[:3, :3])[0] == 0:
            raise ValueError("transform is singular: it scales an axis to zero")
    return frozen(matrix, np.float64, copy=False)


def _world_box(instance: Instance) -> NDArray[np.float64]:
    linear, shift = instance.transform[:3, :3], instance.transform[:3, 3]
    keeps_axes = np.count_nonzero(linear) == 3
    points = instance.mesh.bounds if keeps_axes else instance.mesh.used_vertices
    box: NDArray[np.float64] = box_of((linear @ points.T).T) + shift
    return box


class Scene:
    """Instances of meshes, with the cameras and lights of the file that they came from.

    `cameras` and `lights` are lists to choose from: `render` uses them only when passed them.
    """

    def __init__(self, meshes: Any = ()) -> None:
        self.cameras: list[Any] = []
        self.lights: list[Any] = []
        self._instances: list[Instance] = []
        self._meshes: dict[Mesh, None] = {}
        self._changed()
        is_many = isinstance(meshes, Iterable) and not isinstance(meshes, str)
        for mesh in meshes if is_many else [meshes]:
            self.add(mesh)

    def _changed(self) -> None:
        self._version = next_version()
        self._bounds: NDArray[np.float64] | None = None

    def add(self, mesh: Any, transform: ArrayLike | None = None, name: str | None = None) -> Scene:
        """Places a mesh, or all of anything else that `as_scene` takes. Returns this scene.

        `transform` is a 4x4 matrix acting on columns. A mesh added many times is stored once.
        """
        matrix = _checked_transform(transform)
        parts = () if isinstance(mesh, Mesh) else as_scene(mesh).instances
        count = len(self._instances) + (len(parts) or 1)
        if count > MAX_DRAWS:
            raise ValueError(f"the scene would have {count:,} objects; the limit is {MAX_DRAWS:,}")
        if isinstance(mesh, Mesh):
            added = [Instance(mesh, matrix, mesh.name)]
        else:
            added = [
                part._replace(transform=frozen(matrix @ part.transform, np.float64))
                for part in parts
            ]
        for instance in added:
            self._instances.append(instance if name is None else instance._replace(name=str(name)))
            self._meshes[instance.mesh] = None
        self._changed()
        return self

    @property
    def instances(self) -> tuple[Instance, ...]:
        """Every placement, in the order added."""
        return tuple(self._instances)

    @property
    def meshes(self) -> tuple[Mesh, ...]:
        """Each mesh once, however often it is placed."""
        return tuple(self._meshes)

    @property
    def materials(self) -> tuple[Material, ...]:
        """Each material once."""
        return tuple(dict.fromkeys(each for mesh in self._meshes for each in mesh.materials))

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each instance."""
        return tuple(instance.name for instance in self._instances)

    @property
    def triangle_count(self) -> int:
        """The number of triangles drawn, counting every instance."""
        return sum(len(instance.mesh.faces) for instance in self._instances)

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and highest corner of the tight box around all triangles, (2, 3)."""
        if self._bounds is None:
            if not self._instances:
                raise ValueError("the scene is empty: add a mesh to it first")
            corners = np.concatenate([_world_box(instance) for instance in self._instances])
            self._bounds = frozen(box_of(corners), np.float64)
        return self._bounds

    @property
    def version(self) -> int:
        """A number that grows with each edit of the scene or of a mesh in it."""
        return max([self._version, *(mesh.version for mesh in self.meshes)])

    def without(self, *patterns: str) -> Scene:
        """A new scene that lacks the instances with these names; `*` and `?` are wildcards."""
        return self._filtered(patterns, keep=False)

    def only(self, *patterns: str) -> Scene:
        """A new scene of just the instances with these names; `*` and `?` are wildcards."""
        return self._filtered(patterns, keep=True)

    def _filtered(self, patterns: tuple[str, ...], keep: bool) -> Scene:
        names = dict.fromkeys(self.names)
        matched: set[str] = set()
        for pattern in patterns:
            found = [name for name in names if name == pattern or fnmatchcase(name, pattern)]
            if not found:
                raise ValueError(f"no object is named {pattern!r}; there are {list(names)[:50]}")
            matched.update(found)
        scene = Scene()
        scene.cameras, scene.lights = list(self.cameras), list(self.lights)
        for mesh, transform, name in self._instances:
            if (name in matched) == keep:
                scene.add(mesh, transform, name)
        return scene

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.cameras, self.lights = list(state["cameras"]), list(state["lights"])
        self._instances, self._meshes = list(state["_instances"]), dict(state["_meshes"])
        for instance in self._instances:
            instance.transform.flags.writeable = False
        self._changed()

    def __repr__(self) -> str:
        return f"<Scene: {len(self._instances):,} objects, {self.triangle_count:,} triangles>"


def as_scene(value: Any) -> Scene:
    """A Scene from a Mesh, a path, a trimesh, Open3D or PyVista mesh, or a list of them."""
    if isinstance(value, Scene):
        return value
    if isinstance(value, Mesh):
        return Scene().add(value)
    if isinstance(value, list | tuple) and not any(isinstance(v, list | tuple) for v in value):
        return Scene(value)
    if isinstance(value, str | os.PathLike):
        from inkcast.io.load import load

        return load(value)
    from inkcast.io.foreign import from_foreign

    return from_foreign(value)
