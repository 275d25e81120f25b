"""Finds and formats the error outputs of a cell, whether executed or saved."""

import re
from collections.abc import Collection
from pathlib import PureWindowsPath

from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from ..errors import format_cell_label, format_exception

FRAME_PATTERN = re.compile(
    r"^ *(?:Cell In ?\[(?P<count>\d+)\], line |File (?P<path>.+\.py):)(?P<line>\d+)",
    re.MULTILINE,
)
LIBRARY_PATH_PATTERN = re.compile(
    r"(?i)[\\/](site-packages|dist-packages|lib(64)?)[\\/]"
)


def find_error_output(
    notebook: NotebookNode, cell: NotebookNode, allowed_error_names: Collection[str]
) -> str | None:
    """Return the message for the first error output of `cell` that is not allowed.

    The execution status is not enough: a figure that raises while it is displayed
    leaves an error output in a cell that succeeded.
    """
    if "raises-exception" in cell.metadata.get("tags", []):
        return None
    for output in cell.get("outputs", []):
        if output.output_type == "error" and output.ename not in allowed_error_names:
            location = _find_error_location(notebook, cell, "\n".join(output.traceback))
            return format_cell_error(output.ename, output.evalue, location)
    return None


def format_cell_error(name: str, value: str, location: str | None = None) -> str:
    """Return an exception, its `location` and the remedy, as sentences."""
    sentences = [format_exception(name, value)]
    if location:
        sentences.append(f"It came from {location}.")
    if name == "ModuleNotFoundError":
        sentences.append("Install the module, or put its .py file beside the notebook.")
    else:
        sentences.append("Correct it.")
    return " ".join(sentences)


def _find_error_location(
    notebook: NotebookNode, cell: NotebookNode, traceback: str
) -> str | None:
    """Return the last frame of `traceback` in user code, unless it is in `cell`."""
    frames = FRAME_PATTERN.finditer(strip_ansi(traceback))  # type: ignore[no-untyped-call]
    user_frames = [
        frame
        for frame in frames
        if not LIBRARY_PATH_PATTERN.search(frame["path"] or "")
    ]
    if not user_frames:
        return None
    execution_count, path, line = user_frames[-1].groups()
    if path:  # PureWindowsPath parses both Windows and POSIX separators
        return f"line {line} of {PureWindowsPath(path).name}"
    if int(execution_count) == cell.execution_count:
        return None
    for number, other_cell in enumerate(notebook.cells, start=1):
        if other_cell.get("execution_count") == int(execution_count):
            return f"line {line} of {format_cell_label(number, other_cell)}"
    return None
