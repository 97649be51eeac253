"""Which labels are written: a cap for each entity, and a quota of outside mentions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from sortal.labeling.english import FUNCTION_WORDS
from sortal.labeling.labels import NO_TYPES, Label, Labelled
from sortal.records import OTHER, OUTSIDE, Mention, Record
from sortal.taxonomy import lineage, with_ancestors

# Outside mentions may number this many more than the others, so a short list still gets plenty.
_OUTSIDE_HEAD_START = 20_000
_OUTSIDE_PER_NAME = 3
# Without a few plain nouns among them, only capitalised words would ever be "none of these".
_PLAIN_NOUN = re.compile(r" (?:the|an?) ([a-z]{4,})(?= ?[.,]| (?:of|in|and|was|is|to|for|on) )")
_NAMES_PER_NOUN = 8


class Selector:
    """Takes each entity's first `cap` mentions. Its memory is bounded by the knowledge base."""

    def __init__(self, counts: Counter[str], cap: int, outside: bool, has_other: bool) -> None:
        self.counts, self.cap, self.outside = counts, cap, outside
        self.outside_types = [OTHER] if has_other else []
        self.per_entity: dict[str, int] = {}
        self.per_outside_name: dict[str, int] = {}
        self.room_outside = _OUTSIDE_HEAD_START
        self.room_for_nouns = _NAMES_PER_NOUN

    def select(self, stream: Iterable[Labelled]) -> Iterator[Record]:
        """The records that keep a mention."""
        for record, labels in stream:
            self.counts["records_read"] += 1
            text = record["text"]
            kept = [it for it in labels if it.source != OUTSIDE and self._admit(it, text)]
            self.room_outside += len(kept)
            if self.outside and self.room_outside > 0:
                kept += self._outside(text, labels)
            if kept:
                written = record.copy()
                written.pop("parse", None)
                kept.sort(key=lambda label: label[:2])
                yield written | {"mentions": [self._mention(it) for it in kept], "partial": True}

    def _admit(self, label: Label, text: str) -> bool:
        if not self.cap or label.source == "gold":
            return True
        key = label.entity or text[label.start : label.end]
        self.per_entity[key] = count = self.per_entity.get(key, 0) + 1
        if count > self.cap:
            self.counts["over_the_cap"] += 1
        return count <= self.cap

    def _outside(self, text: str, labels: list[Label]) -> list[Label]:
        kept = [it for it in labels if it.source == OUTSIDE and self._admit_outside(it, text)]
        self.room_for_nouns += len(kept)
        if self.room_for_nouns >= _NAMES_PER_NOUN and (noun := _PLAIN_NOUN.search(text)):
            label = Label(*noun.span(1), NO_TYPES, None, OUTSIDE)
            is_free = all(it.end <= label.start or label.end <= it.start for it in labels)
            if is_free and noun[1] not in FUNCTION_WORDS and self._admit_outside(label, text):
                kept.append(label)
                self.room_for_nouns -= _NAMES_PER_NOUN
        return kept

    def _admit_outside(self, label: Label, text: str) -> bool:
        name = text[label.start : label.end]
        count = self.per_outside_name.get(name, 0)
        if count == _OUTSIDE_PER_NAME or self.room_outside <= 0:
            return False
        self.per_outside_name[name] = count + 1
        self.room_outside -= 1
        return True

    def _mention(self, label: Label) -> Mention:
        types = self.outside_types if label.source == OUTSIDE else _in_order(label.types)
        mention: Mention = {"start": label.start, "end": label.end, "types": list(types)}
        if label.entity and label.source in ("link", "name"):
            mention["entity"] = label.entity
        mention["source"] = label.source
        return mention


@lru_cache(maxsize=1 << 14)
def _in_order(types: frozenset[str]) -> list[str]:
    return sorted(with_ancestors(types), key=lineage)
