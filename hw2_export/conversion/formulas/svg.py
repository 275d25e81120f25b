"""Converts MathJax's SVG to a standalone image. Lengths are in 1/1000 em."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from ..colors import FormulaColors

EX_HEIGHT = 442  # in MathJax's font
MARGIN = 250  # glyphs overhang a formula's box, as in \vec f, and must not be clipped
ASCENDER = 900  # the height of an inline background above the baseline
TAG_GAP = 2000  # between an equation and its \tag
NUMBER_PATTERN = re.compile(r"-?\d*\.?\d+(?:e-?\d+)?")
# The rules that MathJax would add to a web page.
STYLESHEET = """
[data-line], [data-frame] { stroke-width: 70px; fill: none }
.mjx-dashed { stroke-dasharray: 140 }
.mjx-dotted { stroke-dasharray: 0,140; stroke-linecap: round }
"""

type Point = tuple[float, float]


@dataclass(frozen=True)
class FormulaSvg:
    """A standalone SVG, with its size in em including the margin on every side."""

    source: str
    width: float
    height: float
    depth: float  # below the baseline
    is_blank: bool
    margin = MARGIN / 1000


def build_standalone_svg(svg: str, colors: FormulaColors) -> FormulaSvg:
    """Give MathJax's `svg` its colors, styles and a viewBox that clips no glyph."""
    root = fromstring(svg.replace(' xmlns="http://www.w3.org/2000/svg"', "", 1))
    if "viewBox" not in root.attrib:
        _set_tagged_equation_viewbox(root)
    x, y, width, height = _parse_numbers(root.attrib["viewBox"])
    is_blank = all(node.tag == "g" for node in root[0].iter())

    # \rlap and \smash put glyphs anywhere, so grow the box where MARGIN is too small.
    left, top, right, bottom = x, y, x + width, y + height
    if colors.background:
        top = min(top, MARGIN - ASCENDER)  # to match the background of adjacent text
    max_overhang = 0.9 * MARGIN
    for glyph_x, glyph_y in _iter_glyph_corners(root[0], scale=(1, 1), origin=(0, 0)):
        left, right = (
            min(left, glyph_x + max_overhang),
            max(right, glyph_x - max_overhang),
        )
        top, bottom = (
            min(top, glyph_y + max_overhang),
            max(bottom, glyph_y - max_overhang),
        )
    width, height = right - left + 2 * MARGIN, bottom - top + 2 * MARGIN

    root.attrib = {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": f"{left - MARGIN:.1f} {top - MARGIN:.1f} {width:.1f} {height:.1f}",
        "color": colors.foreground,
    }
    if colors.background:
        box = {"x": left, "y": top - MARGIN, "width": right - left, "height": height}
        attributes = {name: f"{length:.1f}" for name, length in box.items()}
        root.insert(0, Element("rect", attributes, fill=colors.background))
    for node in root.iter():
        node.attrib.pop("data-mml-node", None)
    SubElement(root, "style").text = STYLESHEET
    return FormulaSvg(
        source=tostring(root, encoding="unicode"),
        width=round(width / 1000, 3),
        height=height / 1000,
        depth=(bottom + MARGIN) / 1000,
        is_blank=is_blank,
    )


def _set_tagged_equation_viewbox(root: Element) -> None:
    """Give a tagged equation a fixed width, where MathJax uses 100% of the page."""
    vertical_align, min_width = (
        EX_HEIGHT * length for length in _parse_numbers(root.attrib["style"])
    )
    height = EX_HEIGHT * _parse_numbers(root.attrib["height"])[0]
    width = min_width + 2 * TAG_GAP
    left = 0.0
    if (table := root.find(".//svg[@data-table]")) is not None:
        # It is centered, with padding on its left that mirrors the \tag.
        left = width / 2 - _parse_numbers(table.attrib["viewBox"])[0]
    root.set("viewBox", f"{left} {-vertical_align - height} {width - left} {height}")
    root[0].set("transform", "scale(1,-1)")
    for parent in root.iterfind(".//svg[@data-table]/.."):
        transform = parent.attrib["transform"]  # it ends by undoing the root's scale
        parent.set("transform", transform.rpartition(" scale")[0])
        for part in parent:
            _, _, _, part_height = _parse_numbers(part.attrib["viewBox"])
            part.attrib |= {"width": f"{width}", "height": f"{part_height}"}
            part.set("overflow", "visible")


def _iter_glyph_corners(node: Element, scale: Point, origin: Point) -> Iterator[Point]:
    """Yield the corners of the bounding box of each glyph under `node`."""
    (scale_x, scale_y), (x, y) = scale, origin
    for name, text in re.findall(r"(\w+)\((.*?)\)", node.get("transform", "")):
        values = _parse_numbers(text)
        if name == "translate":
            x, y = x + scale_x * values[0], y + scale_y * [*values, 0][1]
        elif name == "scale":
            scale_x, scale_y = scale_x * values[0], scale_y * values[-1]
        else:
            return  # an arrow or a tagged equation, which has its own space
    corners: tuple[Point, ...] = ()
    if node.tag == "path" and node.get("data-c") and node.get("d"):
        corners = _compute_path_bounds(node.attrib["d"])
    elif node.tag == "text":  # a letter that MathJax's font lacks, so of unknown size
        width = float(node.get("textLength", 800 * len(node.text or "")))
        corners = (0, -900), (width, 200)
    for corner_x, corner_y in corners:
        yield x + scale_x * corner_x, y + scale_y * corner_y
    for child in node:
        if child.tag != "svg":  # a nested <svg> clips its content
            yield from _iter_glyph_corners(child, (scale_x, scale_y), (x, y))


@cache
def _compute_path_bounds(path: str) -> tuple[Point, Point]:
    """Return the minimum and maximum corner of the SVG `path` data."""
    xs: list[float] = []
    ys: list[float] = []
    for command, text in re.findall(r"([A-Z])([^A-Z]*)", path):
        values = _parse_numbers(text)
        xs += {"H": values, "V": []}.get(command, values[0::2])
        ys += {"H": [], "V": values}.get(command, values[1::2])
    return (min(xs), min(ys)), (max(xs), max(ys))


def _parse_numbers(text: str) -> list[float]:
    return [float(number) for number in NUMBER_PATTERN.findall(text)]
