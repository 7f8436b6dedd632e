"""Whole graphs, whose tapes merge duplicates, fuse products and reuse registers."""

import numpy as np
import pytest

from expr.reference import OPS, evaluated
from inkcast import sl
from inkcast._core import expr as native
from inkcast._core.expr import Expr

COUNT = 300
# Continuous ops, so that rounding cannot flip a result. Sums and products are the ones fused.
CHOICES = ["add", "sub", "mul"] * 3 + ["neg", "abs", "sin", "min", "max", "mix", "saturate", "copy"]


def random_graph(rng, inputs, params):
    pool = [(Expr.input("x", 4)[k], inputs[:, k]) for k in range(4)]
    pool += [(Expr.param("p", 3)[k], params[k]) for k in range(3)]
    pool += [(Expr(value), value) for value in (0.0, 1.0, -0.5)]
    recipes = []
    for _ in range(rng.integers(1, 90)):
        op = rng.choice(CHOICES)
        recipe = op, rng.integers(0, len(pool), native.elementwise_ops()[op])
        op, picks = (
            recipes[rng.integers(len(recipes))] if recipes and rng.random() < 0.15 else recipe
        )
        recipes.append((op, picks))
        node = native.apply(op, [pool[k][0] for k in picks])
        value = OPS[op](*(pool[k][1] for k in picks))
        pool.append((sl.sin(node), np.sin(value)) if np.abs(value).max() > 3 else (node, value))
    nodes, values = zip(*(pool[k] for k in [-1, -2, *rng.integers(0, len(pool), 2)]), strict=True)
    return Expr.join(nodes), np.stack([np.broadcast_to(v, COUNT) for v in values], axis=1)


def test_random_graphs(simd_target):
    for seed in range(150):
        rng = np.random.default_rng(seed)
        inputs, params = rng.integers(-999, 999, (COUNT, 4)) / 1024, rng.integers(-99, 99, 3) / 128
        graph, wanted = random_graph(rng, inputs, params)
        for each in (graph, native.from_rows(*native.to_rows(graph))):
            got = native.evaluate(each, COUNT, {"x": inputs}, {"p": params})
            np.testing.assert_allclose(got, wanted, atol=5e-5, err_msg=f"seed {seed}")


@pytest.mark.parametrize(
    "formula",
    [
        lambda a, b: (a * b + a * b, a * b),
        lambda a, b: (a * b - b * a, a * a + b * b),
        lambda a, b: (a * b + a, a * b),
        lambda a, b: (a - a * b, b * b - a),
        lambda a, b: (a, a),
    ],
)
def test_a_product_that_is_used_again_survives_fusion(formula):
    a, b = np.array([[2.0, -3, 5], [7, 11, 0.5]])
    got = evaluated(lambda *xs: Expr.join(formula(*xs)), a, b)
    np.testing.assert_array_equal(got.T, formula(a, b))


def test_equal_terms_are_stored_once():
    x = Expr.input("x")
    rows, _ = native.to_rows(sl.sin(x + 2) * sl.sin(Expr.input("x") + 2))
    assert [row[0] for row in rows] == ["input", "const", "add", "sin", "mul"]


def test_a_graph_that_is_too_deep_is_refused():
    x = Expr.input("x")
    with pytest.raises(ValueError, match="too deep"):
        for _ in range(10000):
            x = sl.sin(x)


def test_a_name_with_no_value_is_refused():
    with pytest.raises(ValueError, match="input 'x' needs 2 rows"):
        native.evaluate(Expr.input("x"), 2, {"x": np.zeros((1, 1))})
    with pytest.raises(ValueError, match="parameter 'p'"):
        native.evaluate(Expr.param("p", 2), 1, params={"p": [1]})
    with pytest.raises(ValueError, match="needs a view"):
        native.evaluate(sl.dFdx(Expr.input("x")), 1, {"x": np.zeros((1, 1))})
