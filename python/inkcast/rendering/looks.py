"""Which layers draw which parts of a scene."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from inkcast.checks import nearest
from inkcast.scene.material import Material
from inkcast.scene.native import Snapshot, snapshot_of
from inkcast.shading.layer import Layer
from inkcast.shading.style import Style, as_style, per_material, stacked

_WHOLE_PICTURE = ("overlay", "effect")
_OUTLINES = ("coat", "ink", "overlay")
_own_styles: WeakKeyDictionary[Material, Style] = WeakKeyDictionary()


def _has_surface(layers: tuple[Layer, ...]) -> bool:
    return any(layer.role == "surface" for layer in layers)


def _beneath(own: Style, layers: tuple[Layer, ...]) -> Style:
    """A material's own style, less its outlines if `layers` bring theirs."""
    if any(layer.role in _OUTLINES for layer in layers):
        return Style(layer for layer in own.layers if layer.role not in _OUTLINES)
    return own


def _own_style(material: Material) -> Style:
    style = _own_styles.get(material)
    if style is None:
        from inkcast.styles import own_style

        style = as_style(material.style)
        if style.parts or any(layer.role in _WHOLE_PICTURE for layer in style.layers):
            raise ValueError(f"a material's style is one surface and its outlines, not {style!r}")
        if not _has_surface(style.layers):
            style = _beneath(own_style(material), style.layers) + style
        _own_styles[material] = style
    return style


def explicit_style(scene: Any, style: Style | None) -> Style:
    """`style`, with the materials' own styles written out if it has no surface."""
    style = as_style(style)
    if style.parts or _has_surface(style.layers):
        return style
    own = {m: _beneath(_own_style(m), style.layers) for m in snapshot_of(scene).materials}
    first, *others = own.values()
    return (
        first if all(each.layers == first.layers for each in others) else per_material(own)
    ) + style


def _check_parts(style: Style, snapshot: Snapshot) -> None:
    for part in style.parts:
        _check_parts(part.style, snapshot)
        if not any(part.matches(*kind) for kind in snapshot.kinds[0]):
            names = (m.name if part.by == "material" else name for m, name in snapshot.kinds[0])
            raise ValueError(f"no {part.by} is named {part.label!r}: {nearest(part.label, names)}")


class Stack(NamedTuple):
    """The layers that are shaded on one part of a scene, and its own lights if it has some."""

    layers: tuple[Layer, ...]
    lights: Any

    @classmethod
    def of(cls, layers: tuple[Layer, ...]) -> Stack:
        own = [each.params["lights"] for each in layers if each.role == "light"]
        shaded = tuple([each for each in layers if each.role in ("surface", "coat", "ink")])
        return cls(shaded, own[0] if own else None)


class Casting(NamedTuple):
    """A style laid on a scene. `stack_of_kind` follows `Snapshot.kinds`; empty for one stack."""

    stacks: tuple[Stack, ...]
    stack_of_kind: tuple[int, ...]
    passes: tuple[Layer, ...]

    @property
    def structure(self) -> Hashable:
        """Equal for castings that can be shaded as variants of one job."""
        return self.stack_of_kind, *[
            (stack.lights, *[layer.structure for layer in stack.layers]) for stack in self.stacks
        ]


def cast(style: Style, snapshot: Snapshot) -> Casting:
    """Finds the layers for each material of each object."""
    passes = tuple([layer for layer in style.layers if layer.role in _WHOLE_PICTURE])
    if _has_surface(style.layers):
        return Casting((Stack.of(style.layers),), (), passes)
    _check_parts(style, snapshot)
    places: dict[tuple[Layer, ...], int] = {}
    place_of_kind = []
    for material, name in snapshot.kinds[0]:
        layers = style.layers_for(material, name)
        if not _has_surface(layers):
            layers = _beneath(_own_style(material), layers).layers + layers
        place_of_kind.append(places.setdefault(layers, len(places)))
    stacks = tuple(Stack.of(stacked(layers)) for layers in places)
    return Casting(stacks, tuple(place_of_kind) if len(stacks) > 1 else (), passes)
