"""A sweep on disk: a Zarr group that xarray opens, with one chunk for each picture.

Zarr reads an absent chunk as the fill value, which would pass for a picture. So every chunk is
made at the start as an empty file, which no reader can decode, and is replaced whole when its
picture is ready. The chunks themselves are thus the record of what is done, and nothing else has to
survive a kill.
"""

from __future__ import annotations

import fcntl
import json
import math
import os
import shutil
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.rendering.image import allocate
from inkcast.study.axes import Axis
from inkcast.study.extras import require, version_of
from inkcast.study.plan import Plan
from inkcast.study.recipes import Recipes, StoredOrigin
from inkcast.study.sources import PICTURE_DIMS, Source, coordinates, dimension

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkcast.rendering.image import Origin
    from inkcast.study.plan import Cells, Pixels

FORMAT_VERSION = 1
_ARRAY = "image"
# Marks a store that is being made or cleared, and holds nothing worth keeping.
_UNMADE = ".inkcast-unmade"
_DRAFT = ".draft-"
_FAILURES = "failures.json"
_RECIPES = "recipes.json"
# The fingerprint of a store that `Sweep.save` wrote.
COPY = "a copy"
WAY_OUT = (
    "Name another, or replace it with overwrite=True (--out or --overwrite on the command line)"
)
_CODEC = {"level": 1, "checksum": True}


