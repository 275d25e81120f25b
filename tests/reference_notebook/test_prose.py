"""The reference notebook's prose is true of its run."""

import math
import re

import numpy as np
import pytest
from notebook_runner import ROOT, read_notebook, run_notebook

LEAD_IN = "**With sin x and the assignment's settings,**"
CELLS = read_notebook().cells
TEXT = {cell.id: cell.source for cell in CELLS if cell.cell_type == "markdown"}


@pytest.fixture(scope="module")
def results():
    return run_notebook()


def assert_paragraph_claims(cell_id, *claims):
    """Assert that the paragraph contains `claims`, and no number outside them."""
    _, remainder = TEXT[cell_id].split(LEAD_IN)
    for claim in claims:
        assert claim in remainder
        remainder = remainder.replace(claim, "", 1)
    assert not re.search(r"\d", remainder.replace("hw1_utils", "")), remainder


def is_strictly_increasing(values):
    return np.all(np.diff(values) > 0)


def compute_max_abs_bias(results):
    return np.array(
        [abs(results.mu[d] - results.y_true).max() for d in results.degrees]
    )


def test_default_settings_match_assignment(results):
    assert (results.true_function, results.X_RANGE) == (np.sin, (-np.pi, np.pi))
    assert (results.N_POINTS, results.NOISE_STD, results.N_TRIALS, results.SEED) == (
        21,
        0.5,
        100,
        0,
    )
    assert list(results.DEGREES) == list(range(10))


def test_each_figure_is_followed_by_result_paragraph():
    for cell, following in zip(CELLS, CELLS[1:], strict=False):
        if "plt.show()" in cell.source:
            assert following.source.startswith(LEAD_IN)


def test_settings_cell_and_readme_list_paragraphs_to_reword():
    (settings,) = (cell.source for cell in CELLS if cell.id == "settings")
    assert LEAD_IN.startswith("**" + re.search('start. "(.+)"', settings)[1])
    assert "Restart Kernel and Run All Cells" in settings
    readme = " ".join((ROOT / "README.md").read_text().split())
    assert LEAD_IN.strip("*,") in readme
    assert TEXT["settings-text"].splitlines()[0].removeprefix("## ") in readme


def test_quoted_numbers_appear_in_output(results):
    paragraphs = " ".join(text.partition(LEAD_IN)[2] for text in TEXT.values())
    quoted = set(re.findall(r"\d+\.\d+", paragraphs))
    assert quoted
    differences = set(re.findall(r"− [\d.]+ = (\d+\.\d+)", paragraphs))
    assert quoted - differences <= set(results.stdout.split())


def test_manual_fit_paragraph_matches_results(results):
    assert np.allclose(results.w_star, results.cubic.weights)
    squared_error = (results.cubic.predict(results.x_train) - results.y_true) ** 2
    assert results.B[3] < squared_error.mean() / 2  # so it is mostly noise
    assert_paragraph_claims("one-fit-answer", "the same weights")


def test_fits_paragraph_matches_results(results):
    assert all(results.mean_bias2[:3] > 5 * results.mean_variance[:3])
    assert all(results.mean_bias2[3:] < results.mean_variance[3:] / 5)
    assert is_strictly_increasing(results.mean_variance)
    assert_paragraph_claims(
        "fits-answer", "degrees 0 to 2 underfit", "From degree 3 on"
    )


def test_band_paragraph_matches_results(results):
    max_abs_bias = compute_max_abs_bias(results)
    assert (
        max_abs_bias[:3].min()
        > 0.8
        > 0.2
        > max_abs_bias[3]
        > 0.1
        > max_abs_bias[5:].max()
    )
    assert is_strictly_increasing(results.average_by_degree(results.sigma))
    claims = "at degrees 0 to 2", "small at degree 3", "from degree 5 on"
    assert_paragraph_claims("bands-answer", *claims)


def test_bar_paragraph_matches_results(results):
    bias2 = results.mean_bias2
    assert is_strictly_increasing(results.mean_variance)
    assert all(d % 2 for d in results.degrees[1:][np.diff(bias2) < 0])
    assert np.allclose(results.B[2::2], results.B[1:-1:2])
    assert_paragraph_claims(
        "bars-answer",
        f"from {bias2[0]:#.3g} at degree 0 to {bias2[3]:#.3g} at degree 3",
        f"lowest at degree {results.best_degree}",
        "symmetric about 0",
    )


