"""Styles: stacks of layers, which may differ by material or object."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from inkcast.checks import nearest
from inkcast.scene.material import Material
from inkcast.shading.layer import ROLES, Factory, Layer, UnknownParameter
from inkcast.shading.params import Param

if TYPE_CHECKING:
    from inkcast.exporting import Source

_ORDER = {role: place for place, role in enumerate(ROLES)}


def stacked(layers: Iterable[Layer]) -> tuple[Layer, ...]:
    """The layers in drawing order. A repeated name gets a number: hull, hull2."""
    named: dict[str, Layer] = {}
    for layer in layers:
        name, count = layer.name, 1
        while name in named:
            count += 1
            name = f"{layer.name}{count}"
        named[name] = layer if count == 1 else dataclasses.replace(layer, name=name)
    return tuple(sorted(named.values(), key=lambda layer: _ORDER[layer.role]))


class Part(NamedTuple):
    """A style for some of a scene. `by` is "material", "object", or "default" for the rest."""

    label: str
    by: str
    style: Style
    material: Material | None = None

    def matches(self, material: Material, object_name: str) -> bool:
        if self.material is not None:
            return material is self.material
        name = material.name if self.by == "material" else object_name
        return self.by == "default" or name == self.label or fnmatchcase(name, self.label)


class Place(NamedTuple):
    """Where a parameter is: the labels of the parts around it, its layer and its name."""

    parts: tuple[str, ...]
    layer: Layer
    name: str

    @property
    def key(self) -> str:
        return ".".join((*self.parts, self.layer.name, self.name))


class Params(dict[str, Any]):
    """A style's parameters. Any key that `Style.replace` takes can be looked up."""

    def __init__(self, style: Style, values: Mapping[str, Any]) -> None:
        super().__init__(values)
        self._style = style

    def __contains__(self, key: object) -> bool:
        return key in self._style._index

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def __missing__(self, key: str) -> Any:
        try:
            place = self._style.find(key)[0]
        except UnknownParameter as error:
            raise KeyError(str(error)) from None
        return place.layer.values[place.name].shown


