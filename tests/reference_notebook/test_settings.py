"""Valid settings give known results, and invalid ones raise an error."""

import numpy as np
import pytest
from notebook_runner import run_notebook
from numpy.testing import assert_allclose

NO_NOISE = {"NOISE_STD": 0}


@pytest.mark.parametrize(
    ("settings", "expected_degree"),
    [
        ({}, 3),
        ({"true_function": "np.cos"}, 4),
        ({"true_function": "np.vectorize(lambda x: x if x > 0 else 0)"}, 2),
        ({"X_RANGE": (-7, 7)}, 7),
        ({"true_function": "lambda x: 1e11 + np.sin(x)", "N_TRIALS": 10_000}, 3),
        ({"NOISE_STD": 5e-13, "true_function": "lambda x: 1e-12 * np.sin(x)"}, 3),
        ({"X_RANGE": (1990, 1996)}, 4),
        (NO_NOISE, 9),
        (NO_NOISE | {"true_function": "lambda x: x**2 + 5 * x"}, 2),
        (NO_NOISE | {"true_function": "lambda x: x**2 + 5 * x", "N_TRIALS": 10_000}, 2),
        (NO_NOISE | {"true_function": "lambda x: 1e9 + 0.1 * x**3"}, 3),
        (NO_NOISE | {"true_function": "lambda x: 2"}, 0),
        (NO_NOISE | {"DEGREES": "range(5)"}, 3),
    ],
    ids=str,
)
def test_measured_and_exact_best_degree_match_expected(settings, expected_degree):
    results = run_notebook(**settings)
    assert results.best_degree == results.exact_best_degree == expected_degree


def test_best_degree_minimizes_measured_sum():
    """Use a run in which the sum, the test error and theory have different minima."""
    results = run_notebook(N_TRIALS=2, SEED=31, DEGREES=range(7))
    assert [np.argmin(results.mean_sum), np.argmin(results.mean_test_error)] == [5, 6]
    assert "At degree 5, the vectors" in results.stdout
    assert "The best degree is 5 in this run, and 3 in theory." in results.stdout


def test_integer_valued_float_settings_equal_integers():
    floats = run_notebook(N_POINTS=1e2, DEGREES="np.linspace(0, 9, 10)")
    assert floats.stdout == run_notebook(N_POINTS=100).stdout


def test_variance_is_independent_of_function_magnitude():
    large_f = run_notebook(true_function="np.exp", X_RANGE=(0, 25))
    assert_allclose(large_f.mean_variance, run_notebook().mean_variance, rtol=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {"true_function": "lambda x: 1e9 + 0.1 * x**3"},
        {"true_function": "lambda x: x / 7 - 287", "X_RANGE": (2000, 2020)},
        {"true_function": "lambda x: x**2", "N_POINTS": 31, "DEGREES": "range(31)"},
    ],
    ids=str,
)
def test_noiseless_polynomial_is_fitted_to_round_off(settings):
    results = run_notebook(**NO_NOISE | settings)
    assert np.sqrt(results.mean_sum[3:].max()) < 1e-13 * abs(results.y_true).max()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("N_POINTS", 3, "N_POINTS=3 must be an integer from 4"),
        ("N_POINTS", 9, "DEGREES=.* must be below N_POINTS=9"),
        ("N_POINTS", 2001, "N_POINTS=2001 must be an integer from 4"),
        ("N_POINTS", 21.5, "N_POINTS=21.5 must be an integer"),
        ("NOISE_STD", -0.5, "NOISE_STD"),
        ("NOISE_STD", 1e-14, "noise_std=1e-14 is below"),
        ("N_POINTS", "1,000", r"N_POINTS=\(1, 0\) must be"),
        ("N_POINTS", "np.array([11, 21])", r"N_POINTS=array\(\[11, 21\]\) must be"),
        ("NOISE_STD", "0,1", r"NOISE_STD=\(0, 1\) must be one number"),
        ("NOISE_STD", [0.1, 0.5], r"NOISE_STD=\[0.1, 0.5\] must be one number"),
        ("NOISE_STD", "np.array([0.1, 0.5])", "NOISE_STD=array.* must be one number"),
        ("NOISE_STD", "'0.5'", "NOISE_STD='0.5' must be one number"),
        ("NOISE_STD", None, "NOISE_STD=None must be one number"),
        ("N_TRIALS", "10,000", r"N_TRIALS=\(10, 0\) must be"),
        ("N_TRIALS", [10, 100], r"N_TRIALS=\[10, 100\] must be"),
        ("N_TRIALS", 1, "N_TRIALS"),
        ("N_TRIALS", 10.5, "N_TRIALS=10.5 must be an integer"),
        ("N_TRIALS", 250_000, "N_TRIALS=250000 times N_POINTS=21"),
        ("X_RANGE", (1, 1), "X_RANGE"),
        ("X_RANGE", (1, -1), "X_RANGE"),
        ("X_RANGE", (0, 1, 50), "X_RANGE"),
        ("X_RANGE", 5, "X_RANGE"),
        ("DEGREES", 31, "DEGREES=.* must be integers from 0 to 30"),
        ("DEGREES", "range(-1, 5)", "DEGREES=.* must be integers from 0 to 30"),
        ("DEGREES", "np.linspace(0, 9, 5)", "DEGREES=.* must be integers from 0 to 30"),
        ("DEGREES", [], "DEGREES=.* must not be empty"),
        ("SEED", -1, "SEED"),
        ("SEED", 0.5, "SEED"),
        ("SEED", "'42'", "SEED='42' must be"),
        ("true_function", "lambda x: np.max(x, 0)", "true_function.*np.maximum"),
        ("true_function", "np.log", "true_function.* at x = -3.14"),
        ("true_function", "lambda x: 1 / x", "true_function.* at x = 0"),
        ("true_function", "lambda x: x^2", r"x\*\*2"),
        ("true_function", "'sin'", "true_function"),
        ("true_function", "np.tan", "true_function"),
    ],
)
def test_invalid_setting_raises(name, value, message):
    with pytest.raises((AssertionError, ValueError, TypeError), match=message):
        run_notebook(**{name: value})
