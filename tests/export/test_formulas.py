"""Formulas render as in JupyterLab, or the export raises an ExportError."""

import re
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from export_helpers import (
    PIXELS_PER_EM,
    export_html,
    export_pdf,
    extract_pdf_text,
    make_display_cell,
    rasterize_pdf,
    remove_whitespace,
    render_dark_mask,
    requires_quickjs_and_typst,
)

from hw2_export import ExportError
from hw2_export.conversion.formulas import mathjax
from hw2_export.data_uri import decode_data_uri
from hw2_export.styles import parse_style

pytestmark = requires_quickjs_and_typst


@pytest.mark.parametrize(
    ("source", "width", "height"),
    [
        (r"$x$", 0.5, 0.5),
        (r"$$\left(\sum_i x_i\right)$$", 3.3, 3),
        (r"$\mathbb{1}$", 0.4, 0.7),
        (r"$\left\|w\right\|$", 1.5, 1),
        (r"$$\frac{1}{\sqrt{2\pi}}$$", 2.1, 2.3),
        (r"\begin{align}a&=b\\c&=d\end{align}", 2.4, 2.2),
        (r"\\[ a \tag{1} \\]", 4.5, 1),
        (r"\\(\hat\sigma^2\\)", 0.9, 0.8),
    ],
)
def test_formula_has_expected_size_and_searchable_latex(source, width, height):
    rows, columns = render_dark_mask(source).shape
    assert (columns / PIXELS_PER_EM, rows / PIXELS_PER_EM) == pytest.approx(
        (width, height), rel=0.25
    )
    latex = re.sub(r"^(\$+|\\\\.)|(\$+|\\\\.)$", "", source).strip()
    assert remove_whitespace(latex) in extract_pdf_text(export_pdf(source))
    assert [image["alt"] for image in export_html(source)("img")] == [latex]


def extract_glyphs(*cells):
    """Return each formula's style and glyph codes, and the text and <br> between."""
    nodes = []
    for node in export_html(*cells).body.descendants:
        if node.name == "img":
            svg = decode_data_uri(node["src"]).decode()
            nodes.append((node["style"], re.findall(r'data-c="(\w+)"', svg)))
        elif node.name == "br" or not node.name and node.strip():
            nodes.append(str(node).strip())
    return nodes


@pytest.mark.parametrize(
    ("source", "equivalent_source"),
    [
        (r"$95% CI$", r"$95\% CI$"),
        ("$$y = 2x %$$", r"$$y = 2x \%$$"),
        (r"$100(1-\alpha)%$ $95\,%$", r"$100(1-\alpha)\%$ $95\,\%$"),
        ("$$\n\\frac{a}{b}%\n$$", r"$$\frac{a}{b}\%$$"),
        (r"$\def\a{a} (1-\a)%$", r"$(1-a)\%$"),
        ("$$\n\\newcommand{\\a}{a} %\n$$ $\\a$", "$a$"),
        ("$$a % in %\n$$", "$$a$$"),
        ("$$\n\\def\\a{a}%\n\\def\\h{%\n\\frac12%\n}%\n$$ $\\h$", r"$\frac12$"),
        ("$\\text{a%\nb}$", r"$\text{ab}$"),
        ("$$\na = 95%\n$$", r"$$a = 95\%$$"),
        (r"$\text{25\textdegree C}$", r"$\text{25°C}$"),
        (r"$\text{in % of}$", r"$\text{in \% of}$"),
        ("$$a % one\n+ x^2% two \\eqref{}\n$$", "$$a + x^2$$"),
        (r"$\verb|a % b|$", r"$\verb+a % b+$"),
        (r"$\bm{\theta}$", r"$\boldsymbol{\theta}$"),
        (r"$\require{physics} \abs{x}$", "$|x|$"),
        (r"$\text{if $x<1$}$", r"$\text{if }{x<1}$"),
        ("> $$a\n> = b$$", "> $$a = b$$"),
        ("<div>$a_1 * b_1 * c$</div>", "$a_1 * b_1 * c$"),
        (r"$\let\o\hat \renewcommand\hat[1]{\o{\bf #1}} \hat x$", r"$\hat{\mathbf x}$"),
        ("**Answer:**$x$", "<b>Answer:</b>$x$"),
        ("$a$$b$", "$a$<span></span>$b$"),
        ("$$a \\\n b$$", r"$$a \ b$$"),
        ("a $$$$ b", "a<br>b"),
        (r"p $a\\b$ q", "p $a$<br>$b$ q"),
        (r"p $\\$ q", "p<br>q"),
        (r"$\text{a\\b}$", r"$\text{a}$<br>$\text{b}$"),
        (r"${\bf a\\b}$", r"$\bf a$<br>$\bf b$"),
        (r"\begin{equation}a\\b\end{equation}", "$a$<br>$b$"),
        (r"$a \\ \operatorname{V} x$", r"$a$<br>$\operatorname{V} x$"),
        (r"$$\boxed{a\\b}$$", r"$$\boxed{\begin{matrix}a\\b\end{matrix}}$$"),
        (r"$$\frac{a\\b}{c}$$", r"$$\frac{\begin{matrix}a\\b\end{matrix}}{c}$$"),
        (r"$$a \tag{7}\label{x}$$ $\eqref{x}$", r"$$a \tag{7}$$ $\text{(7)}$"),
        (r"$$a \tag7\label{x}$$ by \eqref{x}", r"$$a \tag7$$ by $\text{(7)}$"),
        (r"$$a \tag7\label{x}$$ by \\ref{x}", r"$$a \tag7$$ by $\text{7}$"),
        (r"$(a\\b)^2$", r"$(a$<br>$b)^2$"),
    ],
)
def test_equivalent_latex_renders_identically(source, equivalent_source):
    assert extract_glyphs(source) == extract_glyphs(equivalent_source)


