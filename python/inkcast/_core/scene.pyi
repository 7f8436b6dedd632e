from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from numpy.typing import ArrayLike, NDArray

MAX_TRIANGLES: int
MAX_DRAWS: int
MAX_TEXTURE_SIDE: int

class Texture:
    def __init__(
        self, rgba: NDArray[Any], srgb: bool, nearest: bool, wrap_u: int, wrap_v: int, /
    ) -> None: ...

class Map:
    def __init__(self, texture: Texture, uv: str, transform: Sequence[float]) -> None: ...

class Material:
    def __init__(
        self,
        color: Sequence[float],
        emission: Sequence[float],
        normal_scale: float,
        alpha_mode: int,
        alpha_cutoff: float,
        double_sided: bool,
        maps: Mapping[str, Map],
        /,
    ) -> None: ...

class Mesh:
    def __init__(
        self,
        positions: ArrayLike,
        faces: ArrayLike,
        attributes: Mapping[str, tuple[int, ArrayLike, ArrayLike | None]],
        materials: Sequence[Material],
        face_materials: ArrayLike | None,
        crease_angle: float | None,
        /,
    ) -> None: ...

class World:
    def __init__(self, meshes: Sequence[Mesh], transforms: ArrayLike, /) -> None: ...
    @property
    def centre(self) -> tuple[float, float, float]: ...
    @property
    def radius(self) -> float: ...
    def clearance(self, point: Sequence[float], limit: float, /) -> float: ...
    def support(self, directions: ArrayLike, /) -> list[float]: ...

class Camera:
    MAX_SIDE: ClassVar[int]
    def __init__(
        self,
        eye: Sequence[float],
        axes: Sequence[float],
        intrinsics: Sequence[float],
        orthographic: bool,
        near: float,
        far: float,
        width: int,
        height: int,
        /,
    ) -> None: ...

class Light:
    def __init__(
        self,
        kind: int,
        place: Sequence[float],
        radius: float,
        color: Sequence[float],
        shadows: bool,
        reach: float = 1,
        range: float = 0,
        decay: float = 0,
        axis: Sequence[float] = ...,
        cos_inner: float = 1,
        cos_outer: float = 0,
    ) -> None: ...

def thread_count() -> int: ...
def packet_width() -> int: ...
