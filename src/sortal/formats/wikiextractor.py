"""WikiExtractor's output: <doc> elements with one paragraph a line, with or without links."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from sortal.files import Lines
from sortal.formats.rows import attempt
from sortal.records import Record, Row, check_record

_TITLE = re.compile(r'<doc\s.*?title="(.*)"')
_LINK = re.compile(r'(?:<|&lt;)a href="([^"]*)"(?:>|&gt;)([^<]{0,500}?)(?:<|&lt;)/a(?:>|&gt;)')


def recognises(opening: Sequence[str]) -> bool:
    return bool(opening and _TITLE.match(opening[0]))


def read(lines: Lines, name: str) -> Iterator[Row]:
    title = ""
    for number, line in lines:
        text = line.strip()
        if opening := _TITLE.match(text):
            title = html.unescape(opening[1])
        elif text and text not in ("</doc>", title):
            yield attempt(f"{name}, line {number}", _parse, text, f"{name}:{number}", title)


def _parse(line: str, identity: str, title: str) -> Record:
    record: dict[str, Any] = {"id": identity, "document": title, "text": ""}
    pieces = _LINK.split(line) if "a href=" in line else [line]
    for before, target, anchor in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        record["text"] += html.unescape(before)
        start = len(record["text"])
        record["text"] += html.unescape(anchor)
        if anchor.strip():
            link = {"start": start, "end": len(record["text"]), "entity": unquote(target)}
            record.setdefault("mentions", []).append(link)
            record["partial"] = True
    record["text"] += html.unescape(pieces[-1])
    return check_record(record)
