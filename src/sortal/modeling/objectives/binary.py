"""The sigmoid head's loss, where every listed type holds."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


def binary_loss(
    logits: Tensor, truths: Tensor, granularities: Sequence[Tensor], positive_weight: float = 1
) -> Tensor:
    """Binary cross-entropy. logits and truths: (mentions, classes); class 0 plays no part.

    It is summed over the types, and averaged over the mentions.
    With granularities (the classes of each), it is the sum of each one's mean over the mentions
    that have a true type in it: a source that never gives fine types does not deny them.
    """
    losses = nn.functional.binary_cross_entropy_with_logits(
        logits, truths.float(), reduction="none", pos_weight=logits.new_tensor(positive_weight)
    )
    if not granularities:
        return losses[:, 1:].sum(dim=1).mean()
    members = torch.zeros(logits.shape[1], len(granularities), device=logits.device)
    for column, classes in enumerate(granularities):
        members[classes, column] = 1 / len(classes)
    counted = truths.float() @ members > 0
    return ((losses @ members * counted).sum(dim=0) / counted.sum(dim=0).clamp(min=1)).sum()
