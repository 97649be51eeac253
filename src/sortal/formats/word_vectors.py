"""Word vectors from GloVe, word2vec or fastText text, or a spaCy pipeline, with a cache."""

import hashlib
import os
import re
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from sortal.errors import SortalError, excerpt, needs_extra
from sortal.files import Lines, read_lines, replacing
from sortal.progress import log, progress_bar


class WordVectors(NamedTuple):
    words: list[str]  # in the source's order, which is by frequency
    matrix: NDArray[np.float16]


def read_word_vectors(source: str) -> WordVectors:
    """The second time, this maps a cached copy into memory."""
    is_text = os.path.isfile(source)
    stamped = Path(source) if is_text else _pipeline_folder(source) / "meta.json"
    stamp = f"{stamped.resolve()} {stamped.stat().st_size} {stamped.stat().st_mtime_ns}"
    home = Path(os.environ.get("SORTAL_CACHE") or user_cache_path("sortal"))
    cache = home / f"vectors-{hashlib.sha256(stamp.encode()).hexdigest()[:16]}"
    try:
        words = (cache / "words.txt").read_bytes().decode().split("\n")
        return WordVectors(words, np.load(cache / "matrix.npy", mmap_mode="r", allow_pickle=False))
    except (OSError, ValueError, EOFError):
        vectors = _read_text(source) if is_text else _read_pipeline(source)
    try:
        with replacing(cache) as scratch:
            scratch.mkdir()
            (scratch / "words.txt").write_bytes("\n".join(vectors.words).encode())
            np.save(scratch / "matrix.npy", vectors.matrix)
    except OSError as error:
        log.warning(f"The vectors could not be cached in {home}: {error.strerror}.")
    return vectors


def _read_text(path: str) -> WordVectors:
    lines: Lines = (
        (number, line.rstrip()) for number, line in read_lines(path) if not line.isspace()
    )
    first = next(lines, (1, ""))
    fields, expected = first[1].split(" "), None
    if re.fullmatch(r"\d{1,9} \d{1,9}", first[1]):  # word2vec and fastText's header
        expected, size = map(int, fields)
    else:
        size, lines = len(fields) - 1, chain([first], lines)
    rows: dict[str, NDArray[np.float16]] = {}
    count = 0
    with progress_bar("Reading vectors", "words", expected) as bar:
        for number, line in lines:
            word, *values = line.rsplit(" ", size)  # GloVe 840B has keys with spaces in them
            try:
                row = np.array(values, dtype=np.float32).astype(np.float16)
            except ValueError:
                row = np.zeros(0, dtype=np.float16)
            if not 0 < len(row) == size or not np.isfinite(row).all():
                raise SortalError(
                    f"{path}, line {number}: {excerpt(line, 30)} is not a word and {size} "
                    "numbers.\nGive GloVe, word2vec or fastText (.vec) vectors as text."
                )
            rows.setdefault(word, row)
            count += 1
            bar.update()
    if not rows or expected not in (None, count):
        raise SortalError(f"{path} is cut off: it has {count:,} of its {expected:,} vectors.")
    if count > len(rows):
        log.warning(
            f"{path}: repeated words, which keep their first vector: {count - len(rows):,}."
        )
    return WordVectors(list(rows), np.stack(list(rows.values())))


def _pipeline_folder(source: str) -> Path:
    if os.path.isfile(os.path.join(source, "meta.json")):
        return Path(source)
    package = find_spec(source) if source.isidentifier() else None
    if package and package.origin and Path(package.origin).with_name("meta.json").is_file():
        return Path(package.origin).parent
    raise SortalError(
        f'there are no word vectors "{source}".\nGive --encoder a GloVe, word2vec or fastText text '
        "file, or a spaCy pipeline: python -m spacy download en_core_web_lg"
    )


def _read_pipeline(source: str) -> WordVectors:
    with needs_extra("parse", "reading a spaCy pipeline's vectors"):
        import spacy
    vocabulary = spacy.load(source).vocab
    if not vocabulary.vectors.key2row:
        raise SortalError(f'the spaCy pipeline "{source}" has no word vectors. Try a larger one.')
    pairs = sorted(vocabulary.vectors.key2row.items(), key=lambda pair: pair[1])
    rows = {word: row for key, row in pairs if "\n" not in (word := vocabulary.strings[key])}
    return WordVectors(list(rows), vocabulary.vectors.data.astype(np.float16)[list(rows.values())])
