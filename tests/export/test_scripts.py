"""An output with a script fails the export only if content would be lost."""

import pytest
from export_helpers import (
    assert_html_and_pdf_text,
    export_html,
    extract_html_text,
    make_display_cell,
    requires_quickjs_and_typst,
)

from hw2_export import ExportError

pytestmark = requires_quickjs_and_typst

TABLE_HTML = "<table><tr><th>a<td>1</table>"
HIDDEN_BUTTON = '<button style="display:none;"><svg><path/></svg></button>'
CHART_HTML = '<div id="chart-1"></div><script>draw("#chart-1")</script>'
COLAB_HTML = f"""<div id="df-1"><div>{TABLE_HTML}</div><div id="df-2">{HIDDEN_BUTTON}
<style>p {{}}</style><script>offer("#df-1", "#df-2")</script></div></div>"""
ESTIMATOR_HTML = """<style>p {}</style><div id="sk-container-id-1">
<div class="sk-text-repr-fallback"><pre>Ridge(alpha=2)</pre><b>Please rerun.</b></div>
<div hidden><input type="checkbox" checked><label>Ridge</label></div></div>
<script>setTheme("sk-container-id-1")</script>"""


def make_html_output_cell(html):
    return make_display_cell({"text/html": html, "text/plain": "<HTML object>"})


@pytest.mark.parametrize(
    ("html", "expected_text"),
    [
        (COLAB_HTML, "a 1"),
        (ESTIMATOR_HTML, "Ridge(alpha=2)"),
        ("<script>setUp()</script>", ""),
        ("<style>p {}</style> <!-- once --> <script src='a.js'></script>", ""),
    ],
    ids=["Colab", "scikit-learn", "a script", "a script and a style"],
)
def test_non_rendering_script_is_removed(html, expected_text):
    assert_html_and_pdf_text(make_html_output_cell(html), expected_text)
    assert not export_html(make_html_output_cell(html))(["script", "button"])


@pytest.mark.parametrize(
    "html",
    [
        CHART_HTML,
        f"<h3>Title</h3>{CHART_HTML}",
        COLAB_HTML + CHART_HTML,
        "<table><tr><td>Loading</table><script>fill()</script>",
        f"{TABLE_HTML}<button>Show more</button>",
    ],
    ids=["chart", "titled", "beside a table", "filled later", "button"],
)
def test_script_rendered_output_raises(html):
    with pytest.raises(ExportError, match="^Cell 1 .*requires an interactive browser"):
        export_html(make_html_output_cell(html))


def make_executed_cells(*html_outputs):
    cells = [make_html_output_cell(html) for html in html_outputs]
    for count, cell in enumerate(cells, start=1):
        cell.execution_count = count
    return cells


@pytest.mark.parametrize(
    "element", ['<div id="box"></div>', "<p class=a id=box>Wait</p>"]
)
@pytest.mark.parametrize("code", ["$('#box b')", 'plot("box")', "box.innerHTML = 1"])
def test_script_targeting_element_in_other_output_raises(element, code):
    script = f"<script>{code}</script>"
    for number, html_outputs in [(2, [element, script]), (1, [script, element])]:
        with pytest.raises(
            ExportError, match=f"^Cell {number} .*requires an interactive browser"
        ):
            export_html(*make_executed_cells(*html_outputs))


def test_element_id_substring_does_not_match_script():
    script = (
        """<script>var a = document.createElement("a"); f("#a-1", "data")</script>"""
    )
    page = export_html(
        *make_executed_cells('<div id="a"></div>', script, COLAB_HTML, COLAB_HTML)
    )
    assert extract_html_text(page) == "a1 a1"
