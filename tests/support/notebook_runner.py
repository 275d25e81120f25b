"""Runs the notebook's code cells in this process, with optional setting overrides."""

import contextlib
import io
import re
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import matplotlib.pyplot as plt
import nbformat

import hw1_utils

ROOT = Path(__file__).parents[2]
NOTEBOOK_PATH = ROOT / "hw2_bias_variance.ipynb"


def read_notebook():
    return nbformat.read(NOTEBOOK_PATH, as_version=4)


@cache
def get_code_cells():
    return [cell for cell in read_notebook().cells if cell.cell_type == "code"]


def get_cell_sources(figures=True, **settings):
    """Return the source of each code cell, with `settings` overridden.

    Without `figures`, the cells that show a figure are omitted.
    """
    sources = []
    for cell in get_code_cells():
        if cell.id == "settings":
            lines = [f"{name} = {value}" for name, value in settings.items()]
            sources.append("\n".join([cell.source, *lines]))
        elif figures or "plt.show()" not in cell.source:
            sources.append(cell.source)
    return sources


def split_at_experiment_cell(sources):
    """Return the sources before the experiment cell, that cell, and those after it."""
    index = next(
        index for index, cell in enumerate(sources) if "make_training_sets" in cell
    )
    return sources[:index], sources[index], sources[index + 1 :]


@cache
def compile_cell(source):
    without_magics = re.sub(r"(?m)^%.*", "", source)  # magics need IPython
    return compile(without_magics, "<cell>", "exec")


def substitute_user_hw1(experiment):
    """Return the `experiment` cell, edited as docs/helpers.md instructs."""
    imports, loop = extract_python_blocks("helpers.md")
    start = experiment.index("for d in degrees:")
    end = experiment.index("print(", start)
    return imports + experiment[:start] + loop + experiment[end:]


def substitute_x_train(x_train, **settings):
    """Return the cells without figures, with `x_train` in the experiment cell."""
    before, experiment, after = split_at_experiment_cell(
        get_cell_sources(False, **settings)
    )
    edited = re.sub("(?m)^x_train = .*", f"x_train = {x_train}", experiment)
    return [*before, edited, *after]


def extract_python_blocks(page_name):
    text = (ROOT / "docs" / page_name).read_text()
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


class InProcessRunner:
    def __init__(self):
        self.variables = {}

    def run_cells(self, *sources):
        """Execute `sources`; return the variables, `stdout` and each cell's figure."""
        figures = []
        with (
            mock.patch.object(plt, "show", lambda: None),
            contextlib.redirect_stdout(stdout := io.StringIO()),
        ):
            for source in sources:
                plt.close("all")
                exec(compile_cell(source), self.variables)
                figures += map(plt.figure, plt.get_fignums()[:1])
        outputs = {"stdout": stdout.getvalue(), "figures": figures}
        return SimpleNamespace(**self.variables | outputs)


def run_notebook(figures=False, **settings):
    return InProcessRunner().run_cells(*get_cell_sources(figures, **settings))


def count_rejections(seeds, noise_factor=1, **settings):
    """Count the `seeds` that fail the verdict, with noise times `noise_factor`."""

    def make_scaled_training_sets(
        function, x, noise_std, n_sets, rng, make_sets=hw1_utils.make_training_sets
    ):
        return make_sets(function, x, noise_factor * noise_std, n_sets, rng)

    before, experiment, after = split_at_experiment_cell(
        get_cell_sources(False, **settings)
    )
    runner = InProcessRunner()
    runner.run_cells(*before)
    rejections = 0
    with mock.patch("hw1_utils.make_training_sets", make_scaled_training_sets):
        for seed in seeds:
            runner.variables["SEED"] = seed
            try:
                runner.run_cells(experiment, *after)
            except AssertionError:
                rejections += 1
    return rejections
