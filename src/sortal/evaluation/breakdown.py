"""The scores of Choi et al. 2018: MRR, by granularity, and typed against other mentions."""

from collections.abc import Iterable, Sequence, Set
from typing import Any

import numpy as np

from sortal.evaluation.metrics import f1, ratio
from sortal.inference.passages import Array
from sortal.records import OTHER
from sortal.taxonomy import Taxonomy, with_ancestors

_THREE_GRANULARITIES = ("general", "fine", "ultra-fine")


class _Macro:
    """Precision averaged over the mentions with a prediction, recall over those with gold types."""

    def __init__(self) -> None:
        self.precision = self.recall = 0.0
        self.predicted = self.gold = 0

    def add(self, gold: Set[str], predicted: Set[str]) -> None:
        right = len(gold & predicted)
        self.precision += right / max(len(predicted), 1)
        self.recall += right / max(len(gold), 1)
        self.predicted += bool(predicted)
        self.gold += bool(gold)

    def scores(self) -> dict[str, float]:
        sides = ratio(self.precision, self.predicted), ratio(self.recall, self.gold)
        figures = dict(zip(("precision", "recall", "f1"), (*sides, f1(*sides)), strict=True))
        return {name: float(value) for name, value in figures.items()} | {"gold": self.gold}


class Breakdown:
    def __init__(self, granularities: Sequence[Sequence[str]]) -> None:
        self.groups = [(frozenset(group), _Macro()) for group in granularities]
        self.typed = _Macro()
        self.others = self.others_right = self.ranked = 0
        self.reciprocal_ranks = 0.0

    def add(self, gold_types: Iterable[str], predicted_types: Iterable[str]) -> None:
        gold, predicted = with_ancestors(gold_types), with_ancestors(predicted_types)
        for group, macro in self.groups:
            macro.add(gold & group, predicted & group)
        if gold <= {OTHER}:
            self.others += 1
            self.others_right += gold == predicted
        else:
            self.typed.add(gold, predicted)

    def add_ranking(self, gold_types: Iterable[str], scores: Array, taxonomy: Taxonomy) -> None:
        """scores: (classes,). A tie takes the worse rank, and a type that the model lacks none."""
        if gold := with_ancestors(gold_types):
            own = scores[sorted(taxonomy.class_of[name] for name in gold if name in taxonomy)]
            ranks = np.count_nonzero(scores[1:] >= own[:, None], axis=1)
            self.reciprocal_ranks += float((1 / ranks).sum()) / len(gold)
            self.ranked += 1

    def scores(self) -> dict[str, Any]:
        names = _THREE_GRANULARITIES if len(self.groups) == 3 else range(1, len(self.groups) + 1)
        by_group = zip(names, self.groups, strict=True)
        accuracy = self.others_right / self.others if self.others else None
        return {
            "mrr": self.reciprocal_ranks / self.ranked if self.ranked else None,
            "per_granularity": {str(name): macro.scores() for name, (_, macro) in by_group},
            "typed": self.typed.scores(),
            "other": {"accuracy": accuracy, "gold": self.others},
        }
