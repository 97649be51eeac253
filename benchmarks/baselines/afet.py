"""AFET (Ren et al. 2016a): summed feature vectors against type vectors, with a ranking loss."""

import math

import torch
from features import bags
from mentions import step, top_down
from torch import nn

from sortal.taxonomy import lineage

SIZE, EPOCHS, RATE = 50, 10, 0.1


def margins(taxonomy):
    """(types, types): smaller between types that are near in the tree."""
    paths = [set(lineage(name)) for name in taxonomy.types]
    closeness = 1 / (1 + torch.tensor([[len(a ^ b) for b in paths] for a in paths]))
    return 1 / (closeness + 0.2)


def ranking_loss(scores, positives, negatives, margin):
    """Each positive's mean hinge on the negatives that come too near, weighted by their number."""
    rows, types = positives.nonzero(as_tuple=True)
    hinges = (margin[types] - scores[rows, types, None] + scores[rows]).relu() * negatives[rows]
    rank = (hinges > 0).sum(dim=1).clamp(min=1)
    harmonic = (1 / torch.arange(1, scores.shape[1] + 1)).cumsum(dim=0)
    return (harmonic[rank - 1] * hinges.sum(dim=1) / rank).sum() / len(scores)


def train(data):
    mentions, features, margin = data.train, data.features, margins(data.taxonomy)
    vectors = nn.EmbeddingBag(features[mentions].shape[1], SIZE, mode="sum", sparse=True)
    nn.init.normal_(vectors.weight, std=0.01)
    types = nn.Linear(SIZE, len(margin), bias=False)
    optimizer = torch.optim.Adagrad([vectors.weight, types.weight])
    for rows, left in mentions.batches(128, EPOCHS):
        scores = types(vectors(*bags(features[mentions][rows.numpy()])))
        positives, negatives = mentions.positives(scores, rows), ~mentions.candidates[rows]
        step(optimizer, ranking_loss(scores, positives, negatives, margin), RATE * left)

    def decoder(threshold):
        def answer(part):
            return top_down(types(vectors(*bags(features[part]))), data.taxonomy, threshold)

        return answer

    return (("AFET", decoder(threshold)) for threshold in (-math.inf, 0, 1, 2, 4))
