"""Castings as the jobs that C++ draws."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from inkcast._core import render as native
from inkcast._core.expr import Expr, fingerprint
from inkcast.color import RGB
from inkcast.rendering.looks import Casting
from inkcast.scene.camera import Shot
from inkcast.scene.lights import Ambient, Light
from inkcast.scene.native import Snapshot, native_texture
from inkcast.scene.vectors import combine
from inkcast.shading.compile import Graphs, graphs_of

ONE_LOOK = np.zeros(0, np.uint32)


@dataclass(frozen=True)
class _Graph:
    """An Expr that compares by its content."""

    content: bytes
    expr: Expr = field(compare=False)


@lru_cache(maxsize=256)
def _cached_shader(graph: _Graph) -> native.Shader:
    return native.Shader(graph.expr)


def _shader(expr: Expr) -> native.Shader:
    """Equal graphs share a Shader, and so its tapes."""
    return _cached_shader(_Graph(fingerprint(expr), expr))


def native_look(graphs: Graphs) -> native.Look:
    """The graphs as C++ takes them."""
    if graphs.native is None:
        graphs.native = native.Look(
            _shader(graphs.color),
            [
                native.Outline(ink.method, ink.settings, _shader(ink.color), _shader(ink.width))
                for ink in graphs.inks
            ],
            graphs.offsets,
            {name: native_texture(*use) for name, use in graphs.textures.items()},
        )
    look: native.Look = graphs.native
    return look


@dataclass(frozen=True)
class Staging:
    """All that a picture depends on, apart from its View and its style."""

    lights: tuple[Light, ...]
    shadows: bool
    background: RGB | None

    def lighting(
        self, snapshot: Snapshot, shot: Shot, own: Sequence[Light] | None = None
    ) -> native.Lighting:
        """The lights as C++ takes them; `own` are used in their place."""
        lights = self.lights if own is None else own
        ambient = [(each.intensity, each.color) for each in lights if isinstance(each, Ambient)]
        direct = (each for each in lights if not isinstance(each, Ambient))
        return native.Lighting(
            [each.native(shot, snapshot.world, self.shadows) for each in direct],
            combine(*ambient),  # type: ignore[arg-type]
        )


def job_of(
    variants: Sequence[Casting], snapshot: Snapshot, shot: Shot, staging: Staging
) -> native.Job:
    """The job that draws castings of one structure. With passes it has no background yet."""
    first = variants[0]
    looks = np.take(first.stack_of_kind, snapshot.kinds[1]) if first.stack_of_kind else ONE_LOOK
    job = native.Job(len(variants), None if first.passes else staging.background, looks)
    for place, stack in enumerate(first.stacks):
        values: list[float] = []
        for variant in variants:
            for layer in variant.stacks[place].layers:
                values += layer.numbers
        look = native_look(graphs_of(stack.layers, snapshot.offers))
        job.add(look, values, staging.lighting(snapshot, shot, stack.lights))
    return job
