"""Each figure plots the run's results."""

from types import SimpleNamespace

import numpy as np
import pytest
from notebook_runner import run_notebook
from oracle import compute_exact_bias2_and_variance
from plot_data import contains_series, get_bar_data, get_fill_vertices, get_line_data

SETTINGS_CASES = {
    "a ragged grid": {"true_function": "np.cos", "DEGREES": [9, 0, 1, 3, 4, 6, 7]},
    "one degree, flat": {"true_function": "lambda x: 5", "DEGREES": 1},
}


@pytest.fixture(scope="module", params=SETTINGS_CASES)
def results(request):
    return run_notebook(
        figures=True, N_TRIALS=5, NOISE_STD=0.3, **SETTINGS_CASES[request.param]
    )


@pytest.fixture
def panels(results):
    names = ["by_hand", "fits", "bands", "bars", "stack", "along_x"]
    axes = [figure.axes for figure in results.figures]
    return SimpleNamespace(**dict(zip(names, axes, strict=True)))


def compute_means(by_degree):
    return np.array([values.mean() for values in by_degree.values()])


def test_manual_fit_figure_plots_data_and_cubic(results, panels):
    cubic = np.polyval(results.w_star[::-1], results.x_train)
    for y in (results.y_train[0], results.y_true, cubic):
        assert contains_series(get_line_data(panels.by_hand[0]), results.x_train, y)


def test_fits_figure_plots_all_predictions(results, panels):
    for i, d in enumerate(results.degrees):
        for y in (results.y_true, *results.predictions[d]):
            assert contains_series(get_line_data(panels.fits[i]), results.x_train, y)


def test_band_figure_plots_mean_and_sigma(results, panels):
    for i, d in enumerate(results.degrees):
        for y in (results.y_true, results.mu[d]):
            assert contains_series(get_line_data(panels.bands[i]), results.x_train, y)
        for edge in (
            results.mu[d] - results.sigma[d],
            results.mu[d] + results.sigma[d],
        ):
            vertices = set(zip(results.x_train, edge, strict=True))
            assert vertices <= get_fill_vertices(panels.bands[i])


def test_bar_figure_plots_mean_bias2_and_variance(results, panels):
    bias2, variance = compute_means(results.bias2), compute_means(results.variance)
    for i, heights in enumerate([bias2, variance, bias2 + variance]):
        assert contains_series(
            get_bar_data(panels.bars[i]), results.degrees, 0, heights
        )


def test_stacked_figure_plots_decomposition(results, panels):
    ax, bottom = panels.stack[0], 0
    for part in (
        results.NOISE_STD**2,
        compute_means(results.variance),
        compute_means(results.bias2),
    ):
        assert contains_series(get_bar_data(ax), results.degrees, bottom, part)
        bottom = bottom + part
    for error in (results.test_error, results.training_error):
        assert contains_series(get_line_data(ax), results.degrees, compute_means(error))


def test_pointwise_figure_plots_measured_and_exact_values(results, panels):
    exact = compute_exact_bias2_and_variance(
        results.y_true, results.NOISE_STD, results.degrees
    )
    plotted_degrees = sorted(
        {min(results.degrees), results.best_degree, max(results.degrees)}
    )
    for d, ax in zip(plotted_degrees, panels.along_x, strict=True):
        assert ax.get_title() == f"degree = {d}"
        for values in (results.bias2, results.variance, *exact):
            assert contains_series(get_line_data(ax), results.x_train, values[d])
