"""Splits MathML at forced and optional line breaks, which MathJax 3 lacks."""

import re
from collections.abc import Callable
from functools import partial
from xml.etree.ElementTree import Element, SubElement, fromstring

from ...errors import ExportError

GROUP_TAGS = ("mrow", "mstyle")  # a line can end inside these
# The lines inside these are stacked.
CONTAINER_TAGS = ("mtd", "menclose", "msqrt", "mpadded", "mphantom")
BREAK_OPERATORS = {*"+−±∓×⋅,;=≠≈≡∼∝<>≤≥→⇒⇔⟹⟺", ":="}
SCRIPT_TAGS = ("msub", "msup", "msubsup", "mmultiscripts")
# 1,000,000 or 0,5 or 1e-5, but not the list 1,2,3
NUMBER_PATTERN = re.compile(r"(?<![\d,])\d+(?:(?:,\d{3})+|,\d+)(?!,?\d)|\d[eE][-+]\d")


def parse_mathml(mathml: str, has_real_backslash: bool) -> Element:
    r"""Parse `mathml` so that each \\ outside an environment is a newline node."""
    formula = fromstring(mathml)
    for node in formula.iter():
        node.tag = node.tag.rpartition("}")[2]  # without the namespace
    for text in list(formula.iter("mtext")):
        first, *rest = (text.text or "").split("\\")  # \text turns \\ into \
        if rest and not has_real_backslash:
            style, text.tag, text.text = dict(text.attrib), "mrow", None
            text.attrib.clear()
            SubElement(text, "mtext", style).text = first
            for line in rest:
                SubElement(text, "mspace", linebreak="newline")
                SubElement(text, "mtext", style).text = line
    return formula


def has_newline(formula: Element) -> bool:
    return any(map(_is_newline, formula.iter()))


def split_lines(formula: Element) -> list[Element]:
    """Split `formula` at its newlines; those in a container or fraction stack there."""
    _stack_inner_lines(formula, is_display=formula.get("display") == "block")
    lines = _split_row(formula, GROUP_TAGS, _break_at_newline)
    if any(map(has_newline, lines)):
        raise ExportError(
            r"its line break \\ is not supported at that position. Move or remove it"
        )
    return lines


def split_terms(line: Element, latex: str) -> list[Element]:
    """Split `line` as TeX would: after each operator outside all groups."""
    numbers = " ".join(NUMBER_PATTERN.findall(latex)).replace("-", "\N{MINUS SIGN}")
    return _split_row(line, ("mstyle",), partial(_break_after_operator, numbers))


def _is_newline(node: Element) -> bool:
    return node.get("linebreak") == "newline"


# (row, index) -> the nodes that end the segment at index, or None for no break.
type BreakRule = Callable[[Element, int], list[Element] | None]


def _break_at_newline(row: Element, index: int) -> list[Element] | None:
    return [] if _is_newline(row[index]) else None


def _break_after_operator(
    numbers: str, row: Element, index: int
) -> list[Element] | None:
    operator = row[index].text or ""
    if (
        row[index].tag != "mo"
        or operator not in BREAK_OPERATORS
        or index == len(row) - 1
    ):
        return None
    previous = next((node for node in reversed(row[:index]) if _get_text(node)), None)
    if previous is None:
        return None
    lacks_operand = previous.tag == "mo" and _get_text(previous) not in ")]}⟩!"
    is_unary = operator in "+−±∓" and lacks_operand
    context = _get_text(previous)[-1] + operator + _get_text(row[index + 1])[:1]
    if is_unary or _get_text(previous) in BREAK_OPERATORS or context in numbers:
        return None
    return [row[index], Element("mi")]  # the empty term keeps the operator's spacing


def _get_text(node: Element) -> str:
    return "".join(node.itertext()).strip()


def _split_row(
    row: Element, group_tags: tuple[str, ...], break_rule: BreakRule
) -> list[Element]:
    """Split `row` where `break_rule` breaks; each segment keeps its attributes."""
    segments = [Element(row.tag, row.attrib)]
    for index, child in enumerate(row):
        if (ending := break_rule(row, index)) is not None:
            segments[-1].extend(ending)
            segments.append(Element(row.tag, row.attrib))
            continue
        first, *rest = (
            _split_row(child, group_tags, break_rule)
            if child.tag in group_tags
            else [child]
        )
        segments[-1].append(first)
        for segment in rest:
            segments.append(Element(row.tag, row.attrib))
            segments[-1].append(segment)
    return segments


def _stack_inner_lines(parent: Element, is_display: bool) -> None:
    """Replace the newlines in containers under `parent` with one-column tables."""
    is_row = parent.tag in ("math", *GROUP_TAGS, *CONTAINER_TAGS)
    for node in parent:
        _stack_inner_lines(node, is_display)
        # On stacked lines, a script would seem to belong to the first.
        is_base = parent.tag in SCRIPT_TAGS and node is parent[0]
        is_inner = node.tag in GROUP_TAGS and not is_row and not is_base
        if (node.tag in CONTAINER_TAGS or is_inner) and has_newline(node):
            table = Element("mtable", rowspacing="4pt")
            table.set("displaystyle", "true" if is_display else "false")
            for line in _split_row(node, GROUP_TAGS, _break_at_newline):
                SubElement(SubElement(table, "mtr"), "mtd").extend(line)
            node[:] = [table]
