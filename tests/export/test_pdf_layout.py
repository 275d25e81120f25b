"""In the PDF, inline elements stay on their line and contrast with their background."""

import pypdfium2
import pytest
from export_helpers import (
    export_cells,
    export_pdf,
    make_display_cell,
    requires_quickjs_and_typst,
)
from layout_cases import (
    CONTRAST_CASES,
    FLEX_IMAGE_ROWS,
    INLINE_CASES,
    MIN_CONTRAST,
    NUMBERS,
    TEXT_WITHOUT_SPACES,
    measure_contrast,
)

pytestmark = requires_quickjs_and_typst

SCALE = 3  # pixels per point


def find_text_boxes(pdf, *words):
    """Return (page pixels, left, top, right, bottom) for each match, in text order."""
    boxes = []
    for page in pdf:
        pixels = page.render(scale=SCALE, rev_byteorder=True).to_numpy()[..., :3].copy()
        text_page, matches = page.get_textpage(), []
        for word in words:
            searcher = text_page.search(word, match_case=True)
            matches += iter(searcher.get_next, None)
        for start, count in sorted(matches):
            text_page.count_rects(start, count)
            left, bottom, right, top = text_page.get_rect(0)
            edges = left, page.get_height() - top, right, page.get_height() - bottom
            boxes.append((pixels, *(round(SCALE * edge) for edge in edges)))
    return boxes


@pytest.fixture(scope="module")
def neighbor_boxes():
    """Export all cases at once; map each to the boxes of "Before" and "after"."""
    pdf = pypdfium2.PdfDocument(export_cells("offline-pdf", *INLINE_CASES.values()))
    pairs = zip(
        *(find_text_boxes(pdf, word) for word in ("Before", "after")), strict=True
    )
    return dict(zip(INLINE_CASES, pairs, strict=True))


@pytest.mark.parametrize("case", INLINE_CASES)
def test_inline_element_is_on_one_line_and_readable(neighbor_boxes, case):
    before, after = neighbor_boxes[case]
    pixels, before_left, top, before_right, baseline = before
    _, after_left, _, _, after_baseline = after
    assert after_baseline == pytest.approx(baseline, abs=2)
    word_space = (baseline - top) // 2
    line = pixels[top:baseline]
    element = line[:, before_right + word_space : after_left - word_space]
    assert element.size > 0
    assert measure_contrast(element) >= MIN_CONTRAST
    assert measure_contrast(line[:, before_left:before_right]) >= MIN_CONTRAST
    if "centered" in case:
        center = (before_left + after[3]) / 2
        assert center == pytest.approx(pixels.shape[1] / 2, abs=2 * SCALE)


@pytest.fixture(scope="module")
def text_boxes():
    pdf = pypdfium2.PdfDocument(export_cells("offline-pdf", *CONTRAST_CASES.values()))
    return dict(zip(CONTRAST_CASES, find_text_boxes(pdf, "MMM", "777"), strict=True))


@pytest.mark.parametrize("case", CONTRAST_CASES)
def test_text_contrasts_with_its_own_background(text_boxes, case):
    pixels, left, top, right, bottom = text_boxes[case]
    assert measure_contrast(pixels[top:bottom, left:right]) >= MIN_CONTRAST


@pytest.mark.parametrize("case", FLEX_IMAGE_ROWS)
def test_flex_images_share_one_row(case):
    page = pypdfium2.PdfDocument(export_cells("offline-pdf", FLEX_IMAGE_ROWS[case]))[0]
    images = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    bottoms = [round(image.get_bounds()[1]) for image in images]
    assert bottoms == [bottoms[0]] * FLEX_IMAGE_ROWS[case].count("<img")


@pytest.mark.parametrize("mimetype", ["text/markdown", "text/plain"])
def test_no_line_break_inside_a_number(mimetype):
    long_numbers = [str(2**power) for power in (200, 201, 202)]
    text = f"{TEXT_WITHOUT_SPACES}={'='.join(long_numbers)}"
    page_text = export_pdf(make_display_cell({mimetype: text})).pages[0].extract_text()
    assert page_text.count("\n") > 10
    for number in NUMBERS + long_numbers:
        assert page_text.count(number) == text.count(number), number
