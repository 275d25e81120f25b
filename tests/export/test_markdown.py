"""Text, lists, headings and links appear in both exports as in JupyterLab."""

import re

import numpy as np
import pytest
from export_helpers import (
    TALL_IMAGE,
    assert_html_and_pdf_text,
    export_html,
    export_pdf,
    extract_pdf_text,
    make_display_cell,
    make_executed_cell,
    make_nested_list,
    render_dark_mask,
    requires_quickjs_and_typst,
)

pytestmark = requires_quickjs_and_typst


@pytest.mark.parametrize(
    "text",
    [
        "Zoë Ångström, Nguyễn, Łukasz: μ σ ⁹ ≈ Ж",
        r"#1 @me snake_case_name a < b // c /* d C:\Users\new ~ = AT&T",
        '#panic("x") ] [ ") #read("secret") \\u{41} {0} {} #import "@preview/a:0.1.0"',
        "<your name>",
        "a<b and c>d, List<int>, <script>alert(1)</script>",
        "It costs $5 or $10.",
        "<code goes here>, <select a degree>, x<p and q=1>y, <a hidden layer>",
        "val<tr and d>3, err<th and n>3, <col name>, x<li and y>z, 60<hr and bp>90",
    ],
)
def test_special_characters_are_escaped(text):
    assert_html_and_pdf_text(f"# {text}\n\n{text}", text + text)
    assert_html_and_pdf_text(make_executed_cell(text), text)
    assert_html_and_pdf_text(make_display_cell({"text/plain": text}), text)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("H<sub>2</sub>O <b>b</b><br><font color=red>r</font>", "H2O b r"),
        ("a<br>b<br/>c", "a b c"),
        ("> quoted *words*\n>> deeper", "quoted words deeper"),
        ("<details><summary>Why</summary>Because</details>", "Why Because"),
        ("<table><caption>c</caption><tr><td>1<td>2</table>", "c 1 2"),
        ('<pre><code class="language-c">a</code> b</pre>', "a b"),
        ("<table cellpadding border><tr valign><td wide>1<td>2</table>", "1 2"),
        ("<table><td wide>1</td></table>\n\na<td and b>c", "1 a<td and b>c"),
        ("<table>\n\n<tr top>\n\n<td wide>1</table>", "1"),
        ("| a<th and b>c |\n|---|", "a<th and b>c"),
        ("<table name>, a<tr and b>c", "<table name>, a<tr and b>c"),
        ("<table><thead><tr><th>a<tbody><tr><td>1<tfoot><tr><td>sum", "a 1 sum"),
        ("<div>a<br \\>b<br clear>c<hr color=red thin></div>", "a b c"),
        ('<li id="a"; >a</li>', "a"),
        ("<span class>a</span> <font color=red bold>b", "a b"),
        ("a<b and c>d, <b>e</b>", "a<b and c>d, e"),
        ("<table>stray<tr><td nowrap>1</table>", "stray 1"),
        ("a <!-- b --> <span hidden>c</span> <nobr>d</nobr>", "a d"),
        ("`$$` and\n\n    echo $$", "$$ and echo $$"),
        ("".join(">" * depth + " a\n" for depth in range(1, 26)), "a" * 25),
        ("`$a$`\n\n    $b$\n\n```python\n$c$\n```", "$a$ $b$ $c$"),
        (r"\$1 and \\$x and \$y", "$1 and $x and $y"),
    ],
)
def test_html_markup_preserves_text(source, expected):
    assert_html_and_pdf_text(source, expected)


def test_bold_and_italic_select_pdf_font():
    fonts = {}

    def record_font(text, page_matrix, text_matrix, font, size):
        fonts[text.strip()] = font["/BaseFont"] if font else ""

    styled = '<b style="font-style: italic">both</b>'
    export_pdf(f"plain **bold** *slanted* {styled}").pages[0].extract_text(
        visitor_text=record_font
    )
    assert [
        ("Bold" in fonts[word], "Italic" in fonts[word])
        for word in ("plain", "bold", "slanted", "both")
    ] == [(False, False), (True, False), (False, True), (True, True)]


@pytest.mark.parametrize(
    ("source", "is_below"), [("~~o o~~", False), ("<u>o o</u>", True)]
)
def test_strikethrough_and_underline_position(source, is_below):
    dark_mask = render_dark_mask(source)
    (line,) = np.nonzero(dark_mask.mean(axis=1) > 0.95)
    assert len(line) > 0
    assert (line.mean() > 0.8 * len(dark_mask)) == is_below


