"""A case is one gold mention in its context, with a model's answer."""

import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sortal.formats.flattening import around, lowest_score
from sortal.records import Mention, Record
from sortal.taxonomy import terminal_types, with_ancestors

# A case keeps about as much text as an encoder reads, so a few of them hold little memory.
_CONTEXT_CHARACTERS = 1000


class Case(NamedTuple):
    """`gold` and `predicted` include ancestors. `record` marks this mention alone."""

    record: Record
    gold: set[str]
    predicted: set[str]
    confidence: float

    @property
    def is_right(self) -> bool:
        return self.gold == self.predicted

    @property
    def is_false(self) -> bool:
        """Wrong, and not by leaving types out alone. "No type" is a claim too."""
        return bool(self.predicted - self.gold if self.predicted else self.gold)


def cases_of(gold: Iterable[Record], predictions: Iterable[Record]) -> Iterator[Case]:
    for record, typed in zip(gold, predictions, strict=True):
        for mention, answer in zip(record["mentions"], typed["mentions"], strict=True):
            if "types" in mention:
                right, given = with_ancestors(mention["types"]), with_ancestors(answer["types"])
                yield Case(_alone(record, mention), right, given, _confidence(answer, right))


def _alone(record: Record, mention: Mention) -> Record:
    first, past = around(record, mention, _CONTEXT_CHARACTERS)
    span: Mention = {"start": mention["start"] - first, "end": mention["end"] - first}
    return {"id": record.get("id"), "text": record["text"][first:past], "mentions": [span]}


def _confidence(answer: Mention, gold: set[str]) -> float:
    """In the surest of the wrong types, or else in the whole answer."""
    if wrong := terminal_types(answer["types"]) - gold:
        return max(answer["scores"][name] for name in wrong)
    score = lowest_score(answer)
    return 1 - max(answer["scores"].values(), default=0) if score is None else score


class Sample:
    """A uniform sample of a stream, the same at each run."""

    def __init__(self, size: int) -> None:
        self.chosen: list[tuple[Case, ...]] = []
        self._size, self._seen, self._random = size, 0, random.Random(0)

    def add(self, cases: tuple[Case, ...]) -> None:
        self._seen += 1
        if len(self.chosen) < self._size:
            self.chosen.append(cases)
        elif (place := self._random.randrange(self._seen)) < self._size:
            self.chosen[place] = cases
