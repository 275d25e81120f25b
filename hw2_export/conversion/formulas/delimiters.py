"""Finds the formulas in a text, and replaces them with placeholders."""

import re
from dataclasses import dataclass

_COMMON_REGEX = r"""
    | \$\$(?P<display>.*?)\$\$
    | (?P<environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}.*?\\end\{(?P=name)\})
    | \\?(?P<inline_reference>\\(?:eq)?ref\s*\{[^{}]*\})
    | \$\d[^$`\\\n]*\$(?=\d)  # prices, as in "$5 or $10"
    | \$(?P<inline>(?:
        \\(?:text[a-z]*|[mhf]box)\{  # text that contains a $ or a backtick
            (?:[^{}$`]|\{[^{}$`]*\})* [$`] (?:[^{}]|\{[^{}]*\})* \}
        | \\. | (?!\n\s*\n)[^$\\`]
    )+)\$
"""
_UNCLOSED_REGEX = r"| (?P<unclosed>\$\$|\\begin\{[a-zA-Z]+\*?\})"

# Markdown consumes one backslash, so \[ and \( have two. `ticks` matches a code span.
MARKDOWN_MATH_PATTERN = re.compile(
    r"""(?P<ticks>`+)(?!`)(?:(?!\n\s*\n).)+?(?<!`)(?P=ticks)(?!`)
    | \\\\\[(?P<bracketed>.+?)\\\\\] | \\\\\((?P<inline_parenthesised>.+?)\\\\\)
    | (?P<dollar>\\\\\$)"""
    + _COMMON_REGEX
    + r"| \\[\\$`]"
    + _UNCLOSED_REGEX,
    re.DOTALL | re.VERBOSE,
)
_TEXT_REGEX = (
    r"""\\\[(?P<bracketed>.+?)\\\] | \\\((?P<inline_parenthesised>.+?)\\\)
    | (?P<dollar>\\\$)"""
    + _COMMON_REGEX
)
LATEX_MATH_PATTERN = re.compile(_TEXT_REGEX + _UNCLOSED_REGEX, re.DOTALL | re.VERBOSE)
# A lone $$ may be data.
HTML_MATH_PATTERN = re.compile(_TEXT_REGEX, re.DOTALL | re.VERBOSE)

SENTINEL = "\ufdd0"  # a Unicode noncharacter, so no text contains it
# The @ is punctuation to Markdown, as in JupyterLab, so that **a:**$x$ is bold.
PLACEHOLDER_PATTERN = re.compile(f"@{SENTINEL}(\\d+){SENTINEL}@")


@dataclass(frozen=True)
class Formula:
    source: str
    latex: str
    delimiter_type: str  # the name of the regex group that matched


class MathPlaceholders:
    """Protects formulas from Markdown parsing with placeholders, as in JupyterLab."""

    def __init__(self) -> None:
        self._formulas: list[Formula] = []

    def replace_with_placeholder(self, match: re.Match[str]) -> str:
        """Store the formula that a math pattern matched, and return its placeholder."""
        delimiter_type = match.lastgroup
        if delimiter_type is None or delimiter_type == "ticks":
            return match[0]
        latex = match[delimiter_type]
        line_start = match.string.rfind("\n", 0, match.start()) + 1
        if match.string[line_start : match.start()].lstrip().startswith(">"):
            latex = re.sub(r"\n[ >]*>", "\n", latex)  # block quote markers
        self._formulas.append(Formula(match[0], latex, delimiter_type))
        return f"@{SENTINEL}{len(self._formulas) - 1}{SENTINEL}@"

    def split_text(self, text: str) -> list[str | Formula]:
        """Split `text` at its placeholders, into strings and formulas."""
        segments = PLACEHOLDER_PATTERN.split(text)
        return [
            self._formulas[int(segment)] if i % 2 else segment
            for i, segment in enumerate(segments)
        ]

    def restore_source(self, text: str) -> str:
        """Replace the placeholders in `text` with their source, for code and URLs."""
        text = text.replace("%EF%B7%90", SENTINEL)  # percent-encoded in a URL
        return PLACEHOLDER_PATTERN.sub(
            lambda match: self._formulas[int(match[1])].source, text
        )
