from collections.abc import Sequence
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Pixels: TypeAlias = NDArray[np.float32]
_Rgb: TypeAlias = Sequence[float]

class ToneCurve:
    __members__: ClassVar[dict[str, ToneCurve]]
    linear: ClassVar[ToneCurve]
    neutral: ClassVar[ToneCurve]
    aces: ClassVar[ToneCurve]
    reinhard: ClassVar[ToneCurve]

class Grade:
    def __init__(
        self, saturation: float, contrast: float, temperature: float, lift: _Rgb, gain: _Rgb, /
    ) -> None: ...

def tone_map(pixels: _Pixels, curve: ToneCurve, stops: float, white: float, /) -> None: ...
def grade(pixels: _Pixels, settings: Grade, /) -> None: ...
def vignette(pixels: _Pixels, strength: float, start: float, color: _Rgb, /) -> None: ...
def paper(
    pixels: _Pixels, page: _Rgb | None, color: _Rgb, strength: float, size: float, seed: int, /
) -> None: ...
def bloom(pixels: _Pixels, threshold: float, strength: float, radius: float, /) -> None: ...
def kuwahara(pixels: _Pixels, radius: int, sharpness: float, /) -> None: ...
