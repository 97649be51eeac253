"""A mention on its way to the output."""

from typing import NamedTuple

from sortal.records import Record


class Label(NamedTuple):
    start: int
    end: int
    types: frozenset[str]  # empty outside the taxonomy
    entity: str | None  # None where the name is ambiguous or unknown
    source: str


Labelled = tuple[Record, list[Label]]

NO_TYPES: frozenset[str] = frozenset()


def document_of(record: Record) -> object:
    """What records of one document share: a "document" field, or the file in an id "FILE:LINE"."""
    if "document" in record:
        return record["document"]
    file, _, line = str(record.get("id", "")).rpartition(":")
    return file if file and line.isdigit() else object()
