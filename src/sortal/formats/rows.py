"""What the readers share: a row from a parser, and lines in blocks."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from sortal.errors import SortalError
from sortal.files import Lines
from sortal.records import Record, Row


def attempt(where: str, parse: Callable[..., Record], *arguments: Any) -> Row:
    """Parse one record. A problem becomes a row too, so that `inspect` can read on."""
    try:
        return Row(where, parse(*arguments))
    except SortalError as problem:
        return Row(where, problem)


def blocks(lines: Lines) -> Iterator[Lines]:
    """The runs of lines between blank ones."""
    return (run for blank, run in groupby(lines, lambda line: line[1].isspace()) if not blank)
