"""Whether scores mean what they say: the expected calibration error (Naeini et al. 2015)."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from sortal.taxonomy import terminal_types, with_ancestors

_BINS = 15


class Calibration:
    """Each of an answer's most specific types has its score, and is right if the gold has it."""

    def __init__(self) -> None:
        self._sums = np.zeros((_BINS, 3))  # answers, their scores, and the right ones

    def add(self, gold: Iterable[str], types: Iterable[str], scores: Mapping[str, float]) -> None:
        right = with_ancestors(gold)
        for name in terminal_types(types) & scores.keys():
            score = min(max(scores[name], 0), 1)
            self._sums[min(int(score * _BINS), _BINS - 1)] += 1, score, name in right

    def scores(self) -> dict[str, Any] | None:
        answers, claimed, right = self._sums[self._sums[:, 0] > 0].T
        if not len(answers):
            return None
        bins = zip((claimed / answers).tolist(), (right / answers).tolist(), answers, strict=True)
        return {
            "error": float(np.abs(claimed - right).sum() / answers.sum()),
            "bins": [{"confidence": c, "accuracy": a, "mentions": int(n)} for c, a, n in bins],
        }