def test_tagged_equation_preserves_line_break():
    is_dark_row = render_dark_mask(r"\begin{equation}a\\a \tag{1}\end{equation}")[
        :, :PIXELS_PER_EM
    ].any(axis=1)
    assert np.count_nonzero(np.diff(is_dark_row, prepend=False) & is_dark_row) == 2


def test_custom_macros_render():
    sources = [rf"$a \{name}{{b}}$" for name in mathjax.MACROS]
    sources += [r"$\text{a\textemdash b}$", r"$\begin{math}a\end{math}$"]
    alts = [image["alt"] for image in export_html(" ".join(sources))("img")]
    assert [f"${alt}$" for alt in alts if alt] == sources


@pytest.mark.parametrize(
    "definition",
    [
        r"$\newcommand{\E}{\mathbb{E}}$",
        r"$\def\E{Q}$ $\def\E{\mathbb{E}} z \\ z$",
        r'<div style="display: none">$\def\E{\mathbb{E}}$</div>',
    ],
)
def test_macros_persist_across_cells(definition):
    assert extract_glyphs(definition, r"Then $\E$")[-2:] == extract_glyphs(
        r"Then $\mathbb{E}$"
    )


@pytest.mark.parametrize("later_source", [r"$\E$", r"$\eqref{a}$", r"$\abs{x}$"])
def test_mathjax_state_resets_between_notebooks(later_source):
    export_html(r"$$\def\E{e} \require{physics} a \tag{1} \label{a}$$", later_source)
    with pytest.raises(ExportError, match="cannot render"):
        export_html(later_source)


@pytest.mark.parametrize(
    ("array", "rules"),
    [
        (r"{c|c}a&b", 1),
        (r"{c|c}a&b\\\hline c&d", 1),
        (r"{|c|c|}\boxed{a}&b\\c&\dfrac12\\e&f", 3),
    ],
)
def test_array_vertical_rules_span_full_height(array, rules):
    is_rule = (
        render_dark_mask(rf"$$\begin{{array}}{array}\end{{array}}$$").mean(axis=0)
        > 0.95
    )
    assert np.count_nonzero(np.diff(is_rule, prepend=False, append=False)) == 2 * rules


@pytest.mark.parametrize(
    ("columns", "expanded_columns"),
    [
        ("*{3}{r}|r", "rrr|r"),
        ("*2{l|} *{20}c", "l|l|cc"),
        (r"@{}l@{\quad}r@{\hspace{1cm}}ll@{}", "lrll"),
    ],
)
def test_array_column_spec_supports_repetition_and_spacing(columns, expanded_columns):
    macro = r"\def\m#1{\begin{array}{#1}1&2&3&4\\55&66&77&88\end{array}}"
    actual, expected = export_html(
        rf"${macro}\m{{{columns}}}$ $\m{{{expanded_columns}}}$"
    )("img")
    assert actual["src"] == expected["src"]


