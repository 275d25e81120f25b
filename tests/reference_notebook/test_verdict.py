"""The verdict rejects incorrect experiments, and rarely a correct one."""

from functools import partial

import numpy as np
import pytest
from notebook_runner import (
    InProcessRunner,
    count_rejections,
    get_cell_sources,
    run_notebook,
    split_at_experiment_cell,
)


@pytest.mark.parametrize(
    "settings",
    [{}, {"N_TRIALS": 2, "N_POINTS": 4, "DEGREES": [0, 2], "NOISE_STD": 0.01}],
    ids=["assignment", "few numbers, high bias"],
)
def test_false_rejection_rate_is_at_most_1_percent(settings):
    assert count_rejections(range(101), **settings) <= 1


@pytest.mark.parametrize("noise_factor", [0.9, 1.1])
def test_noise_std_error_of_10_percent_is_rejected(noise_factor):
    assert count_rejections(range(20), noise_factor) == 20


@pytest.mark.parametrize(
    "settings",
    [
        {"true_function": "lambda x: np.cos(15 * x)", "N_POINTS": 31, "DEGREES": 30},
        {"X_RANGE": (1.7e9, 1.7e9 + 7)},
    ],
    ids=["a zigzag at degree 30", "x that rounding spaces unevenly"],
)
def test_noiseless_run_passes_within_round_off_tolerance(settings):
    assert "Yes: " in run_notebook(NOISE_STD=0, **settings).stdout


def fit_by_normal_equations(x, y, degree, ridge=0):
    X = np.vander(x, degree + 1)
    return y @ (X @ np.linalg.inv(X.T @ X + ridge * np.eye(degree + 1)) @ X.T).T


def run_with_fitter(fitter, **settings):
    """Run the notebook on the predictions that fitter(x, y, degree) returns."""
    before, experiment, after = split_at_experiment_cell(
        get_cell_sources(False, **settings)
    )
    runner = InProcessRunner()
    results = runner.run_cells(*before, experiment)
    for d in results.degrees:
        results.predictions[d] = fitter(results.x_train, results.y_train, d)
    return runner.run_cells(*after)


@pytest.mark.parametrize("interval", [(-np.pi, np.pi), (0, 1), (0, 10)], ids=str)
def test_normal_equations_fitter_passes_validation(interval):
    assert "Yes: " in run_with_fitter(fit_by_normal_equations, X_RANGE=interval).stdout


def fit_with_one_wrong_prediction(x, y, degree):
    fits = fit_by_normal_equations(x, y, degree)
    fits[-1, -1] -= 0.02 * (degree == 4)
    return fits


INCORRECT_FITTERS = {
    "ridge 0.3": partial(fit_by_normal_equations, ridge=0.3),
    "ridge 0.01": partial(fit_by_normal_equations, ridge=0.01),
    "1% too small": lambda x, y, d: 0.99 * fit_by_normal_equations(x, y, d),
    "a degree short": lambda x, y, d: fit_by_normal_equations(x, y, max(d - 1, 0)),
    "a degree over": lambda x, y, d: fit_by_normal_equations(x, y, d + 1),
    "the sets in reverse": lambda x, y, d: fit_by_normal_equations(x, y[::-1], d),
    "one wrong value": fit_with_one_wrong_prediction,
}


@pytest.mark.parametrize("trials", [2, 100])
@pytest.mark.parametrize("name", INCORRECT_FITTERS)
def test_incorrect_fitter_raises_at_first_failing_degree(name, trials):
    fitter, results = INCORRECT_FITTERS[name], run_notebook(N_TRIALS=trials)
    fits = [fitter(results.x_train, results.y_train, d) for d in results.degrees]
    max_errors = np.max(
        abs(np.array(fits) - [*results.predictions.values()]), axis=(1, 2)
    )
    degree = np.flatnonzero(max_errors > 0.5 / 100)[0]
    message = f"^No: degree {degree} is the first .* {max_errors[degree]:.3g} away"
    message += ".*At a low degree, the cause is a bug"
    with pytest.raises(AssertionError, match=message):
        run_with_fitter(fitter, N_TRIALS=trials)


