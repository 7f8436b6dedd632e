"""Reads models in a child process, so that one that crashes or hangs a reader stops no study."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import warnings
import weakref
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

from inkcast.io.load import load
from inkcast.scene.scene import Scene
from inkcast.study.digest import digest

_LEAST_SECONDS = 60
_BYTES_A_SECOND = 100_000
_SERVE = "import sys; sys.path[:] = sys.argv[2:]; import inkcast.study.reader as r; r.serve()"


def serve() -> None:
    """The child: answers requests until its parent closes the connection or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = Connection(int(sys.argv[1]))
    try:
        while True:
            path, options = parent.recv()
            answer: Any
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                try:
                    scene = load(path, **options)
                    # The digest decodes every texture, so a bad one fails here too.
                    answer = (scene, digest(scene), [str(each.message) for each in caught])
                except Exception as error:
                    answer = str(error) or repr(error)
            parent.send(answer)
    except (EOFError, ConnectionError):
        pass


def _stop(child: subprocess.Popen[bytes], connection: Connection[Any, Any]) -> None:
    connection.close()
    child.kill()
    child.wait()


def _local(message: str, path: Path) -> str:
    """A message that can be published: it names files, and not where they lie."""
    return message.replace(f"{path.parent}{os.sep}", "")


class Reader:
    """Stands in for `load`. Whatever goes wrong with a model is a ValueError."""

    def __init__(self) -> None:
        self.digest = ""  # of the last scene read, with its textures and materials
        self.notes: list[str] = []  # its warnings
        self._close: Any = None
        self._failure: tuple[Any, str] = (None, "")

    def __reduce__(self) -> tuple[Any, ...]:
        return Reader, ()

    def _start(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-c", _SERVE, str(theirs.fileno()), *map(str, sys.path)],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            )
        self._close = weakref.finalize(self, _stop, self._child, self._connection)

    def close(self) -> None:
        """Ends the child. The next model starts another."""
        if self._close is not None:
            self._close()
            self._close = None

    def __call__(self, path: Path, **options: Any) -> Scene:
        # Each of a model's cameras asks for it, and one that hangs should be waited for once.
        if self._failure[0] != (path, options):
            try:
                return self._ask(path, options)
            except ValueError as error:
                self._failure = ((path, options), str(error))
        raise ValueError(self._failure[1])

    def _ask(self, path: Path, options: dict[str, Any]) -> Scene:
        if self._close is None or self._child.poll() is not None:
            self.close()
            self._start()
        seconds = _LEAST_SECONDS + (path.stat().st_size if path.exists() else 0) / _BYTES_A_SECOND
        answer = None
        try:
            self._connection.send((path, options))
            if not self._connection.poll(seconds):
                raise ValueError(f"cannot load {path.name}: not read after {seconds:.0f} s")
            answer = self._connection.recv()
        except (EOFError, ConnectionError):
            code = self._child.wait()
            cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            raise ValueError(f"cannot load {path.name}: it crashed its reader ({cause})") from None
        finally:
            if answer is None:
                self.close()  # a late answer must not pass for the next model's
        if isinstance(answer, str):
            raise ValueError(_local(answer, path))
        scene: Scene = answer[0]
        self.digest, self.notes = answer[1], [_local(note, path) for note in answer[2]]
        return scene
