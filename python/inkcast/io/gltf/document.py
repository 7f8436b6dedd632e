"""A glTF file's JSON and binary data: everything up to accessors, with no meaning attached."""

from __future__ import annotations

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from inkcast._core import io as native
from inkcast.io.source import Source, text_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

Json: TypeAlias = dict[str, Any]

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_COLUMNS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")

# The finer points of physically based materials change nothing that a style reads.
_PBR = (
    *("anisotropy", "clearcoat", "diffuse_transmission", "dispersion", "ior", "iridescence"),
    *("sheen", "specular", "transmission", "variants", "volume"),
)
_KNOWN_EXTENSIONS = {
    *_MESHOPT,
    *(f"KHR_materials_{name}" for name in _PBR),
    *("KHR_materials_emissive_strength", "KHR_materials_pbrSpecularGlossiness"),
    *("KHR_materials_unlit", "KHR_draco_mesh_compression", "KHR_mesh_quantization"),
    *("KHR_lights_punctual", "KHR_node_visibility", "KHR_texture_transform"),
    *("EXT_mesh_gpu_instancing", "EXT_texture_webp"),
    *("VRM", "VRMC_vrm", "VRMC_materials_mtoon", "VRMC_springBone", "VRMC_node_constraint"),
}


@contextmanager
def within(place: str) -> Iterator[None]:
    """Names the place in the JSON where something is missing, or of the wrong kind or size."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{place}: {error} is missing or unknown") from None
    except (ValueError, TypeError, IndexError, AttributeError, ArithmeticError) as error:
        raise ValueError(f"{place}: {error}") from None


def extension(owner: Json, name: str) -> Json | None:
    """An object's extension of this name, if it has it."""
    found: Json | None = (owner.get("extensions") or {}).get(name)
    return found


def whole(value: Any, name: str) -> int:
    """A count, an offset or an index."""
    if not isinstance(value, int | float) or not 0 <= value < 2**53 or value != int(value):
        raise ValueError(f"{name} must be a whole number from 0 up, got {value!r}")
    return int(value)


def pick(items: Any, index: Any, name: str) -> Any:
    """`items[index]`, for an index from the file."""
    if whole(index, f"an index into {name}") >= len(items):
        raise ValueError(f"{name}[{index}] does not exist: there are {len(items)}")
    return items[int(index)]


def to_numbers(values: NDArray[Any], accessor: Json) -> NDArray[Any]:
    """Stored values as what they stand for: normalised integers become floats."""
    if accessor.get("normalized") and values.dtype.kind in "iu":
        return np.asarray(np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1))
    return values


def _split_glb(data: NDArray[np.uint8]) -> tuple[bytes, NDArray[np.uint8] | None]:
    if len(data) < 20:
        raise ValueError(f"byte {len(data)}: the file is cut short in its header")
    version, length = struct.unpack_from("<II", data.data, 4)
    if version != 2:
        raise ValueError(f"it is glTF version {version}; only version 2 is read")
    if length > len(data):
        raise ValueError(f"byte {len(data)}: the file is cut short of its {length} bytes")
    chunks: dict[bytes, NDArray[np.uint8]] = {}
    start = 12
    while start + 8 <= length and len(chunks) < 2:
        size, kind = struct.unpack_from("<I4s", data.data, start)
        if start + 8 + size > len(data):
            raise ValueError(f"byte {start}: a chunk of {size} bytes runs past the end of the file")
        chunks[kind] = data[start + 8 : start + 8 + size]
        start += 8 + size
    if b"JSON" not in chunks:
        raise ValueError("byte 12: there is no JSON chunk")
    return chunks[b"JSON"].tobytes().rstrip(b"\0"), chunks.get(b"BIN\0")


def decode_data_uri(uri: str) -> bytes:
    """The bytes of a `data:` URI."""
    header, _, payload = uri.partition(",")
    return base64.b64decode(payload) if header.endswith(";base64") else unquote_to_bytes(payload)


