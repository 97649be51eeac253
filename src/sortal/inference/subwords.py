"""Text to subword tokens, and character spans to token spans."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from msgspec import Struct
from tokenizers import Tokenizer

from sortal.records import Record, Span, spans_of

_UNUSUAL_SPACE = re.compile(r"[^\S ]")
# Not after an initial or a short capitalised word, such as "F." or "Mr.".
SENTENCE_END = re.compile(
    r"[.!?](?<!\b[A-Z].)(?<!\b[A-Z][a-z].)[\"”)]?\s+(?![a-z])|[。！？]|\n\s*\n"
)
_SHORTEST_SENTENCE = 8  # tokens
_RECORDS_AT_ONCE = 1024
_START, _END = itemgetter(0), itemgetter(1)

# A token's shape, which keeps the letter case that a tokenizer may drop.
PLAIN, CAPITALISED, REST_OF_WORD = SHAPES = range(3)


class Vocabulary(Struct, frozen=True):
    """What a tokenizer file does not say about the encoder that it belongs to."""

    pad_id: int
    mask_id: int | None
    max_tokens: int


class Tokenized(NamedTuple):
    text: str
    ids: list[int]
    offsets: list[Span]
    spans: list[Span]  # of the mentions, in tokens

    def sentence_cuts(self) -> list[int]:
        """The first token of each sentence, then the length. A scrap stays with its neighbour."""
        cuts, length = [0], len(self.ids)
        for end in SENTENCE_END.finditer(self.text) if length >= 2 * _SHORTEST_SENTENCE else ():
            cut = bisect_right(self.offsets, end.end(), key=_END)
            if cuts[-1] + _SHORTEST_SENTENCE <= cut <= length - _SHORTEST_SENTENCE:
                cuts.append(cut)
        return [*cuts, length]

    def shapes(self, start: int, end: int) -> list[int]:
        text = self.text
        return [
            REST_OF_WORD
            if text[at - 1 : at].isalpha() and text[at : at + 1].islower()
            else text[at : at + 1].isupper()  # CAPITALISED or PLAIN
            for at, _ in self.offsets[start:end]
        ]


class Subwords:
    """A tokenizer that never cuts or pads, and reads "[SEP]" in a text as plain text."""

    def __init__(self, tokenizer: Tokenizer, vocabulary: Vocabulary) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        self.tokenizer, self.vocabulary = tokenizer, vocabulary
        sample = tokenizer.encode("a")
        inner = [at for at, sequence in enumerate(sample.sequence_ids) if sequence is not None]
        self.opening: list[int] = sample.ids[: inner[0]]
        self.closing: list[int] = sample.ids[inner[-1] + 1 :]
        self.capacity = vocabulary.max_tokens - len(self.opening) - len(self.closing)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [it.ids for it in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def tokenize(self, records: Sequence[Record]) -> Iterator[Tokenized]:
        """Line breaks and tabs count as spaces."""
        for first in range(0, len(records), _RECORDS_AT_ONCE):
            some = records[first : first + _RECORDS_AT_ONCE]
            texts = [_with_plain_spaces(record["text"]) for record in some]
            encodings = self.tokenizer.encode_batch(texts, add_special_tokens=False)
            for record, text, encoding in zip(some, texts, encodings, strict=True):
                # A text of nothing but characters that the tokenizer drops reads as one blank.
                ids = encoding.ids or [self.vocabulary.pad_id]
                offsets = encoding.offsets or [(0, len(text))]
                spans = [_token_span(offsets, span) for span in spans_of(record)]
                yield Tokenized(text, ids, offsets, spans)


def _with_plain_spaces(text: str) -> str:
    return text if text.isprintable() else _UNUSUAL_SPACE.sub(" ", text)


def _token_span(offsets: list[Span], span: Span) -> Span:
    """The tokens that overlap a span of characters, or the nearest one where none does."""
    first = min(bisect_right(offsets, span[0], key=_END), len(offsets) - 1)
    return first, max(bisect_left(offsets, span[1], key=_START), first + 1)
