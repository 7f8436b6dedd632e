import itertools

import numpy as np
import pytest

from expr.reference import OPS, evaluated, expected, linstep, mix, power, smoothstep, step
from inkcast import sl
from inkcast._core import expr as native
from inkcast._core.expr import Expr

pytestmark = pytest.mark.usefixtures("simd_target")

ARITY = native.elementwise_ops()
AWKWARD = [0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -2.0, 3.0, -3.0, 1e-6, -1e-6, 0.999999, 100.0, -100.0]


def run_op(op, columns):
    return evaluated(lambda *operands: native.apply(op, operands), *columns)[:, 0]


def test_every_op_has_a_reference():
    assert set(OPS) == set(ARITY)


@pytest.mark.parametrize("op", ARITY)
def test_op(op):
    random = np.random.default_rng(1).uniform(-3, 3, (ARITY[op], 1000))
    awkward = np.array(list(itertools.product(AWKWARD, repeat=ARITY[op]))).T
    for columns in (random, awkward):
        wanted = expected(OPS[op], *columns)
        if op == "pow":  # A negative power of zero is large and need not be infinite.
            columns, wanted = (
                x[..., (columns[0] != 0) | (columns[1] >= 0)] for x in (columns, wanted)
            )
        np.testing.assert_allclose(run_op(op, columns), wanted, rtol=2e-5, atol=1e-5)


@pytest.mark.parametrize("op", [op for op, count in ARITY.items() if count > 1])
def test_any_operand_may_be_a_parameter(op):
    columns = np.random.default_rng(2).uniform(0.1, 2, (ARITY[op], 40))
    for uniform in itertools.product([False, True], repeat=ARITY[op]):
        operands = [(Expr.param if u else Expr.input)(f"x{k}") for k, u in enumerate(uniform)]
        inputs = {f"x{k}": column[:, None] for k, column in enumerate(columns)}
        params = {name: [column[0, 0]] for name, column in inputs.items()}
        got = native.evaluate(native.apply(op, operands), 40, inputs, params)[:, 0]
        given = [np.full(40, c[0]) if u else c for c, u in zip(columns, uniform, strict=True)]
        np.testing.assert_array_equal(got, run_op(op, given))


@pytest.mark.parametrize("count", [1, 3, 15, 16, 17, 255, 256, 257, 700])
def test_partial_batches(count):
    x = np.arange(count * 2.0).reshape(count, 2)
    np.testing.assert_array_equal(evaluated(lambda v: v.yx * 2 + 1, x), x[:, ::-1] * 2 + 1)


def test_no_samples():
    assert native.evaluate(Expr.input("x") + 1, 0, {"x": np.zeros((0, 1))}).shape == (0, 1)


def test_values_that_are_not_finite():
    nan, inf = np.nan, np.inf
    assert run_op("saturate", [[nan, inf, -inf]]).tolist() == [0, 1, 0]
    assert run_op("select", [[1, 0], [5, nan], [inf, 7]]).tolist() == [5, 7]
    assert run_op("step", [[0, 0, 0], [nan, inf, -inf]]).tolist() == [0, 1, 0]
    assert run_op("cover", [[0, 0, 0], [1, -1, 0], [nan, inf, inf]]).tolist() == [1, 0, 1]
    assert run_op("exp", [[-inf, -1e30, inf, 1e30]]).tolist() == [0, 0, inf, inf]
    assert run_op("floor", [[inf, 1e20, -1e20]]).tolist() == np.float32([inf, 1e20, -1e20]).tolist()
    assert run_op("pow", [[0.5, 1, 0], [1e30, 1e30, 1e30]]).tolist() == [0, 1, 0]
    for op in ("sin", "cos"):
        assert np.abs(run_op(op, [[4e4, -1e6, 1e12, 3e38]])).max() <= 1


def test_hash_is_even_and_ignores_the_sign_of_zero():
    x, y = np.mgrid[:100, :100].reshape(2, -1)
    values = run_op("hash", [x, y])
    counts = np.histogram(values, 10, (0, 1))[0]
    assert counts.sum() == 10000
    assert np.abs(counts - 1000).max() < 120
    assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 0.04
    assert run_op("hash", [[0.0], [-0.0]]) == run_op("hash", [[-0.0], [0.0]])


