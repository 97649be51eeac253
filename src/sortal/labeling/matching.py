"""Labels from links and from names."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate

import numpy as np

from sortal.inference.passages import Array
from sortal.labeling.capitals import Capitals, CapitalsReader
from sortal.labeling.kb import KnowledgeBase
from sortal.labeling.labels import NO_TYPES, Label, Labelled, document_of
from sortal.labeling.tokens import SEPARATOR, Tokens, tokenize
from sortal.records import OUTSIDE, Mention, Record, in_chunks

_CHUNK_CHARACTERS = 250_000
_LONGEST_UNKNOWN_NAME = 10  # tokens

# start and end in characters, the name's key in the index or -1, and where a surname starts or -1.
_Candidate = tuple[int, int, int, int]


def count_words(records: Iterable[Record]) -> Array:
    """The word counts that a `CapitalsReader` has after these records. Those of parts add up."""
    reader = CapitalsReader()
    for chunk in in_chunks(records, _CHUNK_CHARACTERS):
        reader.read(tokenize(SEPARATOR.join(record["text"] for record in chunk)))
    return reader.word_counts


class Matcher:
    """Labels each record's given mentions, and the names in the rest of its text."""

    def __init__(
        self, kb: KnowledgeBase, counts: Counter[str], capitals: CapitalsReader | None = None
    ) -> None:
        self.kb, self.counts, self.capitals = kb, counts, capitals or CapitalsReader()
        self.document: object = None
        self.surnames: dict[str, tuple[frozenset[str], str | None]] = {}

    def label(self, records: Iterable[Record]) -> Iterator[Labelled]:
        for chunk in in_chunks(records, _CHUNK_CHARACTERS):
            texts = [record["text"] for record in chunk]
            offsets = [0, *accumulate(len(text) + 1 for text in texts)]
            candidates = self._candidates(tokenize(SEPARATOR.join(texts)))
            cuts = np.searchsorted(candidates[0], offsets)
            shift = np.repeat(offsets[:-1], np.diff(cuts))
            candidates[[0, 1, 3]] -= shift
            rows: list[_Candidate] = list(zip(*candidates.tolist(), strict=True))
            given = self._label_given(chunk)
            for record, marked, first, past in zip(chunk, given, cuts[:-1], cuts[1:], strict=True):
                yield record, self._resolve(record, marked, rows[first:past])

    def _candidates(self, tokens: Tokens) -> Array:
        """(4, candidates): known names and runs of capitals, by start and then longest first."""
        capitals = self.capitals.read(tokens)
        goes_on = np.append(capitals.joined[1:], False)
        groups = [self._known(tokens, capitals, goes_on), _unknown(tokens, capitals, goes_on)]
        firsts, lasts, keys = np.concatenate(groups, axis=1)
        order = np.lexsort((-lasts, keys < 0, firsts))
        firsts, lasts, keys = firsts[order], lasts[order], keys[order]
        run = np.cumsum(~capitals.joined)
        lends = (lasts > firsts) & (run[firsts] == run[lasts]) & tokens.capital[lasts]
        lends &= ~capitals.place_opener[firsts] & ~capitals.common[lasts]
        lends &= tokens.capital[lasts - 1] | ~capitals.common[lasts - 1]  # not "Bank of Japan"
        surnames = np.where(lends, tokens.starts[lasts], -1)
        return np.stack([tokens.starts[firsts], tokens.ends[lasts], keys, surnames])

    def _known(self, tokens: Tokens, capitals: Capitals, goes_on: Array) -> Array:
        """(3, matches) of first token, last token and key. Exact matches come before folded."""
        exact = np.concatenate([np.stack(it) for it in self.kb.names.search(tokens.exact)], axis=1)
        firsts, lasts, _ = exact
        opener = tokens.capital[firsts] & capitals.opens[firsts] & capitals.common[firsts]
        exact = exact[:, ~(opener & (firsts == lasts))]
        folded = [np.stack(it) for it in self.kb.names.search(tokens.folded)]
        matches = np.concatenate([exact, *folded], axis=1)
        return matches[:, ~capitals.joined[matches[0]] & ~goes_on[matches[1]]]

    def _label_given(self, chunk: list[Record]) -> list[list[Label]]:
        names = [
            record["text"][mention["start"] : mention["end"]]
            for record in chunk
            for mention in record.get("mentions", ())
        ]
        keys = iter(self.kb.names.look_up(names) if names else ())
        return [
            [self._label_mention(mention, next(keys)) for mention in record.get("mentions", ())]
            for record in chunk
        ]

    def _label_mention(self, mention: Mention, key: int) -> Label:
        start, end, entity = mention["start"], mention["end"], mention.get("entity")
        if mention.get("source") == "gold" and "types" in mention:
            return Label(start, end, frozenset(mention["types"]), None, "gold")
        if "types" in mention:
            self.counts["types_replaced"] += 1
        if entity is not None:
            if linked := self.kb.linked(str(entity)):
                return Label(start, end, *linked, "link")
            self.counts["unknown_links"] += 1
        # A link to something else outranks the name, if the knowledge base could have known it.
        if key >= 0 and (entity is None or not self.kb.has_identifiers):
            return Label(start, end, *self.kb.named(key), "name")
        return Label(start, end, NO_TYPES, None, OUTSIDE)

    def _resolve(self, record: Record, given: list[Label], rows: list[_Candidate]) -> list[Label]:
        """Take candidates from left to right, around the given mentions."""
        if (document := document_of(record)) != self.document:
            self.document, self.surnames = document, {}
        text, surnames, labels, free_from = record["text"], self.surnames, [], 0
        given.sort(key=lambda label: label[:2])
        given_starts = [label.start for label in given]
        given_reach = list(accumulate((label.end for label in given), max))
        for start, end, key, surname in rows:
            if start < free_from:
                continue
            if given and (at := bisect_left(given_starts, end)) and given_reach[at - 1] > start:
                if given[at - 1][:2] == (start, end) and given[at - 1].types and surname >= 0:
                    self._lend(text[surname:end], given[at - 1])
                continue
            free_from = end
            if surnames and (inherited := surnames.get(text[start:end])):
                labels.append(Label(start, end, *inherited, "name"))
            elif key < 0:
                labels.append(Label(start, end, NO_TYPES, None, OUTSIDE))
            else:
                labels.append(Label(start, end, *self.kb.named(key), "name"))
                if surname >= 0:
                    self._lend(text[surname:end], labels[-1])
        return given + labels

    def _lend(self, surname: str, label: Label) -> None:
        types, entity = self.surnames.get(surname, (label.types, label.entity))
        self.surnames[surname] = types | label.types, entity if entity == label.entity else None


def _unknown(tokens: Tokens, capitals: Capitals, goes_on: Array) -> Array:
    """(3, runs) of first token, last token and -1, for runs of capitals that look like names."""
    firsts = np.flatnonzero(capitals.in_name & ~capitals.joined)
    lasts = np.flatnonzero(capitals.in_name & ~goes_on)
    doubtful = capitals.common[firsts] & capitals.opens[firsts]
    doubtful |= tokens.ends[firsts] - tokens.starts[firsts] == 1
    kept = ~(doubtful & (firsts == lasts)) & (lasts - firsts < _LONGEST_UNKNOWN_NAME)
    return np.stack([firsts[kept], lasts[kept], np.full(kept.sum(), -1)])
