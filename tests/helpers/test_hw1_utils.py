"""hw1_utils returns accurate results, or raises an error that names the cause."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose, assert_array_equal
from oracle import (
    compute_exact_fit,
    evaluate_exact_polynomial,
    get_error_bound,
    to_fractions,
)

from hw1_utils import evaluate, fit_polynomial, make_training_sets, mean_squared_error


def make_gaussian_noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def test_oracle_solves_normal_equations_exactly():
    x, y = make_gaussian_noise(2, 12)
    weights, predictions = compute_exact_fit(x, y, 5)
    powers = np.vander(to_fractions(x), 6, increasing=True)
    assert list(powers @ weights) == list(predictions)
    assert list(powers.T @ (to_fractions(y) - predictions)) == [0] * 6


EVEN_X_CASES = {
    "assignment": (np.linspace(-np.pi, np.pi, 21), 9),
    "years": (np.arange(2000, 2021), 9),
    "timestamps": (1.7e9 + np.arange(21), 9),
    "many points": (np.arange(201), 9),
    **{f"degree {d} through every point": (np.arange(d + 1), d) for d in (20, 30, 40)},
}
UNEVEN_X_CASES = {
    "random": (np.round(make_gaussian_noise(21), 3), 15),
    "repeats": (np.array([5, 1, 1, 3, 9, 9, 2, 400]), 4),
    "an outlier": (np.append(np.arange(-12, 12) / 6, 25), 9),
}
CASES = EVEN_X_CASES | UNEVEN_X_CASES
UNEVEN_ERROR_BOUND = get_error_bound(40)


@pytest.mark.parametrize("name", CASES)
def test_fit_error_is_within_documented_bound(name):
    x, degree = CASES[name]
    y = make_gaussian_noise(len(x))
    weights, predictions = compute_exact_fit(x.tolist(), y, degree)
    midpoints = (x[1:] + x[:-1]) / 2
    fit = fit_polynomial(x, y, degree)
    bound = get_error_bound(degree) if name in EVEN_X_CASES else UNEVEN_ERROR_BOUND
    for points, expected in [
        (x, predictions),
        (midpoints, evaluate_exact_polynomial(weights, midpoints)),
    ]:
        expected = expected.astype(float)
        scale = max(abs(y).max(), abs(expected).max())
        assert_allclose(fit.predict(points), expected, rtol=0, atol=bound * scale)


@pytest.mark.parametrize("name", ["assignment", "years", "many points", "repeats"])
def test_weights_match_exact_arithmetic(name):
    x, degree = CASES[name]
    weights, _ = compute_exact_fit(x.tolist(), make_gaussian_noise(len(x)), degree)
    fit = fit_polynomial(x, make_gaussian_noise(len(x)), degree)
    assert_allclose(fit.weights, weights.astype(float), rtol=1e-9)


@pytest.mark.filterwarnings("ignore:.*poorly conditioned")
@pytest.mark.parametrize("is_smooth", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_fit_error_does_not_exceed_numpy_error(name, is_smooth):
    x, degree = CASES[name]
    y = np.cos(6 * (x - x[0]) / np.ptp(x)) if is_smooth else make_gaussian_noise(len(x))
    expected = compute_exact_fit(x.tolist(), y, degree)[1].astype(float)
    actual = fit_polynomial(x, y, degree).predict(x)
    round_off = get_error_bound(0) * abs(y).max()
    for numpy_fit in Polynomial.fit(x, y, degree), np.poly1d(np.polyfit(x, y, degree)):
        assert (
            abs(actual - expected).max()
            <= abs(numpy_fit(x) - expected).max() + round_off
        )


def test_ill_conditioned_fit_raises_at_degree_42():
    x = np.arange(43)
    assert_allclose(
        fit_polynomial(x, x, 41).predict(x), x, atol=42 * UNEVEN_ERROR_BOUND
    )
    with pytest.raises(ValueError, match="degree=42 is ill-conditioned"):
        fit_polynomial(x, x, 42)


def test_predict_scalar_returns_one_value_per_set():
    one, two = (fit_polynomial([0, 1], y, 1) for y in ([1, 3], [[1, 3], [0, 1]]))
    assert f"{one.predict(2):.3f}" == "5.000"
    assert_allclose(two.predict(2), [5.0, 2.0])
    assert (two.predict(2).shape, two.predict([2]).shape) == ((2,), (2, 1))


def test_degree_0_fit_accepts_one_distinct_x():
    fit = fit_polynomial([7, 7], [1, 2], 0)
    assert_allclose([*fit.weights, fit.predict(7), fit.predict(0)], 1.5)


@pytest.mark.parametrize("shape", [(3, 4), (1, 4), (2, 3, 2), (2, 2)])
def test_predict_preserves_input_shape(shape):
    x, grid = np.arange(4), make_gaussian_noise(*shape)
    assert_allclose(fit_polynomial(x, x**2, 2).predict(grid), grid**2, atol=1e-12)
    both = fit_polynomial(x, [x**2, x + 1], 2).predict(grid)
    assert both.shape == (2, *shape)
    assert_allclose(both, [grid**2, grid + 1], atol=1e-12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.uint8, int])
def test_numpy_scalar_dtypes_are_accepted_without_warning(dtype):
    sets = make_training_sets(np.sin, [0], dtype(2), dtype(3), np.random.default_rng(0))
    assert_array_equal(sets, 2 * make_gaussian_noise(3, 1))


x_strategy = st.lists(st.integers(-40, 40), min_size=7, max_size=25, unique=True)
weights_strategy = st.lists(st.integers(-9, 9), min_size=1, max_size=5)


@given(x_strategy, weights_strategy)
def test_fit_recovers_polynomial_weights(x, weights):
    x = np.array(x) / 20
    fit = fit_polynomial(x, np.polyval(weights[::-1], x), len(weights) - 1)
    assert_allclose(fit.weights, weights, rtol=0, atol=1e-7)


@given(x_strategy, st.integers(0, 6), st.integers(1, 8))
def test_batched_fit_equals_per_row_fits(x, degree, set_count):
    y = make_gaussian_noise(set_count, len(x))
    batch = fit_polynomial(x, y, degree)
    row_fits = [fit_polynomial(x, row, degree) for row in y]
    predictions = [fit.predict(x) for fit in row_fits]
    assert_allclose(batch.predict(x), predictions, atol=UNEVEN_ERROR_BOUND)
    assert_allclose(
        batch.weights, [fit.weights for fit in row_fits], rtol=UNEVEN_ERROR_BOUND
    )


@given(x_strategy)
def test_training_error_is_non_increasing_in_degree(x):
    x, y = x[:7], make_gaussian_noise(7)
    fits = (fit_polynomial(x, y, degree) for degree in range(len(x)))
    errors = [mean_squared_error(y, fit.predict(x)) for fit in fits]
    assert np.all(np.diff(errors) <= 1e-14)
    assert errors[-1] < UNEVEN_ERROR_BOUND**2


def test_weights_are_in_unscaled_power_basis():
    x = np.linspace(0, 10, 11)
    assert_allclose(fit_polynomial(x, x**2 + 5 * x + 10, 2).weights, [10, 5, 1])


def test_integers_do_not_overflow_or_truncate():
    x = np.arange(201, dtype=np.uint8)
    fit = fit_polynomial(x, [int(v) ** 9 for v in x], 9)
    assert fit.predict(200) == pytest.approx(5.12e20, rel=1e-12)
    assert mean_squared_error(np.uint8([0, 200]), np.uint8([200, 0])) == 40_000
    assert_allclose(fit_polynomial([0, 1], [0, 1], 0).predict([0, 1]), [0.5, 0.5])


@pytest.mark.parametrize("convert", [list, tuple, lambda values: values[:, None]])
def test_lists_and_columns_equal_flat_arrays(convert):
    x, y = make_gaussian_noise(2, 9)
    fit, flat = fit_polynomial(convert(x), convert(y), 3), fit_polynomial(x, y, 3)
    assert_array_equal(fit.weights, flat.weights, strict=True)
    assert_array_equal(fit.predict(convert(x)), flat.predict(x), strict=True)
    assert mean_squared_error(convert(y), y) == mean_squared_error(y, convert(y)) == 0


def test_mean_squared_error_returns_one_value_per_row():
    assert_array_equal(mean_squared_error([1, 2], [[1, 2], [2, 5]]), [0, 5])
    assert_array_equal(mean_squared_error([[1, 2]], [[1, 2], [2, 5]]), [0, 5])


def test_fit_does_not_alias_caller_arrays():
    x, y = np.arange(3.0), np.array([1.0, 3, 5])
    fit = fit_polynomial(x, y, 1)
    x[:] = y[:] = fit.weights[:] = 7
    assert_allclose(fit.weights, [1, 2])


def test_evaluate_does_not_mutate_x():
    x = np.array([1.0, 2])
    assert_array_equal(evaluate(lambda x: np.square(x, out=x), x), [1, 4])
    assert_array_equal(x, [1, 2])


@pytest.mark.parametrize("first", [0, False, np.float16(0)], ids=repr)
def test_vectorized_function_output_is_not_truncated(first):
    ramp = np.vectorize(lambda x: x if x > 0 else first)
    assert_array_equal(evaluate(ramp, [-1, 0.1, 2.7]), [0, 0.1, 2.7])


@pytest.mark.parametrize("constant", [2, np.sqrt(4.0)], ids=repr)
def test_constant_function_is_broadcast(constant):
    assert_array_equal(evaluate(lambda x: constant, [-1, 0, 1]), [2.0] * 3, strict=True)


def test_evaluate_passes_the_full_array():
    assert_array_equal(evaluate(lambda x: x - x.mean(), [1, 2, 6]), [-2, -1, 3])
    assert_array_equal(evaluate(lambda x: 1 * (x > x.mean()), [1, 2, 6]), [0, 0, 1])


def test_training_sets_equal_function_plus_rng_noise():
    sets = make_training_sets(np.square, [1, 2, 3], 0.5, 4, np.random.default_rng(0))
    assert_allclose(sets, np.array([1, 4, 9]) + 0.5 * make_gaussian_noise(4, 3))


RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (
            fit_polynomial,
            ([0, 0], [1, 2], 1),
            "degree=1 needs 2 distinct x values, got 1",
        ),
        (
            fit_polynomial,
            (range(21), range(21), 21),
            "needs 22 distinct x values, got 21",
        ),
        (fit_polynomial, ([0, 1e-14, 1], [0, 1, 2], 2), "is ill-conditioned"),
        (fit_polynomial, (range(101), range(101), 100), "is ill-conditioned"),
        (fit_polynomial, ([0, np.nan], [1, 2], 1), "^x must be finite"),
        (fit_polynomial, ([0, 1], [[1, 2], [1, np.inf]], 1), "^y must be finite"),
        (fit_polynomial, ([0, 1], [1, None], 1), "^y must be finite"),
        (fit_polynomial, ([0, 1j], [1, 2], 1), "^x must be real"),
        (fit_polynomial, ([0, 1], np.ma.masked_less([1, 2], 2), 0), "^y must be real"),
        (
            fit_polynomial,
            ([0, 1], [np.ma.masked_less([1, 2], 2)] * 2, 0),
            "^y must be real",
        ),
        (evaluate, (lambda x: np.max(x, 0), [-1, 0, 1]), "^true_function.*np.maximum"),
        (evaluate, (lambda x: np.max(x**2), [-1, 0, 1]), "^true_function.*np.maximum"),
        (evaluate, (np.mean, [-1, 0, 1]), "^true_function.*np.maximum"),
        (fit_polynomial, ([0, 1, 2], [1, 2], 1), "^x and y differ in length"),
        (fit_polynomial, ([], [], 0), "^x is empty"),
        (fit_polynomial, (np.eye(2), [1, 2], 0), "^x has too many dimensions"),
        (fit_polynomial, ([0, 1], [1, 2], -1), "^degree must be an integer >= 0"),
        (fit_polynomial, (range(5), range(5), 2.5), "^degree must be an integer >= 0"),
        (fit_polynomial([0, 1], [0, 1], 1).predict, ([np.nan],), "^x must be finite"),
        (mean_squared_error, ([1], [1, 2]), "^y_true and y_pred differ"),
        (
            mean_squared_error,
            (make_gaussian_noise(2, 3), make_gaussian_noise(4, 3)),
            r"^y_true and y_pred differ in the number of sets: \(2, 3\), \(4, 3\)",
        ),
        (mean_squared_error, ([1, 2], [1, 2j]), "^y_pred must be real"),
        (
            mean_squared_error,
            make_gaussian_noise(2, 100, 21, 1),
            r"many dimensions.*\(100, 21, 1\)",
        ),
        (
            mean_squared_error,
            (make_gaussian_noise(3), make_gaussian_noise(2, 1, 3)),
            "too many dimensions",
        ),
        (
            mean_squared_error,
            (make_gaussian_noise(2, 1, 3), make_gaussian_noise(3)),
            "too many dimensions",
        ),
        (
            fit_polynomial,
            (range(3), make_gaussian_noise(2, 3, 1), 1),
            "too many dimensions",
        ),
        (mean_squared_error, ([], []), "^y_true is empty"),
        (make_training_sets, (np.sin, [0, 1], -1, 2, RNG), "^noise_std"),
        (make_training_sets, (np.sin, [0, 1], np.inf, 2, RNG), "^noise_std"),
        (make_training_sets, (np.sin, [0, 1], [0.1, 0.5], 2, RNG), "^noise_std"),
        (make_training_sets, (np.sin, [0, 1], 1, 0, RNG), "^n_sets"),
        (make_training_sets, (np.sin, [0, 1], 1, (10, 0), RNG), "^n_sets"),
        (fit_polynomial, (range(5), range(5), range(3)), r"^degree.*range\(0, 3\)"),
        (make_training_sets, (np.exp, [0, 40], 1, 2, RNG), "^noise_std=1 is below"),
        (make_training_sets, (np.exp, [0, 24], 1, 10**6, RNG), "^noise_std=1 is below"),
        (make_training_sets, (np.sin, [0, 1], 1, 2, 0), "^rng"),
        (evaluate, (np.diff, [0, 5]), r"^true_function.* shape \(1,\), but x has"),
        (evaluate, (np.emath.sqrt, [-1, 5]), "^true_function.* must be real"),
        (evaluate, (np.vectorize(np.emath.sqrt), [5, -1]), "must be real"),
        (evaluate, (np.log, [0, 5]), "^true_function.* is -inf at x = 0"),
        (evaluate, (lambda x: np.sqrt(2 - x)[:, None], [0, 2.5]), "nan at x = 2.5"),
        (evaluate, (lambda x: x ^ 2, [0, 1]), r"write x\*\*2, not x\^2.$"),
        (evaluate, (lambda x: x * (np.pi ^ 2), [0, 1]), r"write x\*\*2"),
        (evaluate, (lambda x, a: x, [0, 1]), "inputs: .*argument: 'a'$"),
        (make_training_sets, (math.sin, [0, 1], 1, 2, RNG), "np.vectorize"),
        (make_training_sets, (lambda x: x if x else 1, [0, 1], 1, 2, RNG), "np.where"),
        (make_training_sets, ("sin", [0, 1], 1, 2, RNG), "must be a function"),
    ],
)
def test_invalid_argument_raises_with_parameter_name(function, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(*arguments)
