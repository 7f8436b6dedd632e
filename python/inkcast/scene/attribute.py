"""Data that lives on a mesh's vertices, faces or corners."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray

DOMAINS = ("vertex", "face", "corner")


def numbers(value: Any, name: str) -> NDArray[Any]:
    """`value` as a numeric array, not copied if it is one."""
    if hasattr(value, "requires_grad"):  # a PyTorch tensor, perhaps with gradients or on a GPU
        value = value.detach().cpu()
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} must be an array, but its rows differ in length") from None
    if array.dtype.kind not in "buif":
        raise ValueError(f"{name} must be an array of numbers, got {type(value).__name__}")
    return array


def frozen(array: NDArray[Any], dtype: DTypeLike, copy: bool = True) -> NDArray[Any]:
    """A contiguous, read-only array, which shares memory with `array` only if not `copy`."""
    result = np.array(array, dtype, order="C") if copy else np.ascontiguousarray(array, dtype)
    result.flags.writeable = False
    return result


def checked_indices(
    array: NDArray[Any], count: int, name: str, of: str, copy: bool = True
) -> NDArray[np.uint32]:
    """`array` as read-only uint32, once every entry is known to be a whole number below `count`."""
    if array.dtype.kind == "f" and (array != np.floor(array)).any():
        raise ValueError(f"{name} must hold whole numbers, but holds fractions or NaN")
    if array.size and (array.max() >= count or (array.dtype.kind != "u" and array.min() < 0)):
        place = tuple(np.argwhere((array < 0) | (array >= count))[0])
        raise ValueError(
            f"{name}[{place[0]}] holds the index {array[place]}, which is out of range: "
            f"there are {count} {of}, numbered from 0"
        )
    return frozen(array, np.uint32, copy)


@dataclass(frozen=True, eq=False, init=False)
class Attribute:
    """Rows of one to four numbers: one per "vertex", per "face" or per "corner" of a face.

    Corners take their rows in order, three a face, or through `indices` of shape (F, 3).
    uint8 colours must be decoded first: the values are kept as they are, in float32.
    """

    values: NDArray[np.float32]
    domain: str
    indices: NDArray[np.uint32] | None

    def __init__(
        self,
        values: ArrayLike,
        domain: str = "vertex",
        indices: ArrayLike | None = None,
        *,
        copy: bool = True,
    ) -> None:
        if domain not in DOMAINS:
            raise ValueError(f"domain must be one of {DOMAINS}, got {domain!r}")
        rows = numbers(values, "values")
        if rows.ndim == 1:
            rows = rows[:, None]
        elif rows.ndim == 3 and rows.shape[1] == 3 and domain == "corner":
            rows = rows.reshape(-1, rows.shape[2])
        if rows.ndim != 2 or not 1 <= rows.shape[1] <= 4:
            raise ValueError(f"values must have shape (n,) or (n, 1 to 4), got {rows.shape}")
        if (
            rows.dtype.kind in "iu"
            and rows.dtype.itemsize > 2
            and (rows.astype(np.float32) != rows).any()
        ):
            warnings.warn(
                "an attribute is float32, which rounds whole numbers over 16,777,216; "
                "number its values from 0, as np.unique's return_inverse does",
                stacklevel=2,
            )
        if indices is not None:
            indices = numbers(indices, "indices")
            if domain != "corner" or indices.ndim != 2 or indices.shape[1] != 3:
                raise ValueError(
                    "indices must have shape (F, 3) and go with domain='corner', "
                    f"got {indices.shape} and {domain!r}"
                )
            indices = checked_indices(indices, len(rows), "indices", "values", copy)
        self.__dict__.update(values=frozen(rows, np.float32, copy), domain=domain, indices=indices)

    def per_corner(self, faces: NDArray[np.uint32]) -> NDArray[np.float32]:
        """The value at each corner of `faces`, with shape (F, 3, width)."""
        if self.domain == "vertex":
            return self.values[faces]
        if self.domain == "face":
            return np.repeat(self.values[:, None], 3, axis=1)
        if self.indices is None:
            return self.values.reshape(len(faces), 3, -1)
        return self.values[self.indices]

    def __reduce__(self) -> tuple[Any, ...]:
        return Attribute, (self.values, self.domain, self.indices)
