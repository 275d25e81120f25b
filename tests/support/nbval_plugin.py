"""Makes nbval run cells as Jupyter does, and print a remedy when it fails.

pyproject.toml loads this: conftest.py is not read when only a notebook is named.
"""

from pathlib import Path

import matplotlib.font_manager  # noqa: F401  # builds its cache now, not in a compared cell
import pytest
from nbval.kernel import RunningKernel

NOTEBOOK_NAME = "hw2_bias_variance.ipynb"


def execute_with_history(kernel, source, allow_stdin=None):
    """Execute `source` with history, where IPython looks for a trailing semicolon."""
    return kernel.kc.execute(
        source, store_history=True, allow_stdin=allow_stdin, stop_on_error=False
    )


def quote_shell_argument(name):
    return f'"{name}"' if set(name) & set(" ()&'") else name


def pytest_configure(config):
    RunningKernel.execute_cell_input = execute_with_history
    sanitize_file = Path(__file__).with_name("nbval_sanitize.cfg")
    config.option.nbval_sanitize_with = (
        config.option.nbval_sanitize_with or sanitize_file
    )

    only_notebooks = all(".ipynb" in argument for argument in config.args)
    if not only_notebooks and not (config.rootpath / NOTEBOOK_NAME).exists():
        notebooks = sorted(
            config.rootpath.glob("*.ipynb"), key=lambda path: path.stat().st_size
        )
        name = (
            quote_shell_argument(notebooks[-1].name)
            if notebooks
            else "YOUR_NOTEBOOK.ipynb"
        )
        raise pytest.UsageError(
            f"tests/ needs {NOTEBOOK_NAME}, which was renamed or moved. "
            f"Rename it back, or run: pytest --nbval {name}"
        )


def pytest_unconfigure(config):
    """Print hints after pytest's summary, so that the command is the last line."""
    terminal = config.pluginmanager.get_plugin("terminalreporter")
    failures = terminal.stats.get("failed", []) if terminal else []
    cell_failures = [report for report in failures if report.fspath.endswith(".ipynb")]
    # Refreshing the outputs cannot fix a cell that raises.
    if cell_failures and all(
        "Cell outputs differ" in report.longreprtext for report in cell_failures
    ):
        names = " ".join(
            sorted({quote_shell_argument(report.fspath) for report in cell_failures})
        )
        terminal.write_line(
            "If a cell's output varies, as a timing does, add the line "
            "# NBVAL_IGNORE_OUTPUT to it, below any cell magic such as %%time."
        )
        terminal.write_line("If you changed a setting or a cell, refresh its outputs:")
        terminal.write_line(f"jupyter nbconvert --execute --inplace {names}")
