"""Typed text in colour, for a terminal."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from sortal.display import Piece, pieces
from sortal.escapes import for_terminal
from sortal.records import Record

_COLOURS = ("bright_blue", "green", "yellow", "magenta", "cyan", "red")


def print_typed(records: Iterable[Record]) -> None:
    """Rich leaves the colours out where NO_COLOR or TERM says so, and the brackets remain."""
    console = Console(soft_wrap=True)
    for record in records:
        console.print(Text.assemble(*map(_styled, pieces(record))))


def _styled(piece: Piece) -> Text:
    words = for_terminal(piece.text)
    if piece.label is None:
        return Text(words)
    colour = "" if piece.colour is None else _COLOURS[piece.colour]
    return Text.assemble("[", (words, "bold"), f" {for_terminal(piece.label)}]", style=colour)