def test_ill_conditioned_fitter_fails_and_rescaled_fitter_passes():
    def fit_without_rescaling(x, y, degree):
        X = np.vander(x, degree + 1)
        return y @ (X @ np.linalg.pinv(X.T @ X) @ X.T).T

    message = r"^No: degree 9 .*round-off.*rescale x to \[-1, 1\]"
    with pytest.raises(AssertionError, match=message):
        run_with_fitter(fit_without_rescaling, X_RANGE=(-7, 7))
    rescaled_results = run_with_fitter(
        lambda x, y, d: fit_without_rescaling(x / 7, y, d), X_RANGE=(-7, 7)
    )
    assert "Yes: " in rescaled_results.stdout


def test_resampling_per_degree_fails_validation():
    before, experiment, after = split_at_experiment_cell(get_cell_sources(False))
    (sampling_line,) = (
        line for line in experiment.splitlines() if line.startswith("y_train")
    )
    redrawn = experiment.replace("# step 1", f"\n    {sampling_line}")
    message = "^No: degree 0 .*least-squares fit of y_train.*y_train was redrawn"
    with pytest.raises(AssertionError, match=message):
        InProcessRunner().run_cells(*before, redrawn, *after)


def test_noiseless_fit_error_of_1e_6_is_rejected():
    with pytest.raises(AssertionError, match="^No: .*not the least-squares fit"):
        run_with_fitter(
            lambda *data: fit_by_normal_equations(*data) + 1e-6, NOISE_STD=0
        )


def run_with_cell_before_verdict(source, **settings):
    *cells, verdict = get_cell_sources(False, **settings)
    return InProcessRunner().run_cells(*cells, source, verdict)


# What theory predicts at degree 7, where B is 0 and V is 8 s² / 21.
PREDICTED = {
    "mean_bias2": "0.000952",
    "mean_variance": "0.0943",
    "mean_sum": "0.0952",
    "mean_test_error": "0.345",
}


@pytest.mark.parametrize("injected_value", ["nan", "0.777"])
@pytest.mark.parametrize("name", PREDICTED)
def test_failure_message_includes_measured_and_expected_values(name, injected_value):
    fault_injection = f"{name}[7] = float('{injected_value}')"
    message = f"^No: .*degree 7.* {injected_value}.* {PREDICTED[name]}"
    with pytest.raises(AssertionError, match=message):
        run_with_cell_before_verdict(fault_injection)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("y_train", "y_true + rng.normal(0, 0.1, y_train.shape)"),
        ("x_train", "np.sort(rng.uniform(-3, 3, 21))"),
        ("noise_std", 0.1),
        ("n_trials", 10_000),
    ],
)
def test_failure_message_names_reassigned_variable(name, value):
    with pytest.raises(AssertionError, match=f"^No: .*cell.* reassigned .*{name}"):
        run_with_cell_before_verdict(f"{name} = {value}")


def test_verdict_checks_the_degrees_that_ran():
    results = run_with_cell_before_verdict("degrees = range(10)", DEGREES=[1, 3])
    assert "Yes: " in results.stdout
    for fault in ("predictions[7][0] += 1", "mean_sum[7] += 1"):
        with pytest.raises(AssertionError, match="^No: .*degree 7"):
            run_with_cell_before_verdict(f"degrees = [3]; {fault}")


def test_yes_message_names_the_run_not_the_current_settings():
    results = run_with_cell_before_verdict(
        "N_TRIALS = N_POINTS = NOISE_STD = -1", N_TRIALS=7, N_POINTS=12, NOISE_STD=0.2
    )
    assert "Yes: in 7 sets of 12 points with noise std 0.2," in results.stdout


def test_nan_prediction_raises_before_the_verdict():
    with pytest.raises(ValueError, match="^y_pred must be finite"):
        run_with_fitter(lambda x, y, degree: np.full_like(y, np.nan))
