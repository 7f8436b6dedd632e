import os

import pytest

from inkcast._core import expr as native


@pytest.fixture(params=native.simd_targets())
def simd_target(request):
    """Runs the test on each instruction set that this machine has."""
    native.use_simd_target(request.param)
    yield request.param
    native.use_simd_target(os.environ.get("INKCAST_SIMD") or native.simd_targets()[0])
