"""Where glTF's nodes are: their transforms, at rest or at one moment of an animation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.io.geometry import unit
from inkcast.io.gltf.document import Document, Json, pick, whole, within

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def compose(translation: ArrayLike, rotation: ArrayLike, scale: ArrayLike) -> NDArray[np.float64]:
    """4x4 matrices from translations, (x, y, z, w) quaternions and scales: one of each, or rows."""
    x, y, z, w = np.moveaxis(unit(np.asarray(rotation, np.float64)), -1, 0)
    turn = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    linear = np.moveaxis(np.array(turn), (0, 1), (-2, -1)) * np.asarray(scale, float)[..., None, :]
    shift = np.asarray(translation, np.float64)
    matrices = np.zeros((*np.broadcast_shapes(linear.shape[:-2], shift.shape[:-1]), 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = linear, shift, 1
    return matrices


def _slerp(a: NDArray[Any], b: NDArray[Any], t: float) -> NDArray[Any]:
    a, b = unit(a), unit(b if a @ b >= 0 else -b)
    turns = np.arccos(min(a @ b, 1)) / np.pi
    # sin(t angle) / sin(angle), written with sinc so that it holds at an angle of zero.
    blend = (1 - t) * np.sinc((1 - t) * turns) * a + t * np.sinc(t * turns) * b
    return np.asarray(blend / np.sinc(turns))


def _sample(document: Document, sampler: Json, time: float, is_rotation: bool) -> NDArray[Any]:
    times = document.accessor(sampler["input"], 1)[:, 0]
    method = sampler.get("interpolation", "LINEAR")
    # A cubic key is a tangent in, a value and a tangent out.
    parts = {"STEP": 1, "LINEAR": 1, "CUBICSPLINE": 3}[method]
    keys = document.accessor(sampler["output"]).astype(np.float64).reshape(len(times), parts, -1)
    values = keys[:, parts // 2]
    # Key times are float32, so a time typed to match one may fall just short of it.
    after = int(np.searchsorted(times, np.float32(time), side="right"))
    if after in (0, len(times)) or method == "STEP":
        return np.asarray(values[max(after - 1, 0)])
    span = float(times[after] - times[after - 1])
    t = (time - float(times[after - 1])) / span
    a, b = values[after - 1], values[after]
    if method == "LINEAR":
        return _slerp(a, b, t) if is_rotation else np.asarray(a + t * (b - a))
    slopes = t * (1 - t) * span * ((1 - t) * keys[after - 1, 2] - t * keys[after, 0])
    return np.asarray(a + t * t * (3 - 2 * t) * (b - a) + slopes)


def _chosen_animation(document: Document) -> int:
    names = [animation.get("name", "") for animation in document.all("animations")]
    wanted = document.source.animation
    if not names:
        raise ValueError("it has no animation to pose; leave out time= and animation=")
    if wanted is None:
        return 0
    if isinstance(wanted, str) and wanted in names:
        return names.index(wanted)
    if isinstance(wanted, int) and 0 <= wanted < len(names):
        return wanted
    raise ValueError(f"it has no animation {wanted!r}; its {len(names)} are {names}")


def posed_nodes(document: Document) -> list[Json]:
    """The nodes, with what the animation sets written over their own values."""
    nodes = [dict(node) for node in document.all("nodes")]
    if document.source.time is None and document.source.animation is None:
        return nodes
    index = _chosen_animation(document)
    animation = document.get("animations", index)
    with within(f"animations[{index}]"):
        for channel in animation["channels"]:
            path, node = channel["target"]["path"], channel["target"].get("node")
            if node is not None and path in ("translation", "rotation", "scale", "weights"):
                sampler = pick(animation["samplers"], channel["sampler"], "samplers")
                value = _sample(document, sampler, document.source.time or 0, path == "rotation")
                pick(nodes, node, "nodes")[path] = value.tolist()
    return nodes


def _local_transform(node: Json) -> NDArray[np.float64]:
    if "matrix" in node:
        return np.array(node["matrix"], np.float64).reshape(4, 4).T
    rotation = node.get("rotation", (0, 0, 0, 1))
    matrix = compose(node.get("translation", (0, 0, 0)), rotation, node.get("scale", (1, 1, 1)))
    return matrix.reshape(4, 4)


def world_transforms(
    nodes: list[Json], root: NDArray[np.float64]
) -> tuple[NDArray[np.float64], list[int]]:
    """Every node's matrix, and the nodes that have no parent."""
    parents: dict[int, int] = {}
    for index, node in enumerate(nodes):
        with within(f"nodes[{index}]"):
            for child in node.get("children", ()):
                pick(nodes, child, "nodes")
                if child in parents:
                    raise ValueError(
                        f"its child {child} is also a child of nodes[{parents[child]}]"
                    )
                parents[child] = index
    roots = [index for index in range(len(nodes)) if index not in parents]
    transforms = np.empty((len(nodes), 4, 4))
    reached = list(roots)
    for index in reached:
        with within(f"nodes[{index}]"):
            above = transforms[parents[index]] if index in parents else root
            transforms[index] = above @ _local_transform(nodes[index])
            reached.extend(whole(child, "a child") for child in nodes[index].get("children", ()))
    if len(reached) < len(nodes):
        stray = min(set(range(len(nodes))) - set(reached))
        raise ValueError(f"nodes[{stray}]: its ancestors form a loop")
    return transforms, roots
