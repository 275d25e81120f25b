"""Inserts whitespace where CSS that the exports drop separates two runs of text."""

from itertools import pairwise

from bs4 import Tag
from bs4.element import PageElement

from ..dom import BLOCK_TAGS
from ..styles import parse_style
from .css_sanitizer import is_hidden, parse_length

WIDE_GAP = "\N{EM SPACE}"
MIN_GAP_PX = 3  # about one space; a smaller margin can lie inside a word
MIN_WIDE_GAP_PX = 14
FLEX_AND_GRID = ("flex", "inline-flex", "grid", "inline-grid")


def insert_separators(tag: Tag) -> None:
    """Replace the floats, margins and flex layout in `tag`'s style with spaces."""
    style = parse_style(tag)
    if not style or tag.name == "img" or is_hidden(tag):
        return
    if style.get("display") in FLEX_AND_GRID:
        items = [child for child in tag.children if _is_visible(child)]
        for first, second in pairwise(items):
            if _is_inline(first) and _is_inline(second):
                second.insert_before(WIDE_GAP)
    if _is_inline(tag):
        if separator := _select_separator(style, "left"):
            tag.insert_before(separator)
        if separator := _select_separator(style, "right"):
            tag.insert_after(separator)


def _is_visible(node: PageElement) -> bool:
    return not is_hidden(node) if isinstance(node, Tag) else bool(node.text.strip())


def _is_inline(node: PageElement) -> bool:
    return not isinstance(node, Tag) or node.name not in BLOCK_TAGS


def _select_separator(style: dict[str, str], side: str) -> str:
    """Return the whitespace for the "left" or "right" `side` of an inline element."""
    if style.get("float") in ("left", "right"):
        return " " if style["float"] == side else WIDE_GAP
    gap = sum(_get_box_gap(style, name, side) for name in ("margin", "padding"))
    if gap >= MIN_WIDE_GAP_PX:
        return WIDE_GAP
    display = style.get("display", "")
    has_width = display.startswith("inline-") and style.keys() & {"width", "min-width"}
    is_positioned = style.get("position") in ("absolute", "fixed")
    is_separated = has_width or is_positioned or display == "table-cell"
    return " " if gap >= MIN_GAP_PX or is_separated else ""


def _get_box_gap(style: dict[str, str], name: str, side: str) -> float:
    """Return the margin or padding on one `side` in px, from longhand or shorthand."""
    values = style.get(name, "").split() or ["0"]
    right = values[1] if len(values) > 1 else values[0]
    left = values[3] if len(values) > 3 else right
    value = style.get(f"{name}-{side}", left if side == "left" else right)
    return parse_length(value.replace("%", "em"))  # 1% of a line is about 1 em
