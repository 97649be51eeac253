"""Plain text: one record a paragraph, with its file and line as the id."""

from collections.abc import Iterator, Sequence

from sortal.files import Lines
from sortal.formats.rows import attempt, blocks
from sortal.records import MAX_TEXT_CHARACTERS, Row, check_record

# A file with no blank lines, such as one sentence a line, is one endless paragraph.
# It goes on in a new record after the line that passes this size.
_PARAGRAPH_CHARACTERS = MAX_TEXT_CHARACTERS // 50


def recognises(opening: Sequence[str]) -> bool:
    return True


def read(lines: Lines, name: str) -> Iterator[Row]:
    for block in blocks(lines):
        for number, first in block:
            parts, size = [first.rstrip("\r\n")], len(first)
            while size < _PARAGRAPH_CHARACTERS and (following := next(block, None)):
                parts.append(following[1].rstrip("\r\n"))
                size += len(following[1])
            record = {"id": f"{name}:{number}", "text": "\n".join(parts)}
            yield attempt(f"{name}, line {number}", check_record, record)
