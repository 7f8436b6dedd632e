"""Progress of long work."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import Any, Self, TypeAlias

# None shows a bar once the work has taken a second. A function is given (done, total).
ProgressOption: TypeAlias = bool | Callable[[int, int], object] | None
_QUIET_SECONDS = 1.0


class Progress:
    """Call it with the number of further items finished."""

    def __init__(self, option: ProgressOption, total: int, title: str, done: int = 0) -> None:
        self._option, self._total, self._title, self._done = option, total, title, done
        self._shows_at = time.monotonic() + _QUIET_SECONDS
        self._bar: Any = None

    @property
    def _is_long(self) -> bool:
        return self._done < self._total and time.monotonic() >= self._shows_at

    def __call__(self, count: int = 1) -> None:
        self._done += count
        if callable(self._option):
            self._option(self._done, self._total)
        elif self._bar is not None:
            self._bar.update(count)
        elif self._option or (self._option is None and self._is_long):
            from tqdm import tqdm

            is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
            self._bar = tqdm(
                desc=self._title,
                total=self._total,
                initial=self._done,
                unit=" pictures",
                mininterval=0.1 if is_watched else 10,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.close()
