"""Fitting logits to dev data, so that a score of 0.8 is right four times in five."""

import torch
from torch import Tensor, nn

from sortal.modeling.objectives.candidates import marginal
from sortal.modeling.objectives.fitting import minimise

# Keeps the fit near "no change" where the dev data is small, or has no error.
_PULL = 1.0
_LIKELIEST_CLASSES = 100


def temperature(logits: Tensor, allowed: Tensor) -> tuple[float, float]:
    """For the tree head, the scale of logits under which the allowed classes are likeliest.

    Both arguments are (mentions, classes). Returns the scale, and a shift of 0.
    """
    log_scale = torch.zeros((), requires_grad=True)
    known = allowed.any(dim=1)
    logits, allowed = logits[known], allowed[known]

    def loss() -> Tensor:
        fit = marginal((logits * log_scale.exp()).log_softmax(dim=1), allowed)
        return fit + _PULL * log_scale**2 / len(logits)

    if len(logits):
        minimise(loss, [log_scale])
    return log_scale.exp().item(), 0.0


def platt(logits: Tensor, truths: Tensor) -> tuple[float, float]:
    """For the sigmoid head, a scale and a shift (Platt 1999), fitted on the likeliest types."""
    values, classes = logits[:, 1:].topk(min(_LIKELIEST_CLASSES, logits.shape[1] - 1))
    targets, fitted = truths[:, 1:].gather(1, classes).float(), torch.zeros(2, requires_grad=True)

    def loss() -> Tensor:
        moved = values * fitted[0].exp() + fitted[1]
        fit = nn.functional.binary_cross_entropy_with_logits(moved, targets, reduction="sum")
        return (fit + _PULL * fitted.square().sum()) / len(values)

    minimise(loss, [fitted])
    return fitted[0].exp().item(), fitted[1].item()
