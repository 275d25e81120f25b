"""Parses and sanitizes HTML, so that it runs no script and makes no request."""

import re

from bs4 import BeautifulSoup, Tag
from bs4.element import PreformattedString
lazy import css_inline

from ..dom import BLOCK_TAGS, create_element, split_names
from ..errors import ExportError
from ..styles import serialize_style
from .colors import ColorContext, resolve_colors
from .css_sanitizer import is_hidden, sanitize_style
from .spacing import insert_separators

INLINE_TAGS = split_names("""
    a span font abbr label time nobr wbr br img b strong i em cite dfn var q u ins s
    del strike code kbd tt samp sub sup mark small big
""")
ALLOWED_TAGS = BLOCK_TAGS | INLINE_TAGS
NON_RENDERED_TAGS = ["style", "title", "meta", "link", "template", "noscript"]
UNSUPPORTED_TAGS = split_names("""
    script iframe svg math audio video canvas object embed input button select
    textarea progress meter bdo
""")

MAX_DEPTH = 60  # in tags. A list level takes two. Much deeper, the parsers drop text.

SAFE_URL_PATTERN = re.compile(r"(?i)(https?|ftp|mailto|tel|file):|[^:]+$|[#./]")


def parse_html(source: str) -> Tag:
    """Parse `source` by the HTML5 rules into a <div>, up to MAX_DEPTH tags deep."""
    return _create_tree(_parse_body(f"<!DOCTYPE html><body>{source}"))


def parse_html_with_stylesheets(source: str) -> Tag:
    """Parse `source` as parse_html does, with its <style> rules in style attributes.

    pandas and Pygments set their colors with <style> elements.
    """
    # The selectors of IPython's Code() need this wrapper.
    document = f'<!DOCTYPE html><body><div class="output_html">{source}'
    inlined = css_inline.inline(document, link_tags="remove", media_type="screen")
    body = _parse_body(inlined)
    assert body.div is not None
    body.div.unwrap()
    return _create_tree(body)


def _parse_body(document: str) -> Tag:
    body = BeautifulSoup(document, "html5lib", multi_valued_attributes=None).body
    assert body is not None
    return body


def _create_tree(body: Tag) -> Tag:
    """Move the children of `body` into a <div>, after checking MAX_DEPTH."""
    tags_at_depth = [body]
    for _ in range(MAX_DEPTH + 1):
        tags_at_depth = [
            child
            for tag in tags_at_depth
            for child in tag.children
            if isinstance(child, Tag)
        ]
    if tags_at_depth:
        raise ExportError(
            f"it is nested more than {MAX_DEPTH // 2} lists or {MAX_DEPTH} tags deep. "
            "Flatten it, or close the tags that were left open."
        )
    return create_element("div", *body.contents)  # type: ignore[arg-type]


def find_unsupported_tag(tree: Tag) -> str | None:
    """Return the name of the first tag in `tree` that needs a browser, or None."""
    tag = tree.find(UNSUPPORTED_TAGS)
    return tag.name if tag else None


def sanitize_tree(tree: Tag) -> None:
    """Reduce `tree` to the tags, attributes and styles that both writers support."""
    if name := find_unsupported_tag(tree):
        raise ExportError(
            f"its <{name}> requires an interactive browser. Use an image or text."
        )
    if tree.find("ol", reversed=True) or tree.find("li", value=True):
        raise ExportError(
            "<ol reversed> and <li value> are not supported. Use <ol start=...>."
        )
    comments = [
        node for node in tree.descendants if isinstance(node, PreformattedString)
    ]
    for node in [*comments, *tree.find_all(NON_RENDERED_TAGS)]:
        node.extract()
    insert_separators(tree)
    for tag in tree.find_all(True):
        if tag.name not in ALLOWED_TAGS:
            tag.name = "span"
        elif tag.name in ("details", "summary"):  # collapsed text would not print
            tag.name = "div"
        insert_separators(tag)
        _sanitize_attributes(tag)
    resolve_colors(tree, ColorContext())


def _sanitize_attributes(tag: Tag) -> None:
    style = sanitize_style(tag)
    hidden = is_hidden(tag)
    for name, value in list(tag.attrs.items()):
        if not _is_allowed_attribute(tag.name, name, str(value)):
            del tag[name]
    if style:
        tag["style"] = serialize_style(style)
    if hidden:
        tag["hidden"] = ""


def _is_allowed_attribute(tag_name: str, attribute: str, value: str) -> bool:
    if attribute in ("start", "colspan", "rowspan"):
        return value.isdecimal()
    if attribute == "href":
        return bool(SAFE_URL_PATTERN.match(value))
    if attribute in ("src", "alt"):
        return tag_name == "img"
    return attribute in ("id", "name")
