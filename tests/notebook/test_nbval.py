"""`pytest --nbval` on a user's notebook, with the project's pytest configuration."""

import shutil
import subprocess
import sys

import pytest
from export_helpers import make_executed_cell, write_notebook
from nbformat.v4 import new_output
from notebook_runner import NOTEBOOK_PATH, ROOT


@pytest.fixture
def run_pytest(tmp_path):
    shutil.copytree(ROOT / "tests" / "support", tmp_path / "tests" / "support")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)

    def invoke_pytest(*arguments):
        command = [sys.executable, "-m", "pytest", "--nbval", *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return result.returncode, (result.stderr + result.stdout).strip().splitlines()

    return invoke_pytest


def make_result(text):
    return new_output("execute_result", {"text/plain": text})


def test_nbval_ignores_sanitized_output_and_prints_refresh_command(
    run_pytest, tmp_path
):
    cells = [
        make_executed_cell("object()", make_result("<object at 0x1234>")),
        make_executed_cell("0.5;"),
        # The random ids of a pandas Styler.
        make_executed_cell(
            "'#T_601fc_row0 id=T_601fc'", make_result("'#T_a83b2_row0 id=T_a83b2'")
        ),
        make_executed_cell("%%time\n# NBVAL_IGNORE_OUTPUT\n1", make_result("2")),
        make_executed_cell(
            "'bias2   4.1e-31 0.25'", make_result("'bias2      0.00 0.25'")
        ),
        make_executed_cell("'bias2   4.1e-11'", make_result("'bias2   4.2e-11'")),
        make_executed_cell("0.25", make_result("0.26")),
    ]
    write_notebook(tmp_path / NOTEBOOK_PATH.name, *cells)
    _, (*_, summary, marker_hint, _, refresh_command) = run_pytest()
    assert "2 failed, 5 passed" in summary
    assert "# NBVAL_IGNORE_OUTPUT" in marker_hint
    assert (
        refresh_command == f"jupyter nbconvert --execute --inplace {NOTEBOOK_PATH.name}"
    )


def test_renamed_notebook_prints_hint_and_cell_error_omits_refresh_hint(
    run_pytest, tmp_path
):
    write_notebook(tmp_path / "zoe.ipynb", make_executed_cell("1 / 0"))
    exit_code, (line,) = run_pytest()
    assert exit_code != 0
    assert line.endswith("pytest --nbval zoe.ipynb")
    _, (*_, last_line) = run_pytest("zoe.ipynb")
    assert "1 failed" in last_line
