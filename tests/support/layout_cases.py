"""Markdown that puts each inline element into each container, for layout tests."""

import base64
import io

import numpy as np
from PIL import Image

MIN_CONTRAST = 2.5
WHITE_ON_NAVY = 'style="background:navy;color:white"'
DARK_BLOCK = '<div style="background:#234;color:white">\n\n{}\n\n</div>'


def make_image_tag(width, height):
    """Return an <img> tag for black and white stripes, which contrast anywhere."""
    stripes = np.tile(np.arange(width) // 4 % 2 == 0, (height, 1))
    Image.fromarray(stripes).save(file := io.BytesIO(), "PNG")
    encoded = base64.b64encode(file.getvalue()).decode()
    return f'<img src="data:image/png;base64,{encoded}">'


CONTAINERS = {
    "paragraph": "{}",
    "heading": "## {}",
    "centered heading": "## <center>{}</center>",
    "list item": "1. {}",
    "quote": "> {}",
    "table cell": "| a | b |\n|---|---|\n| {} | 0.5 |",
    "dark block": DARK_BLOCK,
    "dark block, default color": '<div style="background:#234">\n\n{}\n\n</div>',
    "dark heading in white text": (
        '<div style="color:white">\n<h3 style="background:navy">\n\n{}\n\n</h3></div>'
    ),
    "dark span": f"<span {WHITE_ON_NAVY}>{{}}</span>",
}
INLINE_ELEMENTS = {
    "formula": r"$\mathbf{M}^2$",
    "image": make_image_tag(16, 10),
    "code": "`MMM`",
    "link": "[MMM](https://example.com)",
    "highlight": "<mark>MMM</mark>",
    "colored text": '<span style="color:#e66">MMM</span>',
}
# The element under test lies between the words "Before" and "after".
INLINE_CASES = {
    f"{element_name} in {container_name}": container.format(f"Before {element} after")
    for container_name, container in CONTAINERS.items()
    for element_name, element in INLINE_ELEMENTS.items()
}
# The text under test is "MMM", or the list marker "777".
CONTRAST_CASES = {
    "fenced code": DARK_BLOCK.format("```python\nMMM\n```"),
    "list marker": '<ol start=777 style="background:navy"><li>item</ol>',
    "marker of a dark item": f"<ol start=777><li {WHITE_ON_NAVY}>item</ol>",
    "caption": f"<table {WHITE_ON_NAVY}><caption>MMM<tr><td>cell</table>",
    "block in a dark span": f"<span {WHITE_ON_NAVY}><div>MMM</div></span>",
    "white on yellow": DARK_BLOCK.format('<span style="background:yellow">MMM</span>'),
}
# Each row has two or three images, which fill the line.
FLEX_IMAGE_ROWS = {
    f"{count} at {width}, {name}": '<div style="display:flex">{}</div>'.format(
        template.format(make_image_tag(80, 8).replace(">", f' width="{width}">'))
        * count
    )
    for count, width in [(2, "49%"), (2, "50%"), (3, "33%")]
    for name, template in [("adjacent", "{}"), ("linked", "\n <a href='#a'>{}</a>")]
}
NUMBERS = [f"{sign}0.{i:03}412345" for i in range(40) for sign in ("", "-")]
NUMBERS += ["1,234,567.89", "1.25e-05", "12.5%"] * 12
TEXT_WITHOUT_SPACES = ",".join(NUMBERS[:80]) + "is" + "and".join(NUMBERS[80:])


def measure_contrast(pixels):
    """Return the highest WCAG contrast ratio against the most frequent color."""
    colors, counts = np.unique(pixels.reshape(-1, 3), axis=0, return_counts=True)
    srgb = colors / 255
    linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    luminance = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    ratios = luminance / luminance[np.argmax(counts)]
    return max(ratios.max(), 1 / ratios.min())
