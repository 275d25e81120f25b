"""Inserts whitespace where CSS that the exports drop separates two runs of text."""

from bs4 import Tag
from bs4.element import PageElement

from ..dom import BLOCK_TAGS
from ..styles import parse_style
from .css_sanitizer import is_hidden, parse_length

WIDE_GAP = "\N{EM SPACE}"
MIN_MARGIN_PX = 3  # about one space; a smaller margin can lie inside a word
MIN_GAP_PX = 8  # a smaller padding only widens a highlight
MIN_WIDE_GAP_PX = 14
FLEX_AND_GRID = ("flex", "inline-flex", "grid", "inline-grid")


def insert_separators(parent: Tag) -> None:
    """Replace the floats, margins and flex layout of `parent`'s children with spaces.

    Call it before the styles of `parent` and of its children are sanitized.
    """
    is_flex = parse_style(parent).get("display") in FLEX_AND_GRID
    if not is_flex and not any(map(_get_inline_style, parent.children)):
        return
    nodes: list[PageElement | str] = []
    previous = None
    for child in parent.children:
        if is_flex and not isinstance(child, Tag) and not child.text.strip():
            continue  # it has no width there, and would wrap a full row of images
        if not (isinstance(child, Tag) and is_hidden(child)):
            gap = _measure_gap(previous, "right") + _measure_gap(child, "left")
            if is_flex and _is_inline_text(previous) and _is_inline_text(child):
                gap += MIN_WIDE_GAP_PX
            nodes.append(_select_separator(gap))
            previous = child
        nodes.append(child)
    nodes.append(_select_separator(_measure_gap(previous, "right")))
    # Rebuilding takes linear time, while each insert_before() searches the siblings.
    parent.clear()
    parent.extend([node for node in nodes if node])


def _is_inline_text(node: PageElement | None) -> bool:
    """Return True unless `node` is None, a block, or an image with no text."""
    if not isinstance(node, Tag):
        return node is not None
    if node.name in BLOCK_TAGS or node.name == "img":
        return False
    return node.img is None or bool(node.text.strip())


def _get_inline_style(node: PageElement | None) -> dict[str, str]:
    return parse_style(node) if isinstance(node, Tag) and _is_inline_text(node) else {}


def _select_separator(gap_px: float) -> str:
    if gap_px >= MIN_WIDE_GAP_PX:
        return WIDE_GAP
    return " " if gap_px >= MIN_GAP_PX else ""


def _measure_gap(node: PageElement | None, side: str) -> float:
    """Return the gap in px that the style of `node` leaves on `side`, left or right."""
    if not (style := _get_inline_style(node)):
        return 0
    if style.get("float") in ("left", "right"):
        return MIN_GAP_PX if style["float"] == side else MIN_WIDE_GAP_PX
    margin = _get_box_gap(style, "margin", side)
    gap = margin + _get_box_gap(style, "padding", side)
    display = style.get("display", "")
    has_width = display.startswith("inline-") and style.keys() & {"width", "min-width"}
    is_positioned = style.get("position") in ("absolute", "fixed")
    is_separated = has_width or is_positioned or display == "table-cell"
    return max(gap, MIN_GAP_PX) if margin >= MIN_MARGIN_PX or is_separated else gap


def _get_box_gap(style: dict[str, str], name: str, side: str) -> float:
    """Return the margin or padding on one `side` in px, from longhand or shorthand."""
    values = style.get(name, "").split() or ["0"]
    right = values[1] if len(values) > 1 else values[0]
    left = values[3] if len(values) > 3 else right
    value = style.get(f"{name}-{side}", left if side == "left" else right)
    return parse_length(value.replace("%", "em"))  # 1% of a line is about 1 em
