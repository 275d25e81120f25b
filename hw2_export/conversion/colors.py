"""Resolves CSS colors to opaque RGB, and keeps text readable on its background."""

from bisect import bisect_left
from collections.abc import Iterable
from colorsys import hls_to_rgb, rgb_to_hls
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import tinycss2
from bs4 import Tag
from tinycss2.color4 import Color, parse_color

from ..dom import create_element
from ..styles import (
    TEXT_COLOR,
    get_inherited_style,
    get_inline_background,
    is_block,
    parse_style,
    serialize_style,
)

# The defaults of these tags, which replace the inherited values.
LINK_STYLE = {"color": "#0b5cad"}
MARK_STYLE = {"color": TEXT_COLOR, "background": "#ffff00"}
# WCAG contrast ratios, set low enough to keep an author's ordinary colors: white on
# Material green has 2.8, and orange on white 2.0.
MIN_CONTRAST = 2.5
MIN_CONTRAST_ON_NEAR_WHITE = 1.7
DARKENED_CONTRAST = 3  # WCAG's minimum for large text; at 4.5, pink would become red
LIGHTENED_CONTRAST = 4.5  # WCAG's minimum for body text
MIDDLE_LUMINANCE = 0.179  # black and white contrast equally with it


@dataclass(frozen=True)
class ColorContext:
    """The colors that an element passes on to its children."""

    specified_color: str = TEXT_COLOR  # before compositing and correction
    rendered_color: str = TEXT_COLOR
    background: str = "#ffffff"


@dataclass(frozen=True)
class FormulaColors:
    """The colors that a formula's SVG must contain, since it inherits none."""

    foreground: str
    background: str | None


def get_formula_colors(parent: Tag) -> FormulaColors:
    """Return the colors for a formula in `parent`, whose colors are resolved.

    An inline background covers only the height of the text, so the formula repeats it.
    """
    foreground = get_inherited_style(parent, "color") or TEXT_COLOR
    return FormulaColors(foreground, get_inline_background(parent))


@lru_cache(maxsize=1024)
def normalize_color(value: str) -> str | None:
    """Return the first visible sRGB color in the CSS `value` as #rrggbbaa, or None.

    The `background` shorthand can hold other components, such as `none` or `url()`.
    """
    for token in tinycss2.parse_component_value_list(value):
        with suppress(ValueError, NotImplementedError):  # malformed, or not sRGB
            color = parse_color(token)
            if isinstance(color, Color) and color.alpha > 0:
                channels = [255 * min(max(c, 0), 1) for c in color.to("srgb")]
                return _format_color(channels)
    return None


def resolve_colors(tag: Tag, parent: ColorContext) -> None:
    """Make the normalized colors of `tag` and its descendants opaque and readable.

    Each element's color is checked against its own background, so a color that is
    unreadable where it is declared still applies to a child with a darker background.
    """
    style = _get_default_style(tag) | parse_style(tag)
    background = parent.background
    if "background" in style:
        background = _composite_color(style["background"], background)
        style["background"] = background
    elif _is_outside_parent_background(tag, parent):
        style["background"] = background

    specified_color = style.pop("color", parent.specified_color)
    rendered_color = _select_readable_color(specified_color, background)
    if rendered_color != parent.rendered_color or tag.has_attr("href"):
        style["color"] = rendered_color
    tag.attrs.pop("style", None)
    if style:
        tag["style"] = serialize_style(style)

    context = ColorContext(specified_color, rendered_color, background)
    for child in tag.children:
        if isinstance(child, Tag) and child.name != "img":
            resolve_colors(child, context)
    if tag.name == "mark":
        tag.name = "span"  # its defaults are explicit now
    elif tag.name == "li" and "background" in style:
        # The list marker is drawn outside the item's background, in the item's color.
        tag.append(create_element("div", *tag.contents, style=tag.attrs.pop("style")))  # type: ignore[arg-type]


def _get_default_style(tag: Tag) -> dict[str, str]:
    if tag.name == "mark":
        return MARK_STYLE
    return LINK_STYLE if tag.has_attr("href") else {}


def _is_outside_parent_background(tag: Tag, parent: ColorContext) -> bool:
    """Return True where a browser does not paint the parent's background."""
    if tag.name == "caption":
        return parent.background != ColorContext.background
    return bool(is_block(tag) and tag.parent and get_inline_background(tag.parent))


def _composite_color(color: str, backdrop: str) -> str:
    """Alpha-composite `color`, as #rrggbb or #rrggbbaa, over the opaque `backdrop`."""
    channels = bytes.fromhex(color[1:])
    alpha = channels[3] / 255 if len(channels) == 4 else 1
    pairs = zip(channels[:3], bytes.fromhex(backdrop[1:]), strict=True)
    return _format_color([alpha * top + (1 - alpha) * bottom for top, bottom in pairs])


@lru_cache(maxsize=1024)
def _select_readable_color(specified_color: str, background: str) -> str:
    """Return `specified_color`, darkened or lightened if its contrast is too low."""
    color = _composite_color(specified_color, background)
    is_near_white = _compute_luminance(background) > 0.7
    min_contrast = MIN_CONTRAST_ON_NEAR_WHITE if is_near_white else MIN_CONTRAST
    if _compute_contrast(color, background) >= min_contrast:
        return color
    should_darken = _compute_luminance(background) > MIDDLE_LUMINANCE
    channels = bytes.fromhex(specified_color[1:7])
    if min(channels) >= 0xEB or max(channels) <= 0x44:  # body text, not a marking
        return TEXT_COLOR if should_darken else "#ffffff"
    return _adjust_lightness(color, background, should_darken)


def _adjust_lightness(color: str, background: str, should_darken: bool) -> str:
    """Change only the HSL lightness of `color`, until it is readable."""
    limit, target = (0, DARKENED_CONTRAST) if should_darken else (1, LIGHTENED_CONTRAST)
    hue, start, saturation = rgb_to_hls(*(c / 255 for c in bytes.fromhex(color[1:])))

    def make_shade(percent: int) -> str:
        lightness = start + (limit - start) * percent / 100
        return _format_color(255 * c for c in hls_to_rgb(hue, lightness, saturation))

    def is_readable(percent: int) -> bool:
        return _compute_contrast(make_shade(percent), background) >= target

    return make_shade(bisect_left(range(100), True, key=is_readable))


def _compute_contrast(first: str, second: str) -> float:
    """Return the WCAG contrast ratio of two #rrggbb colors, from 1 to 21."""
    darker, lighter = sorted(map(_compute_luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def _compute_luminance(color: str) -> float:
    """Return the WCAG relative luminance of a #rrggbb color, from 0 to 1."""
    channels = (c / 255 for c in bytes.fromhex(color[1:]))
    red, green, blue = (
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _format_color(channels: Iterable[float]) -> str:
    return "#" + bytes(map(round, channels)).hex()
