"""--execute exports the outputs of a new run of the whole notebook."""

import pytest
from export_helpers import export_html, extract_html_text, make_executed_cell
from nbformat.v4 import new_code_cell, new_output

from hw2_export import ExportError

EXECUTE_OPTIONS = {"enabled": True}


def test_execute_runs_removed_cells_and_clears_stale_outputs(monkeypatch):
    monkeypatch.setattr("zmq.has", lambda feature: False)  # as where Curve is missing
    stale_output = new_output("stream", text="old")
    page = export_html(
        new_code_cell("a = 1"),
        make_executed_cell("a = 2", tags=["cell"]),
        make_executed_cell("a *= 3  # private"),
        make_executed_cell("print(a)", stale_output),
        make_executed_cell("print(7)", tags=["outputs"]),
        make_executed_cell("", stale_output),
        ExecutePreprocessor=EXECUTE_OPTIONS,
        TagRemovePreprocessor={
            "remove_cell_tags": {"cell"},
            "remove_all_outputs_tags": {"outputs"},
        },
        RegexRemovePreprocessor={"patterns": [".*private"]},
    )
    assert extract_html_text(page) == "a = 1 print(a) 6 print(7)"


def test_dead_kernel_raises_even_with_allow_errors():
    cells = new_code_cell("1 / 0"), new_code_cell("import os; os._exit(1)")
    with pytest.raises(ExportError, match="^Cell 2 .*kernel"):
        export_html(
            *cells, ExecutePreprocessor=EXECUTE_OPTIONS | {"allow_errors": True}
        )


def test_cell_timeout_raises():
    cell = new_code_cell("import time; time.sleep(60)")
    options = EXECUTE_OPTIONS | {"timeout_func": lambda cell: 0.1}
    with pytest.raises(
        ExportError,
        match="^Cell 1 .*timed out after 0.1 s.*--ExecutePreprocessor.timeout",
    ):
        export_html(cell, ExecutePreprocessor=options)


def test_error_output_in_successful_cell_raises():
    """Raise during display, as a figure with an invalid label does."""
    failing_class = (
        "class Figure:\n    def _repr_html_(self): raise ValueError('bad label')"
    )
    cells = [
        make_executed_cell(failing_class),
        make_executed_cell("Figure()", tags=["raises-exception"]),
        make_executed_cell("{}[0]"),
        make_executed_cell("Figure()"),
    ]
    message = "^Cell 4 .*ValueError: bad label. It came from line 2 of Cell 1 "
    options = EXECUTE_OPTIONS | {"allow_error_names": ["KeyError"]}
    with pytest.raises(ExportError, match=message):
        export_html(*cells, ExecutePreprocessor=options)


def test_unknown_kernel_raises_without_logging_traceback(caplog):
    with pytest.raises(ExportError, match="my-conda"):
        export_html(
            make_executed_cell("1"),
            ExecutePreprocessor=EXECUTE_OPTIONS | {"kernel_name": "my-conda"},
        )
    assert not caplog.records
