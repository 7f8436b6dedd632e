"""What cameras and lights share: named fields that can be replaced, swept and stored."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from inkcast.checks import nearest

_FORMAT_VERSION = 1


class Settings:
    """The base of frozen dataclasses that round-trip through a JSON-safe dict."""

    _types: ClassVar[dict[str, type[Any]]] = {}
    type_name: ClassVar[str]

    def __init_subclass__(cls, name: str | None = None) -> None:
        if name is not None:
            cls.type_name = name
            Settings._types[name] = cls

    def _set(self, **checked: Any) -> None:
        self.__dict__.update(checked)

    def _derived(self) -> dict[str, Any]:
        """Further names that `replace` takes, with their present values."""
        return {}

    def _from_derived(self, **values: Any) -> dict[str, Any]:
        """The fields that give the derived names these values."""
        return {}

    @property
    def params(self) -> dict[str, Any]:
        """Every name that `replace` takes, with its value."""
        return {**self.__dict__, **self._derived()}

    def replace(self, **changes: Any) -> Self:
        """A copy with some of `params` changed."""
        for key in changes.keys() - self.params.keys():
            raise ValueError(f"{self.type_name} has no {key!r}: {nearest(key, self.params)}")
        derived = {key: changes.pop(key) for key in changes.keys() - self.__dict__.keys()}
        changed = type(self)(**{**self.__dict__, **changes})
        if derived:
            return changed.replace(**changed._from_derived(**{**changed._derived(), **derived}))
        return changed

    def to_dict(self) -> dict[str, Any]:
        """JSON-safe values, with a format version."""
        return {"version": _FORMAT_VERSION, "type": self.type_name, **self.__dict__}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`."""
        fields = dict(data)
        version, name = fields.pop("version", None), fields.pop("type", None)
        if version != _FORMAT_VERSION:
            raise ValueError(
                f"this {name} has format version {version}; "
                f"this release of inkcast reads version {_FORMAT_VERSION}"
            )
        types = {key: kind for key, kind in cls._types.items() if issubclass(kind, cls)}
        if name not in types:
            raise ValueError(f"{name!r} is no type of {cls.__name__}: {nearest(name, types)}")
        try:
            made: Self = types[name](**fields)
        except TypeError as error:
            raise ValueError(f"this stored {name} is damaged: {error}") from None
        return made
