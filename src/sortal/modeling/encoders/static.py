"""The static encoder: a vector for each subword, and a light layer of context. Made for speed."""

import torch
from torch import Tensor, nn

from sortal.inference.subwords import SHAPES, Subwords
from sortal.modeling.encoders.base import OnePassEncoder
from sortal.settings import EncoderSettings

_NEIGHBOURS = 2  # on each side, in the first layer; each later one reaches twice as far
_REACH = 16  # tokens from a mention, past which distance no longer matters


class StaticEncoder(OnePassEncoder):
    """Starts from another encoder's `table` of token vectors, cut to its main directions."""

    least_epochs = 4

    def __init__(self, settings: EncoderSettings, subwords: Subwords, table: Tensor) -> None:
        super().__init__(settings, subwords)
        self.state_width = size = settings.static_size
        self.width = (3 + settings.static_views) * size
        self.words = nn.Embedding.from_pretrained(_reduced(table, size), freeze=False)
        self.shapes = nn.Embedding.from_pretrained(torch.zeros(len(SHAPES), size), freeze=False)
        self.drop = nn.Dropout(settings.dropout)
        self.layers = nn.ModuleList(_Context(size, 2**it) for it in range(settings.static_layers))
        self.salience = nn.Linear(size, settings.static_views)
        # The first view starts on the whole passage, and each later one nearer the mention.
        slopes = torch.linspace(0, 0.5, settings.static_views)
        self.nearness = nn.Parameter(-torch.arange(-_REACH, _REACH + 1).abs()[:, None] * slopes)

    def states(self, ids: Tensor, mask: Tensor, shapes: Tensor) -> Tensor:
        states: Tensor = self.words(ids) + self.shapes(shapes)
        if self.training:  # a feature drops out of a whole passage, which is quicker to draw
            states = states * self.drop(torch.ones_like(states[:, :1]))
        present = mask[..., None].to(states.dtype)
        for layer in self.layers:
            states = layer(states * present)
        return states

    def pool(self, states: Tensor, mask: Tensor, spans: Tensor) -> Tensor:
        """The mean, first and last of a mention's tokens, then weighted views of its passage."""
        row, first, last = spans[:, 0], spans[:, 1:2], spans[:, 2:3] - 1
        places = torch.arange(states.shape[1], device=states.device)
        distance = (places - first).clamp(-_REACH, 0) + (places - last).clamp(0, _REACH)
        salience = self.salience(states).float().masked_fill(mask[..., None] == 0, -1e9)
        logits = salience[row] + nn.functional.embedding(distance + _REACH, self.nearness)
        own = torch.stack([distance == 0, places == first, places == last], dim=1).float()
        weights = torch.cat([own / own.sum(2, keepdim=True), logits.transpose(1, 2).softmax(2)], 1)
        return (weights @ states.index_select(0, row)).float().flatten(1)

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
        # In two dimensions the features can stay last in memory, which spares copies.
        conv, image = self.across, states.transpose(1, 2).unsqueeze(2)
        shape = {"padding": (0, *conv.padding), "dilation": (1, *conv.dilation)}
        near = torch.conv2d(image, conv.weight.unsqueeze(2), conv.bias, groups=conv.groups, **shape)
        mixed: Tensor = self.within(near.squeeze(2).transpose(1, 2))
        return states + mixed


def _reduced(table: Tensor, size: int) -> Tensor:
    """The table along its `size` main directions, with values of about 1."""
    centred = table.detach().float() - table.detach().float().mean(dim=0)
    directions = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -size:]
    reduced = centred @ directions
    return nn.functional.pad(reduced / reduced.std(), (0, size - reduced.shape[1]))
