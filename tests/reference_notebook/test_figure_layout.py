"""The reference notebook's figures have the handout's layout and correct labels."""

import numpy as np
import pytest
from notebook_runner import (
    InProcessRunner,
    get_cell_sources,
    run_notebook,
)
from numpy.testing import assert_allclose
from oracle import compute_exact_bias2_and_variance
from plot_data import contains_series, get_bar_data, get_line_data


@pytest.fixture(scope="module")
def results():
    return run_notebook(figures=True)


def test_subplot_grid_matches_handout_layout(results):
    for figure in results.figures[1:3]:
        assert figure.axes[0].get_legend()
        for d, ax in enumerate(figure.axes):
            assert ax.get_subplotspec().get_geometry() == (2, 5, d, d)
            assert (ax.get_title(), ax.get_ylim()) == (f"degree = {d}", (-1.5, 1.5))
    assert [len(ax.lines) for ax in results.figures[1].axes] == [101] * 10


@pytest.mark.parametrize(
    ("function", "noise"),
    [("lambda x: 500 + np.exp(x)", 0.5), ("np.sin", 40), ("lambda x: 5", 0.01)],
)
def test_subplot_ylim_adapts_to_true_function(function, noise):
    for ax in (
        run_notebook(True, true_function=function, NOISE_STD=noise).figures[2].axes
    ):
        low, high = ax.get_ylim()
        heights = np.array(get_line_data(ax))[..., 1]
        assert low < heights.min() <= heights.max() < high
        assert high - low <= max(2 * np.ptp(heights), 6.01 * noise)


def run_with_extra_plot_code(lines, **settings):
    cells = [c.replace("plt.show()", lines) for c in get_cell_sources(**settings)]
    return InProcessRunner().run_cells(*cells).figures


def test_grid_panels_share_axis_limits():
    for figure in run_with_extra_plot_code(
        "plt.xlim(0, 1); plt.ylim(-3, 3)", DEGREES=range(7)
    )[1:3]:
        limits = [(*ax.get_xlim(), *ax.get_ylim()) for ax in figure.axes]
        assert limits == [(0, 1, -3, 3)] * 7


def test_suptitle_does_not_overlap_axes():
    for figure in run_with_extra_plot_code("fig.suptitle('Mine', fontsize=14)"):
        figure.draw_without_rendering()
        (title,) = figure.texts
        tops = [ax.get_tightbbox().y1 for ax in figure.axes]
        assert title.get_window_extent().y0 > max(tops)


@pytest.mark.parametrize(
    "layout_call",
    [
        "plt.tight_layout()",
        "plt.colorbar(); plt.tight_layout()",
        "plt.subplots_adjust(left=0.4)",
    ],
)
def test_user_figure_has_default_matplotlib_layout(layout_call):
    source = f"plt.subplots(); plt.imshow([[0, 1]]); {layout_call}"
    # A warning is an error.
    (figure,) = InProcessRunner().run_cells(*get_cell_sources(False), source).figures
    figure.draw_without_rendering()
    assert figure.axes[0].get_position().x0 == pytest.approx(figure.subplotpars.left)


def test_user_title_is_above_top_tick_labels():
    source = "plt.matshow(hat_matrix(3)); plt.title('H')"
    (figure,) = InProcessRunner().run_cells(*get_cell_sources(False), source).figures
    figure.draw_without_rendering()
    (ax,) = figure.axes
    assert ax.title.get_window_extent().y0 > ax.xaxis.get_tightbbox().y1


def get_legend_artists(ax):
    """Return the artists of `ax`, keyed by legend label."""
    handles, labels = ax.get_legend_handles_labels()
    if legend := ax.get_legend():
        assert sorted(text.get_text() for text in legend.texts) == sorted(labels)
    return dict(zip(labels, handles, strict=True))


def assert_labels(ax, x, expected):
    artists_by_label = get_legend_artists(ax)
    assert artists_by_label.keys() == expected.keys()
    for label, y in expected.items():
        artist = artists_by_label[label]
        if hasattr(artist, "datavalues"):  # bars
            assert_allclose(artist.datavalues, y)
        elif hasattr(artist, "get_xydata"):
            assert contains_series([artist.get_xydata()], x, y), label
        else:  # a band
            assert set(artist.get_paths()[0].vertices[:, 1]) == set(np.ravel(y))


def test_labels_match_plotted_data(results):
    by_hand, fits, bands, step_3, stack, along = (
        figure.axes for figure in results.figures
    )
    x, true = results.x_train, {"true": np.sin(results.x_train)}
    trial = {"training set": results.y_train[0], "cubic fit": results.predictions[3][0]}
    assert_labels(by_hand[0], x, true | trial)
    for d in results.degrees:
        mu, sigma = results.mu[d], results.sigma[d]
        assert_labels(fits[d], x, true | {"fits": results.predictions[d][0]})
        assert_labels(bands[d], x, true | {"μ": mu, "μ ± σ": [mu - sigma, mu + sigma]})

    heights_by_title = {ax.get_title(): get_bar_data(ax)[0][:, 2] for ax in step_3}
    assert list(heights_by_title) == [
        "E(bias²)",
        "E(variance)",
        "E(bias²) + E(variance)",
    ]
    assert_allclose(
        [*heights_by_title.values()],
        [results.mean_bias2, results.mean_variance, results.mean_sum],
    )
    parts = {
        "irreducible noise": 0.25,
        "variance": results.mean_variance,
        "bias²": results.mean_bias2,
        "training error": [results.training_error[d].mean() for d in results.degrees],
        "test error": [results.test_error[d].mean() for d in results.degrees],
    }
    assert_labels(stack[0], results.degrees, parts)

    bias2, variance = compute_exact_bias2_and_variance(
        results.y_true, 0.5, results.degrees
    )
    for d, ax in zip([0, 3, 9], along, strict=True):
        assert ax.get_title() == f"degree = {d}"
        measured = {"bias²": results.bias2[d], "variance": results.variance[d]}
        exact = {"exact bias²": bias2[d], "exact variance": variance[d]}
        assert_labels(ax, x, measured | exact)

    for ax in (by_hand[0], fits[5], bands[5]):
        assert (ax.get_xlabel(), ax.get_ylabel()) == ("x", "y")
    for ax, x_label in [(step_3[0], "degree"), (stack[0], "degree"), (along[0], "x")]:
        assert (ax.get_xlabel(), ax.get_ylabel()) == (x_label, "squared error")
