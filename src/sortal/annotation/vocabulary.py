"""A vocabulary of types from a list of nouns, as the supplement of Choi et al. 2018 builds it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from sortal.annotation.wordnet import WordNet
from sortal.errors import SortalError, needs_extra
from sortal.files import PathLike, check_inputs, open_output, read_lines
from sortal.formats import Source, read
from sortal.progress import log, progress_bar
from sortal.records import Record

_WORD = r"[^\W_]+(?:[-'][^\W_]+)*"
_NOUN = re.compile(rf"{_WORD}(?:_{_WORD})*")
_TOKEN = re.compile(rf"{_WORD}|\S")
_PLURAL = re.compile(r"(.*(?<!s)(?<!ic)(?<!ie))s")  # not "boss", "physics" or "species"


def build_vocabulary(
    data: Source,
    output: PathLike,
    *,
    nouns: PathLike | None = None,
    wordnet: PathLike | None = None,
    vectors: str | None = None,
    min_count: int = 5,
    top_words: int = 40_000,
    format: str | None = None,
) -> dict[str, int]:
    """Write a types file, and return how many nouns were read, left out and kept.

    `nouns` is a file with one singular noun a line; WordNet's are the default. A noun stays if the
    data's text has it `min_count` times, and its words are among the first `top_words` vectors.
    """
    if min_count < 0 or top_words < 1:
        raise SortalError("--min-count must be at least 0, and --top-words at least 1.")
    if nouns:
        check_inputs([nouns], output)
        listed = {"_".join(line.lower().split()) for _, line in read_lines(nouns)} - {""}
        singular = listed
    else:
        listed = WordNet(wordnet).nouns()
        singular = {
            it for it in listed if not (stem := _PLURAL.fullmatch(it)) or stem[1] not in listed
        }
    words = common = set(filter(_NOUN.fullmatch, singular))
    if vectors:
        frequent = _frequent_words(vectors, top_words)
        common = {it for it in words if frequent.issuperset(it.split("_"))}
    else:
        log.warning("No --vectors were given, so only the data decides which nouns are too rare.")
    counts = _count(common, read(data, format=format))
    kept = sorted(it for it in common if counts[it] >= min_count)
    if not kept:
        raise SortalError(
            f"none of the {len(common):,} nouns occurs {min_count} times in the data.\n"
            "Give more text, or a lower --min-count."
        )
    with open_output(output) as stream:
        stream.write("".join(f"{it}\n" for it in kept).encode())
    return {
        "nouns": len(listed),
        "plurals": len(listed) - len(singular),
        "not_words": len(singular) - len(words),
        "rare_in_the_vectors": len(words) - len(common),
        "rare_in_the_data": len(common) - len(kept),
        "types": len(kept),
    }


def _frequent_words(vectors: str, count: int) -> set[str]:
    with needs_extra("annotate", "reading word vectors"):
        from sortal.formats.word_vectors import read_word_vectors
    return {word.lower() for word in read_word_vectors(vectors).words[:count]}


def _count(nouns: Collection[str], records: Iterable[Record]) -> Counter[str]:
    """How often each noun stands in the texts as whole words, in any letter case."""
    openings = {it[: gap.start()] for it in nouns for gap in re.finditer("_", it)}
    counts: Counter[str] = Counter()
    with progress_bar("Counting nouns", "records") as bar:
        for record in records:
            begun: list[str] = []
            for token in _TOKEN.findall(record["text"].lower().replace("’", "'")):
                phrases = [token, *(f"{it}_{token}" for it in begun)]
                begun = [it for it in phrases if it in openings]
                for phrase in phrases:
                    if phrase in nouns or (phrase := phrase.removesuffix("'s")) in nouns:
                        counts[phrase] += 1
            bar.update()
    return counts
