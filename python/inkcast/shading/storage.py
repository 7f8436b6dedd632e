"""Styles as JSON-safe dicts. Reading one runs no code from it."""

from __future__ import annotations

import dataclasses
import importlib
import math
from collections.abc import Callable, Mapping
from typing import Any

from inkcast._core import expr as native
from inkcast._core.expr import Expr
from inkcast.checks import nearest
from inkcast.scene.lights import Light
from inkcast.scene.texture import Texture
from inkcast.shading.inputs import INPUTS, Reader
from inkcast.shading.layer import Factory, Layer
from inkcast.shading.params import Param, traced
from inkcast.shading.style import Part, Style
from inkcast.shading.trace import current_trace, tracing

FORMAT_VERSION = 1
_TEXELS = "texels."


class Graph:
    """A stored expression. Called in a shader, it puts itself back with these parameters."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self.data = dict(data)
        self._textures = {
            name: (Texture.from_dict(texture), use)
            for name, (texture, use) in data["textures"].items()
        }
        try:
            self._rows = [(op, list(at), name, k, float(v)) for op, at, name, k, v in data["nodes"]]
            native.from_rows(self._rows, data["outputs"])
        except (TypeError, ValueError) as error:
            raise ValueError(f"this stored shader is damaged: {error!s:.200}") from None

    @classmethod
    def of(cls, build: Callable[[], Any], offers: Any = None) -> Graph:
        with tracing(offers) as trace:
            rows, outputs = native.to_rows(Expr(build()))
        return cls(
            {
                "nodes": [
                    [*row[:4], row[4] if math.isfinite(row[4]) else str(row[4])] for row in rows
                ],
                "outputs": outputs,
                "textures": {k: [t.to_dict(), use] for k, (t, use) in trace.textures.items()},
            }
        )

    def __call__(self, s: Any, under: Any = None, /, **params: Any) -> Expr:
        names = {old: current_trace().texture_name(*known) for old, known in self._textures.items()}
        names |= {_TEXELS + old: _TEXELS + new for old, new in names.items()}
        rows = [
            (op, args, names.get(name, name) if args or "." in name else name, index, value)
            for op, args, name, index, value in self._rows
        ]
        leaves = {f"param.{k}": list(v) for k, v in params.items() if isinstance(v, Expr | tuple)}
        if under is not None:
            leaves["under"] = list(under)
        return native.substitute(native.from_rows(rows, self.data["outputs"]), leaves)

    def __repr__(self) -> str:
        return f"<stored expression of {len(self._rows)} nodes>"


def encode_value(value: Any, offers: Any) -> Any:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, tuple | list):
        return [encode_value(part, offers) for part in value]
    if isinstance(value, Texture):
        return {"texture": value.to_dict()}
    if isinstance(value, Light):
        return {"light": {k: encode_value(v, offers) for k, v in value.to_dict().items()}}
    if hasattr(value, "traced"):
        return {"ramp": value.to_dict()}
    if isinstance(value, Reader):
        return {"reader": dataclasses.asdict(value)}
    if callable(value):
        graph = value if isinstance(value, Graph) else Graph.of(lambda: value(INPUTS), offers)
        return {"graph": graph.data}
    raise TypeError(f"a parameter value of type {type(value).__name__} cannot be stored: {value!r}")


def decode_value(data: Any) -> Any:
    from inkcast.ramp import Ramp

    if isinstance(data, list):
        return tuple(map(decode_value, data))
    if not isinstance(data, dict):
        return data
    ((tag, body),) = data.items()
    readers: dict[str, Callable[[Any], Any]] = {
        "texture": Texture.from_dict,
        "light": Light.from_dict,
        "ramp": Ramp.from_dict,
        "reader": lambda fields: Reader(**fields),
        "graph": Graph,
    }
    return readers[tag](body)


def _shader_to_dict(layer: Layer, offers: Any) -> dict[str, Any]:
    """A user's shader as a graph. Its numbers and colours stay parameters; the rest is built in."""
    if layer.role not in ("surface", "coat"):
        raise TypeError(f"{layer.name} is Python code that is not a shader, so it cannot be stored")
    declared, labels = {}, {}
    for name, value in layer.values.items():
        is_free = bool(value.numbers) and value.kind != "ramp"
        labels[name] = None if is_free else [Expr(number) for number in value.numbers]
        source = layer.factory.declared[name]
        declared[name] = {
            "kind": value.kind if is_free else "fixed",
            **{key: encode_value(getattr(source, key), None) for key in ("range", "doc", "limits")},
        }

    def build() -> Any:
        leading = (INPUTS, Expr.input("under", 3)) if layer.role == "coat" else (INPUTS,)
        values = {k: traced(v, f"param.{k}", labels[k]) for k, v in layer.values.items()}
        return layer.factory.function(*leading, **values)

    return {"role": layer.role, "graph": Graph.of(build, offers).data, "declared": declared}


