"""Both exports keep the supported CSS, and the sanitizer removes the rest."""

import threading
from colorsys import rgb_to_hls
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
    rasterize_pdf,
    render_dark_mask,
    requires_quickjs_and_typst,
)
from layout_cases import measure_contrast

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
    "url", ["data:text/html,a", "vbscript:a", "blob:a", "ms-word:a", " JavaScript:a"]
)
def test_url_scheme_outside_allowlist_is_removed(url):
    assert export_html(f'<a href="{url}">a</a>').a.attrs == {}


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
        ('(<span style="padding:4px">np.sin</span>)', "(np.sin)"),
        ("""<span style="padding:2px 6px">degree</span>'s""", "degree's"),
        ('<b style="padding:4px">1</b><b style="padding:4px">5</b>', "1 5"),
        ('1<span style="margin-left:3px">5</span>', "1 5"),
        ('1<span style="margin-left:2em"></span>5', "1 5"),
        ('<p style="display:flex"><b>1</b> <i hidden>2</i> <b>5</b></p>', "1 5"),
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
        ("background-color: light blue", None),
        ("background: yellow green; color: dark blue", None),
        ("color: red; color: bleu", "color:#ff0000"),
        ("background: url(a.png) no-repeat top left #eee", "background:#eeeeee"),
        ("color: white", None),
        ("background: navy; color: #333", "background:#000080;color:#ffffff"),
        # 2.52 by WCAG's formula, and 2.48 with a gamma of 2.2.
        ("background: black; color: #4e4e4e", "background:#000000;color:#4e4e4e"),
    ],
)
def test_css_color_is_parsed_and_alpha_composited(style, expected_style):
    assert export_html(f'<p style="{style}">a</p>').p.get("style") == expected_style


@pytest.mark.parametrize(
    ("color", "background", "expected_contrast"),
    [
        ("ffc0cb", "ffffff", 3),
        ("90ee90", "ffffff", 3),
        ("ffff00", "ffffff", 3),
        ("e6e6fa", "ffffff", 3),
        ("d3d3d3", "ffffff", 3),
        ("8b0000", "222222", 4.5),
    ],
)
def test_unreadable_color_keeps_its_hue_and_gains_minimal_contrast(
    color, background, expected_contrast
):
    page = export_html(f'<p style="background:#{background};color:#{color}">a</p>')
    corrected, original, backdrop = (
        np.array(list(bytes.fromhex(value)))
        for value in (page.p["style"][-6:], color, background)
    )
    contrast = measure_contrast(np.array([corrected, backdrop]))
    assert expected_contrast <= contrast < expected_contrast + 0.2
    expected_hue_and_saturation = rgb_to_hls(*original / 255)[::2]
    assert rgb_to_hls(*corrected / 255)[::2] == pytest.approx(
        expected_hue_and_saturation, abs=0.02
    )


@pytest.mark.parametrize(
    ("attributes", "background"),
    [
        ('class="alert alert-info"', "b2ebf2"),
        ('class="alert alert-block alert-success"', "c8e6c9"),
        ('class="alert alert-warning"', "ffe0b2"),
        ('class="alert alert-danger"', "ffcdd2"),
        ('class="alert alert-info" style="background-color:yellow"', "ffff00"),
    ],
)
def test_alerts_are_separate_blocks_with_a_background(attributes, background):
    alert = f"<div {attributes}>note</div>"
    for cell in (alert, make_display_cell({"text/html": alert})):
        assert f"background:#{background}" in export_html(cell).div.div["style"]
    is_filled = np.all(rasterize_pdf(alert * 2) == [*bytes.fromhex(background)], axis=2)
    filled_rows = np.flatnonzero(is_filled.any(axis=1))
    assert np.count_nonzero(np.diff(filled_rows) > 1) == 1
