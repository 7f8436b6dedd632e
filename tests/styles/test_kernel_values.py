"""Kernels against the values that their sources give, and against float64."""

import numpy as np
import pytest

from inkcast import kernels
from inkcast._core.expr import Expr, evaluate

X, Y, Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def run(kernel, *arguments, **settings):
    """Calls a kernel, with each array as a value that differs by sample."""
    arrays = {
        f"a{k}": value.reshape(len(value), -1)
        for k, value in enumerate(arguments)
        if isinstance(value, np.ndarray)
    }
    given = [
        Expr.input(f"a{k}", arrays[f"a{k}"].shape[1]) if f"a{k}" in arrays else value
        for k, value in enumerate(arguments)
    ]
    count = max(map(len, arrays.values()), default=1)
    return evaluate(kernel(*given, **settings), count, arrays).squeeze()


def unit(v):
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


def directions(seed, count=500):
    return unit(np.random.default_rng(seed).normal(size=(count, 3)))


def tilted(cosines):
    """Normals in the XZ plane with these cosines to Z."""
    return np.stack([np.sqrt(1 - cosines**2), 0 * cosines, cosines], -1)


COSINES = np.linspace(0, 1, 20001)


def test_the_side_light_at_its_widest():
    covered = run(kernels.side_light, tilted(COSINES), X, Z) > 0
    assert COSINES[covered].max() == pytest.approx(0.1822, abs=2e-4)
    assert not run(kernels.side_light, tilted(COSINES), (-1, 0, 0), Z).any()


def test_the_back_light_with_the_light_straight_behind():
    covered = run(kernels.back_light, tilted(COSINES), (0, 0, -1), Z, (0, 0, -1)) > 0
    assert COSINES[covered].max() == pytest.approx(0.5519, abs=2e-4)
    assert not run(kernels.back_light, tilted(COSINES), X, Z, (0, 0, -1)).any()


@pytest.mark.parametrize("degrees", range(0, 360, 45))
def test_a_squared_highlight_reaches_further_on_its_diagonals(degrees):
    radii, angle = np.linspace(0, 0.3, 3001), np.radians(degrees)
    halfway = np.stack([radii * np.cos(angle), radii * np.sin(angle), np.sqrt(1 - radii**2)], -1)
    lit = run(kernels.shaped_highlight, halfway, Z, X, epsilon=0.01, square=0.29, square_power=2)
    assert radii[lit > 0].max() == pytest.approx(0.197 if degrees % 90 else 0.141, abs=1e-3)


def test_the_five_operations_on_a_highlight():
    halfway, normal = directions(1), directions(2)
    tangent = unit(np.cross(normal, directions(3)))
    h = np.stack([(halfway * a).sum(-1) for a in (tangent, np.cross(normal, tangent), normal)], -1)
    h = unit(h * (1 - 0.4, 1, 1))
    c, s = np.cos(np.radians(25)), np.sin(np.radians(25))
    h = h @ np.array([[c, -s, 0], [s, c, 0], [0, 0, 1]]).T
    h = unit(h + np.array([0.1, -0.2, 0]))
    h = unit(h - (0.15, 0.05, 0) * np.sign(h))
    h[:, :2] *= 1 - 0.3 * np.abs(np.sin(2 * np.arctan2(h[:, 1:2], h[:, :1]))) ** 3
    shaped = run(
        kernels.shaped_halfway,
        halfway,
        normal,
        tangent,
        scale=0.4,
        rotate=25,
        translate=(0.1, -0.2),
        split=(0.15, 0.05),
        square=0.3,
        square_power=3,
    )
    np.testing.assert_allclose(shaped, unit(h), atol=1e-4)


def test_a_face_shadow_follows_the_light_round_the_head_and_ignores_its_height():
    turn = np.linspace(-np.pi, np.pi, 721)
    for height in (0, 2):
        light = unit(np.stack([np.sin(turn), 0 * turn + height, np.cos(turn)], -1))
        lit = run(kernels.face_shadow, 0.26, light, Z, Y)
        np.testing.assert_array_equal(lit, (1 - np.cos(turn)) / 2 <= 0.26)
    assert run(kernels.face_shadow, np.array([0.4, 0.6]), Y, Z, Y).tolist() == [0, 1]


def test_a_face_map_is_mirrored_for_a_light_on_the_other_side():
    at = run(kernels.face_coordinates, (0.25, 0.125), np.array([X, (-1, 0, 0)]), X)
    assert at.tolist() == [[0.25, 0.125], [0.75, 0.125]]


def test_dabs_turn_about_the_centre_and_repeat_across_their_lines():
    uv = np.random.default_rng(4).random((50, 2))
    turned = ((uv - 0.5) @ (1, 1j)) * np.exp(-2.3j) + (0.5 + 0.5j)
    wanted = np.stack([turned.real, 20 * turned.imag], -1)
    np.testing.assert_allclose(run(kernels.dab_coordinates, uv), wanted, atol=1e-5)


def test_the_mirror_direction():
    normal, light = directions(5), directions(6)
    mirrored = run(kernels.reflection, normal, light)
    np.testing.assert_allclose(np.cross(mirrored + light, normal), 0, atol=1e-5)
    np.testing.assert_allclose((mirrored * normal).sum(-1), (light * normal).sum(-1), atol=1e-5)


def test_a_light_opposite_the_eye_gives_no_nan():
    view, normal = directions(7), directions(8)
    halfway = run(kernels.halfway, -view, view)
    assert not halfway.any()
    assert not run(kernels.blinn_phong, normal, halfway).any()
    assert np.isfinite(run(kernels.shaped_halfway, halfway, normal, normal, square=0.3)).all()
    assert np.isfinite(run(kernels.hair_lobe, normal, normal, halfway, shift=-1)).all()


def test_lists_that_do_not_match_are_refused():
    with pytest.raises(ValueError, match="2 tones and 2 thresholds"):
        kernels.bands(0.5, [0.1, 0.2], [0, 1])
    with pytest.raises(ValueError, match="0 colours and 0 positions"):
        kernels.gradient(0.5, [], [])
