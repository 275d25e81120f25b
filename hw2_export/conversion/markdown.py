"""Renders Markdown as HTML text, with placeholders for its formulas."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from .formulas.delimiters import MARKDOWN_MATH_PATTERN, MathPlaceholders
from .tag_escaping import escape_unknown_tags

CODE_TOKEN_TYPES = ("fence", "code_block")


@cache
def _get_parser(linkify: bool) -> MarkdownIt:
    """Return JupyterLab's GitHub-flavored parser. `linkify` is slow to set up."""
    # Past its nesting limit the parser drops text, so keep that above MAX_DEPTH.
    parser = MarkdownIt("gfm-like", {"linkify": linkify, "maxNesting": 200})
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # sanitized later
    if linkify:
        parser.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]  # a.py is no link
    for rule in ("html_inline", "html_block"):
        parser.add_render_rule(
            rule,
            lambda _, tokens, i, __, env: escape_unknown_tags(
                tokens[i].content, env["source"], env["open_tags"]
            ),
        )
    return parser


def render_markdown(source: str, placeholders: MathPlaceholders) -> str:
    parser = _get_parser(linkify="://" in source or "@" in source)
    text = _replace_math_outside_code(re.sub(r"\r\n?", "\n", source), placeholders)
    return str(parser.render(text, {"source": text, "open_tags": Counter()}))


def _replace_math_outside_code(source: str, placeholders: MathPlaceholders) -> str:
    """Replace each formula in `source` with a placeholder, except inside code."""
    masked_source = source  # masks formulas that the parser mistakes for code
    block_offsets, is_code = _find_block_offsets(masked_source)
    fragments = []
    copy_offset = position = 0
    while match := MARKDOWN_MATH_PATTERN.search(source, position):
        start, position = match.span()
        block_index = bisect_right(block_offsets, start) - 1
        if is_code[block_index]:
            position = block_offsets[block_index + 1]
        elif match["ticks"] and position > block_offsets[block_index + 1]:
            position = match.end("ticks")  # a code span ends with its block
        else:
            fragments += [
                source[copy_offset:start],
                placeholders.replace_with_placeholder(match),
            ]
            copy_offset = position
            if any(is_code[block_index : bisect_right(block_offsets, position - 1)]):
                masked_source = (
                    masked_source[:start]
                    + "x" * len(match[0])
                    + masked_source[position:]
                )
                block_offsets, is_code = _find_block_offsets(masked_source)
    return "".join(fragments) + source[copy_offset:]


def _find_block_offsets(source: str) -> tuple[list[int], list[bool]]:
    """Return the start offset of each block or gap, and whether each is code."""
    parser = _get_parser(linkify=False)
    tokens: list[Token] = []
    parser.block.parse(source, parser, {}, tokens)
    line_starts = [0, *(end.end() for end in re.finditer("\n", source)), len(source)]
    is_code = {0: False}
    for token in tokens:
        if token.map and token.nesting == 0:
            start, stop = (line_starts[line] for line in token.map)
            is_code[start] = token.type in CODE_TOKEN_TYPES
            is_code[stop] = False
    is_code[len(source)] = False
    return list(is_code), list(is_code.values())
