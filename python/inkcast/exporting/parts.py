"""The pieces of source that every target has."""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

from inkcast.exporting.body import Body
from inkcast.exporting.interface import Input, Sampler
from inkcast.exporting.language import literal, type_of

_SIGNS = str.maketrans({"·": ".", "−": "-", "×": "x", "≥": ">=", "≤": "<=", "\\": "|"})
# Inputs that an engine may leave at one value, with that value.
_DEFAULTS = {"albedo": 0.8, "ambient": 0.15, "emission": 0, "occlusion": 1, "scene.radius": 1}
_UNIFORM_GROUPS = ("camera", "object", "scene", "resolution", "has_attribute", "has_map")


def comment(text: str, indent: str = "") -> list[str]:
    """Any text as lines of comment. Nothing in it can end, extend or nest in one."""
    plain = (
        unicodedata.normalize("NFKD", text.translate(_SIGNS)).encode("ascii", "replace").decode()
    )
    plain = "".join(letter if letter.isprintable() else " " for letter in plain)
    for risky in ("/*", "*/", "?/"):  # "??/" is a backslash to a C preprocessor.
        plain = plain.replace(risky, " ".join(risky))
    return [f"{indent}// {line}" for line in textwrap.wrap(plain, 96 - len(indent))]


def is_uniform(given: Input) -> bool:
    """Whether one value can serve a whole mesh."""
    return given.key in _DEFAULTS or given.key.partition(".")[0] in _UNIFORM_GROUPS


def default_of(given: Input) -> str:
    return literal([_DEFAULTS.get(given.key, 0)] * given.size)


def file_ending(sampler: Sampler) -> str:
    """What follows the source's own stem, so that two exports can share a folder."""
    return f"_{sampler.name}" + (".png" if sampler.texture.pixels.dtype == "uint8" else ".exr")


def sampling(sampler: Sampler) -> str:
    """How an engine should import a texture."""
    texture = sampler.texture
    space = "sRGB" if sampler.srgb and texture.pixels.dtype == "uint8" else "linear"
    wrap = " and ".join(dict.fromkeys(texture.wrap))
    return f"*{file_ending(sampler)}: {space} values, {texture.filter} filter, mipmaps, {wrap}."


def signature(start: str, arguments: Iterable[tuple[str, str]]) -> list[str]:
    """The head of a function, from each argument's declaration and description."""
    lines = [f"{start}("]
    listed = list(arguments)
    for k, (declaration, doc) in enumerate(listed, 1):
        lines += [*comment(doc, "    "), f"    {declaration}{',' * (k < len(listed))}"]
    return [*lines, ") {"]


def declared(inputs: Iterable[Input]) -> list[tuple[str, str]]:
    return [(f"{type_of(each.size)} {each.name}", each.doc) for each in inputs]


def function(name: str, arguments: Iterable[tuple[str, str]], body: Body) -> list[str]:
    """The helpers, and then the function that gives the colour."""
    return [
        *(line for code in body.helpers.values() for line in (code, "")),
        *comment("Returns the colour in linear light. Vectors are unit and in world space."),
        *signature(f"vec3 {name}", arguments),
        *(f"    {line}" for line in body.lines),
        "}",
    ]


def call(name: str, arguments: Sequence[str]) -> str:
    """A call for a statement at one level of indentation."""
    text = f"{name}({', '.join(arguments)})"
    return (
        text if len(text) < 60 else f"{name}(" + ",".join(f"\n        {a}" for a in arguments) + ")"
    )
