"""Dependency parses: a record's own, or spaCy's."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import msgspec

from sortal.errors import SortalError, excerpt, needs_extra
from sortal.records import Record, Word, in_chunks

_CHUNK_CHARACTERS = 50_000


class Parser:
    """Loads its spaCy pipeline only when a record has no parse."""

    def __init__(self, pipeline: str) -> None:
        self.pipeline = pipeline

    @cached_property
    def _nlp(self) -> Any:
        with needs_extra("parse", "parsing text for head words"):
            import spacy
        try:
            nlp = spacy.load(self.pipeline, exclude=["ner"])
        except OSError:
            raise SortalError(
                f'the spaCy pipeline "{self.pipeline}" is not installed.\n'
                f"Run: python -m spacy download {self.pipeline}. Or give its folder to --parser."
            ) from None
        if not nlp.has_pipe("parser"):
            raise SortalError(f'the spaCy pipeline "{self.pipeline}" has no parser.')
        return nlp

    def parse(self, records: Iterable[Record]) -> Iterator[list[Word]]:
        for chunk in in_chunks(records, _CHUNK_CHARACTERS):
            texts = [record["text"] for record in chunk if "parse" not in record]
            if texts and max(map(len, texts)) > self._nlp.max_length:
                raise SortalError(
                    f"a text is longer than the {self._nlp.max_length:,} characters that spaCy "
                    "parses at once. Split it into paragraphs."
                )
            documents = iter(self._nlp.pipe(texts) if texts else ())
            for record in chunk:
                if "parse" in record:
                    yield _given(record)
                else:
                    yield [_word(token) for token in next(documents)]


def _word(token: Any) -> Word:
    head = -1 if token.head.i == token.i else token.head.i
    lemma = token.lemma_ or token.text
    return Word(token.idx, token.idx + len(token), lemma, token.pos_, head, token.dep_)


def _given(record: Record) -> list[Word]:
    try:
        words = msgspec.convert(record["parse"], list[Word])
        if all(0 <= word.start <= word.end <= len(record["text"]) for word in words):
            return words
    except msgspec.ValidationError:
        pass
    raise SortalError(
        f'the "parse" of {excerpt(record["text"])} is not a list of its words, '
        "each [start, end, lemma, part of speech, head, relation]."
    )
