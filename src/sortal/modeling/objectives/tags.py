"""The loss that teaches a model to find mentions."""

import torch
from torch import Tensor

from sortal.inference.finding import FIRST, LATER, NOT_IN

# Beside the three tags: a token left unmarked in a partly marked text, and one that says nothing.
UNMARKED, UNKNOWN = 3, 4
# The share of a partly marked text's mentions that is taken to go unmarked.
_MISSED = 0.5


def tag_loss(logits: Tensor, tags: Tensor) -> Tensor:
    """Summed over tokens. logits: (passages, tokens, 3). tags: (passages, tokens).

    An unmarked token is either no part of a mention, or part of one that was missed.
    """
    fits = torch.eye(UNKNOWN + 1, 3, device=logits.device)
    fits[UNMARKED, [NOT_IN, FIRST, LATER]] = fits.new_tensor([1, _MISSED, _MISSED])
    fits[UNKNOWN] = 1
    return -(logits.float().log_softmax(dim=2) + fits[tags].log()).logsumexp(dim=2).sum()
