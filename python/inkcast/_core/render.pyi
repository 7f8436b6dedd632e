from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inkcast._core.expr import Expr
from inkcast._core.scene import Camera, Light, Texture, World

MAX_SAMPLES: int
MAX_OUTLINE_WIDTH: float

class Shader:
    def __init__(self, graph: Expr, /) -> None: ...

class Outline:
    def __init__(
        self, method: str, settings: Mapping[str, float], color: Shader, width: Shader, /
    ) -> None: ...

class Lighting:
    def __init__(self, lights: Sequence[Light], ambient: Sequence[float], /) -> None: ...

class Look:
    def __init__(
        self,
        surface: Shader,
        outlines: Sequence[Outline],
        offsets: Mapping[str, int],
        textures: Mapping[str, Texture],
    ) -> None: ...

class Job:
    def __init__(
        self, variants: int, background: Sequence[float] | None, look_of_draw: ArrayLike, /
    ) -> None: ...
    def add(self, look: Look, values: Sequence[float], lighting: Lighting, /) -> None: ...

class Renderer:
    def __init__(
        self, world: World, camera: Camera, samples: int, offset: tuple[float, float]
    ) -> None: ...
    def shade(self, job: Job, pictures: Sequence[NDArray[np.uint8]], /) -> None: ...
    def shade_linear(self, job: Job, pictures: Sequence[NDArray[np.float32]], /) -> None: ...
    def evaluate(self, job: Job, miss: float, /) -> NDArray[np.float32]: ...
    def identify(self) -> NDArray[np.uint32]: ...
    def listing(self, job: Job, /) -> str: ...
    def stats(self) -> dict[str, int]: ...

def develop(
    linear: NDArray[np.float32], background: Sequence[float] | None, pixels: NDArray[Any] | None, /
) -> None: ...
def allocate(shape: Sequence[int], /) -> NDArray[np.uint8]: ...
def allocate_floats(shape: Sequence[int], /) -> NDArray[np.float32]: ...