def _header(path: Path) -> dict[str, Any] | None:
    """What a store says of itself, or None if the folder is no sweep's."""
    try:
        header: dict[str, Any] = json.loads((path / "zarr.json").read_bytes())["attributes"][
            "inkcast"
        ]
        version = header["version"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if version != FORMAT_VERSION:
        raise ValueError(
            f"{path} has store format version {version}; "
            f"this release of inkcast reads version {FORMAT_VERSION}"
        )
    return None if (path / _UNMADE).exists() else header


def _axis_from(data: dict[str, Any]) -> Axis:
    columns = dict(data["columns"])
    axis = Axis(list(columns), list(zip(*columns.values(), strict=True)), data["names"])
    axis.columns = columns
    return axis


def _chunk_name(cell: int, shape: Sequence[int]) -> str:
    places = ["0.0.0"]
    for length in reversed(shape):
        cell, row = divmod(cell, length)
        places.append(str(row))
    return ".".join(["c", *reversed(places)])


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps a second run out of a folder. The lock goes with the process, however that ends."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FileExistsError(f"another run is writing to {folder}") from None
        except OSError:
            pass  # Some cluster file systems have no locks. Chunks are replaced whole anyway.
        yield
    finally:
        os.close(handle)


def holds(path: Path, fingerprint: str, overwrite: bool) -> bool:
    """Whether a folder holds this sweep. It raises if making one there would lose something."""
    header = _header(path)
    if header is None:
        if any(path.iterdir()) and not (path / _UNMADE).exists():
            raise FileExistsError(
                f"{path} holds other files, and is no inkcast store; name another"
            )
        return False
    if header["fingerprint"] != fingerprint and not overwrite:
        reason = (
            "pictures from Sweep.save, which no sweep can resume; ink.open_sweep reads them"
            if header["fingerprint"] == COPY
            else "a different sweep: its styles, axes, models or options differ, or it is from "
            "another release"
        )
        raise FileExistsError(f"{path} holds {reason}. {WAY_OUT}")
    return bool(header["fingerprint"] == fingerprint)


def create(
    path: Path,
    axes: list[Axis],
    picture_shape: Sequence[int],
    fingerprint: str,
    recipes: Recipes | None,
) -> None:
    """Makes an empty store in a folder that `holds` has passed."""
    import xarray

    zarr = require("zarr", "store")
    (path / _UNMADE).touch()
    (path / "zarr.json").unlink(missing_ok=True)
    for old in path.iterdir():
        if (old / "zarr.json").exists() or old.name == _ARRAY:
            shutil.rmtree(old)
    shape, dims = tuple(map(len, axes)), [dimension(axis.name) for axis in axes]
    header = {
        "version": FORMAT_VERSION,
        "release": version_of("inkcast"),
        "fingerprint": fingerprint,
        "picture_shape": list(picture_shape),
        "axes": [{"columns": list(axis.columns.items()), "names": axis.names} for axis in axes],
    }
    labels = coordinates(axes) | {"done": (dims, np.zeros(shape, bool))}
    dataset = xarray.Dataset(coords=labels, attrs={"inkcast": header})
    (path / _ARRAY).mkdir()
    for cell in range(math.prod(shape)):
        os.close(os.open(f"{path}/{_ARRAY}/{_chunk_name(cell, shape)}", os.O_CREAT, 0o666))
    with warnings.catch_warnings():
        # Zarr warns of the marker, and that consolidated metadata, which xarray asks for, is new.
        warnings.simplefilter("ignore")
        dataset.to_zarr(path, mode="a", consolidated=False, zarr_format=3)
        zarr.open_group(path).create_array(
            _ARRAY,
            shape=(*shape, *picture_shape),
            chunks=(*[1] * len(shape), *picture_shape),
            dtype="uint8",
            dimension_names=[*dims, *PICTURE_DIMS],
            compressors=zarr.codecs.ZstdCodec(**_CODEC),
            chunk_key_encoding={"name": "default", "separator": "."},
        )
        zarr.consolidate_metadata(path)
    if recipes is not None:
        (path / _ARRAY / _RECIPES).write_text(json.dumps(recipes))
    # Listed in the order of the disk, which would make equal stores differ.
    root = path / "zarr.json"
    root.write_text(json.dumps(json.loads(root.read_bytes()), indent=1, sort_keys=True))
    (path / _UNMADE).unlink()


class Store(Source):
    """The pictures of a store, each read when it is asked for."""

    def __init__(self, path: str | os.PathLike[str], plan: Plan | None = None) -> None:
        self.path = Path(path).expanduser().absolute()
        header = _header(self.path)
        if header is None:
            raise FileNotFoundError(f"there is no inkcast store at {path}")
        axes = [_axis_from(each) for each in header["axes"]] if plan is None else plan.axes
        super().__init__(axes, header["picture_shape"], plan)
        self.fingerprint: str = header["fingerprint"]
        self._codec = require("numcodecs", "store").Zstd(**_CODEC)
        # Held open, so that a task left over from an old run cannot touch what replaced its store.
        self._folder = os.open(self.path / _ARRAY, os.O_RDONLY)
        self._scratch: Pixels = np.empty(0, np.uint8)
        self.failures = json.loads(self._read(_FAILURES) or "{}")

    def __del__(self) -> None:
        if hasattr(self, "_folder"):
            os.close(self._folder)

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.path, self._plan)

    def _open(self, name: str, flags: int) -> int:
        return os.open(name, flags, 0o666, dir_fd=self._folder)

    def _read(self, name: str) -> bytes:
        with suppress(FileNotFoundError), open(name, "rb", 0, opener=self._open) as file:
            return file.read()
        return b""

    def _write(self, name: str, data: bytes) -> None:
        draft = _DRAFT + os.urandom(8).hex()
        try:
            with open(draft, "wb", opener=self._open) as file:
                file.write(data)
            os.replace(draft, name, src_dir_fd=self._folder, dst_dir_fd=self._folder)
        except OSError as error:
            with suppress(OSError):
                os.unlink(draft, dir_fd=self._folder)
            advice = "what is finished is kept, and the same command resumes"
            raise OSError(f"cannot write to {self.path}: {error.strerror}; {advice}") from None

    def _has(self, cell: int) -> bool:
        with suppress(FileNotFoundError):
            return os.stat(_chunk_name(cell, self.shape), dir_fd=self._folder).st_size > 0
        return False

    def done(self, cells: Cells) -> NDArray[np.bool_]:
        done = np.array([self._has(cell) for cell in cells.tolist()], bool)
        if not done.all():
            self._check_current()
        return done

    def _check_current(self) -> None:
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(self._folder), os.stat(self.path / _ARRAY)):
                return
        raise ValueError(
            f"{self.path} has been overwritten, moved or removed since this Sweep was made; "
            "ink.open_sweep reads what is there now"
        )

    @cached_property
    def recipes(self) -> Recipes | None:
        found: Recipes | None = json.loads(self._read(_RECIPES) or "null")
        return found

    def origin(self, cell: int, pixels: Pixels) -> Origin | None:
        if self.has_plan or self.recipes is None:
            return super().origin(cell, pixels)
        return StoredOrigin(self.recipes, self.shape, cell, pixels)

    def _picture(self, cell: int) -> Pixels:
        name = _chunk_name(cell, self.shape)
        if not (encoded := self._read(name)):
            self._check_current()
            raise ValueError(
                f"the cell {name[2:-6]} of {self.path} has no picture: the sweep is unfinished, "
                "its model is among its .failures, or its file was deleted"
            )
        pixels = np.empty(self.picture_shape, np.uint8)
        try:
            self._codec.decode(encoded, pixels)
        except (RuntimeError, ValueError):
            damaged = self.path / _ARRAY / name
            raise ValueError(f"{damaged} is damaged; delete it, and run the sweep again") from None
        return pixels

    def pictures(self, cells: Cells) -> Iterator[tuple[int, Pixels]]:
        return ((cell, self._picture(cell)) for cell in cells.tolist())

    def data(self) -> Any:
        import xarray

        from inkcast.study.lazy import lazy_pictures

        self._check_current()
        labelled = xarray.open_zarr(self.path, chunks=None)[_ARRAY]
        # Zarr would read a deleted chunk as a blank picture, and `done` from whatever comes later.
        labelled["done"].load()
        return labelled.copy(data=lazy_pictures(self))

    def scratch(self, count: int) -> Pixels:
        """Room for pictures on their way in. Fresh pages would cost more than drawing on them."""
        if len(self._scratch) < count:
            self._scratch = allocate((count, *self.picture_shape))
        return self._scratch[:count]

    def encode(
        self, pictures: Sequence[Pixels] | Pixels, threads: ThreadPoolExecutor
    ) -> list[bytes]:
        """The chunk of each picture."""
        return list(threads.map(self._codec.encode, pictures))

    def put(self, cell: int, chunk: bytes) -> None:
        self._write(_chunk_name(cell, self.shape), chunk)

    def model_digest(self, scene: int) -> str:
        """The digest of what the cells of one scene were drawn from, or "" before the first."""
        return self._read(f"scene-{scene}.sha256").decode()

    def record_model(self, scene: int, digest: str) -> None:
        self._write(f"scene-{scene}.sha256", digest.encode())

    def finish(self, failures: dict[str, str]) -> None:
        """Notes which cells are done, for other programs, and why the rest are not."""
        zarr = require("zarr", "store")
        self.failures = dict(sorted(failures.items()))
        self._write(_FAILURES, json.dumps(self.failures, indent=1).encode())
        done = self.done(np.arange(math.prod(self.shape))).reshape(self.shape)
        zarr.open_array(self.path / "done", mode="r+")[...] = done
        for draft in [*self.path.glob(f"{_ARRAY}/{_DRAFT}*"), *self.path.glob("done/**/*.partial")]:
            draft.unlink(missing_ok=True)