def test_superscript_and_subscript_vertical_offset():
    def measure_vertical_offset(tag):
        dark_mask = render_dark_mask(f"o&emsp;<{tag}>o</{tag}>")
        halves = np.array_split(dark_mask, 2, axis=1)
        left, right = (np.nonzero(half)[0].mean() for half in halves)
        return left - right

    assert measure_vertical_offset("sup") > 4 > -4 > measure_vertical_offset("sub")


def test_list_nesting_and_start_are_preserved():
    source = "3. three\n    - inner\n4. four"
    assert export_html(source).select_one('ol[start="3"] li ul li').text == "inner"
    assert re.fullmatch(r"3\.three.inner4\.four", extract_pdf_text(export_pdf(source)))


def test_list_at_max_depth_is_not_truncated():
    assert export_html(make_nested_list(30)).body.text.count("a") == 30
    assert extract_pdf_text(export_pdf(make_nested_list(30))).count("a") == 30


@pytest.mark.parametrize(
    ("tag", "style", "expected_text"),
    [
        ('ol type="a"', "lower-alpha", "a.xb.y"),
        ('ol type="I" start="4"', "upper-roman", "IV.xV.y"),
        ('ol style="list-style: upper-latin inside"', "upper-alpha", "A.xB.y"),
        ('ul style="list-style-type: none"', "none", "xy"),
    ],
)
def test_list_style_type_is_preserved(tag, style, expected_text):
    source = f"<{tag}><li>x<li>y"
    assert export_html(source).li.parent["style"] == f"list-style-type:{style}"
    assert extract_pdf_text(export_pdf(source)) == expected_text


def test_no_page_break_after_heading():
    """Fill each page by one more line, so that some heading falls at a page end."""
    cells = []
    for lines in range(4, 16):
        cells += [
            TALL_IMAGE + "<br>x" * lines,
            "## Step\n\nWhy is it so?",
            make_executed_cell("a\n" * 6),
        ]
    for count, cell in enumerate(cells[2::3]):
        cell.execution_count = count
    pages = [page.extract_text() for page in export_pdf(*cells).pages]
    assert any(page.startswith("Step") for page in pages)
    assert not any(re.search(r"(Step|\?)\s*\d+ / \d+$", page) for page in pages)


def test_headings_set_title_and_pdf_bookmarks():
    source = "# Degree $d=3$ wins\n## Part one"
    pdf = export_pdf(source)
    assert pdf.metadata.title == pdf.outline[0].title == "Degree d=3 wins"
    assert pdf.outline[1][0].title == "Part one"
    assert export_html(source).title.text == "Degree d=3 wins"


def test_html_title_is_escaped():
    assert export_html("# `</title><b>&amp;`").title.text == "</title><b>&amp;"


def test_external_and_anchor_links_resolve():
    source = "## My part\n[out](https://example.com/a_b?c=1&d=2) [in](#My-part)"
    external_link, internal_link = (
        annotation.get_object() for annotation in export_pdf(source).pages[0]["/Annots"]
    )
    assert external_link["/A"]["/URI"] == "https://example.com/a_b?c=1&d=2"
    assert "/Dest" in internal_link
    page = export_html(source)
    assert page.select_one(page("a")[1]["href"]).text == "My part"
    assert [a.text for a in export_html("hw1.py or https://a.org")("a")] == [
        "https://a.org"
    ]


@pytest.mark.parametrize("href", ["#None", "#"])
def test_link_without_a_target_is_plain_text_in_pdf(href):
    (page,) = export_pdf(f"[a]({href})").pages
    assert not page.get("/Annots")


def test_unclosed_li_tags_parse_as_separate_items():
    source = "<ol><li>a<li compact>b</ol>"
    assert [item.text for item in export_html(source)("li")] == ["a", "b"]
    assert extract_pdf_text(export_pdf(source)) == "1.a2.b"


def test_keycap_emoji_in_a_long_word_stays_with_its_digit():
    keycap = "1\N{VARIATION SELECTOR-16}\N{COMBINING ENCLOSING KEYCAP}"
    assert keycap in str(export_html("a" * 40 + keycap).p)
