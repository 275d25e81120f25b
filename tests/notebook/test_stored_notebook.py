"""Properties of the stored notebook that nbval does not check."""

from notebook_runner import read_notebook

from hw2_export.execution.validation import validate_saved_run


def test_stored_cells_were_executed_in_order():
    validate_saved_run(read_notebook(), allow_errors=False)


def test_cells_with_outputs_have_execution_count():
    for cell in read_notebook().cells:
        assert cell.get("execution_count") or not cell.get("outputs")
