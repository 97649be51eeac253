"""Strict and loose scores (Ling and Weld 2012), gathered in one stream."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from sortal.inference.passages import Array
from sortal.taxonomy import lineage, with_ancestors

_RESAMPLES = 1000
_HEADLINES = ("strict_accuracy", "macro_f1", "micro_f1")

Tally = tuple[float, ...]


def _tally(gold: Set[str], predicted: Set[str]) -> Tally:
    """What one mention adds to each sum. Rightly answering "no type" counts as fully right."""
    right, exact = len(gold & predicted), gold == predicted
    precision = right / len(predicted) if predicted else exact
    recall = right / len(gold) if gold else exact
    return 1, exact, precision, recall, right, len(predicted), len(gold)


def ratio(part: Any, whole: Any) -> Any:
    return part / np.where(whole > 0, whole, 1)


def f1(precision: Any, recall: Any) -> Any:
    return ratio(2 * precision * recall, precision + recall)


def _figures(sums: Array) -> dict[str, Any]:
    """sums: (7,) or (7, resamples), in the order of `_tally`."""
    mentions, exact, precision, recall, right, predicted, gold = sums
    macro = ratio(precision, mentions), ratio(recall, mentions)
    micro = ratio(right, predicted), ratio(right, gold)
    return {
        "strict_accuracy": ratio(exact, mentions),
        "macro_precision": macro[0],
        "macro_recall": macro[1],
        "macro_f1": f1(*macro),
        "micro_precision": micro[0],
        "micro_recall": micro[1],
        "micro_f1": f1(*micro),
    }


def headline_figures(pairs: Mapping[tuple[Any, Any], int]) -> dict[str, float]:
    """From how often each pair of gold and predicted types occurs."""
    tallies = [_tally(with_ancestors(gold), with_ancestors(typed)) for gold, typed in pairs]
    figures = _figures(np.array(list(pairs.values())) @ np.array(tallies))
    return {name: float(value) for name, value in figures.items()}


class Scorer:
    """Compares sets of types, ancestors included. Memory grows with the types, not the mentions."""

    def __init__(self) -> None:
        self._records: Counter[Tally] = Counter()
        self._by_type: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0])

    def add(self, pairs: Iterable[tuple[Iterable[str], Iterable[str]]]) -> None:
        """Count one record: the gold and the predicted types of each of its mentions."""
        tallies = []
        for gold_types, predicted_types in pairs:
            gold, predicted = with_ancestors(gold_types), with_ancestors(predicted_types)
            tallies.append(_tally(gold, predicted))
            for column, names in enumerate((gold & predicted, predicted, gold)):
                for name in names:
                    self._by_type[name][column] += 1
        if tallies:
            self._records[tuple(map(sum, zip(*tallies, strict=True)))] += 1

    @property
    def mentions(self) -> int:
        return int(sum(tally[0] * count for tally, count in self._records.items()))

    def scores(self) -> dict[str, Any]:
        kinds, counts = map(np.array, zip(*sorted(self._records.items()), strict=True))
        # Whole records are resampled, because mentions in one sentence are not independent.
        draws = np.random.default_rng(0).multinomial(
            counts.sum(), counts / counts.sum(), _RESAMPLES
        )
        resampled = _figures((draws @ kinds).T)
        by_depth: defaultdict[int, Any] = defaultdict(lambda: np.zeros(3, dtype=int))
        for name, row in self._by_type.items():
            by_depth[len(lineage(name))] += row
        return {
            "mentions": self.mentions,
            **{name: float(value) for name, value in _figures(counts @ kinds).items()},
            "intervals": {
                it: np.quantile(resampled[it], [0.025, 0.975]).tolist() for it in _HEADLINES
            },
            "per_depth": {
                str(depth): counted_scores(*by_depth[depth]) for depth in sorted(by_depth)
            },
            "per_type": {
                it: counted_scores(*self._by_type[it]) for it in sorted(self._by_type, key=lineage)
            },
        }


def counted_scores(right: int, predicted: int, gold: int) -> dict[str, float]:
    precision, recall = ratio(right, predicted), ratio(right, gold)
    return {
        "precision": float(precision),
        "recall": float(recall),
        "f1": float(f1(precision, recall)),
        "gold": int(gold),
        "predicted": int(predicted),
    }
