"""Splits long runs of text that have no spaces, so that lines break between numbers."""

import re
from collections.abc import Iterator
from typing import Literal

LONG_WORD_PATTERN = re.compile(r"(\S{40,})")
# A number, with the punctuation that belongs on its line.
NUMBER_PATTERN = re.compile(
    r"""([(\[（]? [-+−]?
    (?: \d{1,3} (?:,\d{3}){1,4} (?!\d) (?:\.\d+)? | \d*\.\d+ | \d+ ) (?:[eE][-+]?\d+)?
    (?![\ufe0f\u20e3])  # these make a digit part of a keycap emoji
    [%)\],;％），。、；]{0,3})""",
    re.VERBOSE,
)

type FragmentType = Literal["text", "word", "number"]


def split_long_words(text: str) -> Iterator[tuple[FragmentType, str]]:
    """Yield the fragments of `text`, which may be empty, each with its type.

    A long word gives "number" and "word" fragments. The rest is "text".
    """
    for index, segment in enumerate(LONG_WORD_PATTERN.split(text)):
        if index % 2 == 0:
            yield "text", segment
            continue
        for fragment_index, fragment in enumerate(NUMBER_PATTERN.split(segment)):
            yield "number" if fragment_index % 2 else "word", fragment
