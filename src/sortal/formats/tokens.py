"""Tokenized sentences to text with character offsets."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from sortal.errors import SortalError
from sortal.records import Record, check_record

# The Treebank's escapes, and a quote as a spreadsheet saves it.
_TREEBANK = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
    "``": '"', '""""': '"', "''": '"',
}  # fmt: skip
_TREEBANK |= {token.lower(): text for token, text in _TREEBANK.items()}


def plain_token(token: str) -> str:
    """The text that a Treebank token stands for."""
    return _TREEBANK.get(token) or token.replace("\\/", "/").replace("\\*", "*")


def record_from_tokens(
    tokens: Sequence[str], mentions: Iterable[dict[str, Any]], **fields: Any
) -> Record:
    """Join tokens with spaces, and turn each mention's token offsets into characters."""
    words, text = tokens, " ".join(tokens)
    if "\\" in text or not _TREEBANK.keys().isdisjoint(tokens):
        text = " ".join(words := [plain_token(token) for token in tokens])
    letters = [0, *accumulate(map(len, words))]  # before each word, spaces aside
    placed = []
    for mention in mentions:
        start, end = mention["start"], mention["end"]
        if not 0 <= start < end <= len(words):
            raise SortalError(
                f"the mention {start}..{end} does not lie within its {len(words)} tokens.\n"
                "In this format offsets count tokens from 0, end exclusive."
            )
        placed.append(mention | {"start": letters[start] + start, "end": letters[end] + end - 1})
    return check_record(fields | {"text": text, "mentions": placed})
