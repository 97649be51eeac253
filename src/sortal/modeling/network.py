"""An encoder with a head on top."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from sortal.modeling.encoders.base import Encoder
from sortal.taxonomy import Taxonomy


class Outputs(NamedTuple):
    vectors: Tensor  # (mentions, width)
    logits: Tensor  # (mentions, classes)


class TreeHead(nn.Linear):
    """One softmax over "none" and every type of the tree, parents included."""

    def __init__(self, weights: Tensor, biases: Tensor) -> None:
        super().__init__(weights.shape[1], len(weights) + 1)
        with torch.no_grad():
            self.weight.copy_(torch.cat([torch.zeros_like(weights[:1]), weights]))
            self.bias.copy_(torch.cat([torch.zeros(1), biases]))


class Network(nn.Module):
    """Its head starts from the types' names, so a type with few or no examples can be predicted."""

    def __init__(self, encoder: Encoder, taxonomy: Taxonomy) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = TreeHead(*encoder.phrase_vectors(taxonomy.phrases()))

    def forward(self, ids: Tensor, mask: Tensor, spans: Tensor) -> Tensor:
        return self.outputs(ids, mask, spans).logits

    def outputs(self, ids: Tensor, mask: Tensor, spans: Tensor) -> Outputs:
        vectors = self.encoder(ids, mask, spans)
        with torch.autocast(vectors.device.type, enabled=False):
            vectors = vectors.float()
            return Outputs(vectors, self.head(vectors))
