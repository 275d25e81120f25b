"""Renders a formula as <img> tags, one for each segment that can start a line."""

import re
from functools import cached_property
from xml.etree.ElementTree import Element, ParseError, tostring

from bs4 import Tag

from ...data_uri import encode_data_uri
from ...dom import create_element
from ...errors import ExportError
from ...styles import NARROW_VIEWPORT_WIDTH_EM, serialize_style
from ..colors import FormulaColors
from ..images import SVG_MIMETYPE
from . import line_breaks
from .mathjax import MathJax
from .svg import FormulaSvg, build_standalone_svg

MAX_LENGTH = 10_000  # in characters. MathJax's time is quadratic in a row's length.
MAX_DISPLAY_WIDTH_EM = 60  # fits a page at a small font size
MAX_LINE_HEIGHT_EM = 1.5  # a taller inline formula exceeds the line spacing
# A % starts a comment, except in text, after a number or with nothing after it.
# A % that ends a line of a macro definition is a comment, not a percent sign.
PERCENT_PATTERN = re.compile(
    r"""(?P<literal> \\text\w*\{[^{}\n]*\} | (?<=\d)(?<![\^_#]\d)%(?![ ]*\n\s*\}))
    | (?P<last> %\s*\Z) | \\. | %.*""",
    re.VERBOSE,
)
MACRO_COMMENT_PATTERN = re.compile(
    r"(?s)\\(def|(re)?new(com|env)\w+|Declare\w+)\b.*\}\s*%\s*\Z"
)


class FormulaRenderer:
    """Renders the formulas of one notebook in order, so that macros persist."""

    @cached_property
    def _mathjax(self) -> MathJax:
        return MathJax()  # only a notebook with a formula needs the engine

    def render_formula(
        self, latex: str, display: bool, colors: FormulaColors
    ) -> list[Tag | str]:
        if not latex.strip():
            return [create_element("br")] if display else [" "]
        formula = self._parse_latex(latex, display)
        nodes: list[Tag | str] = []
        if line_breaks.has_newline(formula):
            for line in line_breaks.split_lines(formula):
                line_svg = self._render_mathml(line, colors)
                nodes += [
                    *self._wrap_line(line_svg, line, latex, display, colors),
                    create_element("br"),
                ]
            nodes.pop()
        else:
            line_svg = build_standalone_svg(self._mathjax.render_last_formula(), colors)
            nodes = self._wrap_line(line_svg, formula, latex, display, colors)

        images = [
            node for node in nodes if isinstance(node, Tag) and node.name == "img"
        ]
        if images:
            images[0]["alt"] = latex.strip()  # of the whole formula
        if len(nodes) == 1:
            if display and images:
                images[0]["class"] = "display"
            return nodes
        # The segments run left to right, even in Hebrew text.
        container = create_element("span", *nodes, style="direction:ltr")
        if display:
            return [create_element("span", container, class_="multiline-display")]
        return [container]

    def _parse_latex(self, latex: str, display: bool) -> Element:
        if len(latex) > MAX_LENGTH:
            raise ExportError(
                f"it has {len(latex):,} characters, and the limit for a formula is "
                f"{MAX_LENGTH:,}. Split it"
            )
        mathml = self._mathjax.convert_latex_to_mathml(
            PERCENT_PATTERN.sub(_escape_percent, latex), display
        )
        has_real_backslash = "backslash" in latex or r"\verb" in latex
        try:
            formula = line_breaks.parse_mathml(mathml, has_real_backslash)
        except ParseError:
            raise ExportError("it contains a control character. Retype it") from None
        for reference in formula.iterfind(".//*[@class='MathJax_ref']"):
            if "???" in "".join(reference.itertext()):
                raise ExportError(
                    r"no earlier formula has that \label and a \tag. Add them there, "
                    "or type the number"
                )
        return formula

    def _render_mathml(self, formula: Element, colors: FormulaColors) -> FormulaSvg:
        svg = self._mathjax.render_mathml(tostring(formula, encoding="unicode"))
        return build_standalone_svg(svg, colors)

    def _wrap_line(
        self,
        line_svg: FormulaSvg,
        line: Element,
        latex: str,
        display: bool,
        colors: FormulaColors,
    ) -> list[Tag | str]:
        """Return one image for `line`, or one per term if it is too wide."""
        max_width = MAX_DISPLAY_WIDTH_EM if display else NARROW_VIEWPORT_WIDTH_EM
        is_too_wide = line_svg.width > max_width
        if is_too_wide and len(terms := line_breaks.split_terms(line, latex)) > 1:
            term_svgs = [self._render_mathml(term, colors) for term in terms]
            return [_create_node(svg, display) for svg in term_svgs]
        return [_create_node(line_svg, display)]


def _escape_percent(match: re.Match[str]) -> str:
    """Escape the % in a match of PERCENT_PATTERN, unless it starts a comment."""
    is_trailing = match["last"] and not MACRO_COMMENT_PATTERN.search(match.string)
    if match["literal"] or is_trailing:
        return re.sub(r"(?<!\\)%", r"\\%", match[0])
    return match[0]


def _create_node(svg: FormulaSvg, display: bool) -> Tag | str:
    """Return an <img> for `svg`, or whitespace of the same width if it is blank."""
    if svg.is_blank:  # only macros, or only space
        return "\N{EN SPACE}" * round(2 * (svg.width - 2 * svg.margin))
    style = {
        "width": f"{svg.width}em",
        "aspect-ratio": f"{svg.width / svg.height:.5f}",
        "vertical-align": f"{svg.margin - svg.depth:.3f}em",
        "margin": f"{-svg.margin}em",  # cancels the SVG's own margin
    }
    if not display and svg.height - 2 * svg.margin > MAX_LINE_HEIGHT_EM:
        # Its vertical margins are all that separates it from the adjacent lines.
        style |= {"vertical-align": f"{-svg.depth:.3f}em", "margin-block": "0em"}
    return create_element(
        "img",
        class_="inline",
        src=encode_data_uri(SVG_MIMETYPE, svg.source.encode()),
        alt="",
        style=serialize_style(style),
    )
