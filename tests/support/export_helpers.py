"""Exports cells, and reads the HTML or PDF back."""

import base64
import io
import re
from functools import cache
from importlib.util import find_spec

import nbformat
import numpy as np
import pypdfium2
import pytest
from bs4 import BeautifulSoup
from nbconvert.exporters import get_exporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from pypdf import PdfReader
from traitlets.config import Config

PIXELS_PER_EM = 40  # at a font size of 10 pt
WIDGET_BUNDLE = {"application/vnd.jupyter.widget-view+json": {"model_id": "1"}}
requires_quickjs_and_typst = pytest.mark.skipif(
    not (find_spec("quickjs") and find_spec("typst")),
    reason="quickjs or typst has no wheel for this platform: see docs/install.md",
)
get_exporter_class = cache(get_exporter)  # each lookup scans all entry points


def export_cells(exporter_name, *cells, notebook_directory="", **config):
    """Export `cells`, where a string is the source of a Markdown cell."""
    cells = [new_markdown_cell(c) if isinstance(c, str) else c for c in cells]
    resources = {"metadata": {"name": "notebook", "path": str(notebook_directory)}}
    exporter = get_exporter_class(exporter_name)(config=Config(config))
    return exporter.from_notebook_node(new_notebook(cells=cells), resources)[0]


def export_html(*cells, **options):
    return BeautifulSoup(export_cells("offline-html", *cells, **options), "html.parser")


def export_pdf(*cells, **options):
    return PdfReader(io.BytesIO(export_cells("offline-pdf", *cells, **options)))


def make_executed_cell(source, *outputs, count=1, **metadata):
    return new_code_cell(
        source, execution_count=count, outputs=list(outputs), metadata=metadata
    )


def write_notebook(path, *cells):
    nbformat.write(new_notebook(cells=list(cells)), path)
    return path


def make_display_cell(data, **metadata):
    """Return a cell that displays the MIME bundle `data`, with its input hidden."""
    output = new_output("display_data", data, metadata=metadata)
    return make_executed_cell("show()", output, tags=["hide-input"])


def remove_whitespace(text):
    # pypdf reads the second glyph of a stacked accent as a control character.
    return re.sub(r"[\s\x00-\x1f]", "", text)


def extract_pdf_text(pdf):
    """Return the text of `pdf`, without whitespace and page numbers."""
    pages = (page.extract_text() for page in pdf.pages)
    return remove_whitespace(
        "".join(re.sub(r"\d+ / \d+\s*$", "", page) for page in pages)
    )


def assert_html_and_pdf_text(cell, expected):
    assert remove_whitespace(export_html(cell).body.get_text()) == remove_whitespace(
        expected
    )
    assert extract_pdf_text(export_pdf(cell)) == remove_whitespace(expected)


def extract_text_positions(pdf):
    """Return (x, font size, text) for each text run on the first page."""
    runs = []

    def record_text_run(text, page_matrix, text_matrix, font, size):
        runs.append((page_matrix[4] + text_matrix[4], size, text.strip()))

    pdf.pages[0].extract_text(visitor_text=record_text_run)
    return runs


def rasterize_pdf(*cells, **options):
    """Return the first page above its page number, as RGB at 4 pixels per point."""
    page = pypdfium2.PdfDocument(export_cells("offline-pdf", *cells, **options))[0]
    bitmap = page.render(scale=4, crop=(0, 48, 0, 0), rev_byteorder=True)
    return bitmap.to_numpy()[..., :3].copy()


def render_dark_mask(*cells, **options):
    """Return a mask of the first page's dark pixels, cropped to its bounding box."""
    red, green, blue = np.moveaxis(rasterize_pdf(*cells, **options), 2, 0)
    dark = (red & green & blue) < 128  # in any channel
    rows, columns = np.flatnonzero(dark.any(axis=1)), np.flatnonzero(dark.any(axis=0))
    assert len(rows), "The page is blank."
    return dark[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def extract_html_text(page):
    return " ".join(page.body.get_text().split())


def make_black_png_base64():
    Image.new("RGB", (200, 100)).save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()


def make_nested_list(depth):
    return "".join("  " * level + "- a\n" for level in range(depth))


# It fills most of a page, so that a few more lines force a page break.
TALL_IMAGE = (
    f'<img src="data:image/png;base64,{make_black_png_base64()}" width=9 height=800>'
)
