"""The teacher's beliefs: its language model's guess, fitted to the labels."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from sortal.modeling.objectives.fitting import minimise
from sortal.records import GOLD, OTHER, OUTSIDE, Mention
from sortal.taxonomy import Taxonomy, lineage, terminal_types, with_ancestors

# How well an answer fits a candidate set, where a terminal candidate fits with weight 1.
_PARENT_OF_SEVERAL = 1.5  # an actor, author and politician is mostly written of as a person
_PARENT_OF_ONE = 0.1
_NO_CANDIDATE = 0.02  # the name may mean something that the knowledge base lacks

_SYNONYM_SHARE = 0.1
_EXAMPLES_AN_ENTITY = 3
_OUTSIDE_EXAMPLES = 4000
_OUTSIDE_WEIGHT = 1.5
_WEIGHT_PENALTY, _BIAS_PENALTY = 0.01, 0.003


def teacher_beliefs(
    vectors: Tensor,
    word_logits: Tensor,
    mentions: Sequence[Mention],
    entities: Sequence[str],
    taxonomy: Taxonomy,
) -> Tensor:
    """Probabilities (mentions, classes).

    vectors: (mentions, width), the cloze vectors. word_logits: (mentions, types + rivals), the
    language model's logits for each type's name, then for each rival noun.
    An outside mention counts as unlabelled, since the knowledge base may just lack its name.
    """
    outside = torch.tensor([mention.get("source") == OUTSIDE for mention in mentions])
    fits = torch.stack([_fit_of_answers(mention, taxonomy) for mention in mentions])
    rows, weights = _examples(entities, outside)
    # Each example's weight, split evenly among its terminal candidates.
    shares = (fits[rows] == 1) / (fits[rows] == 1).sum(dim=1, keepdim=True)
    frequency = weights @ shares
    words = word_logits.softmax(dim=1)
    by_type = (shares * weights[:, None]).T @ words[rows] / (frequency[:, None] + 1e-9)
    background = words[outside].mean(dim=0) if outside.any() else torch.zeros(words.shape[1])
    guess = torch.zeros_like(fits).index_add_(1, _owners(by_type, background), words)

    # Every type weighs the same: a knowledge base's proportions are not those of any text.
    weights = weights * (shares @ (frequency + 1e-3).reciprocal())
    logits = _adjusted(
        (guess + 1e-12).log(), vectors, rows, weights / weights.sum(), fits[rows], outside
    )
    doubt = torch.tensor([_NO_CANDIDATE * (it.get("source") != GOLD) for it in mentions])
    evidence = torch.where(outside[:, None], 1, fits + doubt[:, None])
    beliefs = (logits + evidence.log()).softmax(dim=1)
    if OTHER in taxonomy:
        beliefs[:, taxonomy.class_of[OTHER]] += beliefs[:, 0]
        beliefs[:, 0] = 0
    return beliefs


def _fit_of_answers(mention: Mention, taxonomy: Taxonomy) -> Tensor:
    fit = torch.zeros(taxonomy.class_count)
    if mention.get("source") != GOLD:
        closed = with_ancestors(mention["types"])
        children = Counter(lineage(name)[-2] for name in closed if len(lineage(name)) > 1)
        for name in closed - terminal_types(closed):
            several = children[name] > 1
            fit[taxonomy.class_of[name]] = _PARENT_OF_SEVERAL if several else _PARENT_OF_ONE
    fit[taxonomy.candidate_classes(mention["types"])] = 1
    return fit


def _examples(entities: Sequence[str], outside: Tensor) -> tuple[list[int], Tensor]:
    """A few labelled mentions of each entity, and weights that give each entity one vote."""
    rows: list[int] = []
    counts: Counter[str] = Counter()
    for row in torch.nonzero(~outside).flatten().tolist():
        if counts[entities[row]] < _EXAMPLES_AN_ENTITY:
            counts[entities[row]] += 1
            rows.append(row)
    return rows, torch.tensor([1 / counts[entities[row]] / len(counts) for row in rows])


def _owners(by_type: Tensor, background: Tensor) -> Tensor:
    """The class that each word speaks for. by_type: (classes, words), mean probabilities.

    A type's name speaks for it, and a rival noun for "none", unless it describes a type's examples
    better than that type's own name does, as "city" does for GPE.
    """
    types = len(by_type) - 1
    rivals, own_name = by_type[1:, types:], by_type[1:].diagonal()[:, None]
    synonym = (rivals > _SYNONYM_SHARE) & (rivals > own_name) & (rivals > background[types:])
    owners = torch.where(synonym.any(dim=0), (rivals * synonym).argmax(dim=0) + 1, 0)
    return torch.cat([torch.arange(1, types + 1), owners])


def _adjusted(
    guess: Tensor, vectors: Tensor, rows: list[int], weights: Tensor, fits: Tensor, outside: Tensor
) -> Tensor:
    """The guess plus a small linear correction, under which the examples fit their candidates.

    Examples only ever pull away from "none", so outside mentions hold that to the first guess.
    """
    centred = vectors - vectors[rows].mean(dim=0)
    others = torch.nonzero(outside).flatten()[:_OUTSIDE_EXAMPLES]
    examples, unlabelled, none = centred[rows], centred[others], guess[others, 0].exp()
    # A type with no examples sits out of the examples' softmax, which would only push it down.
    sits_out = ~fits.any(dim=0)
    sits_out[0] = False
    start, start_unlabelled = guess[rows].masked_fill(sits_out, -50), guess[others]
    weight = torch.zeros(vectors.shape[1], guess.shape[1], requires_grad=True)
    bias = torch.zeros(guess.shape[1], requires_grad=True)

    def loss(doubt: float) -> Tensor:
        fit = ((start + examples @ weight + bias).softmax(dim=1) * fits).sum(dim=1)
        log_p = (start_unlabelled + unlabelled @ weight + bias).log_softmax(dim=1)
        held = none * log_p[:, 0] + (1 - none) * log_p[:, 1:].logsumexp(dim=1)
        penalty = _WEIGHT_PENALTY * weight.square().sum() + _BIAS_PENALTY * bias.square().sum()
        anchor = _OUTSIDE_WEIGHT * held.sum() / max(len(held), 1)
        return penalty - weights @ (fit + doubt).log() - anchor

    # Trust every label first: doubt from the start would discard a type whose name says nothing.
    minimise(lambda: loss(1e-20), [weight, bias])
    minimise(lambda: loss(_NO_CANDIDATE), [weight, bias])
    return guess + centred @ weight.detach() + bias.detach()
