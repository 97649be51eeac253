"""The span encoder: one pass a sentence, shared by all its mentions."""

import torch
from torch import Tensor
from transformers import AutoModel

from sortal.inference.passages import run_in_batches
from sortal.modeling.encoders.transformer import TransformerEncoder
from sortal.modeling.tensors import on_arrays
from sortal.records import Record
from sortal.settings import EncoderSettings
from sortal.taxonomy import Phrase

# The logit of a mention whose vector points exactly along a type's.
_STARTING_SHARPNESS = 10.0


class SpanEncoder(TransformerEncoder):
    """A mention is the mean of its tokens' states, then its first and its last."""

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings, AutoModel)
        self.width = 3 * self.transformer.config.hidden_size
        if getattr(self.transformer, "pooler", None) is not None:
            self.transformer.pooler = None

    def forward(self, ids: Tensor, mask: Tensor, spans: Tensor) -> Tensor:
        states = self.transformer(input_ids=ids, attention_mask=mask).last_hidden_state.flatten(
            0, 1
        )
        first = spans[:, 0] * ids.shape[1] + spans[:, 1]
        past = spans[:, 0] * ids.shape[1] + spans[:, 2]
        positions = torch.arange(states.shape[0], device=ids.device)
        inside = ((positions >= first[:, None]) & (positions < past[:, None])).to(states.dtype)
        mean = inside @ states / (past - first)[:, None]
        return torch.cat([mean, states[first], states[past - 1]], dim=1)

    def phrase_vectors(self, phrases: list[Phrase]) -> tuple[Tensor, Tensor]:
        """Each type's name, read as a mention with its description as the context."""
        records: list[Record] = []
        for words, description in phrases:
            text = f"{words}: {description}" if description else words
            records.append({"text": text, "mentions": [{"start": 0, "end": len(words)}]})
        passages = self.reader.passages(records)
        vectors = torch.from_numpy(run_in_batches(on_arrays(self), passages, self.reader.pad_id))
        directions = torch.nn.functional.normalize(vectors - vectors.mean(dim=0), dim=1)
        scale = _STARTING_SHARPNESS / vectors.norm(dim=1).mean()
        return directions * scale, torch.zeros(len(vectors))
