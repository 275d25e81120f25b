"""Renders HTML trees as one page, with no scripts and no external requests."""

import html
import io
from importlib.resources import files
from itertools import zip_longest

from bs4 import Tag
from bs4.element import NavigableString
from PIL import Image

from ..data_uri import decode_data_uri
from ..dom import create_element, is_formula
from ..styles import (
    NARROW_VIEWPORT_WIDTH_EM,
    get_inherited_style,
    get_width_em,
    parse_style,
    serialize_style,
)
from ..word_breaks import LONG_WORD_PATTERN, split_long_words

TEMPLATE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{css}</style>
</head>
<body>
{body}
</body>
</html>
"""
PLACEMENT_PROPERTIES = ("vertical-align", "margin", "margin-block")
MIN_TABLE_IMAGE_WIDTH_PX = 96
PHONE_WIDTH_CHARS = 30
TABLE_FORMULA_WIDTH_EM = 30  # the part of a row's width reserved for formulas


def render_page(title: str, trees: list[Tag], extra_css: str = "") -> str:
    for tree in trees:
        for table in tree.find_all("table"):
            _set_formula_min_widths(table)
        for cell in tree.find_all(["td", "th"]):
            _set_cell_min_width(cell)
            if len(cell.get_text().split()) == 1:  # 1e-05 must not wrap at its minus
                cell["class"] = "nowrap"
        for formula in tree.find_all(is_formula):
            _position_formula(formula)
        for block in tree.find_all(_can_scroll):
            _set_background_variable(block)
        for text in tree.find_all(string=LONG_WORD_PATTERN):
            _insert_breaks_before_numbers(text)
    return TEMPLATE.format(
        title=html.escape(title),
        css=files(__package__).joinpath("page.css").read_text() + extra_css,
        body="\n".join(map(str, trees)),
    )


def _insert_breaks_before_numbers(text: NavigableString) -> None:
    """Insert <wbr> tags, since a browser breaks a long word at any character."""
    nodes: list[Tag | str] = []
    for fragment_type, fragment in split_long_words(text):
        if fragment_type == "number":
            nodes.append(create_element("wbr"))
        if fragment_type == "number" and len(fragment) <= PHONE_WIDTH_CHARS:
            # Otherwise 1e-05 can wrap at its minus.
            nodes.append(create_element("span", fragment, class_="nowrap"))
        else:
            nodes.append(fragment)
    text.replace_with(*nodes)


def _can_scroll(tag: Tag) -> bool:
    return tag.name in ("pre", "table") or "scroll-container" in str(tag.get("class"))


def _set_background_variable(block: Tag) -> None:
    """Give page.css the color behind `block`, with which it covers a scroll shadow."""
    if background := get_inherited_style(block, "background"):
        style = parse_style(block) | {"--background": background}
        block["style"] = serialize_style(style)


def _set_cell_min_width(cell: Tag) -> None:
    """Reserve width for the images in `cell`, which a browser would shrink to 0."""
    if images := [image for image in cell("img") if not is_formula(image)]:
        width = min(max(map(_estimate_width_px, images)), MIN_TABLE_IMAGE_WIDTH_PX)
        cell["style"] = serialize_style(
            parse_style(cell) | {"min-width": f"{width:g}px"}
        )


def _estimate_width_px(image: Tag) -> float:
    """Return the specified size or the pixel width, so that icons stay narrow."""
    style, source = parse_style(image), str(image["src"])
    size = style.get("width") or style.get("height")
    if size and size.endswith("px"):
        return float(size.removesuffix("px"))
    if size or source.startswith("data:image/svg"):
        return MIN_TABLE_IMAGE_WIDTH_PX
    return Image.open(io.BytesIO(decode_data_uri(source))).width


def _set_formula_min_widths(table: Tag) -> None:
    """Set `min-width` on the formulas in `table`, so text wraps before they shrink."""
    widths_by_row = [
        [
            max(map(get_width_em, cell(is_formula)), default=0)
            for cell in row(["td", "th"])
        ]
        for row in table("tr")
    ]
    total_width = sum(map(max, zip_longest(*widths_by_row, fillvalue=0)))
    for formula in table(is_formula):
        min_width = (
            get_width_em(formula)
            * TABLE_FORMULA_WIDTH_EM
            / max(total_width, TABLE_FORMULA_WIDTH_EM)
        )
        formula["style"] = f"{formula['style']};min-width:{min_width:.3f}em"


def _position_formula(formula: Tag) -> None:
    """Align `formula` with its line, and wrap a wide one in a scroll container.

    On a phone, it then scrolls at full size. In a table, the table scrolls instead.
    """
    style = parse_style(formula)
    placement = {
        name: style.pop(name) for name in PLACEMENT_PROPERTIES if name in style
    }
    if formula["class"] == "display":
        placement = {}  # page.css centers it
    if get_width_em(formula) > NARROW_VIEWPORT_WIDTH_EM and not formula.find_parent(
        "table"
    ):
        css_class = f"scroll-container {formula['class']}"
        formula.wrap(
            create_element("span", class_=css_class, style=serialize_style(placement))
        )
    else:
        style |= placement
    formula["style"] = serialize_style(style)
