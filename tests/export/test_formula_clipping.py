"""A formula's SVG clips no glyph, and its margin adds no space to the line."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from export_helpers import (
    PIXELS_PER_EM,
    export_html,
    render_dark_mask,
    requires_quickjs_and_typst,
)
from PIL import Image

from hw2_export.data_uri import decode_data_uri

pytestmark = requires_quickjs_and_typst

ACCENTS = "vec hat bar tilde dot ddot check breve widehat overrightarrow"
LETTERS = r"f j l T W \beta \xi \ell \mathcal{F} \mathscr{P} \boldsymbol{f} ë"
OVERHANGING_FORMULAS = [
    r"\sum_{\mathclap{\text{a long limit}}}",
    r"\llap{left}x\rlap{right}",
    r"\smash{\dfrac{a}{b}}",
    r"\hspace{-2em}x",
    r"\cancelto{0}{x}",
    r"\int f^{f^f} \text{ЖЖЖ}",
    r"\sqrt{\dfrac{a}{b}} \tag{$\vec f$}",
]


def test_glyphs_are_not_clipped_by_viewbox():
    """Render each SVG unclipped and cover its viewBox: no glyph may stay visible."""
    import typst

    accented = [rf"\{a}{{{x}}}" for a in ACCENTS.split() for x in LETTERS.split()]
    formulas = accented + OVERHANGING_FORMULAS
    page = export_html(" ".join(f"$${latex}$$" for latex in formulas))
    tiles = []
    for image in page("img"):
        svg = ElementTree.fromstring(decode_data_uri(image["src"]))
        x, y, width, height = svg.get("viewBox").split()
        svg_source = ElementTree.tostring(svg, encoding="unicode")
        svg_content = svg_source[
            svg_source.index(">") + 1 : svg_source.rindex("<")
        ].replace("ns0:", "")
        box = f'x="{x}" y="{y}" width="{width}" height="{height}"'
        tiles.append(
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-5000 -3000 17000 6000">'
            f'{svg_content}<rect {box} fill="rgb(255,0,0)"/></svg>'
        )
    source = "#set page(width: 170pt, height: auto, margin: 0pt)\n" + "".join(
        f"#block(spacing: 0pt, image(bytes(```\n{tile}```.text)))" for tile in tiles
    )
    rendered = Image.open(
        io.BytesIO(typst.compile(source.encode(), format="png", ppi=144))
    )
    red, green = (np.split(np.array(rendered)[..., c], len(formulas)) for c in (0, 1))
    assert all(tile.min() == 0 for tile in green)  # each box was drawn
    assert [f for f, tile in zip(formulas, red, strict=True) if tile.min() < 200] == []


def test_svg_margin_adds_no_horizontal_space():
    assert render_dark_mask(r"$\vec{f}$m").shape[1] == pytest.approx(
        render_dark_mask("$f$m").shape[1], abs=2
    )
    assert render_dark_mask("$x$$y$").shape[1] == pytest.approx(
        render_dark_mask("$xy$").shape[1], abs=0.03 * PIXELS_PER_EM
    )
    style = export_html("$x$").img["style"]
    assert "width:1.072em" in style  # MathJax's x is 0.572 em wide
    assert "margin:-0.25em" in style
