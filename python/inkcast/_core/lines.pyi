from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcast._core.scene import Camera, World

KINDS: tuple[str, ...]
DEFAULT_SMOOTHING: int
MOST_SMOOTHING: int

class Found:
    def points(self) -> NDArray[np.float32]: ...
    def points3d(self) -> NDArray[np.float64]: ...
    def depths(self) -> NDArray[np.float64]: ...
    def normals(self) -> NDArray[np.float32]: ...
    def strengths(self) -> NDArray[np.float32]: ...
    def faces(self) -> NDArray[np.int32]: ...
    def ends(self) -> NDArray[np.int64]: ...
    def kinds(self) -> NDArray[np.uint8]: ...
    def objects(self) -> NDArray[np.int32]: ...
    def hidden(self) -> NDArray[np.bool_]: ...
    def closed(self) -> NDArray[np.bool_]: ...

def find(
    world: World,
    camera: Camera,
    kinds: Sequence[bool],
    thresholds: Sequence[float],
    shortest: float | None,
    crease_angle: float,
    smoothing: int,
    hidden: bool,
    light: Sequence[float],
    levels: Sequence[float] | None,
    /,
) -> Found: ...
def fields(
    world: World,
    camera: Camera,
    smoothing: int,
    objects: NDArray[Any],
    faces: NDArray[Any],
    weights: NDArray[Any],
    /,
) -> dict[str, NDArray[np.float32]]: ...
def paint(canvas: NDArray[np.float32], dabs: NDArray[Any], starts: NDArray[Any]) -> None: ...
