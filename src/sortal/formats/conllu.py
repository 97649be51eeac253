"""CoNLL-U: one record a sentence, with its dependency parse."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from sortal.errors import SortalError, excerpt
from sortal.files import Lines
from sortal.formats.rows import attempt, sentences
from sortal.records import Record, Row, check_record

_WORD_LINE = re.compile(r"(\d{1,6})([-.]\d{1,6})?(\t[^\t]*){5}\t(\d{1,6}|_)(\t[^\t]*){3}$")
_COMMENT = re.compile(r"#\s*(newdoc|sent_id)(?: id)?\s*=?\s*(.*)")


def recognises(opening: Sequence[str]) -> bool:
    first = next((line for line in opening if not line.startswith("#")), "")
    return bool(_WORD_LINE.match(first))


def read(lines: Lines, name: str) -> Iterator[Row]:
    document = {}
    for block in sentences(lines, name):
        fields, rows, first = {}, [], 0
        for number, line in block:
            if not line.startswith("#"):
                rows.append(line.rstrip("\r\n"))
                first = first or number
            elif comment := _COMMENT.match(line.strip()):
                if comment[1] == "newdoc":
                    document = {"document": comment[2] or f"{name}:{number}"}
                else:
                    fields["id"] = comment[2]
        if rows:
            yield attempt(f"{name}, line {first}", _parse, rows, fields | document)


def _parse(rows: list[str], fields: dict[str, Any]) -> Record:
    text, words = "", []
    start = end = written_through = 0
    for row in rows:
        if not _WORD_LINE.match(row):
            raise SortalError(f"{excerpt(row)} does not have CoNLL-U's ten columns, between tabs.")
        identity, form, lemma, pos, _, _, head, relation, _, extras = row.split("\t")
        if "." in identity:  # an empty node, which is not in the text
            continue
        # The words of a contraction, which has an id such as 3-4, share its span.
        if (last := int(identity.split("-")[-1])) > written_through:
            start, end, written_through = len(text), len(text) + len(form), last
            text += form if "SpaceAfter=No" in extras else f"{form} "
        if "-" not in identity:
            governor = -1 if head == "_" else int(head) - 1
            words.append([start, end, form if lemma == "_" else lemma, pos, governor, relation])
    return check_record(fields | {"text": text.rstrip(" "), "parse": words})
