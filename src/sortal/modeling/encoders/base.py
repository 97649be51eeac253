"""What every encoder has."""

import torch
from torch import Tensor, nn

from sortal.inference.readers import make_reader
from sortal.inference.subwords import Subwords
from sortal.settings import EncoderSettings
from sortal.taxonomy import Phrase


class Encoder(nn.Module):
    """A module with the reader that feeds it.

    `forward` takes a batch's arrays, as `collate` names them, and returns (mentions, width).
    """

    width: int
    least_epochs = 1  # unless the settings give a length

    def __init__(self, settings: EncoderSettings, subwords: Subwords) -> None:
        super().__init__()
        self.subwords, self.reader = subwords, make_reader(settings, subwords)

    def phrase_vectors(self, phrases: list[Phrase]) -> tuple[Tensor, Tensor] | None:
        """A head's starting weights (phrases, width) and biases, if the encoder knows any."""
        return None

    def token_vectors(self) -> Tensor:
        """What it knows of each token out of context: (vocabulary, any width)."""
        raise NotImplementedError

    def architecture(self) -> str:
        """As JSON, whatever the settings do not say about its shape."""
        return "{}"


class OnePassEncoder(Encoder):
    """Gives each token a state without knowing the mentions, so one pass can also find them."""

    state_width: int

    def states(self, ids: Tensor, mask: Tensor, shapes: Tensor) -> Tensor:
        """(passages, tokens, state_width)"""
        raise NotImplementedError

    def pool(self, states: Tensor, mask: Tensor, spans: Tensor) -> Tensor:
        """A mention is the mean of its tokens' states, then its first and its last."""
        first = spans[:, 0] * states.shape[1] + spans[:, 1]
        last = spans[:, 0] * states.shape[1] + spans[:, 2] - 1
        sums, states = states.float().cumsum(dim=1).flatten(0, 1), states.float().flatten(0, 1)
        opening, closing = states.index_select(0, first), states.index_select(0, last)
        total = sums.index_select(0, last) - sums.index_select(0, first) + opening
        return torch.cat([total / (last - first + 1)[:, None], opening, closing], dim=1)

    def forward(self, ids: Tensor, mask: Tensor, spans: Tensor, shapes: Tensor) -> Tensor:
        return self.pool(self.states(ids, mask, shapes), mask, spans)
