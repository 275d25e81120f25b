"""The HTML export's layout in Chromium, at phone, split-screen and desktop widths."""

import io
import re

import numpy as np
import pytest
from export_helpers import export_cells, make_display_cell, make_executed_cell
from layout_cases import (
    CONTRAST_CASES,
    DARK_BLOCK,
    FLEX_IMAGE_ROWS,
    INLINE_CASES,
    MIN_CONTRAST,
    NUMBERS,
    TEXT_WITHOUT_SPACES,
    make_image_tag,
    measure_contrast,
)
from nbconvert.exporters import get_exporter
from notebook_runner import NOTEBOOK_PATH
from PIL import Image
from pypdf import PdfReader

PHONE_WIDTH = 390
PLOT = make_image_tag(640, 480)
# The braces prevent line breaks.
WIDE_LATEX = "{" + "+".join(f"w_{{{i}}}x^{{{i}}}" for i in range(15)) + "}"
# An image is clipped if it leaves its table cell, or if no scrolling can reveal it.
FIND_CLIPPED_IMAGES = """() => [...document.images].filter((image) => {
  const box = image.getBoundingClientRect(), style = getComputedStyle(image);
  const left = box.left - parseFloat(style.marginLeft) * (style.marginLeft[0] === "-");
  const right = box.right + Math.min(parseFloat(style.marginRight), 0);
  const isOutside = (element, width) => {
    const start = element.getBoundingClientRect().left;
    return left < start - 5 || right > start + width + 5;
  };
  const cell = image.closest("td, th");
  if (cell && isOutside(cell, cell.offsetWidth)) return true;
  for (let parent = image.parentElement; parent; parent = parent.parentElement) {
    const overflow = getComputedStyle(parent).overflowX;
    if (overflow === "auto") return isOutside(parent, parent.scrollWidth);
    if (overflow !== "visible") return isOutside(parent, parent.clientWidth);
  }
  return isOutside(document.documentElement, document.documentElement.clientWidth);
}).map((image) => image.alt)"""
GET_PAGE_OVERFLOW = (
    "document.documentElement.scrollWidth - document.documentElement.clientWidth"
)
COUNT_LINES = """(element) => {
  const range = document.createRange();
  range.selectNodeContents(element);
  return new Set([...range.getClientRects()].map((box) => box.top)).size;
}"""
# The box [left, top, right, bottom] of each match, in page coordinates.
FIND_TEXT_BOXES = """(pattern) => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const boxes = [], range = document.createRange();
  while (walker.nextNode()) {
    for (const match of walker.currentNode.data.matchAll(new RegExp(pattern, "g"))) {
      range.setStart(walker.currentNode, match.index);
      range.setEnd(walker.currentNode, match.index + match[0].length);
      const { left, top, right, bottom } = range.getBoundingClientRect();
      boxes.push([left, top, right, bottom].map(Math.round));
    }
  }
  return boxes;
}"""


@pytest.fixture(params=[PHONE_WIDTH, 700, 1280])
def viewport_width(request, page):
    page.set_viewport_size({"width": request.param, "height": 300})
    return request.param


@pytest.fixture(scope="module")
def homework_html():
    return get_exporter("offline-html")().from_filename(str(NOTEBOOK_PATH))[0]


def load_cells(page, *cells):
    page.set_content(export_cells("offline-html", *cells))


def assert_nothing_is_clipped(page):
    assert page.evaluate(FIND_CLIPPED_IMAGES) == []
    assert page.evaluate(GET_PAGE_OVERFLOW) == 0


def get_image_boxes(page):
    return [image.bounding_box() for image in page.locator("img").all()]


def take_screenshot(page):
    """Return the whole page as RGB, after growing the viewport so nothing reflows."""
    height = page.evaluate("document.documentElement.scrollHeight")
    page.set_viewport_size(page.viewport_size | {"height": height})
    return np.array(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))


def test_homework_has_no_clipped_formula_or_image(page, viewport_width, homework_html):
    page.set_content(homework_html)
    assert page.evaluate("innerWidth > document.documentElement.clientWidth")
    assert_nothing_is_clipped(page)


