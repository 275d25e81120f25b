"""Builds and inspects the HTML trees that `conversion` passes to the writers."""

from bs4 import BeautifulSoup, Tag


def split_names(text: str) -> set[str]:
    return set(text.split())


BLOCK_TAGS = split_names("""
    p div section article aside header footer nav main address center figure
    figcaption blockquote pre hr ul ol li dl dt dd details summary h1 h2 h3 h4 h5 h6
    table caption colgroup col thead tbody tfoot tr td th
""")

_new_tag = BeautifulSoup("", "html.parser", multi_valued_attributes=None).new_tag


def create_element(name: str, *children: Tag | str, **attributes: str) -> Tag:
    """Create a tag. Pass `class_` and `name_` for the attributes class and name."""
    attrs = {key.rstrip("_"): value for key, value in attributes.items()}
    tag = _new_tag(name, attrs=attrs)
    tag.extend(children)
    return tag


def is_formula(tag: Tag) -> bool:
    """Return True if `tag` is the image of a formula.

    The sanitizer removes all classes, so only the formula renderer can set these.
    """
    return tag.name == "img" and tag.get("class") in ("inline", "display")


def extract_text(tag: Tag) -> str:
    """Return the text of `tag`, with each formula as its LaTeX source."""
    return "".join(
        str(node["alt"]) if isinstance(node, Tag) else str(node)
        for node in tag.descendants
        if not isinstance(node, Tag) or is_formula(node)
    )