class Style:
    """Immutable layers, drawn as surface, outlines, effects. Stack them with `+`."""

    def __init__(self, layers: Iterable[Layer] = (), parts: Iterable[Part] = ()) -> None:
        self._layers, self._parts = stacked(layers), tuple(parts)
        surfaces = [layer.name for layer in self._layers if layer.role == "surface"]
        if len(surfaces) + bool(self._parts) > 1:
            raise ValueError(
                f"a style has one surface, but this has {surfaces + ['per_material'] * bool(parts)}"
                "; use ink.compare to see two side by side, or styles.per_material to mix them"
            )

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self._layers

    @property
    def parts(self) -> tuple[Part, ...]:
        return self._parts

    def __add__(self, other: Any) -> Style:
        other = as_style(other)
        if self.parts and other.parts:
            raise ValueError("two per-material styles cannot be stacked; merge their dicts")
        return Style(self.layers + other.layers, self.parts + other.parts)

    def places(self, parts: tuple[str, ...] = ()) -> Iterator[Place]:
        """Every parameter."""
        for part in self.parts:
            yield from part.style.places((*parts, part.label))
        for layer in self.layers:
            yield from (Place(parts, layer, name) for name in layer.values)

    @cached_property
    def _index(self) -> dict[str, list[Place]]:
        index: dict[str, list[Place]] = {}
        for place in self.places():
            short = (place.name, f"{place.layer.name}.{place.name}")
            for key in {*short, *(".".join((*place.parts, each)) for each in short)}:
                index.setdefault(key, []).append(place)
        return index

    def find(self, key: str) -> list[Place]:
        """What a key names: one parameter, or the same one of a layer in several parts."""
        found = self._index.get(key)
        if not found:
            known = self._index if "." in str(key) else (place.name for place in self.places())
            raise UnknownParameter(f"the style has no parameter {key!r}: {nearest(key, known)}")
        if len(found) > 1 and len({place.layer.name for place in found}) > 1:
            keys = " or ".join(repr(place.key) for place in found[:8])
            raise UnknownParameter(f"{key!r} is ambiguous: write {keys}")
        return found

    def _keyed(self) -> dict[str, Place]:
        alone = len(self.layers) == 1 and not self.parts
        return {place.name if alone else place.key: place for place in self.places()}

    @property
    def params(self) -> Params:
        """Every parameter's value: by name for one layer, and as "layer.name" for several."""
        return Params(self, {k: at.layer.values[at.name].shown for k, at in self._keyed().items()})

    @property
    def declared(self) -> dict[str, Param]:
        """Every parameter's declaration, under the keys of `params`."""
        return {key: at.layer.factory.declared[at.name] for key, at in self._keyed().items()}

    def replace(self, changes: Mapping[str, Any] | None = None, /, **params: Any) -> Style:
        """A copy with new values. Keys are names, or "layer.name" or "part.name" to be exact."""
        wanted: dict[tuple[tuple[str, ...], str], dict[str, Any]] = {}
        for key, value in {**(changes or {}), **params}.items():
            for place in self.find(key):
                wanted.setdefault((place.parts, place.layer.name), {})[place.name] = value

        def rebuilt(style: Style, parts: tuple[str, ...]) -> Style:
            return Style(
                [
                    each.replace(wanted[parts, each.name]) if (parts, each.name) in wanted else each
                    for each in style.layers
                ],
                [p._replace(style=rebuilt(p.style, (*parts, p.label))) for p in style.parts],
            )

        return rebuilt(self, ())

    def layers_for(self, material: Material, object_name: str) -> tuple[Layer, ...]:
        """The layers that apply to one material of one object."""
        for part in self.parts:
            if part.matches(material, object_name):
                return stacked(part.style.layers_for(material, object_name) + self.layers)
        return self.layers

    def to_dict(self) -> dict[str, Any]:
        """JSON-safe values, with a format version. A shader of your own is stored as its graph."""
        from inkcast.shading.storage import style_to_dict

        return style_to_dict(self)

    @staticmethod
    def from_dict(data: Mapping[str, Any]) -> Style:
        """The inverse of `to_dict`. It runs no code from `data`."""
        from inkcast.shading.storage import style_from_dict

        return style_from_dict(data)

    def export(self, language: str, *, omit: str | Iterable[str] = (), scene: Any = None) -> Source:
        """The style as "glsl", "hlsl" (for Unity) or "godot" source: a str that has `.save(path)`.

        Outlines and effects are refused unless `omit` names them. `scene` gives the sizes of the
        attributes that a shader reads. See docs/export.md.
        """
        from inkcast.exporting import export

        return export(self, language, omit=omit, scene=scene)

    def __reduce__(self) -> tuple[Any, ...]:
        return Style.from_dict, (self.to_dict(),)

    def __deepcopy__(self, memo: Any) -> Style:
        return self

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Style) and self.to_dict() == other.to_dict())

    def __hash__(self) -> int:
        return hash(tuple(layer.name for layer in self.layers))

    def __repr__(self) -> str:
        terms = [repr(layer) for layer in self.layers]
        if self.parts:
            by = "object" if self.parts[0].by == "object" else "material"
            named = {part.label: part.style for part in self.parts if part.by != "default"}
            rest = "".join(f", default={p.style!r}" for p in self.parts if p.by == "default")
            terms.insert(0, f"per_{by}({named!r}{rest})")
        return " + ".join(terms) or "Style()"


def as_style(value: Any) -> Style:
    """`value` if it is a Style. None is the empty one, which leaves each material its own."""
    if isinstance(value, Factory):
        raise TypeError(f"call {value.__name__} to make a layer of it: {value.__name__}()")
    if isinstance(value, list | tuple) and any(isinstance(v, Style | Factory) for v in value):
        raise TypeError(
            f"a {type(value).__name__} is not a style; join layers with +, as in toon() + hull()"
        )
    if not isinstance(value, Style | None):
        advice = (
            "put @ink.shader on it, and call it" if callable(value) else "try ink.styles.toon()"
        )
        raise TypeError(f"{value!r} is not a style; {advice}")
    return value or Style()


def _by_name(by: str, styles: Mapping[Any, Any], default: Any) -> Style:
    parts: dict[str, Part] = {}
    for key, style in styles.items():
        is_material = by == "material" and isinstance(key, Material)
        if not is_material and not isinstance(key, str):
            raise TypeError(f"the keys of per_{by} are names, got {key!r}")
        label = (key.name or "material") if is_material else key
        label = f"{label}{len(parts)}" if label in parts else label
        parts[label] = Part(label, by, as_style(style), key if is_material else None)
    rest = [] if default is None else [Part("default", "default", as_style(default))]
    for part in (*parts.values(), *rest):
        for layer in part.style.layers:
            if layer.role in ("overlay", "effect"):
                raise ValueError(f"{layer.name} covers the whole picture: add it to per_{by}(...)")
    return Style(parts=(*parts.values(), *rest))


def per_material(styles: Mapping[Any, Any], default: Style | None = None) -> Style:
    """A style for each material, by name (`*` is a wildcard) or by the Material itself.

    The first match counts. The rest take `default`, or else their own. Parameters are keyed as
    "hair.edge".
    """
    return _by_name("material", styles, default)


def per_object(styles: Mapping[str, Any], default: Style | None = None) -> Style:
    """Like `per_material`, by the names of a scene's objects."""
    return _by_name("object", styles, default)
