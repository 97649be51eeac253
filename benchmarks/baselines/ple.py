"""PLE (Ren et al. 2016b): embeddings choose one path for each mention, then a classifier learns."""

import math

import torch
from features import bags
from mentions import IMPOSSIBLE, parents_of, step, top_down
from sklearn.linear_model import SGDClassifier
from torch import nn

SIZE, EPOCHS, RATE, NEGATIVES = 50, 20, 0.25, 5


def related_types(mentions):
    """(types, types): how far two types share their entities, which here are names."""
    entities = {}
    for (text, it), own in zip(mentions.rows, mentions.candidates, strict=True):
        entities[it.get("entity") or text[it["start"] : it["end"]].lower()] = own
    has = torch.stack(list(entities.values())).float()
    shares = has.T @ has / has.sum(dim=0).clamp(min=1)
    return ((shares + shares.T) / 2).fill_diagonal_(0)


def skip_gram(near, far):
    return nn.functional.softplus(-near).sum() + nn.functional.softplus(far).sum()


def embedded_scores(mentions, features):
    """(mentions, types), from vectors of mentions, features and types that are learned together."""
    related = related_types(mentions)
    own, of_feature = (nn.Embedding(count, SIZE, sparse=True) for count in features.shape)
    types, contexts = (nn.Linear(SIZE, len(related), bias=False) for _ in range(2))
    weights = [nn.init.normal_(it.weight, std=0.1) for it in (own, of_feature, types, contexts)]
    optimizer, frequency = torch.optim.Adagrad(weights), torch.tensor(features.sum(0).A1) ** 0.75
    for rows, left in mentions.batches(512, EPOCHS):
        vectors, candidates = own(rows), mentions.candidates[rows]
        best, rival = (
            types(vectors).masked_fill(it, IMPOSSIBLE).amax(1) for it in (~candidates, candidates)
        )
        loss = (1 - best + rival).relu()[candidates.any(dim=1)].sum()
        matrix = features[rows.numpy()]
        near = (vectors[matrix.tocoo().row] * of_feature(bags(matrix)[0])).sum(dim=1)
        drawn = frequency.multinomial(NEGATIVES * len(near) // len(rows), replacement=True)
        loss += skip_gram(near, vectors @ of_feature(drawn).T)
        edges = related.flatten().multinomial(len(rows), replacement=True)
        pairs = contexts(types.weight)[edges // len(related)]
        others = torch.randint(len(related), (len(rows), NEGATIVES))
        loss += skip_gram(pairs.gather(1, edges[:, None] % len(related)), pairs.gather(1, others))
        step(optimizer, loss, RATE * left)
    return types(own.weight).detach()


def classifiers(features, labels, seen, loss):
    """A linear classifier for each type, on the mentions that it sees. Gives their scores."""
    options = {"loss": loss, "max_iter": 10, "tol": None, "random_state": 0}
    if loss == "perceptron":
        options |= {"penalty": None, "learning_rate": "constant", "eta0": 1, "average": True}
    weights, biases = torch.zeros(features.shape[1], len(labels.T)), torch.zeros(len(labels.T))
    for at, (truth, rows) in enumerate(zip(labels.T.numpy(), seen.T.numpy(), strict=True)):
        if len(set(truth[rows])) == 2:
            fitted = SGDClassifier(**options).fit(features[rows], truth[rows])
            weights[:, at], biases[at] = torch.tensor(fitted.coef_[0]), float(fitted.intercept_[0])
        else:
            biases[at] = 1 if truth.any() else -1
    return lambda matrix: torch.tensor(matrix @ weights.numpy()) + biases


def train(data):
    mentions, features, taxonomy = data.train, data.features, data.taxonomy
    scores = embedded_scores(mentions, features[mentions])
    labels = top_down(scores.masked_fill(~mentions.candidates, -math.inf), taxonomy, -math.inf)
    everyone, parents = torch.ones_like(labels), parents_of(taxonomy)

    flat = classifiers(features[mentions], labels, everyone, "perceptron")

    def figer(part):
        scores = flat(features[part])
        return (scores > 0) | (scores == scores.amax(dim=1, keepdim=True))

    yield "PLE + FIGER", figer
    # A node learns from its parent's mentions, so its negatives are its siblings'.
    by_node = classifiers(features[mentions], labels, labels[:, parents] | (parents < 0), "hinge")
    for least in (-math.inf, -0.5, 0):
        yield "PLE + HYENA", lambda part, it=least: top_down(by_node(features[part]), taxonomy, it)
