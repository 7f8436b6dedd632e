"""What the effects share."""

from __future__ import annotations

from typing import Any

from inkcast.shading.params import param


def setting(
    default: float, range: tuple[float, float], doc: str, limits: tuple[float, float]
) -> Any:
    """Declares a number that holds for the whole picture, so it cannot be a texture."""
    return param(default, range, doc, kind="setting", limits=limits)
