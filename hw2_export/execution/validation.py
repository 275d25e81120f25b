"""Validates the saved outputs of a notebook that is exported without --execute.

A saved file cannot prove that its outputs match its code. Only execution can.
"""

from collections.abc import Collection

from nbformat import NotebookNode

from ..errors import ExportError, format_cell_label
from .error_outputs import find_error_output

RERUN_HINT = (
    "Choose Kernel > Restart Kernel and Run All Cells and save, "
    "or pass --execute to nbconvert."
)


def validate_saved_run(
    notebook: NotebookNode,
    allow_errors: bool,
    allowed_error_names: Collection[str] = (),
) -> None:
    """Raise ExportError if a cell has an error output, or did not run in order."""
    cells = {
        format_cell_label(number, cell): cell
        for number, cell in enumerate(notebook.cells, start=1)
    }
    for label, cell in cells.items():
        if not allow_errors and (
            error := find_error_output(notebook, cell, allowed_error_names)
        ):
            raise ExportError(f"{label} has an error output: {error} {RERUN_HINT}")
    executable_cells = {
        label: cell for label, cell in cells.items() if _requires_execution(cell)
    }
    if error_message := _find_execution_count_error(executable_cells):
        raise ExportError(f"{error_message} {RERUN_HINT}")


def _requires_execution(cell: NotebookNode) -> bool:
    if cell.cell_type != "code" or "skip-execution" in cell.metadata.get("tags", []):
        return False
    lines = [line.strip() for line in cell.source.splitlines()]
    has_code = any(line and not line.startswith("#") for line in lines)
    return has_code or bool(cell.outputs)


def _find_execution_count_error(cells: dict[str, NotebookNode]) -> str | None:
    has_counts = any(cell.execution_count is not None for cell in cells.values())
    if not has_counts and any(cell.outputs for cell in cells.values()):
        return None  # saved without counts, so a cell without output may have run
    previous_label, previous_count = "", -1
    for label, cell in cells.items():
        if cell.execution_count is None and cell.outputs:
            continue
        if cell.execution_count is None:
            return f"{label} has not been run."
        if cell.execution_count <= previous_count:
            return f"{previous_label} ran out of order: {label} did not run after it."
        previous_label, previous_count = label, cell.execution_count
    return None
