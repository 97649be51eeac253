"""Compact latent space clustering (Chen et al. 2019, section 3.2)."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

_FLOOR = 1e-10  # the authors' program clips here before each logarithm
_TRACE = 1e-20  # keeps a row alive whose neighbours hold none of its candidates
_CLEAN_BLOCKS = 4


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
    beliefs = _Propagation.apply(among_noisy, from_clean, allowed[is_noisy], steps)
    return uniform.index_put((is_noisy,), beliefs)


class _Propagation(torch.autograd.Function):
    """The iteration over the noisy rows. Its steps are so small that recording each for autograd
    would cost more than the arithmetic, so the gradient is written out."""

    @staticmethod
    def forward(ctx: Any, among: Tensor, from_clean: Tensor, allowed: Tensor, steps: int) -> Tensor:
        history, totals = [allowed / allowed.sum(dim=1, keepdim=True)], []
        rounding = 4 * torch.finfo(among.dtype).eps
        for step in range(1, steps + 1):
            spread = torch.addmm(from_clean, among, history[-1]).mul_(allowed)
            totals.append(spread.sum(dim=1, keepdim=True))
            history.append(spread.div_(totals[-1]))
            if step % 10 == 0 and (history[-1] - history[-2]).abs().max() <= rounding:
                break
        ctx.saved = among.detach(), allowed, history, totals
        return history[-1].clone()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        among, allowed, history, totals = ctx.saved
        of_among, of_clean = torch.zeros_like(among), torch.zeros_like(allowed)
        for step in reversed(range(len(totals))):
            along = (gradient * history[step + 1]).sum(dim=1, keepdim=True)
            of_spread = (gradient - along).mul_(allowed).div_(totals[step])
            of_among.addmm_(of_spread, history[step].T)
            of_clean += of_spread
            gradient = among.T @ of_spread
        return of_among, of_clean, None, None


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
    order, sizes = _blocks(candidates)
    vectors, candidates = vectors[order], candidates[order]
    with torch.autocast(vectors.device.type, enabled=False):
        transitions = transition_matrix(vectors.to(torch.promote_types(vectors.dtype, torch.float)))
        posterior = propagate_labels(transitions, candidates, steps=propagation_steps)
        mass = posterior.sum(dim=0).clamp(min=_FLOOR, max=None if as_printed else 1)
        desired = (posterior / mass) @ posterior.T  # T, eq. 7
        within_class = transitions * (posterior @ posterior.T)  # H * E, eq. 9 and 10
        extend = _block_product(within_class, sizes)
        chain, surprise = transitions, torch.zeros_like(transitions)
        for step in range(1, chain_length + 1):
            if step > 1:
                chain = extend(chain)
            weight = 1 / (chain_length if as_printed else step)
            surprise = surprise.sub(chain.clamp(_FLOOR, 1).log(), alpha=weight)
        return (desired * surprise).mean()


def _blocks(candidates: Tensor) -> tuple[Tensor, list[int]]:
    """An order of the rows, and its blocks' sizes: some of whole clean classes, then the noisy."""
    is_clean = candidates.sum(dim=1) == 1
    per_class = candidates[is_clean].sum(dim=0)
    block_of_class = (per_class.cumsum(0) - per_class) * _CLEAN_BLOCKS // (per_class.sum() + 1)
    blocks = torch.where(is_clean, block_of_class[candidates.byte().argmax(dim=1)], _CLEAN_BLOCKS)
    return blocks.argsort(stable=True), blocks.bincount(minlength=_CLEAN_BLOCKS + 1).tolist()


def _block_product(matrix: Tensor, sizes: list[int]) -> Callable[[Tensor], Tensor]:
    """`matrix @ other`, skipping the zeros between clean rows of different classes."""
    *clean_rows, noisy_rows = matrix.split(sizes)
    parts = [rows.split(sizes, dim=1) for rows in clean_rows]

    def multiply(other: Tensor) -> Tensor:
        *clean, noisy = other.split(sizes)
        products = [torch.addmm(it[-1] @ noisy, it[at], clean[at]) for at, it in enumerate(parts)]
        return torch.cat([*products, noisy_rows @ other])

    return multiply