class Document:
    """Reads buffers, views and accessors when they are first asked for, and checks their ranges."""

    def __init__(self, source: Source) -> None:
        self.source = source
        data = source.read()
        is_binary = data[:4].tobytes() == b"glTF"
        text, self._chunk = _split_glb(data) if is_binary else (data.tobytes(), None)
        self._size = len(data)
        self._buffers: dict[int, NDArray[np.uint8]] = {}
        self._views: dict[int, NDArray[np.uint8]] = {}
        self._accessors: dict[int, NDArray[Any]] = {}
        try:
            self.json: Json = json.loads(text_of(text))
        except json.JSONDecodeError as error:
            problem = "UTF-16 text; save it as UTF-8" if b"\0" in text[:4] else error.msg
            raise ValueError(
                f"line {error.lineno}, column {error.colno}: not glTF's JSON ({problem})"
            ) from None
        except RecursionError:
            raise ValueError("its JSON is nested too deeply") from None
        with within("the top level"):
            version = str(self.json["asset"].get("version", "2.0"))
            unknown = sorted(set(self.json.get("extensionsRequired", ())) - _KNOWN_EXTENSIONS)
        if version.partition(".")[0] != "2":
            raise ValueError(f"it is glTF version {version}; only version 2 is read")
        if unknown:
            names = ", ".join(map(str, unknown))
            raise ValueError(f"it requires the extension {names}, which is not supported")

    def all(self, kind: str) -> list[Json]:
        """One of the top-level lists."""
        items = self.json.get(kind) or []
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise ValueError(f"{kind} must be a list of objects")
        return items

    def get(self, kind: str, index: Any) -> Json:
        """An item of one of the top-level lists."""
        item: Json = pick(self.json.get(kind) or [], index, kind)
        return item

    def _buffer(self, index: Any) -> NDArray[np.uint8]:
        buffer = self.get("buffers", index)
        if index not in self._buffers:
            with within(f"buffers[{index}]"):
                self._buffers[index] = self._read_buffer(buffer)
        return self._buffers[index]

    def _read_buffer(self, buffer: Json) -> NDArray[np.uint8]:
        uri = buffer.get("uri")
        if uri is None:
            if self._chunk is None:
                raise ValueError("it has no uri, and the file has no binary chunk")
            return self._chunk
        if uri.startswith("data:"):
            return np.frombuffer(decode_data_uri(uri), np.uint8)
        path = self.source.find(f"./{unquote(uri)}") or self.source.find(f"./{uri}")
        if path is None:
            where = "is not fetched from the network" if "://" in uri else "was not found"
            raise ValueError(f"'{uri}' {where}; it must be beside the model")
        # Any file at all would pass for vertices, so a model may not name one that is not its own.
        if ".." in path.relative_to(self.source.path.parent).parts and path.suffix != ".bin":
            raise ValueError(f"'{uri}' is outside the model's folder, and is not a .bin file")
        data = np.fromfile(path, np.uint8)
        self._size += len(data)
        return data

    def view(self, index: Any) -> NDArray[np.uint8]:
        """The bytes of a buffer view, decompressed."""
        view = self.get("bufferViews", index)
        if index not in self._views:
            with within(f"bufferViews[{index}]"):
                packed = extension(view, _MESHOPT[0]) or extension(view, _MESHOPT[1])
                data = self._bytes_of(packed or view)
                if packed:
                    count, stride = (whole(packed[key], key) for key in ("count", "byteStride"))
                    modes = str(packed["mode"]), str(packed.get("filter", "NONE"))
                    data = native.decode_meshopt(data, count, stride, *modes)
                    self._size += len(data)
                self._views[index] = data
        return self._views[index]

    def _bytes_of(self, view: Json) -> NDArray[np.uint8]:
        buffer = self._buffer(view["buffer"])
        start = whole(view.get("byteOffset", 0), "byteOffset")
        end = start + whole(view["byteLength"], "byteLength")
        if end > len(buffer):
            raise ValueError(
                f"it ends at byte {end}, but buffers[{view['buffer']}] stops at {len(buffer)}"
            )
        return buffer[start:end]

    def _rows(self, owner: Json, count: int, columns: int, component: Any) -> NDArray[Any]:
        data = self.view(owner["bufferView"])
        dtype = np.dtype(_COMPONENTS[component])
        start = whole(owner.get("byteOffset", 0), "byteOffset")
        width = columns * dtype.itemsize
        stride = self.get("bufferViews", owner["bufferView"]).get("byteStride") or width
        if whole(stride, "byteStride") < width:
            raise ValueError(f"its rows of {width} bytes overlap at a stride of {stride}")
        if start + (count - 1) * stride + width > len(data):
            raise ValueError(f"its {count} rows run past bufferViews[{owner['bufferView']}]")
        return np.ndarray((count, columns), dtype, data, start, (int(stride), dtype.itemsize))

    def accessor(self, index: Any, *columns: int) -> NDArray[Any]:
        """An accessor's rows, which must be one of `columns` wide if any are given."""
        accessor = self.get("accessors", index)
        with within(f"accessors[{index}]"):
            if index not in self._accessors:
                self._accessors[index] = to_numbers(self._read_accessor(accessor), accessor)
            values = self._accessors[index]
            if columns and values.shape[1] not in columns:
                raise ValueError(f"it is {accessor['type']}, where {columns[0]} numbers are needed")
        return values

    def _read_accessor(self, accessor: Json) -> NDArray[Any]:
        count, columns = whole(accessor["count"], "count"), _COLUMNS[accessor["type"]]
        component = accessor["componentType"]
        # VRM exporters write -1 for no view.
        if accessor.get("bufferView", -1) != -1:
            values = self._rows(accessor, count, columns, component)
        elif count > 1_000_000 + self._size:
            raise ValueError(f"it claims {count} rows, but has no data")
        else:
            values = np.zeros((count, columns), _COMPONENTS[component])
        if sparse := accessor.get("sparse"):
            changed, where = whole(sparse["count"], "count"), sparse["indices"]
            rows = self._rows(where, changed, 1, where["componentType"])[:, 0]
            values = values.copy()
            values[rows] = self._rows(sparse["values"], changed, columns, component)
        return values
