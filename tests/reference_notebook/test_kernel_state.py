"""Results do not depend on an earlier run, or on a user's cells between ours."""

import string

from notebook_runner import InProcessRunner, get_cell_sources, split_at_experiment_cell
from plot_data import get_plot_data

SETTINGS = {"DEGREES": [3, 1], "N_TRIALS": 3}


def test_results_are_independent_of_kernel_state():
    expected = InProcessRunner().run_cells(*get_cell_sources(**SETTINGS))

    runner = InProcessRunner()
    runner.run_cells(
        *get_cell_sources(False, true_function="np.cos", N_POINTS=50, DEGREES=[2, 4])
    )
    common_names = (
        "X H ax axes fig fit rng degree error noise total data table name size"
    )
    assignments = " = ".join([*string.ascii_lowercase, *common_names.split(), "None"])
    actual = runner.run_cells(
        *(f"{assignments}\n{cell}" for cell in get_cell_sources(**SETTINGS))
    )
    assert actual.stdout == expected.stdout
    assert get_plot_data(actual.figures) == get_plot_data(expected.figures)


def test_cells_after_experiment_do_not_read_settings():
    expected = InProcessRunner().run_cells(*get_cell_sources(**SETTINGS))

    before, experiment, after = split_at_experiment_cell(get_cell_sources(**SETTINGS))
    delete_settings = (
        "del true_function, X_RANGE, N_POINTS, NOISE_STD, N_TRIALS, DEGREES, SEED"
    )
    actual = InProcessRunner().run_cells(*before, experiment, delete_settings, *after)
    assert actual.stdout == expected.stdout
    assert get_plot_data(actual.figures) == get_plot_data(expected.figures)


def test_reassigning_degrees_to_an_equal_range_changes_nothing():
    before, experiment, after = split_at_experiment_cell(get_cell_sources(N_TRIALS=3))
    expected = InProcessRunner().run_cells(*before, experiment, *after)
    edited = [f"degrees = range(10)\n{cell}" for cell in after]
    actual = InProcessRunner().run_cells(*before, experiment, *edited)
    assert actual.stdout == expected.stdout
