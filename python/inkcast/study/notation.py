"""Styles as text, such as `toon(bands=3) + hull(width=2)`, and as saved files.

The text looks like Python, but it is only parsed: it may hold inkcast's layers, ramps, textures,
lights and literal values, and nothing in it is run.
"""

from __future__ import annotations

import ast
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from inkcast.checks import nearest
from inkcast.color import is_color, srgb
from inkcast.io.images import read_metadata
from inkcast.ramp import Ramp
from inkcast.rendering.image import RECIPE_KEY, RECIPE_VERSION
from inkcast.scene.camera import Camera
from inkcast.scene.lights import Ambient, Light, PointLight, SpotLight, Sun
from inkcast.scene.texture import Texture
from inkcast.shading.layer import Factory
from inkcast.shading.storage import builtin_layers
from inkcast.shading.style import Style, per_material, per_object

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".exr", ".tga", ".bmp")
STYLE_SUFFIXES = (".json", ".png", ".exr")
_MAX_TEXT = 100_000
_WORDS = {"true": True, "false": False, "none": None}


def load_recipe(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The arguments with which a saved PNG or EXR was rendered: `ink.render(scene, **recipe)`."""
    if recipe := read_recipe(path):
        return recipe
    raise ValueError(
        f"{path} carries no recipe. A render or a sweep's cell has one, as PNG or EXR; a sheet has "
        "none, nor has a cell of a reopened store that keeps no recipes (see docs/scaling.md)"
    )


def read_recipe(path: str | os.PathLike[str], *, with_style: bool = True) -> dict[str, Any]:
    """A picture's recipe, which is empty if it has none."""
    text = read_metadata(Path(path).expanduser()).get(RECIPE_KEY)
    if text is None:
        return {}
    try:
        data = json.loads(text)
        if data["version"] != RECIPE_VERSION:
            raise ValueError(
                f"{path} has recipe version {data['version']}; "
                f"this release of inkcast reads version {RECIPE_VERSION}"
            )
        style = data["style"] if with_style else None
        if isinstance(style, str):
            raise ValueError(f"the style of {path}, {style}, held Python code, and was not saved")
        return {
            "style": style and Style.from_dict(style),
            "camera": Camera.from_dict(data["camera"]),
            "lights": [Light.from_dict(light) for light in data["lights"]],
            **{key: data[key] for key in ("size", "samples", "shadows", "background")},
        }
    except (KeyError, TypeError, json.JSONDecodeError) as error:
        raise ValueError(f"the recipe in {path} is damaged: {error!r}") from None


def load_style(path: str | os.PathLike[str]) -> Style:
    """The style of a saved picture, or of a JSON file of `style.to_dict()`. It runs no code."""
    if Path(path).suffix.lower() != ".json":
        return load_recipe(path)["style"] or Style()
    try:
        return Style.from_dict(json.loads(Path(path).expanduser().read_bytes()))
    except json.JSONDecodeError as error:
        raise ValueError(f"{path} is not JSON: {error}") from None


def _callables() -> dict[str, Callable[..., Any]]:
    layers = builtin_layers()
    makers = ("bands", "from_unity", "from_array", "from_image", "from_colormap")
    cameras = ("look_at", "orbit", "from_opencv", "from_opengl")
    plain: Any = (
        per_material,
        per_object,
        Ramp,
        Texture,
        srgb,
        Sun,
        PointLight,
        SpotLight,
        Ambient,
    )
    return {
        **{name.partition(".")[2]: layer for name, layer in layers.items()},
        **{each.__name__: each for each in plain},
        **{f"Ramp.{name}": getattr(Ramp, name) for name in makers},
        **{f"Camera.{name}": getattr(Camera, name) for name in cameras},
    }


class Notation:
    """Reads text whose files lie relative to `folder`. `files` lists those that it named."""

    def __init__(self, folder: Path = Path()) -> None:
        self.folder = folder
        self.files: list[Path] = []
        self._known = _callables()

    def file(self, name: str) -> Path:
        """The file that the text means, with either kind of slash."""
        path = self.folder / Path(name.replace("\\", "/")).expanduser()
        if not path.is_file():
            raise FileNotFoundError(f"there is no file {name!r} in {self.folder.absolute()}")
        self.files.append(path)
        return path

    def _literal(self, value: Any) -> Any:
        is_image = isinstance(value, str) and value.lower().endswith(IMAGE_SUFFIXES)
        return Texture(self.file(value)) if is_image else value

    def _callable(self, node: ast.expr) -> Callable[..., Any]:
        name = ast.unparse(node).removeprefix("ink.")
        family, _, rest = name.partition(".")
        name = rest if family in ("styles", "outlines", "effects") else name
        if name not in self._known:
            raise ValueError(f"there is no layer {name!r}: {nearest(name, self._known)}")
        return self._known[name]

    def _evaluate(self, node: ast.expr | None) -> Any:
        match node:
            case ast.Constant(value):
                return self._literal(value)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return -number
            case ast.Tuple(parts) | ast.List(parts):
                return tuple(map(self._evaluate, parts))
            case ast.Dict(keys, values):
                return dict(
                    zip(map(self._evaluate, keys), map(self._evaluate, values), strict=True)
                )
            case ast.Name(word) if word.lower() in _WORDS:
                return _WORDS[word.lower()]
            case ast.Name(word) if word not in self._known and is_color(word):
                raise ValueError(f'a colour needs quotes: write "{word}", as in color="{word}"')
            case ast.Name() | ast.Attribute() if isinstance(layer := self._callable(node), Factory):
                return layer()
            case ast.Call(function, arguments, keywords) if all(each.arg for each in keywords):
                named = {str(each.arg): self._evaluate(each.value) for each in keywords}
                return self._callable(function)(*map(self._evaluate, arguments), **named)
            case ast.BinOp(left, ast.Add(), right):
                return self._as_style(left) + self._as_style(right)
        raise ValueError(f"{ast.unparse(node) if node else '**'} is no layer and no plain value")

    def _as_style(self, node: ast.expr) -> Style:
        style = self._evaluate(node)
        if not isinstance(style, Style):
            raise ValueError(f"{ast.unparse(node)} is no style; write one such as toon(bands=3)")
        return style

    def _parse(self, text: str) -> ast.expr:
        if len(text) > _MAX_TEXT:
            raise ValueError(f"the text has {len(text):,} characters; the limit is {_MAX_TEXT:,}")
        try:
            return ast.parse(f"({text}\n)", mode="eval").body
        except (SyntaxError, RecursionError, MemoryError) as error:
            example = "toon(bands=3, color='#e4572e') + hull(width=2)"
            reason = getattr(error, "msg", "it is nested too deeply")
            raise ValueError(
                f"cannot read {text[:200]!r}: {reason}. An example: {example}"
            ) from None

    def style(self, text: str) -> Style:
        """A style from its text, or from the name of a file that holds one."""
        if not isinstance(text, str):
            raise ValueError(f'a style is text such as "toon(bands=3) + hull()", got {text!r}')
        if text.strip().lower().endswith(STYLE_SUFFIXES):
            return load_style(self.file(text.strip()))
        return self._as_style(self._parse(text))

    def typed(self, text: str) -> Any:
        """A value typed with no quotes: a number, a tuple, a flag, or else what `value` takes."""
        text = text.strip()
        try:
            return _WORDS[text.lower()] if text.lower() in _WORDS else ast.literal_eval(text)
        except (ValueError, SyntaxError):
            return self.value(text)

    def value(self, given: Any) -> Any:
        """A parameter's value. A call makes an object, and an image's name makes a Texture."""
        if isinstance(given, list):
            return tuple(map(self.value, given))
        if isinstance(given, str) and given.rstrip().endswith(")"):
            return self._evaluate(self._parse(given))
        return self._literal(given)


def value_source(value: Any) -> str:
    """Python for a value. It raises LookupError at one, such as a texture, that has no text."""
    if isinstance(value, Ramp) and value.table is None:
        stops = list(zip(value.positions, value.colors, strict=True))
        softness = f", softness={value.softness!r}" if value.softness else ""
        return f"ink.Ramp({stops!r}, {value.interpolation!r}{softness})"
    if isinstance(value, Light):
        fields = {k: v for k, v in vars(value).items() if v != getattr(type(value), k, ...)}
        return _call(f"ink.{type(value).__name__}", fields)
    if isinstance(value, Camera):
        maker = {"opencv": "from_opencv", "opengl": "from_opengl"}.get(value.type_name)
        fields = {k: v for k, v in vars(value).items() if v != getattr(type(value), k, ...)}
        return _call(f"ink.Camera.{maker or value.type_name}", fields)
    if isinstance(value, tuple | list):
        parts = ", ".join(map(value_source, value))
        return f"({parts}{',' * (len(value) == 1)})" if isinstance(value, tuple) else f"[{parts}]"
    if value is None or isinstance(value, bool | int | float | str):
        return repr(value)
    raise LookupError(value)


def _call(function: str, arguments: Mapping[str, Any]) -> str:
    listing = ", ".join(f"{key}={value_source(value)}" for key, value in arguments.items())
    return f"{function}({listing})"


def style_source(style: Style) -> str:
    """Python that makes a style. It raises LookupError if only the object can stand for it."""
    if style.parts or not style.layers:
        raise LookupError(style)
    terms = []
    for layer in style.layers:
        factory, defaults = layer.factory, layer.factory().layers[0].values
        given = {k: v.shown for k, v in layer.values.items() if v[1:] != defaults[k][1:]}
        given |= {k: v.shown for k, v in layer.values.items() if v.kind == "lights"}
        if layer.name != factory.__name__:
            given["name"] = layer.name
        name = f"ink.{factory.qualified_name}" if factory.qualified_name else factory.__name__
        terms.append(_call(name, given))
    return " + ".join(terms)
