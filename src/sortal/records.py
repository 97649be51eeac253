"""The record that every command reads and writes, and the check that it is sound."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, NotRequired, TypedDict, cast

import msgspec

from sortal.errors import SortalError, excerpt
from sortal.taxonomy import check_type_name

MAX_TEXT_CHARACTERS = 5_000_000

# A mention's source when a knowledge base lacks it, and its type then, where the tree has this one.
OUTSIDE = "outside"
OTHER = "/other"

DISTANT_SOURCES = ("link", "name", "head", OUTSIDE)
GOLD = "gold"  # the source of a mention whose types are right

_CHUNK_RECORDS = 1024

Span = tuple[int, int]


class Word(NamedTuple):
    """One word of a dependency parse. `head` is the position of its governor, or -1."""

    start: int
    end: int
    lemma: str
    pos: str
    head: int
    relation: str


class Mention(TypedDict):
    """A span of a record's text. Offsets count characters, end exclusive."""

    start: int
    end: int
    types: NotRequired[list[str]]
    text: NotRequired[str]
    scores: NotRequired[dict[str, float]]
    entity: NotRequired[str | int | None]
    source: NotRequired[str | None]


class Record(TypedDict):
    """A text and its mentions: a plain dict, which may hold other fields too."""

    text: str
    id: NotRequired[Any]
    mentions: NotRequired[list[Mention]]
    partial: NotRequired[bool]
    document: NotRequired[Any]
    parse: NotRequired[Any]


class Row(NamedTuple):
    """A record, or the problem that stood in its place, and where it came from."""

    where: str
    content: Record | SortalError

    @property
    def file(self) -> str:
        """Empty for a record that came from no file."""
        return self.where.rpartition(", line ")[0]

    @property
    def record(self) -> Record:
        """The record. Raises the problem, with its place, where there is none."""
        if isinstance(self.content, SortalError):
            raise SortalError(f"{self.where}: {self.content}")
        return self.content


def spans_of(record: Record) -> list[Span]:
    return [(mention["start"], mention["end"]) for mention in record.get("mentions", ())]


def in_chunks(records: Iterable[Record], characters: int) -> Iterator[list[Record]]:
    """Lists of about this much text: enough to work on in bulk, and no more for any input."""
    chunk: list[Record] = []
    size = 0
    for record in records:
        chunk.append(record)
        size += len(record["text"])
        if len(chunk) == _CHUNK_RECORDS or size >= characters:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def check_record(value: object) -> Record:
    """Return the value itself if it is a sound record."""
    try:
        msgspec.convert(value, Record)
    except msgspec.ValidationError as error:
        raise SortalError(
            f"this is not a record: {error}.\nA record looks like "
            '{"text": "Ada wrote.", "mentions": [{"start": 0, "end": 3, "types": ["/person"]}]}.'
        ) from None
    record = cast(Record, value)
    _check_text(record["text"])
    for mention in record.get("mentions", ()):
        _check_mention(mention, record["text"])
    return record


def _check_text(text: str) -> None:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise SortalError(
            f"the text has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}.\n"
            "Split it into several records."
        )
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise SortalError(
            f"character {error.start} of the text is half of a surrogate pair. Mend or remove it."
        ) from None


def _check_mention(mention: Mention, text: str) -> None:
    start, end = mention["start"], mention["end"]
    if start < 0:
        fault = "starts before its text"
    elif end <= start:
        fault = "does not end after its start"
    elif end > len(text):
        fault = f"ends past its text ({len(text)} characters)"
    elif "text" in mention and mention["text"] != text[start:end]:
        fault = f"is {excerpt(text[start:end])} in the text, not {excerpt(mention['text'])}"
    else:
        for name in mention.get("types", ()):
            check_type_name(name)
        return
    raise SortalError(
        f"the mention {start}..{end} {fault}.\nOffsets count characters, end exclusive."
    )
