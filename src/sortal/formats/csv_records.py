"""A table with one mention a row: its text, the mention or its offsets, and its types."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec

from sortal.errors import SortalError, excerpt
from sortal.escapes import unguard_cell
from sortal.files import Lines
from sortal.formats.rows import attempt
from sortal.formats.table import Layout, named_cells, peek, read_cells, split_types
from sortal.records import Record, Row, check_record

# A table with all of these is one that Sortal wrote, so its cells are guarded against formulas.
WRITTEN_COLUMNS = ("text", "mention", "start", "end", "types", "type_score", "text_offset")

_LAYOUT = Layout(
    {
        "id": ["id"],
        "text": ["text", "sentence", "context"],
        "mention": ["mention", "span", "name", "entity"],
        "start": ["start", "begin", "start char"],
        "end": ["end", "end char"],
        "types": ["types", "type", "labels", "label"],
    },
    lambda columns: "text" in columns and ("mention" in columns or {"start", "end"} <= columns),
)


def recognises(opening: Sequence[str]) -> bool:
    return _LAYOUT.find_header(opening) is not None


def read(lines: Lines, name: str) -> Iterator[Row]:
    opening, lines = peek(lines)
    header = _LAYOUT.find_header(opening)
    if header is None:
        raise SortalError(
            f"{name}, line 1: the table has no header that names its columns.\n"
            'It needs "text", then "mention" or "start" and "end", and optionally "types".'
        )
    body = islice(lines, header.position + 1, None)
    is_guarded = set(WRITTEN_COLUMNS) <= set(header.columns)
    for number, cells in read_cells(body, header.separator, name):
        plain = list(map(unguard_cell, cells)) if is_guarded else cells
        yield attempt(f"{name}, line {number}", _parse, header.columns, plain)


def join_types(types: list[str]) -> str:
    """Between bars, or as a JSON list where there are none or a name would be split."""
    joined = "|".join(types)
    return joined if types and _types(joined) == types else msgspec.json.encode(types).decode()


def _types(cell: str) -> list[str]:
    if cell.startswith('["'):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(cell, type=list[str])
    return split_types(cell)


def _parse(columns: list[str], cells: list[str]) -> Record:
    row = named_cells(columns, cells)
    text = row.pop("text", "")
    words, start, end, types = (
        row.pop(column, "").strip() for column in ("mention", "start", "end", "types")
    )
    if not words and not (start and end):
        raise SortalError("the row has neither a mention nor its start and end.")
    first = _offset(start) if start else _find(words, text)
    mention: dict[str, Any] = {"start": first, "end": _offset(end) if end else first + len(words)}
    if types:
        mention["types"] = _types(types)
    if words and words != text[first : mention["end"]].strip():
        check_record({"text": text, "mentions": [mention | {"text": words}]})
    fields = {column: cell for column, cell in row.items() if column}
    return check_record(fields | {"text": text, "mentions": [mention], "partial": True})


def _offset(cell: str) -> int:
    whole = re.fullmatch(r"(-?\d{1,9})([.,]0{1,2})?", cell)
    if whole is None:
        raise SortalError(f"the offset {excerpt(cell)} is not a whole number, such as 12.")
    return int(whole[1])


def _find(words: str, text: str) -> int:
    """Where the mention stands: as whole words if it does so anywhere, else inside a word."""
    escaped = re.escape(words)
    found = list(re.finditer(rf"(?<!\w){escaped}(?!\w)", text)) or list(re.finditer(escaped, text))
    if not found:
        raise SortalError(f"the mention {excerpt(words)} is not in its text, letter for letter.")
    if len(found) > 1:
        raise SortalError(
            f"the mention {excerpt(words)} stands {len(found)} times in its text.\n"
            f'Say which in a "start" column, such as {found[0].start()} or {found[1].start()}.'
        )
    return found[0].start()
