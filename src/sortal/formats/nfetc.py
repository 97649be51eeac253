"""NFETC's tab-separated rows: start, end, sentence, an optional mention, types."""

import re
from collections.abc import Iterator, Sequence

from sortal.errors import SortalError, excerpt
from sortal.files import Lines
from sortal.formats.rows import attempt
from sortal.formats.tokens import record_from_tokens
from sortal.records import Record, Row

_ROW = re.compile(r"(\d{1,9})\t(\d{1,9})\t([^\t]*)\t(.*)")


def recognises(opening: Sequence[str]) -> bool:
    return bool(opening and _ROW.match(opening[0]))


def read(lines: Lines, name: str) -> Iterator[Row]:
    for number, line in lines:
        if not line.isspace():
            yield attempt(f"{name}, line {number}", _parse, line.rstrip("\r\n"))


def _parse(line: str) -> Record:
    row = _ROW.match(line)
    if row is None:
        raise SortalError(f"{excerpt(line)} is not start, end, sentence and types, between tabs.")
    start, end, sentence, rest = row.groups()
    # The types come fourth, before any features, or fifth, after the mention's own words.
    columns = rest.split("\t")
    words = sentence.split()
    repeats_mention = len(columns) > 1 and columns[0].split() == words[int(start) : int(end)]
    mention = {"start": int(start), "end": int(end), "types": columns[repeats_mention].split()}
    return record_from_tokens(words, [mention], partial=True)
