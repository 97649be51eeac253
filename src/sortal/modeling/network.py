"""An encoder with a head on top."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sortal.modeling.encoders.base import Encoder
from sortal.settings import HeadSettings
from sortal.taxonomy import Taxonomy


class Outputs(NamedTuple):
    vectors: Tensor  # (mentions, width): what the last layer sees
    logits: Tensor  # (mentions, classes)


class Head(nn.Linear):
    """One logit for "none" and one for every type. The decoder and the objective give them sense:
    a softmax for the tree head, a sigmoid each for the other."""

    @torch.no_grad()
    def start_from(self, weights: Tensor, biases: Tensor) -> None:
        self.weight.copy_(torch.cat([torch.zeros_like(weights[:1]), weights]))
        self.bias.copy_(torch.cat([torch.zeros(1), biases]))


class _BatchNorm(nn.BatchNorm1d):
    """A batch of one has no variance, so it uses the running figures."""

    def forward(self, input: Tensor) -> Tensor:
        self.train(self.training and len(input) > 1)
        return super().forward(input)


class Network(nn.Module):
    """Where the encoder can read the types' names and feeds the head directly, the head starts
    from them, so that a type with few or no examples can be predicted."""

    def __init__(self, encoder: Encoder, taxonomy: Taxonomy, settings: HeadSettings) -> None:
        super().__init__()
        self.encoder, self.layers, width = encoder, nn.Sequential(), encoder.width
        for _ in range(settings.hidden_layers):
            self.layers.extend([nn.Linear(width, settings.hidden_size), nn.ReLU()])
            width = settings.hidden_size
        if settings.batch_norm:
            self.layers.append(_BatchNorm(width))
        self.head = Head(width, taxonomy.class_count)
        start = None if self.layers else encoder.phrase_vectors(taxonomy.phrases())
        self.knows_names = start is not None
        if start:
            self.head.start_from(*start)

    def forward(self, *batch: Tensor) -> Outputs:
        return self.classify([self.encoder(*batch)])

    def classify(self, encoded: Iterable[Tensor]) -> Outputs:
        """One batch, from the encoder's output for each of its parts."""
        with torch.autocast(self.head.weight.device.type, enabled=False):
            vectors = self.layers(torch.cat(list(encoded)).float())
            return Outputs(vectors, self.head(vectors))
