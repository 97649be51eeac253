"""Compact latent space clustering (Chen et al. 2019, section 3.2)."""

import math

import torch
from torch import Tensor

_FLOOR = 1e-10  # the authors' program clips here before each logarithm
_TRACE = 1e-20  # keeps a row alive whose neighbours hold none of its candidates
_CONVERGED = 1e-7


def transition_matrix(vectors: Tensor) -> Tensor:
    """H (eq. 4 and 5). vectors: (mentions, width). Returns (mentions, mentions), rows sum to 1."""
    return (vectors @ vectors.T / math.sqrt(vectors.shape[1])).softmax(dim=1)


def propagate_labels(transitions: Tensor, candidates: Tensor, *, steps: int) -> Tensor:
    """Spread type beliefs over the batch graph, within each mention's candidates (eq. 6).

    transitions: (mentions, mentions), rows sum to 1. candidates: (mentions, types), boolean.
    Returns (mentions, types), rows sum to 1. Clean rows cannot change, so only the noisy ones
    are iterated, and only until they stop moving.
    """
    allowed = candidates.to(transitions.dtype)
    uniform = allowed / allowed.sum(dim=1, keepdim=True)
    is_noisy = allowed.sum(dim=1) > 1
    if not is_noisy.any():
        return uniform
    rows = transitions[is_noisy]
    among_noisy = rows[:, is_noisy]
    from_clean = rows[:, ~is_noisy] @ uniform[~is_noisy] + _TRACE
    allowed, beliefs = allowed[is_noisy], uniform[is_noisy]
    for _ in range(steps):
        previous = beliefs
        beliefs = torch.addmm(from_clean, among_noisy, beliefs) * allowed
        beliefs = beliefs / beliefs.sum(dim=1, keepdim=True)
        if (beliefs - previous).abs().max() < _CONVERGED:
            break
    return uniform.index_put((is_noisy,), beliefs)


def clsc_loss(
    vectors: Tensor,
    candidates: Tensor,
    *,
    chain_length: int,
    propagation_steps: int,
    as_printed: bool = False,
) -> Tensor:
    """Eq. 11, as the authors' program computes it or, with `as_printed`, as the paper prints it.

    The program caps each class's mass at 1 and weights step s by 1 / s; the paper does not cap,
    and weights every step by 1 / chain_length.
    """
    with torch.autocast(vectors.device.type, enabled=False):
        transitions = transition_matrix(vectors.to(torch.promote_types(vectors.dtype, torch.float)))
        posterior = propagate_labels(transitions, candidates, steps=propagation_steps)
        mass = posterior.sum(dim=0).clamp(min=_FLOOR, max=None if as_printed else 1)
        desired = (posterior / mass) @ posterior.T  # T, eq. 7
        within_class = transitions * (posterior @ posterior.T)  # H * E, eq. 9 and 10
        chain, surprise = transitions, torch.zeros_like(transitions)
        for step in range(1, chain_length + 1):
            if step > 1:
                chain = within_class @ chain
            weight = 1 / (chain_length if as_printed else step)
            surprise = surprise.sub(chain.clamp(_FLOOR, 1).log(), alpha=weight)
        return (desired * surprise).mean()
