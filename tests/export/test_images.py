"""Images are embedded in both exports, with their size and color."""

import base64
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from export_helpers import (
    export_html,
    export_pdf,
    make_black_png_base64,
    make_display_cell,
    rasterize_pdf,
    render_dark_mask,
    requires_quickjs_and_typst,
)
from nbformat.v4 import new_markdown_cell
from PIL import ExifTags, Image

from hw2_export import ExportError
from hw2_export.data_uri import decode_data_uri

pytestmark = requires_quickjs_and_typst


@pytest.mark.parametrize(
    "tag",
    ["<img src=a.png alt>", '<img lazy src="a.png">', '<p><img src="a.png", alt=a>'],
)
def test_img_with_malformed_attributes_is_rendered(tmp_path, tag):
    Image.new("RGB", (20, 10)).save(tmp_path / "a.png")
    page = export_html(tag, notebook_directory=tmp_path)
    assert (len(page("img")), page.body.text.strip()) == (1, "")


@pytest.mark.parametrize("name", ["a.png", "turned.jpg", "converted.jpg", "a.svg"])
def test_image_size_ignores_dpi(tmp_path, name):
    Image.new("RGB", (200, 100)).save(tmp_path / "a.png", dpi=(300, 300))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (100, 200)).save(tmp_path / "turned.jpg", dpi=(30, 30), exif=exif)
    black = Image.new("RGB", (100, 200)).convert("CMYK")
    black.save(tmp_path / "converted.jpg", exif=exif)
    size = 'width="200" height="100"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><rect {size}/></svg>'
    (tmp_path / "a.svg").write_text(svg)
    shape = render_dark_mask(f"![]({name})", notebook_directory=tmp_path).shape
    assert np.array(shape) / 3 == pytest.approx((100, 200), abs=1)


@pytest.mark.parametrize(
    "url",
    [
        "a.png?raw=true",
        "a.png#center",
        "a.svg?v=2#b",
        "b%231.png",
        "b#1.png",
        "attachment:c.png#center",
    ],
)
def test_image_url_query_and_fragment_are_ignored(tmp_path, url):
    for name in ("a.png", "b#1.png"):
        Image.new("RGB", (20, 10)).save(tmp_path / name)
    (tmp_path / "a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    attachments = {"c.png": {"image/png": make_black_png_base64()}}
    cell = new_markdown_cell(f"![p]({url})", attachments=attachments)
    assert (
        export_html(cell, notebook_directory=tmp_path)
        .img["src"]
        .startswith("data:image/")
    )


def test_images_are_embedded_as_data_uris(tmp_path):
    for name, color in [("a b.png", "red"), ("c.jpg", "blue"), ("d.bmp", "green")]:
        Image.new("RGB", (20, 10), color).save(tmp_path / name)
    Image.new("RGB", (20, 10), "black").save(pasted := io.BytesIO(), "PNG")
    cell = new_markdown_cell(
        "![one](a%20b.png) <img src=c.jpg width=40> ![](d.bmp) ![4](attachment:e.png)",
        attachments={
            "e.png": {"image/png": base64.b64encode(pasted.getvalue()).decode()}
        },
    )
    images = export_html(cell, notebook_directory=tmp_path)("img")
    assert [image["alt"] for image in images] == ["one", "c.jpg", "d.bmp", "4"]
    assert all(image["src"].startswith("data:image/") for image in images)
    assert len(export_pdf(cell, notebook_directory=tmp_path).pages[0].images) == 4


@pytest.mark.parametrize(
    ("key", "source"),
    [
        ("Screen%20Shot.png", "Screen%20Shot.png"),
        ("Screen Shot.png", "Screen%20Shot.png"),
        ("é%20a.png", "é%20a.png"),
    ],
)
def test_attachment_name_may_be_percent_encoded(key, source):
    attachments = {key: {"image/png": make_black_png_base64()}}
    cell = new_markdown_cell(f"![](attachment:{source})", attachments=attachments)
    assert export_html(cell).img["src"].endswith(make_black_png_base64())


@pytest.mark.parametrize(
    "name", ["CMYK.jpg", "CMYK.tiff", "L.jpg", "P.png", "LA.png", "P.gif", "RGB.webp"]
)
def test_image_color_is_preserved_in_every_mode(tmp_path, name):
    color = (90, 90, 90) if name.startswith("L") else (255, 0, 0)
    Image.new("RGB", (40, 40), color).convert(name.split(".")[0]).save(tmp_path / name)
    page = rasterize_pdf(f"![]({name})", notebook_directory=tmp_path)
    assert np.all(abs(page[230:290, 240:300] - np.array(color)) < 8)


@pytest.mark.parametrize(
    ("size", "style", "shape"),
    [
        ({"height": 80}, "height:80px", (80, 160)),
        ({"width": 80}, "width:80px", (40, 80)),
        ({"width": 80, "height": 80}, "width:80px;aspect-ratio:1.0000", (80, 80)),
    ],
)
def test_image_width_and_height_are_applied(size, style, shape):
    attributes = " ".join(f"{side}={length}" for side, length in size.items())
    source = f'<img src="data:image/png;base64,{make_black_png_base64()}" {attributes}>'
    for cell in (
        source,
        make_display_cell(
            {"image/png": make_black_png_base64()}, **{"image/png": size}
        ),
    ):
        assert export_html(cell).img["style"] == style
        assert np.array(render_dark_mask(cell).shape) / 3 == pytest.approx(shape, abs=1)


def test_image_over_pixel_limit_raises_with_cell_number(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    with pytest.raises(ExportError, match="^Cell 2 .*too many pixels"):
        export_html("Fine.", make_display_cell({"image/png": make_black_png_base64()}))


def test_svg_is_detected_by_file_extension(tmp_path):
    (tmp_path / "a.SVG").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    image = export_html("![](a.SVG)", notebook_directory=tmp_path).img
    assert image["src"].startswith("data:image/svg+xml;")


def test_missing_svg_namespace_is_added():
    cell = make_display_cell(
        {"image/svg+xml": '<svg width="40"><text y="20">μ</text></svg>'}
    )
    svg = ElementTree.fromstring(decode_data_uri(export_html(cell).img["src"]))
    assert svg.findtext("{http://www.w3.org/2000/svg}text") == "μ"
