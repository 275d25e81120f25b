"""Content that an export would lose raises an ExportError that names its cell."""

import pytest
from export_helpers import (
    WIDGET_BUNDLE,
    export_html,
    export_pdf,
    make_black_png_base64,
    make_display_cell,
    make_executed_cell,
    make_nested_list,
    requires_quickjs_and_typst,
)
from nbformat.v4 import new_output

from hw2_export import ExportError

pytestmark = requires_quickjs_and_typst


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("![](gone.png)", "gone.png"),
        ("![](attachment:gone.png)", "gone.png"),
        ("![](https://example.com/a.png)", "example.com/a.png"),
        (
            '<video src="a.mp4" controls></video>',
            "<video> requires an interactive browser",
        ),
        ("```mermaid\ngraph TD\n```", "requires an interactive browser"),
        ("<ol reversed><li>a</ol>", "<ol start"),
        ('<ol style="list-style: lower-greek"><li>a</ol>', "lower-greek"),
        ('<p style="visibility:hidden"><b style="visibility:visible">a', "visible"),
        pytest.param(make_nested_list(31), "30 lists", id="31 lists"),
        pytest.param(make_nested_list(120), "30 lists", id="120 lists"),
        (
            make_display_cell({"text/html": "<table><tr>" + "<td>1" * 100_001}),
            "100,001 cells",
        ),
        (
            make_display_cell({"image/png": make_black_png_base64()[:100]}),
            "cannot read the image",
        ),
        (
            make_display_cell({"application/x-mine": "a"}),
            "unsupported MIME type application/x-mine",
        ),
        (
            make_display_cell(WIDGET_BUNDLE | {"text/plain": "interactive()"}),
            "requires an interactive browser",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_unsupported_content_raises_with_cell_number(cell, message):
    with pytest.raises(ExportError, match=f"^Cell 2 .*{message}"):
        export_html("Fine.", cell)


@pytest.mark.parametrize(
    ("output_type", "remedy"),
    [("execute_result", "end the line with ;"), ("display_data", "remove the code")],
)
def test_widget_error_advises_a_semicolon_only_for_a_result(output_type, remedy):
    cell = make_executed_cell("show()", new_output(output_type, WIDGET_BUNDLE))
    with pytest.raises(ExportError, match=f"instead, or {remedy}"):
        export_html(cell)


def test_pdf_unsupported_content_raises_with_cell_number():
    with pytest.raises(ExportError, match=r"^Cell 2 .*U\+0378.*Install a font"):
        export_pdf("Fine.", "No font has \u0378.")
    svg = '<svg xmlns="http://www.w3.org/2000/svg"><foreignObject/></svg>'
    with pytest.raises(ExportError, match="^Cell 2 .*HTML in its SVG"):
        export_pdf("Fine.", make_display_cell({"image/svg+xml": svg}))
    small = make_display_cell({"text/html": "<table><tr>" + "<td>1" * 10})
    large = make_display_cell({"text/html": "<table><tr>" + "<td>1" * 9_991})
    large.execution_count = 2
    with pytest.raises(ExportError, match="^Cell 2 .*10,001 cells"):
        export_pdf(small, large)