def dot(a, b):
    return (a * b).sum(axis=1, keepdims=True)


# Each takes (n, 3) arrays.
FUNCTIONS = {
    **{name: OPS[name] for name in ("abs", "sqrt", "exp", "log", "sin", "cos", "asin", "acos")},
    **{name: OPS[name] for name in ("floor", "cell", "saturate")},
    "inversesqrt": OPS["rsqrt"],
    "exp2": np.exp2,
    "log2": lambda a: OPS["log"](a) / np.log(2),
    "tan": np.tan,
    "ceil": np.ceil,
    "round": lambda a: np.floor(a + 0.5),
    "fract": lambda a: a % 1,
    "sign": np.sign,
    "radians": np.radians,
    "degrees": np.degrees,
    "length": lambda a: np.sqrt(dot(a, a)),
    "normalize": lambda a: np.nan_to_num(a / np.sqrt(dot(a, a))),
    "luminance": lambda a: dot(a, np.array([0.2126, 0.7152, 0.0722])),
    "hash": lambda a: OPS["hash"](OPS["hash"](a[:, 0], a[:, 1]), a[:, 2])[:, None],
    "min": np.minimum,
    "max": np.maximum,
    "pow": power,
    "mod": np.mod,
    "atan": np.arctan2,
    "atan2": np.arctan2,
    "step": step,
    "dot": dot,
    "cross": lambda a, b: np.cross(a, b),
    "distance": lambda a, b: np.sqrt(dot(a - b, a - b)),
    "reflect": lambda i, n: i - 2 * dot(i, n) * n,
    "mix": mix,
    "clamp": lambda x, low, high: np.minimum(np.maximum(x, low), high),
    "linstep": linstep,
    "smoothstep": smoothstep,
    "where": OPS["select"],
}
NEED_A_VIEW = {"dFdx", "dFdy", "fwidth", "slope", "per_vertex", "attribute", "material_map"}
TESTED_APART = {"Expr", "texture", "texture_size", "vec2", "vec3", "vec4"}


def test_every_function_has_a_reference():
    assert set(FUNCTIONS) == set(sl.__all__) - NEED_A_VIEW - TESTED_APART


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function(name):
    reference = FUNCTIONS[name]
    count = getattr(reference, "nin", None) or reference.__code__.co_argcount
    vectors = np.random.default_rng(3).uniform(-2, 2, (count, 300, 3))
    vectors[0, :2] = [[0, 0, 0], [0.5, -0.5, 1]]
    if name == "pow":
        vectors[1, 0] = 1.5
    got = evaluated(getattr(sl, name), *vectors)
    np.testing.assert_allclose(got, expected(reference, *vectors), rtol=2e-5, atol=5e-6)


@pytest.mark.parametrize(
    "formula",
    [
        lambda a, b: (a + b) * (a - b) / (2 - a) + 1 / b,
        lambda a, b: -a + abs(b) - (+a) ** 2 + b**5 + 2**a + a**0,
        lambda a, b: a // b + a % b + 3 % b,
        lambda a, b: (a < b) * 1 + (a <= b) * 2 + (a > b) * 4 + (a >= b) * 8,
        lambda a, b: (a == b) * 1 + (a != b) * 2,
        lambda a, b: ((a > 0) & (b > 0)) * 1 + ((a > 0) | (b > 0)) * 2 + (~(a > 0)) * 4,
    ],
)
def test_operators_are_numpys(formula):
    a, b = np.array(list(itertools.product([-1.5, -0.25, 0.5, 1, 1.75], repeat=2))).T
    np.testing.assert_allclose(evaluated(formula, a, b)[:, 0], formula(a, b), rtol=1e-5, atol=1e-6)


def test_vectors_and_colours():
    v = np.array([[1.0, 2, 3]])
    assert evaluated(lambda v: sl.vec4(v.zx, 7, v[-2]), v).tolist() == [[3, 1, 7, 2]]
    assert evaluated(lambda v: sl.vec2(v @ (1, 0, 2)), v).tolist() == [[7, 7]]
    assert evaluated(lambda v: np.array([1, 0, -1]) * v.bgr, v).tolist() == [[3, 0, -1]]
    np.testing.assert_allclose(evaluated(lambda v: v * "#ff8000", v), [[1, 0.43172, 0]], atol=1e-5)
