"""Derivatives of graphs against central differences of the float64 references."""

import numpy as np
import pytest

import inkcast as ink
from expr.reference import OPS, evaluated
from inkcast import sl
from inkcast._core import expr as native
from inkcast._core.expr import Expr
from inkcast._core.fit import Gram, derivative, soften
from inkcast.scene.native import native_texture

ARITY = native.elementwise_ops()
JUMPS = ("step", "floor", "cell", "hash")


def by(name, graph):
    return derivative(graph, lambda leaf, index: 1 if leaf == name else None)


@pytest.mark.parametrize("op", [op for op in ARITY if op not in JUMPS])
def test_each_operand_of_each_op(op):
    columns = np.random.default_rng(0).uniform(-2, 2, (ARITY[op], 400)).astype(np.float32)
    for k in range(2 if op == "cover" else ARITY[op]):  # A cover's slope is held constant.
        nudge = np.eye(ARITY[op])[:, [k]] * 1e-6
        with np.errstate(all="ignore"):
            wanted = (OPS[op](*columns + nudge) - OPS[op](*columns - nudge)) / 2e-6
        got = evaluated(lambda *xs, k=k: by(f"x{k}", native.apply(op, xs)), *columns)[:, 0]
        assert np.abs(wanted).max() > 0.1
        np.testing.assert_allclose(got, wanted, rtol=2e-3, atol=1e-4, err_msg=f"operand {k}")


@pytest.mark.parametrize("op", JUMPS)
def test_a_jump_has_no_slope(op):
    columns = np.random.default_rng(0).uniform(-2, 2, (ARITY[op], 20))
    assert not evaluated(lambda *xs: by("x0", native.apply(op, xs)), *columns).any()


@pytest.mark.parametrize("op", [op for op in ARITY if op != "div"])
def test_no_derivative_is_nan_at_the_corners(op):
    columns = np.reshape(np.meshgrid(*[[-1.0, 0.0, 1.0]] * ARITY[op]), (ARITY[op], -1))
    for k in range(ARITY[op]):
        got = evaluated(lambda *xs, k=k: by(f"x{k}", native.apply(op, xs)), *columns)
        assert np.isfinite(got).all()


def test_a_texture_has_the_slope_of_its_picture():
    x, y = np.meshgrid(np.arange(8), np.arange(4)[::-1])
    texture = native_texture(ink.Texture((x + 3 * y) / 16.0), "data")
    red = native.texture("t", sl.vec2(Expr.input("u"), Expr.input("v")), 0).r
    inputs = {"u": [[0.3], [0.6]], "v": [[0.4], [0.7]]}
    got = native.evaluate(sl.vec2(by("u", red), by("v", red)), 2, inputs, textures={"t": texture})
    np.testing.assert_allclose(got, [[8 / 16, 3 * 4 / 16]] * 2, rtol=5e-3)


@pytest.mark.parametrize(
    ("edge", "rate"),
    [
        (lambda x, p: sl.step(p, x), -1),
        (lambda x, p: sl.where(sl.saturate(x) > p, 2, 0), -2),
        (lambda x, p: sl.smoothstep(p, p + 0.001, x), -1),
        (lambda x, p: sl.floor(x + p), 2),
    ],
)
def test_a_softened_edge_moves_area_at_the_hard_edges_rate(edge, rate):
    x = np.linspace(-1, 1, 20001)
    slope = evaluated(lambda x, p: by("x1", soften(edge(x, p), lambda _: 10)), x, x * 0 + 0.3)
    assert slope.mean() * 2 == pytest.approx(rate, rel=0.01)


def test_a_soft_edge_keeps_the_derivative_of_its_own_width():
    x, width = np.linspace(0, 1, 50), np.full(50, 0.8)
    hard = evaluated(lambda x, w: by("x1", sl.smoothstep(0.1, w, x)), x, width)
    soft = evaluated(
        lambda x, w: by("x1", soften(sl.smoothstep(0.1, w, x), lambda _: 10)), x, width
    )
    np.testing.assert_allclose(soft, hard, atol=1e-5)


@pytest.mark.parametrize("count", [0, 1, 255, 1030, 40000])
def test_gram_matrix(count, simd_target):
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, count + 5)).astype(np.float32)
    b[::7] = 0
    x, y, p = Expr.input("a"), Expr.input("b"), Expr.param("p")
    gram = Gram([[x * p, 0, y], [1, x - y, 0 * x], [0, 0, sl.sign(y) * y / y]])
    a64, b64, zero = a[:count].astype(float), b[:count].astype(float), np.zeros(count)
    matrix = np.hstack(
        [[3 * a64, zero, b64], [zero + 1, a64 - b64, zero], [zero, zero, np.sign(b64)]]
    )
    got = gram(count, {"a": a, "b": b}, {"p": [3]}, {})
    np.testing.assert_allclose(got, matrix @ matrix.T, rtol=1e-5, atol=1e-3)
