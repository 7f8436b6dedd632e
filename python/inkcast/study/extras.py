"""Packages that only some features need."""

from __future__ import annotations

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    """Imports a module, or says which extra provides it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {error.name}, from inkcast's extra {extra!r}: "
            f'in the source folder, run pip install ".[{extra}]"',
            name=error.name,
        ) from None


def version_of(package: str) -> str | None:
    """The installed version of a package, if it is installed."""
    from importlib import metadata

    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
