"""Computes cell positions, and splits a wide table into segments that fit a page."""

from dataclasses import dataclass, replace

from bs4 import Tag

from ..dom import is_formula
from ..styles import get_width_em

PAGE_WIDTH_CHARS = 120  # at a font size of 7 pt
CELL_PADDING_CHARS = 2


@dataclass(frozen=True)
class Cell:
    tag: Tag
    column: int
    row: int
    colspan: int
    rowspan: int


@dataclass(frozen=True)
class TableSegment:
    """A subset of the columns of a table, with their minimum widths in characters."""

    cells: list[Cell]
    widths: list[int]


def split_table(table: Tag) -> list[TableSegment]:
    """Split `table` into segments that fit the page; each repeats the first column."""
    cells = _compute_cell_positions(table)
    column_count = max((cell.column + cell.colspan for cell in cells), default=0)
    widths = [CELL_PADDING_CHARS + 1] * column_count
    for cell in cells:
        width_per_column = (
            _estimate_min_width(cell.tag) // cell.colspan + CELL_PADDING_CHARS
        )
        for column in range(cell.column, cell.column + cell.colspan):
            widths[column] = max(widths[column], width_per_column)

    column_groups = [[0]] if cells else []
    for column in range(1, column_count):
        if sum(widths[c] for c in [*column_groups[-1], column]) > PAGE_WIDTH_CHARS:
            column_groups.append([0])
        column_groups[-1].append(column)
    return [
        TableSegment(_select_columns(cells, group), [widths[c] for c in group])
        for group in column_groups
    ]


def _compute_cell_positions(table: Tag) -> list[Cell]:
    """Return the cells of `table` with their grid positions.

    As in a browser, <thead> comes first, and a rowspan ends with its section.
    """
    rows = []  # each with the number of rows from it to the end of its section
    for name in ("thead", "tbody", "tfoot"):
        for section in table.find_all(name, recursive=False):
            tags = section.find_all("tr", recursive=False)
            rows += [(row, len(tags) - i) for i, row in enumerate(tags)]
    cells = []
    occupied: set[tuple[int, int]] = set()
    for y, (row, remaining_rows) in enumerate(rows):
        x = 0
        for tag in row.find_all(["td", "th"], recursive=False):
            while (x, y) in occupied:
                x += 1
            colspan = min(int(str(tag.get("colspan", "1"))) or 1, 1000)
            rowspan = min(
                int(str(tag.get("rowspan", "1"))) or remaining_rows, remaining_rows
            )
            occupied |= {(x + i, y + j) for i in range(colspan) for j in range(rowspan)}
            cells.append(Cell(tag, x, y, colspan, rowspan))
    return cells


def _estimate_min_width(tag: Tag) -> int:
    """Return a width in characters for the longest word, and at most six lines."""
    text = tag.get_text()
    widths = [len(text) // 6, *map(len, text.split())]
    for image in tag.find_all("img"):
        widths.append(int(2 * get_width_em(image)) if is_formula(image) else 16)
    return min(max(widths), 40)  # a longer word can break


def _select_columns(cells: list[Cell], columns: list[int]) -> list[Cell]:
    """Return the `cells` that overlap `columns`, renumbered within those columns."""
    selected = []
    for cell in cells:
        span = range(cell.column, cell.column + cell.colspan)
        indices = [i for i, column in enumerate(columns) if column in span]
        if indices:
            selected.append(replace(cell, column=indices[0], colspan=len(indices)))
    return selected
