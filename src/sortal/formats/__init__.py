"""Files to records and back. Nothing behind this package knows a file format."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import msgspec

from sortal.errors import SortalError, suggestion
from sortal.escapes import for_terminal
from sortal.files import (
    Lines,
    PathLike,
    display_name,
    files_under,
    open_output,
    plain_suffix,
    read_lines,
)
from sortal.formats import (
    conll,
    conll_writer,
    conllu,
    csv_records,
    csv_writer,
    json_records,
    mediawiki,
    nfetc,
    text,
    wikiextractor,
)
from sortal.formats.flattening import Losses
from sortal.formats.rows import attempt
from sortal.records import Record, Row, check_record

# A file or folder, several of them, or records themselves.
Source = PathLike | Iterable[PathLike | Mapping[str, Any]]

# Each has `recognises(opening lines)` and `read(lines, name)`. The first to say yes wins.
FORMATS = {
    "json": json_records,
    "wikiextractor": wikiextractor,
    "mediawiki": mediawiki,
    "conllu": conllu,
    "nfetc": nfetc,
    "csv": csv_records,
    "conll": conll,
    "text": text,
}
_BY_SUFFIX = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".conll": "conll"}
# Besides JSON. Each is written by default to a file that has its name as the suffix.
_WRITERS = {"csv": csv_writer.encode, "conll": conll_writer.encode}
_OPENING_LINES = 50
_OPENING_CHARACTERS = 100_000


def read(source: Source, *, format: str | None = None) -> Iterator[Record]:
    """Records from files of any supported format. Stops at the first bad line and names it."""
    return (row.record for row in read_rows(source, format=format))


def read_rows(source: Source, *, format: str | None = None) -> Iterator[Row]:
    """Each record, or the problem with it, beside its place."""
    if format is not None and format not in FORMATS:
        raise SortalError(
            f'there is no format "{format}".{suggestion(format, FORMATS)}\n'
            f"The formats are {', '.join(FORMATS)}."
        )
    if isinstance(source, Mapping):
        raise SortalError("this is one record. Pass a list of records, such as [record].")
    items = [source] if isinstance(source, str | os.PathLike) else source
    for number, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            for path in files_under(item):
                yield from _read_file(path, format)
        else:
            yield attempt(f"record {number}", check_record, item)


def named_files(source: object) -> list[PathLike]:
    """The paths that a source names. It reads nothing from an iterator."""
    items = source if isinstance(source, list | tuple) else [source]
    return [it for it in items if isinstance(it, str | os.PathLike)]


def write(records: Iterable[Record], path: PathLike, *, format: str | None = None) -> int:
    """Write records, all or nothing, and return how many there were. "-" is standard output.

    format: json, csv or conll. By default the path's suffix decides, and any other gives JSON
    Lines. What CSV or CoNLL cannot hold is counted in a warning.
    """
    format, count, losses = _output_format(path, format), 0, Losses()

    def counted() -> Iterator[Record]:
        nonlocal count
        for record in records:
            count += 1
            yield record

    if format == "json":
        encode = msgspec.json.Encoder().encode
        pieces = (encode(record) + b"\n" for record in counted())
    else:
        pieces = (piece.encode() for piece in _WRITERS[format](read(counted()), losses))
    with open_output(path) as stream:
        if stream.isatty():
            pieces = (for_terminal(piece.decode()).encode() for piece in pieces)
        for piece in pieces:
            stream.write(piece)
    losses.report()
    return count


def _output_format(path: PathLike, format: str | None) -> str:
    if format is None:
        return suffix if (suffix := plain_suffix(path)[1:]) in _WRITERS else "json"
    if format not in (names := ["json", *_WRITERS]):
        raise SortalError(
            f'Sortal cannot write the format "{format}".{suggestion(format, names)}\n'
            f"It writes {', '.join(names)}."
        )
    return format


def _read_file(path: PathLike, format: str | None) -> Iterator[Row]:
    lines = read_lines(path)
    format = format or _BY_SUFFIX.get(plain_suffix(path))
    if format is None:
        format, lines = _recognise(lines, plain_suffix(path))
    yield from FORMATS[format].read(lines, display_name(path))


def _recognise(lines: Lines, suffix: str) -> tuple[str, Lines]:
    """Name the format from the first lines, and give those lines back."""
    taken: list[tuple[int, str]] = []
    opening: list[str] = []
    for number, line in lines:
        taken.append((number, line))
        if line.strip():
            opening.append(line[:_OPENING_CHARACTERS])
        # JSON needs no second line, so a pipe is answered from its first.
        is_enough = len(opening) == _OPENING_LINES or len(taken) == _OPENING_LINES * 1000
        if is_enough or json_records.recognises(opening):
            break
    format = next(name for name, module in FORMATS.items() if module.recognises(opening))
    is_table = format == "text" and suffix in (".csv", ".tsv")
    return "csv" if is_table else format, chain(taken, lines)
