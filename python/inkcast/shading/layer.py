"""Layers, and the decorators that make a function into a kind of layer."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from inkcast.checks import nearest
from inkcast.shading.params import Param, Value, param

if TYPE_CHECKING:
    from inkcast.shading.style import Style

# In the order drawn, with the arguments that each role's function takes before its parameters.
ROLES = {
    "light": (),  # no function: names the lights of a part of the scene
    "surface": ("s",),  # returns a colour
    "coat": ("s", "under"),  # returns a colour, given the colour so far
    "ink": ("s",),  # returns an outline's Ink
    "overlay": ("frame",),  # draws over the whole picture
    "effect": ("frame",),  # changes the whole picture
}


class Factory:
    """A kind of layer: call it with parameters to get a Style of that one layer."""

    __name__: str

    def __init__(
        self, function: Callable[..., Any], role: str, declared: Mapping[str, Param] | None = None
    ) -> None:
        functools.update_wrapper(self, function)
        self.function, self.role = function, role
        self.declared = dict(self._read_declarations() if declared is None else declared)
        self.__signature__ = inspect.Signature(
            [
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
                for name, default in {
                    **{name: each.default for name, each in self.declared.items()},
                    "name": None,
                }.items()
            ]
        )

    def _read_declarations(self) -> dict[str, Param]:
        leading = ROLES[self.role]
        arguments = list(inspect.signature(self.function).parameters.values())
        example = f"def {self.__name__}({', '.join([*leading, '*', 'edge=0.3'])})"
        if len(arguments) < len(leading):
            raise TypeError(f"{self.__name__} lacks its first argument; write {example}")
        declared = {}
        for argument in arguments[len(leading) :]:
            default = argument.default
            if default is argument.empty or argument.name == "name":
                raise TypeError(
                    f"{self.__name__}'s parameter {argument.name!r} needs a default, and may not "
                    f"be called 'name'; write {example}"
                )
            declaration = default if isinstance(default, Param) else Param(default)
            declared[argument.name] = declaration.named(argument.name)
        return declared

    @property
    def qualified_name(self) -> str | None:
        """Such as "styles.toon", for one of inkcast's own; None for a user's."""
        package, _, module = (self.__module__ or "").partition(".")
        family = module.partition(".")[0]
        is_own = package == "inkcast" and family in ("styles", "outlines", "effects")
        return f"{family}.{self.__name__}" if is_own else None

    @functools.cached_property
    def _defaults(self) -> dict[str, Value]:
        return {k: p.check(p.default, f"{self.__name__}.{k}") for k, p in self.declared.items()}

    def __call__(self, *unnamed: Any, name: str | None = None, **params: Any) -> Style:
        from inkcast.shading.style import Style

        if len(unnamed) > len(self.declared):
            raise TypeError(f"{self.__name__} has only the parameters {list(self.declared)}")
        if name is not None and (not isinstance(name, str) or not name or "." in name):
            raise ValueError(f"a layer's name must be a word with no dot, got {name!r}")
        named = dict(**dict(zip(self.declared, unnamed, strict=False)), **params)
        return Style((Layer(self, name or self.__name__, self._defaults).replace(named),))

    def __add__(self, other: Any) -> Any:
        raise TypeError(f"call {self.__name__} to make a layer of it: {self.__name__}()")

    __radd__ = __add__

    def __reduce__(self) -> str:
        return self.function.__qualname__

    def __repr__(self) -> str:
        return f"<{self.role} layer {self.__name__}{self.__signature__}>"


@dataclass(eq=False)
class Lineage:
    """The graphs traced for a layer and for the copies that `replace` made of it.

    A new call of a shader starts a new one, so it sees what its globals hold then.
    """

    graphs: dict[Hashable, Any] = field(default_factory=dict)
    # What the last scene offered: the sizes of its attributes, which a stored graph needs.
    offers: frozenset[tuple[str, str, int]] | None = None


@dataclass(frozen=True, eq=False)
class Layer:
    """A Factory with a name and checked values."""

    factory: Factory
    name: str
    values: Mapping[str, Value]
    lineage: Lineage = field(default_factory=Lineage)

    @property
    def role(self) -> str:
        return self.factory.role

    @property
    def params(self) -> dict[str, Any]:
        return {name: value.shown for name, value in self.values.items()}

    @functools.cached_property
    def structure(self) -> tuple[Hashable, ...]:
        """Equal for layers that differ at most in their uniform numbers."""
        return self.lineage, self.name, *[value.structure for value in self.values.values()]

    @functools.cached_property
    def numbers(self) -> tuple[float, ...]:
        """The uniform numbers of every parameter, end to end."""
        return tuple([number for value in self.values.values() for number in value.numbers])

    def plain_params(self) -> dict[str, Any]:
        """The values as an overlay or an effect gets them, with colours as linear tuples."""
        for name, value in self.values.items():
            if value.kind in ("number", "color", "vector") and not value.numbers:
                raise ValueError(
                    f"{self.name} covers the whole picture, so its {name} must be one value, "
                    "not a texture or an expression"
                )
        return {k: v.numbers if v.kind == "color" else v.shown for k, v in self.values.items()}

    def replace(self, changes: Mapping[str, Any]) -> Layer:
        values, declared = dict(self.values), self.factory.declared
        for key, value in changes.items():
            if key not in declared:
                raise UnknownParameter(
                    f"{self.factory.__name__} has no parameter {key!r}: {nearest(key, declared)}"
                )
            values[key] = declared[key].check(value, f"{self.name}.{key}")
        return Layer(self.factory, self.name, values, self.lineage)

    def __repr__(self) -> str:
        defaults = self.factory._defaults
        given = {
            key: value.shown
            for key, value in self.values.items()
            if (value.structure, value.numbers) != (defaults[key].structure, defaults[key].numbers)
        }
        if self.name != self.factory.__name__:
            given["name"] = self.name
        return f"{self.factory.__name__}({', '.join(f'{k}={v!r}' for k, v in given.items())})"


class UnknownParameter(TypeError, ValueError):
    """A misspelt or ambiguous parameter: a keyword to a layer, or a key of a sweep."""


def shader(function: Callable[..., Any]) -> Factory:
    """Makes `function(s, *, parameter=default, ...)`, which returns a colour, a surface layer.

    The function runs once, to build a graph; no Python runs per pixel. See docs/shaders.md.
    """
    return Factory(function, "surface")


def layer(role: str) -> Callable[[Callable[..., Any]], Factory]:
    """Like `shader`, for any of ROLES."""
    if role not in ROLES:
        raise ValueError(f"there is no role {role!r}: {nearest(role, ROLES)}")
    return lambda function: Factory(function, role)


@layer("light")
def lit_by(*, lights: Any = param(None, doc="One light or a list.", kind="lights")) -> None:
    """Gives a style lights of its own, in place of the render's: `toon() + lit_by(Sun(...))`."""


lit_by.__module__ = "inkcast.styles"