@pytest.mark.parametrize("words", ["שלום עולם", "مرحبا", "déjà vu", "если Жук"])
def test_non_ascii_text_renders_as_one_text_element(words):
    svg = decode_data_uri(
        export_html(rf"$\textbf{{{words}}} + \text{{bias}}$").img["src"]
    )
    (text,) = ElementTree.fromstring(svg).iterfind(".//{*}text")  # bias keeps its font
    assert text.text == words
    assert b"font-weight: bold" in svg


def test_hebrew_text_is_rtl_and_fills_its_width():
    dark_mask = render_dark_mask(r"$\text{לםםםםםםם}{.}$")
    ascender_x = np.flatnonzero(dark_mask[0]).mean()
    assert ascender_x > 0.7 * dark_mask.shape[1]
    assert np.diff(np.flatnonzero(dark_mask.any(axis=0))).max() < PIXELS_PER_EM / 4


@pytest.mark.parametrize(
    ("first", "second", "space"),
    [(r"\operatorname*{arg\,min}_w", "L", 1 / 6), (r"\underbrace{a}_b", "+L", 4 / 9)],
)
def test_operator_with_limits_keeps_spacing(first, second, space):
    both, *parts = map(
        get_width_without_margin,
        extract_glyphs(f"$${first} {second}$$ $${first}$$ $${second}$$"),
    )
    assert both - sum(parts) == pytest.approx(space, abs=0.01)


