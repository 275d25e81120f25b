"""Reduces a style to the CSS properties that both writers support."""

import re
from unicodedata import bidirectional

from bs4 import Tag

from ..dom import BLOCK_TAGS
from ..errors import ExportError
from ..styles import LIST_MARKERS, get_inherited_style, parse_style
from .colors import normalize_color

PIXELS_PER_UNIT = {
    "": 1,
    "px": 1,
    "pt": 4 / 3,
    "in": 96,
    "cm": 37.8,
    "mm": 3.78,
    "em": 14,
    "rem": 16,
    "ch": 7,
    "ex": 7,
}
BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-row")
ALLOWED_KEYWORDS = {
    "text-align": ("left", "center", "right"),
    "font-weight": ("bold",),
    "font-style": ("italic",),
    "text-decoration": ("underline", "line-through"),
    "direction": ("ltr", "rtl"),
}
# The CSS equivalents of HTML's presentational attributes.
PROPERTIES_BY_ATTRIBUTE = {
    "color": "color",
    "bgcolor": "background",
    "align": "text-align",
    "dir": "direction",
    "width": "width",
    "height": "height",
}
# The colors of these classes in JupyterLab's light theme.
ALERT_COLORS = {
    "alert-info": {"color": "#006064", "background": "#b2ebf2"},
    "alert-success": {"color": "#1b5e20", "background": "#c8e6c9"},
    "alert-warning": {"color": "#e65100", "background": "#ffe0b2"},
    "alert-danger": {"color": "#b71c1c", "background": "#ffcdd2"},
}
LIST_STYLES_BY_TYPE = {
    "1": "decimal",
    "a": "lower-alpha",
    "A": "upper-alpha",
    "i": "lower-roman",
    "I": "upper-roman",
}


def is_hidden(tag: Tag) -> bool:
    """Return True if `tag` is to be removed from the export."""
    style = parse_style(tag)
    is_invisible_image = tag.name == "img" and _is_invisible(style)
    return (
        tag.has_attr("hidden") or style.get("display") == "none" or is_invisible_image
    )


def _is_invisible(style: dict[str, str]) -> bool:
    """Return True if `style` hides the element but preserves its layout box."""
    return (
        style.get("visibility") in ("hidden", "collapse")
        or re.fullmatch(r"0*\.?0+%?", style.get("opacity", "")) is not None
    )


def sanitize_style(tag: Tag) -> dict[str, str]:
    """Return the supported properties of `tag`. Its ancestors must be sanitized."""
    declared = {
        name: str(tag[attribute]).lower()
        for attribute, name in PROPERTIES_BY_ATTRIBUTE.items()
        if tag.get(attribute)
    }
    classes = str(tag.get("class", "")).split()
    for class_name in classes:
        declared |= ALERT_COLORS.get(class_name, {})
    declared |= parse_style(tag)
    if tag.name == "img":
        return _parse_image_size(declared)
    if declared.get("font-weight") in ("600", "700", "800", "900", "bolder"):
        declared["font-weight"] = "bold"
    if declared.get("direction") == "auto":
        declared["direction"] = _detect_text_direction(tag.get_text())
    style = {
        name: declared[name]
        for name in ALLOWED_KEYWORDS
        if declared.get(name) in ALLOWED_KEYWORDS[name]
    }
    if "alert" in classes:
        style["margin-block"] = "1em"  # in the PDF, every block has a margin
    if marker := _parse_list_style_type(tag, declared):
        style["list-style-type"] = marker
    if _is_invisible(declared):
        style["visibility"] = "hidden"
    elif declared.get("visibility") == "visible" and _has_invisible_ancestor(tag):
        raise ExportError(
            "visibility: visible inside visibility: hidden is not supported. Move the "
            "visible element out."
        )

    if tag.name not in BLOCK_TAGS and declared.get("display") in BLOCK_DISPLAYS:
        style["display"] = "block"
    for name in ("background", "color"):
        if name in declared and (color := normalize_color(declared[name])):
            style[name] = color
    return style


def _has_invisible_ancestor(tag: Tag) -> bool:
    return bool(tag.parent and get_inherited_style(tag.parent, "visibility"))


def _detect_text_direction(text: str) -> str:
    """Return "ltr" or "rtl" from the first strong bidi character of `text`."""
    bidi_classes = (
        bidi_class
        for bidi_class in map(bidirectional, text)
        if bidi_class in ("L", "R", "AL")
    )
    return "ltr" if next(bidi_classes, "L") == "L" else "rtl"


def _parse_list_style_type(tag: Tag, declared: dict[str, str]) -> str | None:
    if tag.name not in ("ol", "ul", "li"):
        return None
    raw_value = (
        declared.get("list-style-type") or declared.get("list-style") or tag.get("type")
    )
    marker = re.sub(r"\b(in|out)side\b", "", str(raw_value or "")).strip()
    marker = LIST_STYLES_BY_TYPE.get(marker, marker.replace("latin", "alpha"))
    if marker and (marker not in LIST_MARKERS or tag.name == "li"):
        raise ExportError(
            f"the list style {raw_value} is not supported on <{tag.name}>. Set a type "
            'on the whole list, as in <ol type="a">.'
        )
    return marker


def parse_length(value: str) -> float:
    """Return the CSS length `value` in px, or 0 if it is negative or not a length."""
    length = re.fullmatch(r"(\d*\.?\d+)([a-z]*)", value)
    return float(length[1]) * PIXELS_PER_UNIT.get(length[2], 0) if length else 0


def _parse_image_size(declared: dict[str, str]) -> dict[str, str]:
    """Return an image's size in px, or its width in percent, as CSS properties."""
    pixels = {}
    for side in ("width", "height"):
        if length := parse_length(declared.get(side, "")):
            pixels[side] = length
    if re.fullmatch(r"[1-9]\d*(\.\d+)?%", declared.get("width", "")):
        return {"width": declared["width"]}
    if len(pixels) == 2:  # as a ratio, the height shrinks along with the width
        ratio = pixels["width"] / pixels["height"]
        return {"width": f"{pixels['width']:g}px", "aspect-ratio": f"{ratio:.4f}"}
    return {side: f"{length:g}px" for side, length in pixels.items()}
