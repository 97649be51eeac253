"""An encoder with a head on top."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sortal.modeling.encoders.base import Encoder, OnePassEncoder
from sortal.settings import HeadSettings
from sortal.taxonomy import Taxonomy


class Outputs(NamedTuple):
    vectors: Tensor  # (mentions, width): what the last layer sees
    logits: Tensor  # (mentions, classes)


class Head(nn.Linear):
    """One logit for "none" and one for every type. The decoder and the objective give them sense:
    a softmax for the tree head, a sigmoid each for the other."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__(width, classes)
        self.rivals: nn.Linear | None = None
        self.rival_scale = 1.0

    def forward(self, input: Tensor) -> Tensor:
        logits = super().forward(input)
        if self.rivals is None:
            return logits
        none = self.rivals(input).logsumexp(dim=1, keepdim=True) * self.rival_scale
        return torch.cat([none, logits[:, 1:]], dim=1)

    def add_rivals(self, weights: Tensor, biases: Tensor) -> None:
        """Let "none" have the probability of these other words together."""
        self.rivals = nn.Linear(self.in_features, len(weights))
        self.rivals.load_state_dict({"weight": weights, "bias": biases})

    @torch.no_grad()
    def calibrate(self, scale: float, shift: float) -> None:
        self.weight.mul_(scale)
        self.bias.mul_(scale).add_(shift)
        self.rival_scale *= scale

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
        self.tagger: nn.Linear | None = None
        if settings.finds_mentions and isinstance(encoder, OnePassEncoder):
            self.tagger = nn.Linear(encoder.state_width, 3)

    def forward(self, *batch: Tensor) -> Outputs:
        return self.classify([self.encoder(*batch)])

    def encode(self, *batch: Tensor) -> tuple[Tensor, Tensor | None]:
        """The mentions' vectors and, with a tagger, the logits of each token's tag."""
        if self.tagger is None or not isinstance(self.encoder, OnePassEncoder):
            return self.encoder(*batch), None
        ids, mask, spans, shapes = batch
        states = self.encoder.states(ids, mask, shapes)
        return self.encoder.pool(states, mask, spans), self.tagger(states)

    def classify(self, encoded: Iterable[Tensor]) -> Outputs:
        """One batch, from the encoder's output for each of its parts."""
        with torch.autocast(self.head.weight.device.type, enabled=False):
            vectors = self.layers(torch.cat(list(encoded)).float())
            return Outputs(vectors, self.head(vectors))