def test_inline_formula_is_aligned_to_baseline():
    for latex in ("x", r"x\quad j", r"x\quad\dfrac{a}{b}"):
        dark_mask = render_dark_mask(f"x&emsp;${latex}$")
        letters = (
            dark_mask[:, : PIXELS_PER_EM // 2],
            dark_mask[:, 3 * PIXELS_PER_EM // 2 : 19 * PIXELS_PER_EM // 10],
        )
        in_text, in_formula = (np.nonzero(letter)[0].max() for letter in letters)
        assert in_formula == pytest.approx(in_text, abs=1)
    style = parse_style(export_html("$y$").img)  # MathJax's y descends 0.205 em
    assert (style["vertical-align"], style["margin"]) == ("-0.205em", "-0.25em")


def test_formula_inherits_text_color():
    page = rasterize_pdf('<font color="red">$\\blacksquare$</font>')
    assert np.all(page == (255, 0, 0), axis=2).sum() > 100


def test_currency_dollars_are_not_math_delimiters():
    page = export_html("$5 or $10, and $x$")
    assert (page.p.text, page.img["alt"]) == ("$5 or $10, and ", "x")


@pytest.mark.parametrize(
    ("source", "code", "formulas"),
    [
        ("- ```\n  $a\n\n  b\n  ```\n\n$x$", ["$a\n\nb\n"], ["x"]),
        ("1. > ~~~\n   > $$\n   >\n   > ~~~\n\n$$x$$", ["$$\n\n"], ["x"]),
        ("- ```\n  never closed $\n\n$x$", ["never closed $\n\n"], ["x"]),
        ("    echo $$\r\n\r\n$$x$$", ["echo $$\n"], ["x"]),
        ("- a ` $x$\n- `$b$`", ["$b$"], ["x"]),
        ("$$\n~~~ a\n$$\n\n$x$ `$c$`", ["$c$"], ["~~~ a", "x"]),
        (r"$\text{`a'}$ `$b$` $x$", ["$b$"], [r"\text{`a'}", "x"]),
    ],
)
def test_code_and_math_delimiters_do_not_overlap(source, code, formulas):
    page = export_html(source)
    assert [tag.text for tag in page("code")] == code
    assert [image["alt"] for image in page("img")] == formulas


@pytest.mark.parametrize(
    ("data", "text", "formulas"),
    [
        ({"text/html": r"<b>a $x &lt; y$</b> \(z\)"}, "a", ["x < y", "z"]),
        ({"text/html": r"<pre>$x$</pre> $$ or \$"}, "$x$ $$ or $", []),
        ({"text/html": '<p class="tex2jax_ignore">$x$</p>'}, "$x$", []),
        ({"text/latex": r"# a_b *c* <d> \[x\]"}, "# a_b *c* <d>", ["x"]),
    ],
)
def test_math_in_html_and_latex_outputs_is_rendered(data, text, formulas):
    page = export_html(make_display_cell(data))
    assert remove_whitespace(page.body.get_text()) == remove_whitespace(text)
    assert [image["alt"] for image in page("img")] == formulas


@pytest.mark.parametrize(
    ("source", "expected_message"),
    [
        (r"$\frac{a}$", "Missing argument"),
        (r"$$e \times 100 % = 3.2 %$$", r"Write \%"),
        ("$95 % CI$", r"Write \%"),
        ("$(%)$", r"Write \%"),
        ("$$\n\\frac{15 %}{2}\n$$", r"Write \%"),
        (r"$\mbox{in % of}$", r"Write \%"),
        (r"$\def\a{b} \frac{1}{2}%$", r"Write \%"),
        (r"\begin{equation} a % b \end{equation}", r"Write \%"),
        (r"$\frac{a}{b$", "brace"),
        (r"$\alpah$", r"\alpah"),
        (r"$\require{noundefined} \alpah$", "not allowed"),
        (r"$\require{nonesuch}$", "is not available"),
        (r"$\href{https://example.com}{a}$", r"\href"),
        (r"$\eqref{a}$ $$b \tag{1} \label{a}$$", "no earlier formula"),
        (r"$\frac\\b$", r"not supported at that position"),
        (r"$$\left( a + b \\ + c \right)^2$$", "not supported at that position"),
        (r"$$\frac{{a \\ b}_i}{c}$$", "not supported at that position"),
        (r"$$\begin{array}{r@{.}l} 0 & 25 \end{array}$$", "only l, c, r"),
        (r"$$\begin{array}{p{3cm}>{-}l} 0 & 25 \end{array}$$", "only l, c, r"),
        (r"$\text{\underline{bias}}$", r"outside \text"),
        (r"By \eqref{a}", "no earlier formula"),
        ("$\\text{\x01}$", "control character"),
        (r"$\def\a#1{\a{#1#1}} \a x$", "recursive macro"),
        pytest.param("$" + "{" * 2000 + "}" * 2000 + "$", "too deeply", id="deep"),
        pytest.param(
            "$" + "x" * 10_001 + "$", "limit for a formula is 10,000", id="long"
        ),
        (r"\begin{equation} a", "never closed"),
        (r"$$ a = b", "never closed"),
        (r"$$a$$ and $$b$", "never closed"),
    ],
)
def test_invalid_latex_raises_with_cell_number_and_cause(source, expected_message):
    with pytest.raises(ExportError, match="^Cell 2 ") as exc_info:
        export_html("Fine.", source)
    # The cause must be outside the quoted source.
    assert expected_message in str(exc_info.value).replace(source, "")


@pytest.mark.parametrize(
    ("source", "has_hint"),
    [
        ("It costs $5 & tax, or $ 6.", True),
        ("It costs $$ a lot.", True),
        (r"$\frac{a}$", False),
        ("$$a^2^3$$", False),
        (r"\begin{equation} a", False),
    ],
)
def test_dollar_escape_hint_only_for_plain_text(source, has_hint):
    with pytest.raises(ExportError) as exc_info:
        export_html(source)
    assert (r"\$" in str(exc_info.value)) == has_hint


def test_missing_glyph_raises_in_pdf():
    with pytest.raises(ExportError, match=r"^Cell 2 .*U\+0378"):
        export_pdf("Fine.", "$\\text{\u0378}$")


TERMS = [f"w_{{{i}}}x^{{{i}}}" for i in range(40)]


@pytest.mark.parametrize("delimiter", ["$", "$$"])
def test_long_sum_wraps_with_terms_in_order(delimiter):
    source = rf"{delimiter}\color{{red}} y = {' + '.join(TERMS)}{delimiter}"
    segments = extract_glyphs(source)
    (unbroken,) = extract_glyphs(rf"$${{y = {' + '.join(TERMS)}}}$$")
    assert [*glyphs for _, glyphs in segments] == unbroken[1]
    assert sum(map(get_width_without_margin, segments)) == pytest.approx(
        get_width_without_margin(unbroken), abs=0.1
    )
    red, green, _ = np.moveaxis(rasterize_pdf(source) < 128, 2, 0)
    assert not red.any()  # every segment is still red
    assert np.ptp(np.flatnonzero(green.any(axis=1))) > 2 * PIXELS_PER_EM


@pytest.mark.parametrize(
    ("term", "segment_count"),
    [
        ("(-0.5)", 1),
        (r"[\,+0.5]", 1),
        ("1,000,000", 1),
        ("0,5", 1),
        ("1e-5", 1),
        ("(a) - 0.5", 2),
        ("100, 200", 2),
        ("1,2,3", 3),
    ],
)
def test_no_line_break_inside_number(term, segment_count):
    assert len(extract_glyphs(f"${' = '.join([term] * 12)}$")) == 12 * segment_count


def get_width_without_margin(image):
    return float(re.search(r"width:([\d.]+)", image[0])[1]) - 0.5


def test_numpy_polynomial_latex_is_not_truncated():
    fit = np.polynomial.Polynomial.fit(range(21), np.sin(range(21)), 9)
    cell = make_display_cell({"text/latex": fit._repr_latex_()})
    # 1D465 is the glyph of x.
    assert sum(glyphs.count("1D465") for _, glyphs in extract_glyphs(cell)) == 10
    assert render_dark_mask(cell).shape[0] > 3 * PIXELS_PER_EM


def make_aligned_equation(rows):
    return r"$$\begin{aligned}" + r"a &= b \\" * (rows - 1) + r"c\end{aligned}$$"


def test_tall_formula_is_scaled_without_losing_rows():
    is_dark_row = render_dark_mask(make_aligned_equation(60)).any(axis=1)
    assert np.count_nonzero(np.diff(is_dark_row, prepend=False) & is_dark_row) == 60


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (make_aligned_equation(200), "tall"),
        (rf"$$\frac{{{'+'.join(TERMS)}}}{{2}}$$", "wide"),
    ],
    ids=["tall", "wide"],
)
def test_oversized_formula_raises_in_pdf(source, cause):
    with pytest.raises(ExportError, match=f"^Cell 2 .*too {cause}"):
        export_pdf("Fine.", source)


