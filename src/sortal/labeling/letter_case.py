"""Noticing a list that capitalises what the text does not, such as Aspirin for aspirin."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from sortal.labeling.capitals import CapitalsReader
from sortal.labeling.kb import KnowledgeBase
from sortal.labeling.name_index import NameIndex
from sortal.labeling.tokens import SEPARATOR, tokenize
from sortal.records import Record, in_chunks

_SAMPLE_CHARACTERS, _CHUNK_CHARACTERS = 2_000_000, 250_000
# Some titles are everyday words, so it takes a clear share of a class's names, and of the list's.
_CLASS_SHARE, _LIST_SHARE, _FEWEST_NAMES = 0.75, 0.3, 3


def free_letter_case(kb: KnowledgeBase, records: Iterable[Record]) -> Iterator[Record]:
    """Let the names of a class match in any case, if the corpus opens with them in lower case.

    Returns all the records again.
    """
    if not kb.capitalised:
        return iter(records)
    chunks, taken, size = in_chunks(records, _CHUNK_CHARACTERS), [], 0
    while size < _SAMPLE_CHARACTERS and (chunk := next(chunks, None)):
        taken.append(chunk)
        size += sum(len(record["text"]) + 1 for record in chunk)
    votes = _usually_in_lower_case([name for name, _ in kb.capitalised], taken)
    seen, lower = Counter[str](), Counter[str]()
    for number, is_lower in votes.items():
        classes = kb.classes_of(kb.capitalised[number][1])
        seen.update(classes)
        lower.update(classes if is_lower else ())
    if sum(votes.values()) >= _LIST_SHARE * len(votes):
        least = {it: max(_CLASS_SHARE * count, _FEWEST_NAMES) for it, count in seen.items()}
        kb.free_letter_case({it for it, count in lower.items() if count >= least[it]})
    return chain.from_iterable(chain(taken, chunks))


def _usually_in_lower_case(names: list[str], chunks: list[list[Record]]) -> dict[int, bool]:
    """For the names that stand in the text, by number. A sentence's first word has no say."""
    index, reader, margins = NameIndex(), CapitalsReader(), Counter[int]()
    for number, name in enumerate(names):
        index.add(name.lower(), number)
    index.finish(np.ones(len(names), dtype=bool))
    for chunk in chunks:
        tokens = tokenize(SEPARATOR.join(record["text"] for record in chunk))
        opens = reader.read(tokens).opens
        for firsts, lasts, keys in index.search(tokens.folded):
            is_lower = ~tokens.capital[firsts] & ~tokens.capital[lasts]
            margins.update(keys[is_lower].tolist())
            margins.subtract(keys[~is_lower & ~opens[firsts]].tolist())
    return {index.entities(key)[0]: margin > 0 for key, margin in margins.items()}