def _shader_from_dict(data: Mapping[str, Any], name: str, values: Mapping[str, Any]) -> Factory:
    if data["role"] not in ("surface", "coat"):
        raise ValueError(f"a stored shader cannot have the role {data['role']!r}")
    graph = Graph(data["graph"])
    declared = {
        key: Param(values[key], name=key, **{k: decode_value(v) for k, v in fields.items()})
        for key, fields in data["declared"].items()
    }

    def stored(*leading: Any, **params: Any) -> Expr:
        return graph(*leading, **{k: v for k, v in params.items() if declared[k].kind != "fixed"})

    stored.__name__ = name
    return Factory(stored, data["role"], declared)


def builtin_layers() -> dict[str, Factory]:
    """inkcast's own kinds of layer, by names such as "styles.toon"."""
    families = [importlib.import_module(f"inkcast.{f}") for f in ("styles", "outlines", "effects")]
    found = (getattr(family, name) for family in families for name in dir(family))
    return {str(each.qualified_name): each for each in found if isinstance(each, Factory)}


def _layer_to_dict(layer: Layer) -> dict[str, Any]:
    offers = layer.lineage.offers
    return {
        "type": layer.factory.qualified_name or _shader_to_dict(layer, offers),
        "name": layer.name,
        "params": {name: encode_value(value, offers) for name, value in layer.params.items()},
    }


def _layer_from_dict(data: Mapping[str, Any]) -> Layer:
    kind, values = data["type"], {key: decode_value(value) for key, value in data["params"].items()}
    if not isinstance(kind, str):
        return _shader_from_dict(kind, data["name"], values)(name=data["name"]).layers[0]
    known = builtin_layers()
    if kind not in known:
        raise ValueError(f"there is no layer {kind!r}: {nearest(kind, known)}")
    return known[kind](name=data["name"], **values).layers[0]


def style_to_dict(style: Style) -> dict[str, Any]:
    data: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "layers": [_layer_to_dict(layer) for layer in style.layers],
    }
    for part in style.parts:
        if part.material is not None and part.material.name != part.label:
            raise ValueError("to store a per-material style, give each material a name of its own")
        entry = {"label": part.label, "by": part.by, "style": style_to_dict(part.style)}
        data.setdefault("parts", []).append(entry)
    return data


def style_from_dict(data: Mapping[str, Any]) -> Style:
    version = data.get("version") if isinstance(data, Mapping) else None
    if version != FORMAT_VERSION:
        raise ValueError(
            f"this style has format version {version}; "
            f"this release of inkcast reads version {FORMAT_VERSION}"
        )
    try:
        return Style(
            [_layer_from_dict(layer) for layer in data["layers"]],
            [Part(p["label"], p["by"], style_from_dict(p["style"])) for p in data.get("parts", ())],
        )
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError(f"this stored style is damaged: {error!r:.300}") from None
