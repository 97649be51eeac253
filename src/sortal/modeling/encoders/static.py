"""The static encoder: a vector for each subword, and a light layer of context. Made for speed."""

import torch
from torch import Tensor, nn

from sortal.inference.subwords import SHAPES, Subwords
from sortal.modeling.encoders.base import OnePassEncoder
from sortal.settings import EncoderSettings

_NEIGHBOURS = 2  # on each side, in the first layer; each later one reaches twice as far


class StaticEncoder(OnePassEncoder):
    """Starts from another encoder's `table` of token vectors, cut to its main directions."""

    def __init__(self, settings: EncoderSettings, subwords: Subwords, table: Tensor) -> None:
        super().__init__(settings, subwords)
        self.state_width = size = settings.static_size
        self.width = 4 * size
        self.words = nn.Embedding.from_pretrained(_reduced(table, size), freeze=False)
        self.shapes = nn.Embedding.from_pretrained(torch.zeros(len(SHAPES), size), freeze=False)
        self.drop = nn.Dropout(settings.dropout)
        self.layers = nn.ModuleList(_Context(size, 2**it) for it in range(settings.static_layers))
        self.salience = nn.Linear(size, 1)

    def states(self, ids: Tensor, mask: Tensor, shapes: Tensor) -> Tensor:
        states: Tensor = self.drop(self.words(ids) + self.shapes(shapes))
        present = mask[..., None].to(states.dtype)
        for layer in self.layers:
            states = layer(states * present)
        return states

    def pool(self, states: Tensor, mask: Tensor, spans: Tensor) -> Tensor:
        """Beside the mention's own tokens, what its passage is about."""
        weights = self.salience(states).float().masked_fill(mask[..., None] == 0, -1e9).softmax(1)
        topics = (weights.transpose(1, 2) @ states).float().squeeze(1)
        return torch.cat([super().pool(states, mask, spans), topics[spans[:, 0]]], dim=1)

    def token_vectors(self) -> Tensor:
        table: Tensor = self.words.weight
        return table


class _Context(nn.Module):
    """Each feature is mixed with the same one of near tokens, then the features with each other."""

    def __init__(self, size: int, step: int) -> None:
        super().__init__()
        self.across = nn.Conv1d(
            size, size, 2 * _NEIGHBOURS + 1, padding=_NEIGHBOURS * step, dilation=step, groups=size
        )
        self.within = nn.Sequential(
            nn.LayerNorm(size), nn.Linear(size, size), nn.ReLU(), nn.Linear(size, size)
        )

    def forward(self, states: Tensor) -> Tensor:
        mixed: Tensor = self.within(self.across(states.transpose(1, 2)).transpose(1, 2))
        return states + mixed


def _reduced(table: Tensor, size: int) -> Tensor:
    """The table along its `size` main directions, with values of about 1."""
    centred = table.detach().float() - table.detach().float().mean(dim=0)
    directions = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -size:]
    reduced = centred @ directions
    return nn.functional.pad(reduced / reduced.std(), (0, size - reduced.shape[1]))
