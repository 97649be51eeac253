"""One model's commonest confusions and most confident errors, gathered in one stream."""

import heapq
from collections import Counter
from collections.abc import Set
from itertools import product
from typing import NamedTuple

from sortal.evaluation.report.cases import Case
from sortal.taxonomy import lineage, terminal_types

_ERRORS = 50
_CONFUSIONS = 15
_EXAMPLES = 3
# Pairs that first turn up after this many others are counted, but keep no example.
_PAIRS_WITH_EXAMPLES = 5000

Pair = tuple[str | None, str | None]  # gold and predicted; None is no type


class Confusion(NamedTuple):
    gold: str | None
    predicted: str | None
    mentions: int
    examples: list[Case]


class Mistakes:
    def __init__(self) -> None:
        self.count = 0
        self._pairs: Counter[Pair] = Counter()
        self._examples: dict[Pair, list[Case]] = {}
        self._surest: list[tuple[bool, float, int, Case]] = []

    def add(self, case: Case) -> None:
        if case.is_right:
            return
        self.count += 1
        heapq.heappush(self._surest, (case.is_false, case.confidence, -self.count, case))
        if len(self._surest) > _ERRORS:
            heapq.heappop(self._surest)
        for pair in _confused(case.gold, case.predicted):
            self._pairs[pair] += 1
            if len(self._examples) < _PAIRS_WITH_EXAMPLES:
                self._examples.setdefault(pair, [])
            if pair in self._examples and len(self._examples[pair]) < _EXAMPLES:
                self._examples[pair].append(case)

    def confusions(self) -> list[Confusion]:
        leaders = self._pairs.most_common(_CONFUSIONS)
        return [Confusion(*pair, count, self._examples.get(pair, [])) for pair, count in leaders]

    def surest(self) -> list[Case]:
        return [case for *_, case in sorted(self._surest, reverse=True)]


def _confused(gold: Set[str], predicted: Set[str]) -> list[Pair]:
    """Each missed type beside each wrong one.

    An answer that is only too general, or too specific, pairs a type with its nearest ancestor
    on the other side.
    """
    missed, wrong = (sorted(terminal_types(it)) for it in (gold - predicted, predicted - gold))
    if missed and wrong:
        return list(product(missed, wrong))
    too_general: list[Pair] = [(name, _nearest(name, predicted)) for name in missed]
    return too_general + [(_nearest(name, gold), name) for name in wrong]


def _nearest(name: str, types: Set[str]) -> str | None:
    return next((it for it in reversed(lineage(name)) if it in types), None)