@pytest.mark.parametrize("width", [390, 545, 700, 800, 860, 1280])
def test_homework_results_table_has_one_line_per_row(page, homework_html, width):
    page.set_viewport_size({"width": width, "height": 300})
    page.set_content(homework_html)
    table = page.locator("pre.output", has_text="exact B")
    assert table.evaluate(COUNT_LINES) == len(table.text_content().splitlines())


def test_homework_results_table_fits_half_a_laptop_screen(page, homework_html):
    page.set_viewport_size({"width": 683, "height": 300})
    page.set_content(homework_html)
    table = page.locator("pre.output", has_text="exact B")
    assert table.evaluate("(pre) => pre.scrollWidth - pre.clientWidth") == 0


def has_shadow_at_right_edge(block):
    """Return True if the top rows of `block` change color toward its right edge."""
    pixels = np.array(Image.open(io.BytesIO(block.screenshot())).convert("L"), int)
    return bool(np.ptp(pixels[3:5, -24:]) > 20)


WIDE_BLOCKS = {
    "pre.code": "```python\n" + "word " * 40 + "\n```",
    "pre": '<pre style="background:#eef">' + "1,2" * 70 + "</pre>",
    "table": "| 0.123456 " * 20 + "|\n" + "|-" * 20 + "|",
    ".scroll-container": rf"$${{\rule[2em]{{1em}}{{1em}}{WIDE_LATEX}}}$$",
}


@pytest.mark.parametrize("container", ["{}", DARK_BLOCK], ids=["white", "dark"])
@pytest.mark.parametrize("selector", WIDE_BLOCKS)
def test_block_has_a_shadow_until_scrolled_to_its_end(page, selector, container):
    page.set_viewport_size({"width": PHONE_WIDTH, "height": 300})
    load_cells(page, container.format(WIDE_BLOCKS[selector]))
    block = page.locator(selector)
    assert has_shadow_at_right_edge(block)
    block.evaluate("(block) => block.scrollTo(block.scrollWidth, 0)")
    assert not has_shadow_at_right_edge(block)


def test_block_that_fits_has_no_shadow(page, viewport_width):
    load_cells(page, make_executed_cell("word"), DARK_BLOCK.format("<pre>word</pre>"))
    shadows = map(has_shadow_at_right_edge, page.locator("pre").all())
    assert list(shadows) == [False, False]


def test_flex_images_share_one_row(page, viewport_width):
    load_cells(page, *FLEX_IMAGE_ROWS.values())
    assert len({box["y"] for box in get_image_boxes(page)}) == len(FLEX_IMAGE_ROWS)


def test_no_line_break_inside_a_number(page, viewport_width):
    load_cells(page, TEXT_WITHOUT_SPACES)
    boxes = page.evaluate(FIND_TEXT_BOXES, "|".join(NUMBERS))
    assert len(boxes) == len(NUMBERS)
    assert max(bottom - top for _, top, _, bottom in boxes) < 30  # one line
    assert_nothing_is_clipped(page)


def test_adjacent_alerts_have_a_gap(page):
    load_cells(page, '<div class="alert alert-info">note</div>' * 2)
    first, second = page.evaluate(FIND_TEXT_BOXES, "note")
    between = take_screenshot(page)[first[3] : second[1], first[0]]
    assert {*map(tuple, between)} == {(178, 235, 242), (255, 255, 255)}


def test_homework_results_table_does_not_wrap_in_print(page, homework_html):
    page.set_content(homework_html)
    margins = dict.fromkeys(["left", "right"], "1cm")  # Chromium's default
    pdf = PdfReader(io.BytesIO(page.pdf(format="A4", margin=margins)))
    text = "\n".join(pdf_page.extract_text() for pdf_page in pdf.pages)
    assert re.search(r"degree +bias² +exact B .* test err", text)


def test_wide_formula_shrinks_on_desktop_and_scrolls_on_phone(page, viewport_width):
    table = f"| a | ${WIDE_LATEX}$ |\n|---|---|"
    load_cells(page, f"$${WIDE_LATEX}$$ and ${WIDE_LATEX}$", table)
    assert_nothing_is_clipped(page)
    is_wider = [box["width"] > viewport_width for box in get_image_boxes(page)]
    assert is_wider == [viewport_width == PHONE_WIDTH] * 3


