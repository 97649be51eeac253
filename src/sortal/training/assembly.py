"""A new encoder from its settings."""

from collections.abc import Iterable

from sortal.formats.word_vectors import WordVectors, read_word_vectors
from sortal.modeling.encoders import ON_TRANSFORMERS, ON_WORD_VECTORS
from sortal.modeling.encoders.base import Encoder
from sortal.modeling.encoders.words import SPLITTER
from sortal.progress import log
from sortal.records import Record
from sortal.settings import EncoderSettings


def make_encoder(settings: EncoderSettings, records: Iterable[Record] = ()) -> Encoder:
    """An encoder on word vectors keeps the most frequent words, and those of the records."""
    if settings.kind in ON_TRANSFORMERS:
        return ON_TRANSFORMERS[settings.kind](settings)
    vectors = read_word_vectors(settings.name)
    chunks = {chunk for record in records for chunk in record["text"].split()}
    used = {word for chunk in chunks for word, _ in SPLITTER.pre_tokenize_str(chunk)}
    rows = [
        row
        for row, word in enumerate(vectors.words)
        if " " not in word and (row < settings.frequent_words or word in used)
    ]
    kept = WordVectors([vectors.words[row] for row in rows], vectors.matrix[rows])
    missing = len(used.difference(kept.words))
    log.info(f"Keeping {len(rows):,} word vectors. {missing:,} of {len(used):,} words have none.")
    return ON_WORD_VECTORS[settings.kind](settings, kept)
