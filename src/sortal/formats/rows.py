"""What the readers share: a row from a parser, and lines in blocks."""

from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import Any

from sortal.errors import SortalError
from sortal.files import Lines
from sortal.records import Record, Row

MAX_SENTENCE_LINES = 200_000


def attempt(where: str, parse: Callable[..., Record], *arguments: Any) -> Row:
    """Parse one record. A problem becomes a row too, so that `inspect` can read on."""
    try:
        return Row(where, parse(*arguments))
    except SortalError as problem:
        return Row(where, problem)


def blocks(lines: Lines) -> Iterator[Lines]:
    """The runs of lines between blank ones."""
    return (run for blank, run in groupby(lines, lambda line: line[1].isspace()) if not blank)


def sentences(lines: Lines, name: str) -> Iterator[list[tuple[int, str]]]:
    """The blocks of a file that has one token a line."""
    for block in blocks(lines):
        sentence = list(islice(block, MAX_SENTENCE_LINES))
        if next(block, None):
            raise SortalError(
                f"{name}, line {sentence[0][0]}: the sentence has over {MAX_SENTENCE_LINES:,} "
                "lines.\nPut a blank line after each sentence."
            )
        yield sentence
