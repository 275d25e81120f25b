"""Code and its outputs appear in both exports as in JupyterLab."""

import numpy as np
import pytest
from export_helpers import (
    PIXELS_PER_EM,
    WIDGET_BUNDLE,
    assert_html_and_pdf_text,
    export_html,
    export_pdf,
    extract_pdf_text,
    make_black_png_base64,
    make_display_cell,
    make_executed_cell,
    rasterize_pdf,
    remove_whitespace,
    render_dark_mask,
    requires_quickjs_and_typst,
)
from IPython.display import Code
from nbformat.v4 import new_output

pytestmark = requires_quickjs_and_typst


@pytest.mark.parametrize(
    "line",
    ["x" * 900, "word " * 200, "1,(2)." * 150, "7" * 115, "7" * 900],
    ids=["letters", "words", "signs", "a long number", "a very long number"],
)
def test_long_lines_wrap_within_page_margins(line):
    cell = make_executed_cell(line, new_output("stream", text=line))
    assert_html_and_pdf_text(cell, line * 2)
    assert render_dark_mask(cell).shape[1] / 4 < 490  # points between the margins


def test_code_cell_is_highlighted():
    cell = make_executed_cell("import numpy")
    assert export_html(cell).find("span", string="import")["style"] == "color:#008000"
    assert np.all(rasterize_pdf(cell) == (0, 128, 0), axis=2).any()


@pytest.mark.parametrize(
    "language", ["ipythonconsole", "pycon", "console", "robotframework", "unknown"]
)
def test_highlighting_preserves_text(language):
    code = "\nIn [1]: a\t= 1\n>>> a\n$ ls\nlast line"
    assert export_html(f"```{language}\n{code}\n```").pre.text == code


def test_code_indentation_is_preserved():
    cell = make_executed_cell("if x:\n    y\n        z")
    assert export_html(cell).pre.text == cell.source
    dark = rasterize_pdf(make_executed_cell("H\n    H\n        H")).max(axis=2) < 128
    rows = np.flatnonzero(dark.any(axis=1))
    starts = np.argmax(dark[rows[[0, len(rows) // 2, -1]]], axis=1)
    assert np.diff(starts) == pytest.approx([4 * 0.48 * PIXELS_PER_EM] * 2, abs=3)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (
            make_display_cell({"text/plain": "degree\tbias2\n0\t0.476"}),
            "degree  bias2\n0       0.476",
        ),
        ("<pre><b>d</b>\t1<br>\t2</pre>", "d       1\n        2"),
        (make_executed_cell("if a:\n\tb = 1\t# c"), "if a:\n    b = 1   # c"),
    ],
    ids=["output", "across tags", "code cell"],
)
def test_pdf_tab_stops_match_jupyterlab(cell, expected):
    if isinstance(cell, str):
        reference = "<pre>" + expected.replace("d", "<b>d</b>") + "</pre>"
    else:
        reference = (
            make_display_cell({"text/plain": expected})
            if cell.outputs
            else make_executed_cell(expected)
        )
    assert np.array_equal(render_dark_mask(cell), render_dark_mask(reference))


def test_stdout_and_stderr_order_is_preserved():
    streams = [("stdout", "a\n"), ("stderr", "careful\n"), ("stdout", "b\n")]
    outputs = [new_output("stream", name=name, text=text) for name, text in streams]
    assert_html_and_pdf_text(make_executed_cell("f()", *outputs), "f() a careful b")


def test_mimetype_priority_matches_jupyterlab():
    bundle = {
        "text/html": "<b>html</b>",
        "text/markdown": "*markdown*",
        "text/latex": "latex",
        "image/png": make_black_png_base64(),
        "text/plain": "plain",
    }
    for expected_text in ["html", "markdown", "latex", "", "plain"]:
        assert_html_and_pdf_text(make_display_cell(dict(bundle)), expected_text)
        del bundle[next(iter(bundle))]


def test_json_output_is_rendered_as_text():
    data = {"application/json": {"μ": [1, None]}, "text/plain": "<JSON object>"}
    assert_html_and_pdf_text(make_display_cell(data), '{"μ": [1, null]}')


def test_ipython_code_output_is_highlighted():
    code = Code("def f():\n    return '$a$'", language="python")
    cell = make_display_cell(
        {"text/html": code._repr_html_(), "text/latex": code._repr_latex_()}
    )
    assert_html_and_pdf_text(cell, code.data)
    assert "color:#008000" in export_html(cell).find("span", string="def")["style"]


@pytest.mark.parametrize(
    ("chunks", "expected_text"),
    [
        (["10%", "\b\b\b20%", "\b\b\b100%\n"], "100%"),
        (["step 1 of 9\r", "step 2\r\n", "done"], "step 2 of 9\ndone"),
        (["a\n\b\x1b[1;31mb\x1b[0m"], "a\nb"),
    ],
)
def test_stream_applies_carriage_returns_and_backspaces(chunks, expected_text):
    outputs = [new_output("stream", text=chunk) for chunk in chunks]
    cell = make_executed_cell("work()", *outputs, tags=["hide-input"])
    assert export_html(cell).pre.text == expected_text
    assert extract_pdf_text(export_pdf(cell)) == remove_whitespace(expected_text)


CHART_BUNDLE = {"text/html": "<div id=a></div><script>draw()</script>"}


def test_interactive_output_falls_back_to_png():
    (image,) = export_html(
        make_display_cell(
            WIDGET_BUNDLE | CHART_BUNDLE | {"image/png": make_black_png_base64()}
        )
    )("img")
    assert image["src"].endswith(make_black_png_base64())
