from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inkcast._core.expr import Expr
from inkcast._core.scene import Texture

def derivative(x: Expr, seed: Callable[[str, int], Expr | float | None], /) -> Expr: ...
def soften(x: Expr, sharpness: Callable[[Expr], Expr | float | None], /) -> Expr: ...

class Gram:
    def __init__(self, rows: Sequence[Sequence[Expr | float]], /) -> None: ...
    def __call__(
        self,
        count: int,
        inputs: Mapping[str, ArrayLike],
        params: Mapping[str, Sequence[float]],
        textures: Mapping[str, Texture],
        /,
    ) -> NDArray[np.float64]: ...
