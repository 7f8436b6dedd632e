from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

NO_INDEX: int

# The element's name, the property's name, its values, its declared type, and a list's lengths.
_Column = tuple[bytes, bytes, NDArray[Any], str, NDArray[np.uint32] | None]

def read_obj(data: NDArray[np.uint8], /) -> dict[str, Any]: ...
def read_ply(data: NDArray[np.uint8], /) -> tuple[list[bytes], list[_Column]]: ...
def read_off(data: NDArray[np.uint8], /) -> tuple[list[bytes], list[_Column]]: ...
def read_stl(
    data: NDArray[np.uint8], /
) -> tuple[NDArray[np.float64], NDArray[np.uint32], NDArray[np.uint16]]: ...
def triangulate(
    positions: ArrayLike, sizes: ArrayLike, corners: ArrayLike, /
) -> NDArray[np.uint32]: ...
def decode_meshopt(
    data: NDArray[np.uint8], count: int, stride: int, mode: str, filter: str, /
) -> NDArray[np.uint8]: ...
