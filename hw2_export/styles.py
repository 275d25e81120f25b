"""Reads and writes the style attributes of HTML tags."""

from functools import lru_cache
from itertools import takewhile

import tinycss2
from bs4 import Tag
from tinycss2.ast import Node
from tinycss2.color4 import parse_color

from .dom import BLOCK_TAGS, split_names

# The first marker of each supported list-style-type.
LIST_MARKERS = {
    "decimal": "1.",
    "lower-alpha": "a.",
    "upper-alpha": "A.",
    "lower-roman": "i.",
    "upper-roman": "I.",
    "disc": "•",
    "circle": "◦",
    "square": "▪",
    "none": "",
}
TEXT_COLOR = "#111111"
NARROW_VIEWPORT_WIDTH_EM = 16  # a wider formula may overflow a phone's line
# The words other than a color that `color` or the `background` shorthand can contain.
NON_COLOR_KEYWORDS = split_names("""
    inherit initial unset revert none repeat repeat-x repeat-y no-repeat space round
    scroll fixed local left right top bottom center auto cover contain border-box
    padding-box content-box text
""")


def is_block(tag: Tag) -> bool:
    """Return True if the sanitized `tag` starts on a new line."""
    return tag.name in BLOCK_TAGS or parse_style(tag).get("display") == "block"


def parse_style(tag: Tag) -> dict[str, str]:
    """Return the declarations of `tag`'s style attribute, in lowercase."""
    return dict(_parse_declarations(str(tag.get("style", ""))))


@lru_cache(maxsize=1024)  # the cells of a table repeat a few styles
def _parse_declarations(css: str) -> dict[str, str]:
    """Parse a declaration list. The last value wins, unless another is !important."""
    nodes = tinycss2.parse_blocks_contents(css.lower(), skip_comments=True)
    declarations = [node for node in nodes if node.type == "declaration"]
    style = {}
    for declaration in sorted(declarations, key=lambda node: node.important):
        # The color is the only part of a background that is kept, so the two compete.
        name = declaration.name.replace("background-color", "background")
        if name in ("color", "background") and _has_invalid_color(declaration.value):
            continue
        if value := tinycss2.serialize(declaration.value).strip():
            style[name] = value
    return style


def _has_invalid_color(tokens: list[Node]) -> bool:
    """Return True for a value such as `light blue`, which a browser ignores."""
    words = [
        token
        for token in tokens
        if token.type in ("ident", "hash") and token.value not in NON_COLOR_KEYWORDS
    ]
    return len(words) > 1 or any(parse_color(word) is None for word in words)


def serialize_style(style: dict[str, str]) -> str:
    return ";".join(f"{name}:{value}" for name, value in style.items())


def get_inherited_style(tag: Tag, name: str) -> str | None:
    """Return the CSS property `name` of the sanitized `tag` or its nearest ancestor."""
    for ancestor in (tag, *tag.parents):
        if value := parse_style(ancestor).get(name):
            return value
    return None


def get_inline_background(tag: Tag) -> str | None:
    """Return the nearest inline background from `tag` up to its block, if any."""
    for ancestor in takewhile(lambda tag: not is_block(tag), (tag, *tag.parents)):
        if background := parse_style(ancestor).get("background"):
            return background
    return None


def get_width_em(formula: Tag) -> float:
    return float(parse_style(formula)["width"].removesuffix("em"))