@pytest.mark.parametrize("latex", ["x + y", r"x + y \\ x"])
def test_display_formula_in_table_has_natural_width(latex):
    assert (
        2 * PIXELS_PER_EM
        < render_dark_mask(f"| a |\n|---|\n| $${latex}$$ |").shape[1]
        < 5 * PIXELS_PER_EM
    )


@pytest.mark.parametrize(
    "template",
    [
        "| ${0}$ |\n|-|\n| ${0}$ |\n| ${0}$ |",
        "| $${0}$$ |\n|-|\n| $${0}$$ |\n| $${0}$$ |",
        "- ${0}$\n- ${0}$\n- ${0}$",
    ],
    ids=["table", "display math in a table", "list"],
)
def test_tall_formulas_in_adjacent_rows_have_a_gap(template):
    red, green, _ = np.moveaxis(
        rasterize_pdf(template.format(r"\color{red}\rule[-1em]{1em}{2em}")), 2, 0
    )
    rows = np.flatnonzero(((red > 200) & (green < 50)).any(axis=1))
    gaps = np.diff(rows)[np.diff(rows) > 1]
    assert len(gaps) == 2
    assert gaps.min() > 0.5 * PIXELS_PER_EM


def test_table_formula_min_width_depends_on_row_width():
    def get_min_width_ratios(latex):
        page = export_html(f"| ${latex}$ | a |\n|---|---|\n| b | ${latex}$ |")
        styles = [parse_style(img) for img in page("img")]
        return [float(s["min-width"][:-2]) / float(s["width"][:-2]) for s in styles]

    assert get_min_width_ratios(r"\rule{10em}{1pt}") == [1, 1]
    assert get_min_width_ratios(r"\rule{29.5em}{1pt}") == [0.5, 0.5]


def test_long_tag_adds_no_left_padding():
    source = r"$$x \tag{expand the square}$$"
    assert get_width_without_margin(*extract_glyphs(source)) == pytest.approx(
        render_dark_mask(source).shape[1] / PIXELS_PER_EM, abs=0.3
    )


@pytest.mark.parametrize("package", ["quickjs", "typst"])
def test_missing_package_raises_with_install_command(monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.setattr(mathjax, "_start_engine", mathjax._start_engine.__wrapped__)
    assert export_html("No formula").p.text == "No formula"
    with pytest.raises(ExportError, match=f"pip install {package}.*tools.*x64 Python"):
        export_pdf("$x$")
