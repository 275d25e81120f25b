"""`pytest --nbval` on a user's notebook, with the project's pytest configuration."""

import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from notebook_runner import NOTEBOOK_PATH, ROOT


@pytest.fixture
def run_pytest(tmp_path, monkeypatch, capsys):
    (tmp_path / "tests").mkdir()
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    monkeypatch.chdir(tmp_path)

    def invoke_pytest(*arguments):
        # The outer run has imported the plugins, so this one cannot rewrite their
        # asserts. It runs only notebook cells, which need no rewriting.
        options = ["--nbval", "--assert=plain", "-p", "no:hypothesispytest"]
        exit_code = pytest.main([*options, *arguments])
        return exit_code, "".join(capsys.readouterr()).strip().splitlines()

    return invoke_pytest


def make_executed_cell(source, result=None):
    outputs = [new_output("execute_result", {"text/plain": result})] if result else []
    return new_code_cell(source, execution_count=1, outputs=outputs)


def test_nbval_ignores_sanitized_output_and_prints_refresh_command(run_pytest):
    cells = [
        make_executed_cell("object()", "<object at 0x1234>"),
        make_executed_cell("0.5;"),
        # The random ids of a pandas Styler.
        make_executed_cell("'#T_601fc_row0 id=T_601fc'", "'#T_a83b2_row0 id=T_a83b2'"),
        make_executed_cell("%%time\n# NBVAL_IGNORE_OUTPUT\n1", "2"),
        make_executed_cell("'bias2   4.1e-31 0.25'", "'bias2      0.00 0.25'"),
        make_executed_cell("'bias2   4.1e-11'", "'bias2   4.2e-11'"),
        make_executed_cell("0.25", "0.26"),
    ]
    nbformat.write(new_notebook(cells=cells), NOTEBOOK_PATH.name)
    _, (*_, summary, marker_hint, _, refresh_command) = run_pytest()
    assert "2 failed, 5 passed" in summary
    assert "# NBVAL_IGNORE_OUTPUT" in marker_hint
    assert (
        refresh_command == f"jupyter nbconvert --execute --inplace {NOTEBOOK_PATH.name}"
    )


def test_renamed_notebook_prints_hint_and_cell_error_omits_refresh_hint(run_pytest):
    nbformat.write(new_notebook(cells=[make_executed_cell("1 / 0")]), "zoe.ipynb")
    exit_code, (line,) = run_pytest()
    assert exit_code != 0
    assert line.endswith("pytest --nbval zoe.ipynb")
    _, (*_, last_line) = run_pytest("zoe.ipynb")
    assert "1 failed" in last_line
