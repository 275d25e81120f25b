"""Both exports keep the supported CSS, and the sanitizer removes the rest."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
from export_helpers import (
    export_html,
    export_pdf,
    extract_pdf_text,
    extract_text_positions,
    make_display_cell,
    render_dark_mask,
    requires_quickjs_and_typst,
)

pytestmark = requires_quickjs_and_typst


@pytest.mark.parametrize("style", ["visibility: hidden", "opacity: 0"])
def test_visibility_hidden_preserves_layout_width(style):
    source = f'a <span style="{style}">secret $x$</span> b'
    assert export_html(source).span["style"] == "visibility:hidden"
    assert extract_pdf_text(export_pdf(source)) == "ab"
    assert (
        render_dark_mask(source).shape[1] == render_dark_mask("a secret $x$ b").shape[1]
    )


def test_rtl_direction_is_applied():
    source = '<p dir="rtl">one!</p>'
    assert export_html(source).p["style"] == "direction:rtl"
    assert export_html('<p dir="auto">1 שלום</p>').p["style"] == "direction:rtl"
    assert (
        next(
            x
            for x, _, text in extract_text_positions(export_pdf(source))
            if "one" in text
        )
        > 400
    )
    inline = render_dark_mask('a <span dir="rtl">one!</span> b')
    assert inline.shape == render_dark_mask("a !one b").shape
    assert (
        np.mean(inline != render_dark_mask("a !one b"))
        < np.mean(inline != render_dark_mask("a one! b")) / 2
    )


def test_sanitizer_removes_event_handlers_and_unsafe_urls():
    page = export_html(
        '<a href="javascript:go()" onclick="go()">a</a> '
        '<span style="color:white;background:url(https://example.com/x)">b</span>'
    )
    assert [tag.attrs for tag in page.select("a, span")] == [{}, {}]


@pytest.mark.parametrize(
    "source",
    [
        *(f'<{tag} align="center">T</{tag}>' for tag in ["p", "h1", "h3", "h6"]),
        "# <center>T</center>",
        '## <div align="center">T</div>',
        "> <center>T</center>",
        "<table><tr><td><h3>T</h3></table>",
        "<table><tr><td><blockquote>T</blockquote></table>",
    ],
)
def test_centered_text_is_at_page_center(source):
    runs = extract_text_positions(export_pdf(source))
    assert next(x for x, _, text in runs if text == "T") == pytest.approx(297, abs=10)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('Question 1<span style="float:right">5 points</span>', "Question 1 5 points"),
        ('<b style="float:left">1</b>5', "1 5"),
        ('1<span style="margin-left:2em">5</span>6', "1 56"),
        ('1<span style="margin:0 1rem">5</span>6', "1 5 6"),
        ('1<span style="padding:0 8px 0 0">5</span>6', "15 6"),
        ('<span style="display:inline-block;width:5em">1</span>5', "1 5"),
        ('<p style="display:flex"><span>1</span><b>5</b>6</p>', "1 5 6"),
        ('H<span style="color:red;padding:1px">2</span>O', "H2O"),
        ('1<span style="float:right;display:none">5</span>6', "16"),
    ],
)
def test_text_separated_by_css_stays_separated(source, expected):
    assert export_html(source).body.get_text().split() == expected.split()
    assert export_pdf(source).pages[0].extract_text().split()[:-3] == expected.split()


def test_inline_tag_with_display_block_gets_its_own_line():
    source = '1<b style="display:block">5</b>6<span style="display:flex">7</span>'
    assert [tag.text for tag in export_html(source)(style="display:block")] == [
        "5",
        "7",
    ]
    lines = export_pdf(source).pages[0].extract_text().splitlines()
    assert lines[:-1] == ["1", "5", "6", "7"]


@pytest.mark.parametrize(
    ("stylesheet", "expected_text"),
    [
        ("#a {display: block} .tab {display: none}", "one"),
        (".tab {display: block} p {display: none}", "one two"),
        ("#a, p {display: block} div .tab.tab {display: none}", "one"),
        ("div p {display: block} p {display: none}", "one two"),
        ("p:first-child {display: block} div p {display: none}", "one"),
        (".tab {display: none} .tab {display: block}", "one two"),
        ("#a {display: none} p {display: block !important}", "one two"),
        (":is(p, th):not(#a) {display: none}", "one"),
        ("p:nth-child(2n + 1) {display: none}", "two"),
        (":is(#a, b) {display: block} .tab.tab {display: none}", "one"),
        ("@media screen {#a {display: none}} @media print {p {display: none}}", "two"),
        (":where(#a) {display: block} p {display: none}", ""),
        ("div div > *:not([id='a,b'], [id=a]) {display: none}", "one"),
        ("P {content: 'a;display:block'; DISPLAY: none; a: '; display: block'}", ""),
    ],
)
def test_css_cascade_follows_specificity(stylesheet, expected_text):
    tabs = "<div><p id=a class=tab>one<p class=tab>two</div>"
    page = export_html(
        make_display_cell({"text/html": f"<style>{stylesheet}</style>{tabs}"})
    )
    assert [tab.text for tab in page("p")] == expected_text.split()


@pytest.fixture
def stylesheet_server():
    """Yield a local server that records each path in `requested_paths`."""

    class RecordingHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requested_paths.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"p {display: none}")

    with HTTPServer(("127.0.0.1", 0), RecordingHandler) as server:
        server.requested_paths = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_external_stylesheets_cause_no_request(stylesheet_server):
    url = f"http://127.0.0.1:{stylesheet_server.server_port}"
    html = f"""<link rel="stylesheet" href="{url}/link.css">
    <style>@import url("{url}/import.css");</style><p>text</p>"""
    page = export_html(make_display_cell({"text/html": html}))
    build_opener(ProxyHandler({})).open(f"{url}/control.css").close()
    assert stylesheet_server.requested_paths == ["/control.css"]
    assert page.p.text == "text"
    assert url not in str(page)


def test_surplus_end_tag_in_output_loses_no_text():
    html = "<style>b {color: red}</style>one</div> <b>two</b>"
    page = export_html(make_display_cell({"text/html": html}))
    assert page.body.text.split() == ["one", "two"]
    assert page.b["style"] == "color:#ff0000"


@pytest.mark.parametrize(
    ("style", "expected_style"),
    [
        ("color: rgb(255 0 0)", "color:#ff0000"),
        ("color: rgba(255, 0, 0, 0.4)", "color:#ff9999"),
        ("color: rgb(300 -5 0 / 40%)", "color:#ff9999"),
        ("color: hsl(120deg 100% 25%)", "color:#008000"),
        ("background: #f006", "background:#ff9999"),
        ("background: navy; color: #fff9", "background:#000080;color:#9999cc"),
        ("background: rgba(0, 0, 0, 0.04); color: white", "background:#f5f5f5"),
        ("background: transparent; color: currentcolor", None),
        ("/* display:none; */ color: red", "color:#ff0000"),
        (
            "font-family: 'a;display:none'; color: red ! important; color: blue",
            "color:#ff0000",
        ),
        ("background-color: white; background: #eee none", "background:#eeeeee"),
        ("color: orange", "color:#ffa500"),
        ("background: #4caf50; color: white", "background:#4caf50;color:#ffffff"),
        ("background: color(); color: oklch(0.6 0.2 30)", None),
    ],
)
def test_css_color_is_parsed_and_alpha_composited(style, expected_style):
    assert export_html(f'<p style="{style}">a</p>').p.get("style") == expected_style
