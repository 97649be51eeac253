"""The span encoder: one pass a sentence, shared by all its mentions."""

import torch
from torch import Tensor, nn
from transformers import AutoModel

from sortal.inference.passages import Passage, run_in_batches
from sortal.inference.subwords import CAPITALISED, PLAIN, SHAPES, Subwords
from sortal.modeling.encoders.base import OnePassEncoder
from sortal.modeling.encoders.transformer import TransformerEncoder
from sortal.modeling.tensors import on_arrays
from sortal.records import Record
from sortal.settings import EncoderSettings
from sortal.taxonomy import Phrase

# The logit of a mention whose vector points exactly along a type's.
_STARTING_SHARPNESS = 10.0


class SpanEncoder(TransformerEncoder, OnePassEncoder):
    """A transformer that is also told each token's shape, since its tokenizer may drop case."""

    auto_class = AutoModel

    def __init__(
        self, settings: EncoderSettings, saved: tuple[Subwords, str] | None = None
    ) -> None:
        super().__init__(settings, saved)
        self.state_width = self.transformer.config.hidden_size
        self.width = 3 * self.state_width
        size = self.transformer.get_input_embeddings().embedding_dim
        self.shapes = nn.Embedding.from_pretrained(torch.zeros(len(SHAPES), size), freeze=False)
        if getattr(self.transformer, "pooler", None) is not None:
            self.transformer.pooler = None

    def states(self, ids: Tensor, mask: Tensor, shapes: Tensor) -> Tensor:
        tokens = self.transformer.get_input_embeddings()(ids) + self.shapes(shapes)
        output = self.transformer(inputs_embeds=tokens, attention_mask=mask)
        states: Tensor = output.last_hidden_state
        return states

    def token_vectors(self) -> Tensor:
        """Each token, read as a capitalised mention with no context."""
        before, after = self.subwords.opening, self.subwords.closing
        shapes = [PLAIN] * len(before) + [CAPITALISED] + [PLAIN] * len(after)
        passages = [
            Passage([*before, token, *after], [(len(before), len(before) + 1)], [token], shapes)
            for token in range(len(super().token_vectors()))
        ]
        vectors = run_in_batches(on_arrays(self), passages, self.reader.pad_id)
        return torch.from_numpy(vectors[:, : self.state_width].copy())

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
