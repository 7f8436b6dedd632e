"""The C++ kernel library: the terms of published shading models, for use in a shader.

Each takes shader values, numbers, tuples and colour strings. docs/kernels.md lists them.
"""

from inkcast._core.kernels import *  # noqa: F403
