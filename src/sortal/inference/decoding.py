"""From logits to types: one path for the tree head, any set for the sigmoid head."""

from abc import ABC, abstractmethod

import numpy as np
from msgspec import Struct

from sortal.inference.passages import Array
from sortal.taxonomy import Taxonomy, lineage

_RUNNERS_UP = 3


class Specificity(Struct, frozen=True):
    """When to go on from a type to its likeliest child. Both conditions must hold.

    parent_weight: the child's score is at least this many times the probability of stopping.
    min_share: the child has at least this share of the type's score.
    likeliest: ignore both, and answer with the one likeliest class, as NFETC does.
    threshold: for the sigmoid head, the score above which a type holds.
    """

    parent_weight: float = 1.0
    min_share: float = 0.0
    likeliest: bool = False
    threshold: float = 0.5


class Decoder(ABC):
    """Logits, probabilities and scores are all (mentions, classes)."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.class_of, self.paths = taxonomy.class_of, [(), *map(lineage, taxonomy.types)]
        self.parents = np.array(taxonomy.parent_class)
        self.children: dict[int, list[int]] = {}
        for child, parent in enumerate(taxonomy.parent_class[1:], 1):
            self.children.setdefault(parent, []).append(child)

    @abstractmethod
    def probabilities(self, logits: Array) -> tuple[Array, Array]:
        """Of each class itself, and its score, which is never below that of a child."""

    @abstractmethod
    def answers(
        self, own: Array, scores: Array, specificity: Specificity, min_confidence: float = 0
    ) -> list[list[str]]:
        """Each mention's types, less those that score under `min_confidence`."""

    def decode(
        self, logits: Array, specificity: Specificity, min_confidence: float = 0
    ) -> tuple[list[list[str]], Array]:
        """Each mention's types, and every class's score."""
        own, scores = self.probabilities(logits)
        return self.answers(own, scores, specificity, min_confidence), scores


class TreeDecoder(Decoder):
    """Walks down from the root while the evidence supports a child.

    Each class is one answer: none, a parent and no more, or a leaf. A type's score is the
    probability of its whole subtree.
    """

    def probabilities(self, logits: Array) -> tuple[Array, Array]:
        own = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
        own /= own.sum(axis=1, keepdims=True)
        scores = own.copy()
        for parent, children in reversed(self.children.items()):
            scores[:, parent] += scores[:, children].sum(axis=1)
        return own, scores

    def choose(self, own: Array, scores: Array, specificity: Specificity) -> Array:
        """The class of each mention's answer."""
        if specificity.likeliest:
            return np.asarray(own.argmax(axis=1))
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

    def answers(
        self, own: Array, scores: Array, specificity: Specificity, min_confidence: float = 0
    ) -> list[list[str]]:
        classes, rows = self.choose(own, scores, specificity), np.arange(len(own))
        while (unsure := (scores[rows, classes] < min_confidence) & (classes > 0)).any():
            classes[unsure] = self.parents[classes[unsure]]
        return [list(self.paths[it]) for it in classes.tolist()]


class SetDecoder(Decoder):
    """Every type above a threshold, and always the best one (Choi et al. 2018), with ancestors.

    A type scores at least what its children do, since each of them implies it.
    """

    def probabilities(self, logits: Array) -> tuple[Array, Array]:
        own = 1 / (1 + np.exp(-logits.clip(-80, 80)))
        scores = own.copy()
        for parent, children in reversed(self.children.items()):
            if parent:
                scores[:, parent] = scores[:, [parent, *children]].max(axis=1)
        return own, scores

    def answers(
        self, own: Array, scores: Array, specificity: Specificity, min_confidence: float = 0
    ) -> list[list[str]]:
        chosen = own[:, 1:] > specificity.threshold
        chosen[np.arange(len(own)), own[:, 1:].argmax(axis=1)] = True
        answers = []
        for row, of_class in zip(chosen, scores, strict=True):
            names = {name for it in np.flatnonzero(row).tolist() for name in self.paths[it + 1]}
            sure = (it for it in names if of_class[self.class_of[it]] >= min_confidence)
            answers.append(sorted(sure, key=lineage))
        return answers


DECODERS: dict[str, type[TreeDecoder | SetDecoder]] = {"tree": TreeDecoder, "sigmoid": SetDecoder}


def shown_scores(
    types: list[list[str]], scores: Array, taxonomy: Taxonomy
) -> list[dict[str, float]]:
    """For each mention, the scores of its types, then of a few runners-up."""
    classes = [taxonomy.class_of[name] for own in types for name in own]
    rows = [row for row, own in enumerate(types) for _ in own]
    of_types = iter(scores[rows, classes].astype(np.float64).round(4).tolist())
    shown = [{name: next(of_types) for name in own} for own in types]
    others, every_row = scores.copy(), np.arange(len(scores))
    others[rows, classes] = others[:, 0] = -1
    for _ in range(_RUNNERS_UP):
        best = others.argmax(axis=1)
        values = others[every_row, best].astype(np.float64).round(4)
        others[every_row, best] = -1
        for own, number, value in zip(shown, best.tolist(), values.tolist(), strict=True):
            if value >= 0:
                own[taxonomy.types[number - 1]] = value
    return shown
