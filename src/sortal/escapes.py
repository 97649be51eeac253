"""Keeping users' text from acting as commands, in a terminal or a spreadsheet."""

import re

# Control characters, tab and line ends aside, and the marks that reorder what follows them.
_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")
# Apostrophes before a formula get one more as well, so that the guard can be taken off again.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@＝＋－＠])")


def for_terminal(text: str) -> str:
    """Spell out what would steer a terminal, in escapes that are valid in a JSON string too."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def on_one_line(text: str) -> str:
    """For a table's cell: spell out all that is not printable, which a file's name may hold too."""
    return "".join(it if it.isprintable() else repr(it)[1:-1] for it in text)


def guard_cell(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard_cell(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
