"""Escapes text in Markdown that only looks like an HTML tag."""

import re
from collections import Counter

from ..dom import split_names
from .html_sanitizer import ALLOWED_TAGS, UNSUPPORTED_TAGS

TAG_PATTERN = re.compile(
    r"""<!--.*?--> | <style\b.*?</style> | </?(?P<name>\w+)
    (?P<attributes>\s(?:=\s*"[^"]*" | =\s*'[^']*' | =(?!\s*["']) | [^<>=])*)?/?> | <""",
    re.DOTALL | re.VERBOSE,
)
# An unambiguous attribute: one with a value, or a known boolean attribute.
ATTRIBUTE_REGEX = r"""(?:\s+(?:[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>"'][^\s<>]*)
    |open|hidden|nowrap|noshade|clear|border|reversed|checked|disabled|controls
    |autoplay|loop|muted|allowfullscreen)(?!\w))"""
TABLE_CHILD_TAGS = split_names("col colgroup thead tbody tfoot tr td th")
OPTIONAL_END_TAGS = TABLE_CHILD_TAGS | split_names("li img br hr")


def escape_unknown_tags(fragment: str, source: str, open_tags: Counter[str]) -> str:
    """Escape text such as `<your name>` and `a<b and c>d` in an HTML `fragment`.

    Call it on the fragments of the Markdown `source` in order. It updates `open_tags`,
    the count of open tags by name, for the next call.
    """

    def allows_valueless_attributes(name: str, tag_source: str) -> bool:
        if name in TABLE_CHILD_TAGS:
            return open_tags["table"] > 0
        if name == "li":
            return open_tags["ul"] > 0 or open_tags["ol"] > 0
        return "=" in tag_source

    def is_tag(match: re.Match[str]) -> bool:
        name = match["name"].lower()
        if name not in ALLOWED_TAGS and not (
            name in UNSUPPORTED_TAGS and match["attributes"]
        ):
            return False
        well_formed_pattern = re.compile(rf"(?ix)</?{name}{ATTRIBUTE_REGEX}*\s*/?>")
        if well_formed_pattern.match(match[0]):
            return True
        if name in OPTIONAL_END_TAGS:
            remainder = re.sub(f"(?ix){ATTRIBUTE_REGEX}", "", match["attributes"])
            has_words = re.search(r"\w", remainder)
            return not has_words or allows_valueless_attributes(name, match[0])
        if len(name) > 1 and re.match(f"(?ix){ATTRIBUTE_REGEX}", match["attributes"]):
            return True  # one letter may be a variable
        # Valueless words are attributes if `source` has an unmatched end tag.
        is_end = [
            tag_source.startswith("</")
            for tag_source in well_formed_pattern.findall(source)
        ]
        return is_end.count(True) > is_end.count(False)

    def escape_match(match: re.Match[str]) -> str:
        is_markup = is_tag(match) if match["name"] else match[0] != "<"
        if is_markup and match["name"]:
            name, step = match["name"].lower(), -1 if match[0].startswith("</") else 1
            open_tags[name] = max(open_tags[name] + step, 0)
        return match[0] if is_markup else match[0].replace("<", "&lt;")

    return TAG_PATTERN.sub(escape_match, fragment)
