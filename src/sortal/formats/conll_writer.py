"""Records as two CoNLL columns, a token and its BIO tag. `conll` reads them back."""

import re
from collections.abc import Iterable, Iterator

from sortal.errors import SortalError, excerpt
from sortal.formats.flattening import Losses, split_overlaps
from sortal.records import Mention, Record

# Readers skip the token -DOCSTART-, so it is written as two.
_TOKEN = re.compile(r"-(?=DOCSTART-)|\S+")


def encode(records: Iterable[Record], losses: Losses) -> Iterator[str]:
    """Tokens end at white space and at the edges of mentions."""
    for record in records:
        losses.other_fields(record, ("text", "mentions"))
        text, done = losses.without_nul(record["text"]), 0
        lines: list[str] = []
        for mention in _taggable(record, text, losses):
            losses.other_fields(mention, ("start", "end", "text", "types"))
            label = _label(mention["types"])
            lines += _tagged(text[done : mention["start"]], "O", "O")
            lines += _tagged(text[mention["start"] : mention["end"]], f"B-{label}", f"I-{label}")
            done = mention["end"]
        lines += _tagged(text[done:], "O", "O")
        if lines:
            yield "".join(lines) + "\n"
        else:
            losses.counts["Records with no text, left out"] += 1


def _taggable(record: Record, text: str, losses: Losses) -> list[Mention]:
    given = record.get("mentions", ())
    typed = [it for it in given if it.get("types")]
    worded = [it for it in typed if not text[it["start"] : it["end"]].isspace()]
    apart, others = split_overlaps(worded)
    losses.counts["Mentions with no type, tagged O"] += len(given) - len(typed)
    losses.counts["Mentions of white space alone, left out"] += len(typed) - len(worded)
    losses.counts["Mentions that overlap an earlier or longer one, left out"] += len(others)
    return apart


def _tagged(text: str, first_tag: str, later_tag: str) -> list[str]:
    tokens = enumerate(_TOKEN.findall(text))
    return [f"{token}\t{later_tag if at else first_tag}\n" for at, token in tokens]


def _label(types: list[str]) -> str:
    if unfit := next((name for name in types if re.search(r"[,\0\t\r\n]", name)), None):
        raise SortalError(
            f"the type {excerpt(unfit)} has a comma, tab or line break, which a CoNLL tag cannot "
            "hold.\nWrite JSON or CSV."
        )
    return ",".join(types)
