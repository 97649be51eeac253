"""CoNLL columns: the token first, its tag last. BIO, BIOES, IO, and several labels in a tag."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from sortal.errors import SortalError, excerpt
from sortal.files import Lines
from sortal.formats.rows import attempt, sentences
from sortal.formats.table import peek
from sortal.formats.tokens import record_from_tokens
from sortal.records import Record, Row

_PREFIXED_TAG = re.compile(r"([BIESLUbi])-(.+)")
_HEADER = re.compile(r"\s*(token|word)s?\s(.*\s)?(tag|label|ner)s?\s*", re.IGNORECASE)


def recognises(opening: Sequence[str]) -> bool:
    rows = [_columns(line) for line in opening if not line.startswith("#")]
    tags = [row[-1] for row in rows if 2 <= len(row) <= 12]
    return sum(map(_is_tag, tags)) > len(rows) / 2


def read(lines: Lines, name: str) -> Iterator[Row]:
    opening, lines = peek(lines)
    has_prefixes = any(_PREFIXED_TAG.match(_columns(line)[-1]) for line in opening)
    for block in sentences(lines, name):
        rows: list[tuple[int, list[str]]] = []
        fields = {}
        for number, line in block:
            columns = _columns(line)
            if not rows and _is_comment(line, columns):
                if identity := re.match(r"#\s*id\s+(?:=\s*)?(\S+)", line):
                    fields["id"] = identity[1]
            elif columns[0] != "-DOCSTART-" and (rows or not _HEADER.fullmatch(line)):
                rows.append((number, columns))
        untagged = (
            it for it in rows if len(it[1]) < 2 or (has_prefixes and not _is_tag(it[1][-1]))
        )
        if bad := next(untagged, None):
            problem = (
                f"the token {excerpt(bad[1][0])} has no tag, such as O or B-person.\n"
                "Add one, or put # and a space before a title."
            )
            yield Row(f"{name}, line {bad[0]}", SortalError(problem))
        elif rows:
            yield attempt(f"{name}, line {rows[0][0]}", _parse, [row for _, row in rows], fields)


def _columns(line: str) -> list[str]:
    line = line.strip(" \t\r\n")
    return re.split(r" *\t[ \t]*" if "\t" in line else " +", line)


def _is_tag(column: str) -> bool:
    return column in ("O", "o") or bool(_PREFIXED_TAG.match(column))


def _is_comment(line: str, columns: list[str]) -> bool:
    """A sentence may open with a token such as # or #tag, which has a tag."""
    return bool(re.match(r"#(\s|$)", line)) and not _is_tag(columns[-1])


def _parse(rows: list[list[str]], fields: dict[str, Any]) -> Record:
    mentions: list[dict[str, Any]] = []
    open_label = None
    for position, row in enumerate(rows):
        tag = _PREFIXED_TAG.match(row[-1])
        prefix, label = (tag[1].upper(), tag[2]) if tag else ("I", row[-1])
        if row[-1] in ("O", "o"):
            open_label = None
            continue
        if label == open_label and prefix in "IEL":
            mentions[-1]["end"] += 1
        else:
            mentions.append({"start": position, "end": position + 1, "types": label.split(",")})
        open_label = label if prefix in "BI" else None
    return record_from_tokens([row[0] for row in rows], mentions, **fields)
