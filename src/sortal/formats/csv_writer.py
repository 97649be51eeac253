"""Records as a table for a spreadsheet, one mention a row. `csv_records` reads it back."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import msgspec

from sortal.escapes import guard_cell
from sortal.formats.csv_records import WRITTEN_COLUMNS, join_types
from sortal.formats.flattening import Losses, around, lowest_score
from sortal.records import Mention, Record

# A long text on each of its rows would make the file grow with the square of its length.
_LONGEST_WHOLE_TEXT = 5000
_CONTEXT_CHARACTERS = 500
_NOT_COLUMNS = {*WRITTEN_COLUMNS, "mentions", "partial", "parse"}


def encode(records: Iterable[Record], losses: Losses) -> Iterator[str]:
    """The first record's other fields become columns, so that rows can go out as they come."""
    records = iter(records)
    first = list(islice(records, 1))
    fields = [name for record in first for name in record if name not in _NOT_COLUMNS]
    written = {*fields, "text", "mentions", "partial"}
    # Without a byte order mark, Excel does not take the file for UTF-8.
    yield "\ufeff" + _line([*fields, *WRITTEN_COLUMNS], csv.QUOTE_MINIMAL)
    for record in chain(first, records):
        losses.other_fields(record, written)
        losses.counts["Records with no mention, which get no row"] += not record.get("mentions")
        own = [record.get(name) for name in fields]
        for mention in record.get("mentions", ()):
            losses.other_fields(mention, ("start", "end", "text", "types", "scores"))
            yield losses.without_nul(_line([*own, *_cells(record, mention, losses)]))


def _cells(record: Record, mention: Mention, losses: Losses) -> list[Any]:
    text, start, end = record["text"], mention["start"], mention["end"]
    first, past = 0, len(text)
    if len(text) > _LONGEST_WHOLE_TEXT:
        first, past = around(record, mention, _CONTEXT_CHARACTERS)
        losses.counts["Mentions in long texts, written with only the text around them"] += 1
    types = join_types(mention["types"]) if "types" in mention else None
    words, score = text[start:end], lowest_score(mention)
    return [text[first:past], words, start - first, end - first, types, score, first]


def _line(cells: list[Any], quoting: Any = csv.QUOTE_NONNUMERIC) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=quoting).writerow(map(_cell, cells))
    return line.getvalue()


def _cell(value: Any) -> str | float | None:
    value = msgspec.to_builtins(value)
    if value is None or type(value) in (int, float):
        return value  # type: ignore[no-any-return]
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return guard_cell(text)
