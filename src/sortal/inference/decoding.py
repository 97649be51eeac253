"""From logits to types: one path for the tree head, any set for the sigmoid head."""

import numpy as np
from msgspec import Struct

from sortal.inference.passages import Array
from sortal.taxonomy import Taxonomy, lineage, with_ancestors

_RUNNERS_UP = 3


class Specificity(Struct, frozen=True):
    """When to go on from a type to its likeliest child. Both conditions must hold.

    parent_weight: the child's score is at least this many times the probability of stopping.
    min_share: the child has at least this share of the type's score.
    likeliest: ignore both, and answer with the one likeliest class, as NFETC does.
    """

    parent_weight: float = 1.0
    min_share: float = 0.0
    likeliest: bool = False


class TreeDecoder:
    """Walks down from the root while the evidence supports a child.

    Each class is one answer: none, a parent and no more, or a leaf. A type's score is the
    probability of its whole subtree, so a child never scores above its parent.
    """

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.types = taxonomy.types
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

    def decode(self, logits: Array, specificity: Specificity) -> tuple[list[list[str]], Array]:
        """Each mention's types, and every class's score."""
        own, scores = self.probabilities(logits)
        answers = self.choose(own, scores, specificity).tolist()
        return [list(lineage(self.types[it - 1])) if it else [] for it in answers], scores


class SetDecoder:
    """Every type above one half, and always the best one (Choi et al. 2018), with ancestors."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.types = taxonomy.types

    def decode(self, logits: Array, specificity: Specificity) -> tuple[list[list[str]], Array]:
        chosen = logits[:, 1:] > 0
        chosen[np.arange(len(logits)), logits[:, 1:].argmax(axis=1)] = True
        sets = (with_ancestors(self.types[it] for it in np.flatnonzero(row)) for row in chosen)
        return [sorted(it, key=lineage) for it in sets], 1 / (1 + np.exp(-logits.clip(-80, 80)))


DECODERS: dict[str, type[TreeDecoder | SetDecoder]] = {"tree": TreeDecoder, "sigmoid": SetDecoder}


def shown_scores(types: list[str], scores: Array, taxonomy: Taxonomy) -> dict[str, float]:
    """The scores of one mention's types, then of a few runners-up. scores: (classes,)."""
    shown = [taxonomy.class_of[name] for name in types]
    most = min(len(shown) + _RUNNERS_UP, len(scores) - 1)
    leaders = (np.argpartition(-scores[1:], most - 1)[:most] + 1).tolist()
    others = sorted(
        (it for it in leaders if it not in shown), key=lambda it: (-scores.item(it), it)
    )
    return {
        taxonomy.types[it - 1]: round(scores.item(it), 4) for it in shown + others[:_RUNNERS_UP]
    }
