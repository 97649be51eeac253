"""Typed text for a person to read: its pieces, and their HTML for a notebook."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from itertools import islice
from typing import Any, NamedTuple

from sortal.escapes import for_terminal
from sortal.formats import Source, read
from sortal.formats.flattening import split_overlaps
from sortal.records import Mention, Record
from sortal.taxonomy import lineage, terminal_types

COLOURS = 6
_HUES = (210, 130, 35, 290, 180, 0)
# The usual top-level types get a colour each. Any other gets one by its name.
_USUAL = {"person": 0, "location": 1, "organization": 2, "product": 3, "event": 4, "building": 5}
_CHARACTERS_IN_A_NOTEBOOK = 20_000


class Piece(NamedTuple):
    """A run of text. A mention has a label and, if it has a type, a colour below COLOURS."""

    text: str
    label: str | None = None
    colour: int | None = None


def pieces(record: Record) -> Iterator[Piece]:
    """The text in order. Mentions that overlap another follow it, each on a line of its own."""
    text, done = record["text"], 0
    apart, others = split_overlaps(record.get("mentions", ()))
    for mention in apart:
        yield Piece(text[done : mention["start"]])
        yield _mention_piece(text, mention)
        done = mention["end"]
    yield Piece(text[done:])
    for mention in others:
        yield Piece("\n  also ")
        yield _mention_piece(text, mention)


def _mention_piece(text: str, mention: Mention) -> Piece:
    words = text[mention["start"] : mention["end"]]
    if not mention.get("types"):
        return Piece(words, "no type" if "types" in mention else "unlabelled")
    scores, terminals = mention.get("scores", {}), terminal_types(mention["types"])
    names = sorted(terminals, key=lambda name: (-scores.get(name, 0), name))
    label = ", ".join(f"{it} {scores[it]:.0%}" if it in scores else it for it in names)
    top = lineage(names[0])[0].strip("/").casefold()
    return Piece(words, label, _USUAL.get(top, zlib.crc32(top.encode()) % COLOURS))


class Prediction(dict[str, Any]):
    """A record, and in every way a dict, that a notebook shows as highlighted text."""

    def _repr_html_(self) -> str:
        return show([self])._repr_html_()


class Shown:
    """Records as highlighted text in a notebook, and as text with brackets anywhere else."""

    def __init__(self, records: list[Record], note: str) -> None:
        self._records, self._note = records, note

    def _repr_html_(self) -> str:
        note = f"<p><i>{self._note}</i></p>" if self._note else ""
        return "".join(map(_html, self._records)) + note

    def __repr__(self) -> str:
        lines = ["".join(map(_bracketed, pieces(record))) for record in self._records]
        return for_terminal("\n".join(filter(None, [*lines, self._note])))


def show(records: Source | Mapping[str, Any], *, limit: int | None = 50) -> Shown:
    """The first `limit` records of any iterable or file, or one record, for a notebook to show."""
    stream = read([records] if isinstance(records, Mapping) else records)
    taken = list(islice(stream, None if limit is None else limit + 1))
    more = f"Only the first {limit} records are shown. Pass limit=None for all."
    return Shown(taken[:limit], more if limit is not None and len(taken) > limit else "")


def _bracketed(piece: Piece) -> str:
    return piece.text if piece.label is None else f"[{piece.text} {piece.label}]"


def _html(record: Record) -> str:
    # The classes keep Jupyter from reading the text between two dollar signs as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" dir="auto" '
        'style="white-space:pre-wrap;line-height:2;margin:.4em 0">'
        f"{''.join(map(_piece_html, _opening(pieces(record))))}</div>"
    )


def _opening(whole: Iterable[Piece]) -> Iterator[Piece]:
    room = _CHARACTERS_IN_A_NOTEBOOK
    for piece in whole:
        yield piece._replace(text=piece.text[:room])
        room -= len(piece.text)
        if room < 0:
            yield Piece(f"… (only the first {_CHARACTERS_IN_A_NOTEBOOK:,} characters are shown)")
            return


def _piece_html(piece: Piece) -> str:
    if piece.label is None:
        return escape(piece.text)
    # A tint that shows the page through it suits light and dark themes alike.
    tint = "0,0%" if piece.colour is None else f"{_HUES[piece.colour]},80%"
    return (
        f'<mark style="background:hsla({tint},55%,.28);color:inherit;padding:.15em .35em;'
        f'border-radius:.3em">{escape(piece.text)} '
        f'<small style="font-weight:600;opacity:.8">{escape(piece.label)}</small></mark>'
    )
