"""JSON, one object a line or as an array: Sortal records, and the shapes of published data."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile
from typing import Any, NotRequired, TypedDict

import msgspec

from sortal.errors import SortalError, excerpt
from sortal.files import MAX_LINE_CHARACTERS, Lines
from sortal.formats.rows import attempt
from sortal.formats.tokens import plain_token, record_from_tokens
from sortal.progress import log
from sortal.records import Record, Row, check_record

_OPENING = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*(\{|\]|$))')
_BETWEEN_ITEMS = re.compile(r"[\s,]*")


class _TokenMention(TypedDict):
    start: int
    end: int


class _TokenOffsets(TypedDict):
    tokens: list[str]
    mentions: list[_TokenMention]


class _Context(TypedDict):
    left_context_token: list[str]
    mention_span: str
    right_context_token: list[str]
    y_str: NotRequired[list[str]]


class _OpenEntity(TypedDict):
    sent: str
    start: int
    end: int
    labels: NotRequired[list[str]]


class _LinkedSpans(TypedDict):
    text: str
    index: list[tuple[int, int]]
    wikipedia_titles: list[str]


def recognises(opening: Sequence[str]) -> bool:
    return bool(opening and _OPENING.match(opening[0]))


def read(lines: Lines, name: str) -> Iterator[Row]:
    lines = dropwhile(lambda line: line[1].isspace(), lines)
    first = next(lines, None)
    if first is None:
        return
    lines = chain([first], lines)
    if first[1].lstrip().startswith("[") or first[1].strip() == "{":
        yield from _read_document(_whole(lines, name), first[0], name)
        return
    for number, line in lines:
        if not line.isspace():
            yield attempt(f"{name}, line {number}", _parse_line, line)


def _parse_line(line: str) -> Record:
    try:
        value = msgspec.json.decode(line.lstrip("\ufeff"))  # joined files keep their BOMs
    except (msgspec.DecodeError, RecursionError) as error:
        raise SortalError(
            f"{excerpt(line.strip())} is not JSON ({error}).\nWrite one JSON object a line."
        ) from None
    return _to_record(value)


def _whole(lines: Lines, name: str) -> str:
    parts, size = [], 0
    for _, line in lines:
        parts.append(line)
        size += len(line)
        if size > MAX_LINE_CHARACTERS:
            raise SortalError(
                f"{name}: a JSON array may have {MAX_LINE_CHARACTERS:,} characters.\n"
                "Write one JSON object a line, which has no limit."
            )
    return "".join(parts).strip()


def _read_document(document: str, line: int, name: str) -> Iterator[Row]:
    """An array or indented objects, item by item, so that each has a line number."""
    is_array = document.startswith("[")
    decoder, position, counted, item = json.JSONDecoder(), int(is_array), 0, 0
    while True:
        gap = _BETWEEN_ITEMS.match(document, position)
        position = gap.end() if gap else position
        if document[position : position + 2] == ("]" if is_array else ""):
            return
        line += document.count("\n", counted, position)
        counted, item = position, item + 1
        where = f"{name}, line {line}, item {item}"
        try:
            value, position = decoder.raw_decode(document, position)
            msgspec.json.encode(value)  # half of a surrogate pair could never be written
        except (ValueError, RecursionError) as error:
            yield Row(where, SortalError(f"this is cut off or not JSON ({error})."))
            return
        yield attempt(where, _to_record, value)


def _to_record(value: Any) -> Record:
    if isinstance(value, dict):
        if "mention_span" in value:
            return _from_context(_shaped(value, _Context))
        if "sent" in value and "text" not in value:
            return _from_open_entity(_shaped(value, _OpenEntity))
        if "wikipedia_titles" in value and "mentions" not in value:
            return _from_linked_spans(_shaped(value, _LinkedSpans))
        if "tokens" in value and "text" not in value:
            return _from_token_offsets(_shaped(value, _TokenOffsets))
    return check_record(value)


def _shaped(value: dict[str, Any], shape: type) -> dict[str, Any]:
    try:
        msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise SortalError(f"{error}.") from None
    return value


def _renamed(fields: dict[str, Any], **new_names: str) -> dict[str, Any]:
    return {new_names.get(key, key): value for key, value in fields.items()}


def _from_token_offsets(value: dict[str, Any]) -> Record:
    """BBN, OntoNotes and FIGER as they are distributed."""
    tokens, mentions = value.pop("tokens"), value.pop("mentions")
    renamed = [_renamed(mention, labels="types", text="name") for mention in mentions]
    return record_from_tokens(tokens, renamed, **value)


def _from_context(value: dict[str, Any]) -> Record:
    """Choi et al. 2018: one mention between its left and right tokens."""
    left, right = value.pop("left_context_token"), value.pop("right_context_token")
    words = value.pop("mention_span").split()
    mention = {"start": len(left), "end": len(left) + len(words)}
    if "y_str" in value:
        mention["types"] = value.pop("y_str")
    fields = _renamed(value, annot_id="id") | {"partial": True}
    return record_from_tokens([*left, *words, *right], [mention], **fields)


def _from_open_entity(value: dict[str, Any]) -> Record:
    """Open Entity: character offsets into a sentence of Treebank tokens."""
    sentence, start, end = value["sent"], value["start"], value["end"]
    check_record({"text": sentence, "mentions": [{"start": start, "end": end}]})
    left, words, right = (
        " ".join(map(plain_token, part.split(" ")))
        for part in (sentence[:start], sentence[start:end], sentence[end:])
    )
    mention: dict[str, Any] = {"start": len(left), "end": len(left) + len(words)}
    if "labels" in value:
        mention["types"] = value["labels"]
    return check_record({"text": left + words + right, "mentions": [mention], "partial": True})


def _from_linked_spans(value: dict[str, Any]) -> Record:
    """ZELDA's entity linking data: a list of spans beside a list of page titles."""
    spans, titles = value.pop("index"), value.pop("wikipedia_titles")
    if len(spans) != len(titles):
        raise SortalError(f"there are {len(spans)} spans, but {len(titles)} titles.")
    # A few published articles have shifted offsets. One span past the text discredits them all.
    if any(end > len(value["text"]) for _, end in spans):
        log.warning(
            f"Links left out of {excerpt(value.get('id', value['text']))}, "
            f"whose offsets run past its text: {len(spans):,}."
        )
        spans, titles = [], []
    mentions = [
        {"start": start, "end": end, "entity": title}
        for (start, end), title in zip(spans, titles, strict=True)
    ]
    return check_record(value | {"mentions": mentions, "partial": True})
