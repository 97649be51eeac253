"""What the baselines share: mentions as rows, their candidates, and decoding down the tree."""

import math

import torch

import sortal
from sortal.taxonomy import is_clean, with_ancestors

IMPOSSIBLE = -1e9


class Mentions:
    """Matrices are (mentions, types), with the types in the taxonomy's order."""

    def __init__(self, records, taxonomy):
        self.records, self.taxonomy = records, taxonomy
        self.rows = [(it["text"], mention) for it in records for mention in it["mentions"]]
        closed = (with_ancestors(mention["types"]) for _, mention in self.rows)
        self.candidates = torch.tensor([[it in own for it in taxonomy.types] for own in closed])
        self.clean = torch.tensor([is_clean(mention["types"]) for _, mention in self.rows])

    def batches(self, size, epochs):
        """Row numbers, and the share of training that is left."""
        batches = [it for _ in range(epochs) for it in torch.randperm(len(self.rows)).split(size)]
        return ((rows, 1 - step / len(batches)) for step, rows in enumerate(batches))

    def positives(self, scores, rows):
        """All the types of a clean mention, and the best candidate of a noisy one."""
        best = scores.masked_fill(~self.candidates[rows], IMPOSSIBLE).argmax(dim=1, keepdim=True)
        only_best = torch.arange(scores.shape[1]) == best
        return self.candidates[rows] & (self.clean[rows, None] | only_best)

    def scores(self, answers):
        names = ([self.taxonomy.types[it] for it in row.nonzero()[:, 0]] for row in answers)
        typed = [
            it | {"mentions": [mention | {"types": next(names)} for mention in it["mentions"]]}
            for it in self.records
        ]
        return sortal.evaluate(typed, self.records)


def parents_of(taxonomy):
    """Each type's parent, or -1."""
    return torch.tensor(taxonomy.parent_class[1:]) - 1


def top_down(scores, taxonomy, threshold):
    """The best top-level type, then its best child while that scores above the threshold."""
    parents, answers = parents_of(taxonomy), torch.zeros_like(scores, dtype=torch.bool)
    rows, at, least = torch.arange(len(scores)), torch.full((len(scores),), -1), -math.inf
    while len(rows):
        score, best = scores[rows].masked_fill(parents != at[:, None], -math.inf).max(dim=1)
        rows, at, least = rows[score > least], best[score > least], max(threshold, IMPOSSIBLE)
        answers[rows, at] = True
    return answers


def step(optimizer, loss, rate):
    optimizer.param_groups[0]["lr"] = rate
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