def test_decomposition_paragraph_matches_results(results):
    test = results.mean_test_error
    assert is_strictly_increasing(-results.mean_training_error)
    assert np.allclose(test, results.mean_sum + 0.25, rtol=0.05)
    assert test.min() / 2 < 0.25  # most of it is irreducible noise
    assert_paragraph_claims("stack-answer", f"lowest at degree {np.argmin(test)}")


def test_table_paragraph_matches_results(results):
    bias2 = results.mean_bias2
    assert is_strictly_increasing(bias2[5:])
    assert all(results.B[5:] < bias2[5:] / 20)
    total, test_error = results.mean_sum + 0.25, results.mean_test_error
    differences = abs(total - test_error)
    assert np.argmax(differences) == 0
    assert all(differences < 1.5 * results.standard_errors)
    assert differences[3] < results.standard_errors[3] / 5
    deficit = 1 - results.mean_variance / results.V
    # The relative standard deviation of a chi-squared variable.
    relative_std = np.sqrt(2 / ((results.degrees + 1) * (results.n_trials - 1)))
    assert all(abs(deficit - 1 / results.n_trials) < 1.5 * relative_std)
    variance_by_set = [
        np.mean((fits - results.mu[d]) ** 2, axis=1)
        for d, fits in results.predictions.items()
    ]
    assert np.corrcoef(variance_by_set).min() > 0
    assert_paragraph_claims(
        "table-answer",
        f"{deficit.min():.0%} to {deficit.max():.0%} below $V$",
        f"the expected {1 / results.n_trials:.0%}",
        "*rises* from degree 5 on",
        "$B$ is almost 0",
        f"at degree 3, the three parts add up to {results.mean_sum[3] + 0.25:.3f}",
        f"the test error is {results.mean_test_error[3]:.3f}",
        f"{total[0]:.3f} − {test_error[0]:.3f} = {differences[0]:.3f} at degree 0",
    )


def test_pointwise_paragraph_matches_results(results):
    assert results.mean_bias2[0] > 0.95 * results.mean_sum[0]
    assert abs(results.y_true[np.argmax(results.bias2[0])]) == 1
    # The relative standard deviation of a sample variance.
    relative_std = np.sqrt(2 / results.n_trials)
    for d in (3, 9):
        assert all(results.variance[d] > results.bias2[d])
        assert np.allclose(
            results.variance[d], results.exact_variance(d), rtol=4 * relative_std
        )
        assert set(np.argsort(results.exact_variance(d))[-2:]) == {0, 20}
    claims = "At degree 0 nearly all", "At degrees 3 and 9 the variance"
    assert_paragraph_claims("along-answer", *claims)


def test_quoted_gaussian_tail_probabilities_are_correct():
    two, four = (1 / math.erfc(z / math.sqrt(2)) for z in (2, 4))
    assert f"two standard deviations once in {two:.0f} tries" in TEXT["verdict-text"]
    assert f"four only once in {round(four, -3):,.0f}." in TEXT["verdict-text"]


def test_verdict_is_an_appendix_after_the_conclusion():
    cell_ids = [cell.id for cell in CELLS]
    assert cell_ids[-3:] == ["conclusion-text", "verdict-text", "verdict"]
    assert TEXT["verdict-text"].startswith("## Appendix")


def test_conclusion_matches_results(results):
    cost = results.NOISE_STD**2 / results.n_points
    assert np.allclose(np.diff(results.V), cost)
    assert results.B[3] < cost
    assert all(np.diff(results.B) < 1e-15)
    # At one input it can rise.
    assert results.exact_bias2(1)[0] > results.exact_bias2(0)[0]
    assert "never raises the true bias² averaged over" in TEXT["conclusion-text"]
    assert results.best_degree == results.exact_best_degree
    assert_paragraph_claims(
        "conclusion-text",
        f"degree {results.best_degree} wins",
        f"adds {cost:#.3g} to $V$",
        f"lowers $B$ from {results.B[2]:#.3g} to {results.B[3]:#.3g}",
    )
