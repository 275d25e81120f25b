"""Renders code and plain text as <pre> elements."""

import re
from functools import cache
from itertools import groupby

from bs4 import Tag
from pygments.lexers import (  # type: ignore[attr-defined, unused-ignore]
    TextLexer,
    get_lexer_by_alias,
)
from pygments.styles import get_style_by_name
from pygments.token import Whitespace, _TokenType
from pygments.util import ClassNotFound

from ..dom import create_element

CONTROL_SEQUENCE_PATTERN = re.compile(
    r"\x1b\[[0-9;?]*[a-zA-Z]|[\x00-\x07\x0b\x0c\x0e-\x1f\x7f]"
)


def highlight_code(source: str, language: str) -> Tag:
    tokens = _tokenize_code(CONTROL_SEQUENCE_PATTERN.sub("", source).rstrip(), language)
    nodes: list[Tag | str] = []
    for color, group in groupby(tokens, key=lambda token: _get_token_color(token[0])):
        text = "".join(text for _, text in group)
        nodes.append(
            create_element("span", text, style=f"color:{color}") if color else text
        )
    return create_element("pre", *nodes, class_="code")


def _tokenize_code(source: str, language: str) -> list[tuple[_TokenType, str]]:
    """Return the tokens of `source`, or one plain token if the lexer alters it."""
    plain_lexer = TextLexer(stripnl=False)
    try:
        lexer = get_lexer_by_alias(language, stripnl=False)
    except ClassNotFound:
        lexer = plain_lexer
    tokens = [token for token in lexer.get_tokens(source) if token[1]]
    plain_tokens = list(plain_lexer.get_tokens(source))
    if "".join(text for _, text in tokens) != plain_tokens[0][1]:
        tokens = plain_tokens
    # Lexers append a newline, without which some drop the last line.
    last_type, last_text = tokens.pop()
    return [*tokens, (last_type, last_text.removesuffix("\n"))]


@cache
def _get_token_color(token: _TokenType) -> str | None:
    if token is Whitespace:
        return None
    style = get_style_by_name("default")
    # The type stubs predate Pygments 3.0.
    color: str | None = style.token_style(token).color  # type: ignore[attr-defined, unused-ignore]
    return color


def render_plain_text(text: str) -> Tag:
    lines = CONTROL_SEQUENCE_PATTERN.sub("", text).split("\n")
    return create_element(
        "pre",
        "\n".join(map(_apply_control_characters, lines)).rstrip(),
        class_="output",
    )


def _apply_control_characters(line: str) -> str:
    """Return `line` after applying its carriage returns and backspaces."""
    characters: list[str] = []
    cursor = 0
    for fragment in re.split("([\r\b])", line):
        if fragment == "\r":
            cursor = 0
        elif fragment != "\b":
            characters[cursor : cursor + len(fragment)] = fragment
            cursor += len(fragment)
        elif cursor > 0:
            cursor -= 1
            del characters[cursor]
    return "".join(characters)