def test_two_plots_fit_side_by_side(page, viewport_width):
    load_cells(page, f"| a | b |\n|---|---|\n| {PLOT} | {PLOT} |")
    assert_nothing_is_clipped(page)
    first, second = get_image_boxes(page)
    assert first["y"] == second["y"]
    assert second["x"] + second["width"] <= viewport_width
    assert first["width"] == pytest.approx(first["height"] * 640 / 480, abs=1)


def test_image_in_narrow_column_keeps_minimum_width(page, viewport_width):
    load_cells(
        page, f"| {PLOT} | {'word ' * 300} | {make_image_tag(20, 20)} |\n|-|-|-|"
    )
    assert_nothing_is_clipped(page)
    plot, icon = get_image_boxes(page)
    assert (plot["width"] >= 96, icon["width"]) == (True, 20)
    assert page.locator("th").last.bounding_box()["width"] < 50


def test_number_in_table_does_not_wrap(page, viewport_width):
    load_cells(page, f"| 1e-05 | {'word ' * 300} |\n|---|---|")
    number, text = (cell.evaluate(COUNT_LINES) for cell in page.locator("th").all())
    assert number == 1 < text
    assert_nothing_is_clipped(page)


def test_wide_table_scrolls_on_phone(page):
    page.set_viewport_size({"width": PHONE_WIDTH, "height": 300})
    load_cells(page, "| 0.123456 " * 20 + "|\n" + "|-" * 20 + "|")
    assert_nothing_is_clipped(page)


def test_long_code_line_wraps_on_desktop(page):
    load_cells(page, make_executed_cell("word " * 100))
    assert page.locator("pre").evaluate(COUNT_LINES) > 1
    assert_nothing_is_clipped(page)


def test_tall_formulas_in_adjacent_rows_have_a_gap(page, viewport_width):
    row = r"| $\color{red}\rule[-1em]{1em}{2em}$ |"
    load_cells(page, f"| a |\n|-|\n{row}\n{row}")
    red_rows = np.flatnonzero(
        (take_screenshot(page) == (255, 0, 0)).all(axis=2).any(axis=1)
    )
    assert np.diff(red_rows).max() > 8


def test_tab_stops_are_8_columns_in_output(page):
    load_cells(page, make_display_cell({"text/plain": "0\tA\n12345678A"}))
    after_tab, after_8_columns = page.evaluate(FIND_TEXT_BOXES, "A")
    assert after_tab[0] == after_8_columns[0]


def test_inline_elements_are_on_one_line_and_readable(page, viewport_width, subtests):
    load_cells(page, *INLINE_CASES.values())
    pixels = take_screenshot(page)
    boxes = [page.evaluate(FIND_TEXT_BOXES, word) for word in ("Before", "after")]
    for case, before, after in zip(INLINE_CASES, *boxes, strict=True):
        with subtests.test(case):
            left, top, right, bottom = before
            assert after[3] == bottom
            inset = (bottom - top) // 4  # a word space, and the edge of a highlight
            line = pixels[top + inset : bottom - inset]
            element = line[:, right + inset + 1 : after[0] - inset - 1]
            assert measure_contrast(element) >= MIN_CONTRAST
            assert measure_contrast(line[:, left:right]) >= MIN_CONTRAST


@pytest.mark.parametrize("case", CONTRAST_CASES)
def test_text_contrasts_with_its_own_background(page, case):
    load_cells(page, CONTRAST_CASES[case])
    pixels = take_screenshot(page)
    if "marker" in case:  # which is not a text node, and lies left of its item
        box = page.locator("li").bounding_box()
        left, top = round(box["x"]), round(box["y"])
        text = pixels[top : top + round(box["height"]), left - 35 : left - 2]
    else:
        ((left, top, right, bottom),) = page.evaluate(FIND_TEXT_BOXES, "MMM")
        text = pixels[top + 2 : bottom - 2, left + 1 : right - 1]
    assert measure_contrast(text) >= MIN_CONTRAST
