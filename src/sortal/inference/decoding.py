"""From a tree head's logits to one path of types."""

import numpy as np
from msgspec import Struct

from sortal.inference.passages import Array
from sortal.taxonomy import Taxonomy, lineage

_RUNNERS_UP = 3


class Specificity(Struct, frozen=True):
    """When to go on from a type to its likeliest child. Both conditions must hold.

    parent_weight: the child's score is at least this many times the probability of stopping.
    min_share: the child has at least this share of the type's score.
    """

    parent_weight: float = 1.0
    min_share: float = 0.0


class TreeDecoder:
    """Walks down from the root while the evidence supports a child.

    Each class is one answer: none, a parent and no more, or a leaf. A type's score is the
    probability of its whole subtree, so a child never scores above its parent.
    """

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.types, self.class_of = taxonomy.types, taxonomy.class_of
        self.children: dict[int, list[int]] = {}
        for child, parent in enumerate(taxonomy.parent_class[1:], 1):
            self.children.setdefault(parent, []).append(child)

    def probabilities(self, logits: Array) -> tuple[Array, Array]:
        """Of each class itself, and of its subtree. All three are (mentions, classes)."""
        own = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
        own /= own.sum(axis=1, keepdims=True)
        scores = own.copy()
        for parent, children in reversed(self.children.items()):
            scores[:, parent] += scores[:, children].sum(axis=1)
        return own, scores

    def choose(self, own: Array, scores: Array, specificity: Specificity) -> Array:
        """The class of each mention's answer."""
        answers = np.zeros(len(own), dtype=np.int64)
        for parent, children in self.children.items():
            rule = specificity if parent else Specificity()
            rows = np.flatnonzero(answers == parent)
            best = np.array(children)[scores[:, children][rows].argmax(axis=1)]
            score = scores[rows, best]
            goes_on = (score >= rule.parent_weight * own[rows, parent]) & (
                score >= rule.min_share * scores[rows, parent]
            )
            answers[rows[goes_on]] = best[goes_on]
        return answers

    def path(self, answer: int) -> list[str]:
        return list(lineage(self.types[answer - 1])) if answer else []

    def decode(
        self, logits: Array, specificity: Specificity
    ) -> list[tuple[list[str], dict[str, float]]]:
        """For each mention its types, and the scores of those and of a few runners-up."""
        own, scores = self.probabilities(logits)
        answers = self.choose(own, scores, specificity)
        scores = scores.round(4)
        ranked = np.argsort(-scores[:, 1:], axis=1, kind="stable") + 1
        results = []
        for row, answer in enumerate(answers.tolist()):
            types = self.path(answer)
            shown = [self.class_of[name] for name in types]
            leaders = ranked[row, : len(types) + _RUNNERS_UP].tolist()
            shown += [number for number in leaders if number not in shown][:_RUNNERS_UP]
            results.append((types, {self.types[it - 1]: scores.item(row, it) for it in shown}))
        return results
