"""Which layers draw which parts of a scene."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from inkcast.checks import nearest
from inkcast.scene.material import Material
from inkcast.scene.native import Snapshot, snapshot_of
from inkcast.shading.layer import Layer
from inkcast.shading.style import Part, Style, as_style, per_material, stacked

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


def _is_in(part: Part, snapshot: Snapshot) -> bool:
    return any(part.matches(*kind) for kind in snapshot.kinds[0])


def _every_part(style: Style) -> Iterator[Part]:
    for part in style.parts:
        yield from _every_part(part.style)
        yield part


def check_parts(styles: Iterable[Style], snapshots: Iterable[Snapshot]) -> None:
    """Refuses a name that is in none of the scenes, which are taken only until all are found."""
    missing = [part for style in styles for part in _every_part(style)]
    names: list[dict[str, str]] = []
    for snapshot in snapshots if missing else ():
        missing = [part for part in missing if not _is_in(part, snapshot)]
        if not missing:
            return
        names += [{"material": m.name, "object": name} for m, name in snapshot.kinds[0]]
    if missing:
        label, by = missing[0].label, missing[0].by
        known = (each[by] for each in names if by in each)
        raise ValueError(f"no {by} is named {label!r}: {nearest(label, known)}")


def narrowed(style: Style, snapshot: Snapshot) -> Style:
    """`style` without the parts that this scene lacks."""
    if not style.parts:
        return style
    found = [part for part in style.parts if _is_in(part, snapshot)]
    return Style(style.layers, [p._replace(style=narrowed(p.style, snapshot)) for p in found])


def is_self_lit(style: Style, scene: Any) -> bool:
    """Whether `lit_by` leaves the render's lights nothing to light, in a Snapshot or any scene."""
    if isinstance(scene, Snapshot):
        return all(stack.lights is not None for stack in cast(narrowed(style, scene), scene).stacks)
    return Stack.of(style.layers).lights is not None or (
        any(part.by == "default" for part in style.parts)
        and all(is_self_lit(part.style, scene) for part in style.parts)
    )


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
    check_parts([style], [snapshot])
    places: dict[tuple[Layer, ...], int] = {}
    place_of_kind = []
    for material, name in snapshot.kinds[0]:
        layers = style.layers_for(material, name)
        if not _has_surface(layers):
            layers = _beneath(_own_style(material), layers).layers + layers
        place_of_kind.append(places.setdefault(layers, len(places)))
    stacks = tuple(Stack.of(stacked(layers)) for layers in places)
    return Casting(stacks, tuple(place_of_kind) if len(stacks) > 1 else (), passes)
