"""The recipes in docs/ work as written."""

import re
import sys

import numpy as np
import pytest
from notebook_runner import (
    ROOT,
    InProcessRunner,
    extract_python_blocks,
    get_cell_sources,
    run_notebook,
    split_at_experiment_cell,
    substitute_user_hw1,
    substitute_x_train,
)
from numpy.testing import assert_allclose, assert_array_equal
from oracle import compute_exact_bias2_and_variance
from plot_data import contains_series, get_bar_data, get_fill_vertices, get_line_data

COURSE_HW1 = (ROOT / "tests" / "support" / "course_hw1.py").read_text()


def build_vandermonde(x, count):
    return np.vander(x, count, increasing=True)


@pytest.fixture
def run_with_user_hw1(tmp_path, monkeypatch):
    """Return a function that writes my_hw1.py and reruns all cells in one session."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "my_hw1", raising=False)
    before, experiment, after = split_at_experiment_cell(get_cell_sources(False))
    runner = InProcessRunner()

    def write_module_and_run_notebook(source):
        (tmp_path / "my_hw1.py").write_text(source)
        return runner.run_cells(*before, substitute_user_hw1(experiment), *after)

    return write_module_and_run_notebook


def test_user_hw1_matches_reference_and_is_reloaded(run_with_user_hw1):
    actual, expected = run_with_user_hw1(COURSE_HW1), run_notebook()
    assert actual.stdout == expected.stdout
    assert_allclose(actual.weights[9], expected.weights[9], atol=1e-9)
    ridge = COURSE_HW1.replace("X.T @ X", "X.T @ X + 0.3 * np.eye(degree + 1)")
    with pytest.raises(AssertionError, match="^No: .*not the least-squares fit"):
        run_with_user_hw1(ridge)


def test_renamed_function_in_user_hw1_raises_name_error(run_with_user_hw1):
    run_with_user_hw1(COURSE_HW1)
    with pytest.raises(NameError, match="build_design_matrix"):
        run_with_user_hw1(
            COURSE_HW1.replace("def build_design_matrix", "def build_matrix")
        )


def test_user_hw1_cannot_mutate_training_data(run_with_user_hw1):
    source = COURSE_HW1.replace("return np.hs", "x /= x.max()\n    return np.hs")
    source = source.replace("return np.linalg", "y *= 2\n    return 0.5 * np.linalg")
    actual, expected = run_with_user_hw1(source), run_notebook()
    assert_array_equal(
        [actual.x_train, *actual.y_train], [expected.x_train, *expected.y_train]
    )
    assert actual.stdout == expected.stdout


@pytest.mark.parametrize(
    "settings", [{"true_function": "lambda x: x**2 + 5 * x"}, {"NOISE_STD": 0.1}]
)
def test_ylim_recipe_includes_best_degree_bar(settings):
    page = (ROOT / "docs" / "recipes.md").read_text()
    line = re.search(r"`(ax.set_ylim.*?)`", page)[1]
    cells = get_cell_sources(False, **settings)
    stack = next(cell for cell in get_cell_sources() if "irreducible noise" in cell)
    results = InProcessRunner().run_cells(*cells, stack.replace("plt.show()", line))
    low, high = results.ax.get_ylim()
    assert low == 0
    stack_heights = results.mean_sum[results.best_degree :] + results.noise_std**2
    assert high / 4 < stack_heights[0] < stack_heights[-1] < high


@pytest.fixture(scope="module")
def recipe_results():
    runner = InProcessRunner()
    cells = get_cell_sources(figures=False, DEGREES=[1, 5])
    _, _, later_cells = split_at_experiment_cell(cells)
    runner.run_cells(*cells)
    stdout = runner.run_cells(*later_cells).stdout
    results = []
    for recipe in extract_python_blocks("recipes.md"):
        results.append(runner.run_cells(recipe))
        # The recipe must not change the notebook's results.
        assert runner.run_cells(*later_cells).stdout == stdout
    return dict(zip(["more", "ridge", "smooth", "restyled"], results, strict=True))


def test_more_points_recipe_divides_variance_by_10(recipe_results):
    results = recipe_results["more"]
    bias2, _ = compute_exact_bias2_and_variance(
        np.sin(results.x_more), 0.5, results.degrees
    )
    variance = 0.25 * (results.degrees + 1) / 210
    predicted = [variance, [bias2[d].mean() for d in results.degrees] + variance / 100]
    heights = np.array(get_bar_data(results.figures[0].axes[1]))[..., 2]
    assert_allclose(np.sqrt(heights), np.sqrt(predicted), atol=4 * 0.5 / 21_000**0.5)


def test_ridge_recipe_lowers_variance_and_raises_bias(recipe_results):
    results = recipe_results["ridge"]
    bias2, variance, total = np.array(get_line_data(results.figures[0].axes[0]))[..., 1]
    least_squares = [results.mean_bias2[-1], results.mean_variance[-1]]
    assert_allclose([bias2[0], variance[0]], least_squares, rtol=1e-3)
    assert np.all(np.diff(variance) < 0)
    assert bias2[-1] > 100 * bias2[0]
    assert_allclose(total, bias2 + variance)


def test_recipe_figures_use_constrained_layout(recipe_results):
    for result in recipe_results.values():
        assert result.figures[0].get_constrained_layout()


def test_recipes_use_edited_x_train():
    cells = substitute_x_train("np.array([2, 9, -4, 0, 1, 3])", DEGREES=2)
    results = InProcessRunner().run_cells(*cells, *extract_python_blocks("recipes.md"))
    assert_allclose(results.bias2_ridge[0], results.mean_bias2[-1], rtol=1e-3)
    assert_array_equal(
        [results.x_more[[0, -1]], results.x_dense[[0, -1]]], [[-4, 9]] * 2
    )


def test_dense_grid_recipe_plots_experiment_fits(recipe_results):
    results = recipe_results["smooth"]
    expected = build_vandermonde(results.x_dense, 6) @ results.weights[5][3]
    assert contains_series(
        get_line_data(results.figures[0].axes[0]), results.x_dense, expected
    )


def test_restyle_recipe_applies_title_limits_and_band(recipe_results):
    results = recipe_results["restyled"]
    ax = results.figures[0].axes[1]
    assert results.figures[0].get_suptitle()
    assert ax.get_ylim() == (-2.5, 2.5)
    assert (
        results.x_train[0],
        (results.mu[5] + 2 * results.sigma[5])[0],
    ) in get_fill_vertices(ax)
