"""The notebook's results are correct over a range of settings."""

import numpy as np
import pytest
from notebook_runner import InProcessRunner, run_notebook, substitute_x_train
from numpy.testing import assert_allclose, assert_array_equal
from oracle import compute_exact_bias2_and_variance, compute_exact_fit, get_error_bound

SETTINGS_CASES = {
    "large f": {"true_function": "lambda x: x**5", "X_RANGE": (0, 100)},
    "gaps": {"true_function": "np.exp", "X_RANGE": [0, 1], "DEGREES": [9, 1, 3, 3]},
    "another seed": {"SEED": 7},
    "years, high noise, 2 trials": {
        "X_RANGE": (2000, 2020),
        "NOISE_STD": 1e3,
        "N_TRIALS": 2,
    },
    "a step to degree 30": {
        "true_function": "lambda x: 1.0 * (x > 0.1)",
        "N_POINTS": 31,
        "NOISE_STD": 0,
        "DEGREES": [20, 30],
    },
    "every degree": {"true_function": "np.cos", "DEGREES": "range(N_POINTS)"},
    "four points": {"N_POINTS": 4, "X_RANGE": (0, 1), "DEGREES": "np.arange(4)"},
    "2,000 points": {"N_POINTS": 2000, "X_RANGE": (-7, 7), "DEGREES": [0, 3]},
    "one degree, floats": {
        "DEGREES": 3,
        "N_TRIALS": 1e4,
        "NOISE_STD": "np.float32(0.5)",
    },
}


@pytest.fixture(scope="module", params=["assignment", *SETTINGS_CASES])
def results(request):
    return run_notebook(**SETTINGS_CASES.get(request.param, {}))


def assert_close(results, actual, expected):
    """Assert equality within 1,000 rounding errors, in the units of y."""
    scale = abs(results.y_true).max() + results.NOISE_STD
    assert_allclose(actual, expected, rtol=0, atol=1e3 * np.finfo(float).eps * scale)


def assert_close_squares(results, actual, expected):
    assert_close(results, np.sqrt(actual), np.sqrt(expected))


def test_training_data_matches_settings(results):
    x = np.linspace(*results.X_RANGE, results.N_POINTS)
    assert_array_equal(results.x_train, x)
    assert_array_equal(results.y_true, results.true_function(x))
    assert list(results.predictions) == sorted(set(np.ravel(results.DEGREES)))
    shape = (2, int(results.N_TRIALS), len(x))
    noise = np.random.default_rng(results.SEED).normal(0, results.NOISE_STD, shape)
    assert_close(results, [results.y_train, results.y_test], results.y_true + noise)
    assert_close(results, results.y_hand, results.y_true + noise[0, 0])


def test_every_degree_fits_the_same_training_sets(results):
    for d in results.degrees[[0, -1]]:
        _, fitted = compute_exact_fit(
            range(len(results.x_train)), results.y_train[-1], d
        )
        max_error = abs(results.predictions[d][-1] - fitted.astype(float)).max()
        assert max_error <= get_error_bound(d) * abs(results.y_train[-1]).max()


def test_statistics_match_their_definitions(results):
    for i, (d, fits) in enumerate(results.predictions.items()):
        assert results.weights[d].shape == (results.N_TRIALS, d + 1)
        mean = fits.sum(axis=0) / len(fits)
        bias2 = (mean - results.y_true) ** 2
        variance = ((fits - mean) ** 2).sum(axis=0) / len(fits)
        assert_close(results, results.mu[d], mean)
        assert_close(results, results.sigma[d], np.sqrt(variance))
        assert_close_squares(
            results, [results.bias2[d], results.variance[d]], [bias2, variance]
        )
        assert_close_squares(
            results,
            [results.mean_bias2[i], results.mean_variance[i], results.mean_sum[i]],
            [bias2.mean(), variance.mean(), np.mean((fits - results.y_true) ** 2)],
        )
        errors = np.mean((fits - [results.y_train, results.y_test]) ** 2, axis=2)
        assert_close_squares(
            results, [results.training_error[d], results.test_error[d]], errors
        )


def test_exact_values_match_rational_arithmetic(results):
    """Compare within the verdict's round-off tolerance."""
    bias2, variance = compute_exact_bias2_and_variance(
        results.y_true, results.noise_std, results.degrees
    )
    atol = 1e-9 * (abs(results.y_true).max() + results.NOISE_STD)
    for i, d in enumerate(results.degrees):
        actual = [
            *results.exact_bias2(d),
            *results.exact_variance(d),
            results.B[i],
            results.V[i],
        ]
        expected = [*bias2[d], *variance[d], bias2[d].mean(), variance[d].mean()]
        assert_allclose(np.sqrt(actual), np.sqrt(expected), rtol=0, atol=atol)


@pytest.mark.parametrize(
    "x_train",
    ["np.linspace(-7, 7, 21)", "np.arange(2020, 1999, -1)", "rng.uniform(0, 9, 30)"],
)
def test_hat_matrix_uses_edited_x_train(x_train):
    results = InProcessRunner().run_cells(*substitute_x_train(x_train))
    for d in (1, 9):
        _, mean_fit = compute_exact_fit(results.x_train.tolist(), results.y_true, d)
        assert_close(
            results, results.hat_matrix(d) @ results.y_true, mean_fit.astype(float)
        )
    assert "Yes: " in results.stdout


@pytest.mark.parametrize("interval", [(-3, 3), (1, 5), (0, 1e5), (1990, 1996)], ids=str)
def test_manual_fit_and_experiment_have_equal_weights(interval):
    results = run_notebook(X_RANGE=interval, DEGREES=3)
    weights, _ = compute_exact_fit(results.x_train, results.y_train[0], 3)
    # The notebook prints 3 digits.
    assert_allclose(results.w_star, weights.astype(float), rtol=1e-4)
    for actual in (results.cubic.weights, results.weights[3][0]):
        assert_allclose(actual, weights.astype(float), rtol=1e-9)


def test_manual_fit_does_not_raise_on_offset_interval():
    """Use intervals on some of which np.linalg.solve finds X.T @ X singular."""
    for year, points in [(1900, 11), (1910, 10), (1915, 11), (10_000, 11)]:
        results = run_notebook(X_RANGE=(year, year + 6), N_POINTS=points, DEGREES=3)
        _, fitted = compute_exact_fit(results.x_train, results.y_train[0], 3)
        assert_close(
            results, results.cubic.predict(results.x_train), fitted.astype(float)
        )
