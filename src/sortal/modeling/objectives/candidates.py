"""Classification losses over candidate sets.

log_p: (mentions, classes), log probabilities. candidates: the same shape, boolean.
"""

import math

import torch
from torch import Tensor

# Finite, unlike the logarithm of zero, so that gradients stay finite too.
IMPOSSIBLE = -1e9


def marginal(log_p: Tensor, candidates: Tensor) -> Tensor:
    """The negative log of the candidates' summed probability."""
    return -log_p.masked_fill(~candidates, IMPOSSIBLE).logsumexp(dim=1).mean()


def partial_label(log_p: Tensor, candidates: Tensor) -> Tensor:
    """The negative log of the likeliest candidate's probability."""
    return -log_p.masked_fill(~candidates, IMPOSSIBLE).amax(dim=1).mean()


def clean_only(log_p: Tensor, candidates: Tensor) -> Tensor:
    """Cross-entropy on the mentions with one candidate (eq. 13); zero where there are none."""
    clean = candidates.sum(dim=1, keepdim=True) == 1
    return -(log_p * (candidates & clean)).sum() / clean.sum().clamp(min=1)


def credit_ancestors(log_p: Tensor, parents: Tensor, weight: float) -> Tensor:
    """p(t) becomes p(t) + weight * the sum of p over t's ancestors (Xu and Barbosa 2018).

    parents: (classes,), each class's parent, or 0 at the top of the tree.
    """
    credited, ancestors = log_p, parents
    while ancestors.any():
        share = (log_p[:, ancestors] + math.log(weight)).masked_fill(ancestors == 0, IMPOSSIBLE)
        credited, ancestors = torch.logaddexp(credited, share), parents[ancestors]
    return credited
