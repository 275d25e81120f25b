"""Executes the notebook in a new kernel, for nbconvert's --execute."""

from typing import Any

from jupyter_client.kernelspec import NoSuchKernel
from jupyter_client.manager import KernelManager
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbconvert.preprocessors import ExecutePreprocessor
from nbformat import NotebookNode

from ..errors import ExportError, format_cell_label, format_exception
from .error_outputs import find_error_output, format_cell_error

type PreprocessResult = tuple[NotebookNode, dict[str, Any]]


class StrictExecutePreprocessor(ExecutePreprocessor):
    """An ExecutePreprocessor that reports each failure as a one-line ExportError.

    It inherits the options of ExecutePreprocessor, such as --allow-errors.
    """

    def preprocess(
        self,
        nb: NotebookNode,
        resources: dict[str, Any] | None = None,
        km: KernelManager | None = None,
    ) -> PreprocessResult:
        try:
            return super().preprocess(nb, resources, km)
        except (NoSuchKernel, OSError, RuntimeError) as error:
            cause = format_exception(type(error).__name__, str(error))
            raise ExportError(
                f"The notebook's kernel did not start: {cause} Choose Kernel > "
                "Change Kernel, save, and export again."
            ) from None

    def create_kernel_manager(self) -> KernelManager:
        manager = super().create_kernel_manager()
        _ = manager.kernel_spec  # an unknown kernel fails now, and logs no traceback
        return manager

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict[str, Any], index: int
    ) -> PreprocessResult:
        if cell.cell_type == "code" and not cell.source.strip():
            cell.outputs = []  # nbclient skips it, which keeps stale outputs
        # After a failure, a graceful kernel shutdown can log tracebacks.
        previous_shutdown_mode, self.shutdown_kernel = self.shutdown_kernel, "immediate"
        if error_message := self._try_execute_cell(cell, resources, index):
            raise ExportError(f"{format_cell_label(index + 1, cell)} {error_message}")
        self.shutdown_kernel = previous_shutdown_mode
        return cell, resources

    def _try_execute_cell(
        self, cell: NotebookNode, resources: dict[str, Any], index: int
    ) -> str | None:
        """Execute `cell`, and return an error message, or None on success."""
        error_message = None
        try:
            super().preprocess_cell(cell, resources, index)  # type: ignore[no-untyped-call]
        except CellExecutionError as error:  # it may have left no output
            error_message = format_cell_error(error.ename, error.evalue)
        except DeadKernelError:
            return "killed the kernel. Remove any exit(), or reduce its memory use."
        except CellTimeoutError:
            timeout = self.timeout_func(cell) if self.timeout_func else self.timeout
            return (
                f"timed out after {timeout} s. Increase --ExecutePreprocessor.timeout, "
                "or make the cell faster."
            )
        if not self.allow_errors:
            error_message = (
                find_error_output(self.nb, cell, self.allow_error_names)
                or error_message
            )
        return error_message and (
            f"raised {error_message} Then export again, or tag the cell "
            "raises-exception to print the error."
        )
