"""Tables keep their structure, alignment and colors in both exports."""

import re

import numpy as np
import pytest
from export_helpers import (
    TALL_IMAGE,
    export_html,
    export_pdf,
    extract_pdf_text,
    extract_text_positions,
    make_display_cell,
    rasterize_pdf,
    render_dark_mask,
    requires_quickjs_and_typst,
)

pytestmark = requires_quickjs_and_typst


def test_table_column_alignment_is_preserved():
    def measure_text_x(rule):
        source = f"| a wide heading |\n|{rule}|\n| 7 |"
        return next(
            x
            for x, _, text in extract_text_positions(export_pdf(source))
            if text == "7"
        )

    assert measure_text_x(":--") < measure_text_x(":-:") < measure_text_x("--:")
    assert export_html("| a |\n|--:|\n| $|x|$ |").td["style"] == "text-align:right"


@pytest.mark.parametrize(
    "source",
    [
        "- item\n\n  | a | b |\n  |---|---|\n  | 1 | |",
        "> | a | b |\n> |---|---|\n> | 1 | |",
        "| a | b |\n|---|---|\n| 1 |",
        "<table><tr><th>a<th>b<tr><td>1<td></table>",
        "<table><thead><tr><th rowspan=2>a<th>b</thead><tr><td>1<td></table>",
    ],
)
def test_table_parsing_matches_jupyterlab(source):
    rows = export_html(source)("tr")
    texts = [[cell.text for cell in row(["td", "th"])] for row in rows]
    assert texts == [["a", "b"], ["1", ""]]
    x_by_text = {text: x for x, _, text in extract_text_positions(export_pdf(source))}
    assert x_by_text["1"] == pytest.approx(x_by_text["a"])


def test_rowspan_preserves_column_positions():
    source = "<table><tr><td rowspan=3>a<td>b<tr><td>c<tr><td>d</table>"
    assert export_html(source).td["rowspan"] == "3"
    x_by_text = {text: x for x, _, text in extract_text_positions(export_pdf(source))}
    assert x_by_text["a"] < x_by_text["b"] == x_by_text["c"] == x_by_text["d"]
    dark_mask = render_dark_mask(source)[8:-8]  # between the rules
    first_column = dark_mask[:, : dark_mask.shape[1] // 2]
    assert np.nonzero(first_column)[0].mean() == pytest.approx(
        len(dark_mask) / 2, abs=8
    )


def test_no_page_break_after_table_caption():
    table = "<table><caption>Title</caption>" + "<tr><td>cell" * 6 + "</table>"
    pages = export_pdf(TALL_IMAGE + "<br>x" * 7, table).pages
    assert ["Title" in page.extract_text() for page in pages] == [False, True]


@pytest.mark.parametrize("columns", [12, 25, 60])
def test_wide_table_is_split_without_data_loss(columns):
    numbers = [f"{-column / 61:.6f}" for column in range(1, columns + 1)]
    cells = "".join(f"<td>{number}" for number in numbers)
    header = f"<thead><tr><th><th colspan={columns}>all</thead>"
    table = make_display_cell(
        {"text/html": f"<table>{header}<tr><th>row{cells}</table>"}
    )
    runs = [run for run in extract_text_positions(export_pdf(table)) if run[2]]
    assert min(size for _, size, _ in runs) >= 6
    text = extract_pdf_text(export_pdf(table))
    assert text.count("row") == text.count("all") > 1  # once in each segment
    assert re.findall(r"-0\.\d{6}", " ".join(run[2] for run in runs)) == numbers
    assert render_dark_mask(table).shape[1] / 4 < 490  # points between the margins


def test_translucent_row_is_composited_over_table_background():
    table = '<table bgcolor="navy"><tr style="background: #fff3"><td>a</table>'
    assert np.all(rasterize_pdf(table) == (51, 51, 153), axis=2).sum() > 1000


def test_table_cell_stylesheet_colors_are_preserved():
    stylesheet = "<style>#a, #c { background-color: blue; color: white }</style>"
    cell = make_display_cell(
        {"text/html": f"{stylesheet}<table><tr><td id=a>1<td id=b>2</table>"}
    )
    first, second = (td["style"] for td in export_html(cell)("td"))
    assert first == f"{second};background:#0000ff;color:#ffffff"
    assert np.all(rasterize_pdf(cell) == (0, 0, 255), axis=2).sum() > 1000


def test_segments_of_a_split_table_share_one_font_size():
    headings = "".join(f"| mean_test_metric_{i} " for i in range(7))
    pdf = export_pdf(f"{headings}|\n{'|-' * 7}|\n{'| 0.3041 ' * 7}|")
    assert extract_pdf_text(pdf).count("metric_0") == 2
    sizes = {size for _, size, text in extract_text_positions(pdf) if "0.3041" in text}
    assert len(sizes) == 1


def test_header_repeats_on_each_page():
    pages = export_pdf("| heading |\n|-|\n" + "| cell |\n" * 70).pages
    assert ["heading" in page.extract_text() for page in pages] == [True, True]
