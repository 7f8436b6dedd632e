"""What each op should give, in float64 NumPy."""

import numpy as np

from inkcast._core import expr as native

SHARP = 1e18
TINY = float(np.finfo(np.float32).tiny)


def saturate(x):
    return np.clip(np.nan_to_num(x, nan=0), 0, 1)


def step(edge, x):
    return np.asarray(x >= edge, float)


def linstep(a, b, x):
    return np.where(a == b, step(a, x), saturate((x - a) / (b - a)))


def smoothstep(a, b, x):
    t = linstep(a, b, x)
    return t * t * (3 - 2 * t)


def mix(a, b, t):
    return a * (1 - t) + b * t


def power(x, e):
    return np.where((x < 0) & (e != np.floor(e)), 0, np.power(x, e))


def murmur(a, b):
    state = np.uint32(0x9E3779B9)
    for operand in np.broadcast_arrays(a, b):
        state = state + (operand.astype(np.float32) + np.float32(0)).view(np.uint32)
        for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
            state = (state ^ (state >> shift)) * np.uint32(factor)
        state = state ^ (state >> 16)
    return (state >> 9) / 2**23


OPS = {
    "copy": lambda a: a,
    "neg": np.negative,
    "abs": np.abs,
    "sqrt": lambda a: np.sqrt(np.maximum(a, 0)),
    "rsqrt": lambda a: np.maximum(a, SHARP**-2) ** -0.5,
    "exp": np.exp,
    "log": lambda a: np.log(np.maximum(a, TINY)),
    "sin": np.sin,
    "cos": np.cos,
    "asin": lambda a: np.arcsin(np.clip(a, -1, 1)),
    "acos": lambda a: np.arccos(np.clip(a, -1, 1)),
    "floor": np.floor,
    "cell": np.floor,
    "saturate": saturate,
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "min": np.minimum,
    "max": np.maximum,
    "pow": power,
    "atan2": np.arctan2,
    "step": step,
    "hash": murmur,
    "linstep": linstep,
    "smoothstep": smoothstep,
    "cover": lambda e, x, k: np.where(k < SHARP / 10, saturate((x - e) * k + 0.5), step(e, x)),
    "mix": mix,
    "select": lambda c, a, b: np.where(c >= 1, a, np.where(c > 0, mix(b, a, c), b)),
    "mul_add": lambda a, b, c: a * b + c,
    "mul_sub": lambda a, b, c: a * b - c,
    "neg_mul_add": lambda a, b, c: c - a * b,
}


def expected(function, *arrays):
    """`function` in float64 on the arrays' float32 values, with overflow as float32 has it."""
    with np.errstate(all="ignore"):
        exact = function(*(np.asarray(each, np.float32).astype(float) for each in arrays))
        return np.asarray(exact).astype(np.float32)


def evaluated(function, *arrays):
    """`function` of graph inputs that hold these (n,) or (n, size) arrays, as (n, size)."""
    inputs = {f"x{k}": np.reshape(each, (len(each), -1)) for k, each in enumerate(arrays)}
    leaves = [native.Expr.input(name, each.shape[1]) for name, each in inputs.items()]
    return native.evaluate(function(*leaves), len(arrays[0]), inputs)
