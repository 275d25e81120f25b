"""The export error, and helpers that format its message."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from nbformat import NotebookNode

ERROR_PREFIX = "Export stopped. "  # precedes the message on the command line


class ExportError(ValueError):
    """The notebook cannot be exported without loss; the message gives the remedy."""


def truncate_source(text: str, width: int) -> str:
    """Return the first `width` characters of `text` on one line, with … if cut."""
    lines = textwrap.wrap(" ".join(text.split())[: 2 * width], width) or [""]
    return lines[0] + " …" * (len(lines) > 1)


def format_cell_label(number: int, cell: NotebookNode) -> str:
    """Return the label that identifies `cell` in error messages.

    `number` starts at 1 and includes Markdown cells, as in JupyterLab's status bar.
    """
    return f'Cell {number} (it starts "{truncate_source(cell.source, 40)}")'


def format_exception(name: str, value: str) -> str:
    """Return "name: value" on one line, untruncated, with closing punctuation."""
    text = " ".join(f"{name}: {value}".split()).removesuffix(":")
    return text if text.endswith((".", "?", "!")) else f"{text}."


@contextmanager
def prefix_errors_with_cell(cell_label: str) -> Iterator[None]:
    """Prefix the message of any ExportError in the block with `cell_label`."""
    try:
        yield
    except ExportError as error:
        raise ExportError(f"{cell_label}: {error}") from None


def make_missing_package_error(name: str) -> ExportError:
    """Return the ExportError for the missing dependency `name`.

    pyproject.toml omits a dependency on the platforms where it has no wheel.
    """
    return ExportError(
        f"The {name} package is missing. Run `pip install {name}`. For that, an Intel "
        "Mac needs Apple's command line tools, and Windows on ARM needs the x64 Python "
        "(docs/install.md has the steps)."
    )
