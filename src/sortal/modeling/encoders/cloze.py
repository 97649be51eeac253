"""The cloze encoder: a masked language model is asked for the word that names the type."""

import torch
from torch import Tensor, nn
from transformers import AutoModelForMaskedLM

from sortal.inference.subwords import Subwords
from sortal.modeling.encoders.transformer import TransformerEncoder
from sortal.settings import EncoderSettings
from sortal.taxonomy import Phrase

_DESCRIPTION_SHARE = 0.25


class ClozeEncoder(TransformerEncoder):
    """A mention is the vector from which the language model would choose the masked word."""

    auto_class = AutoModelForMaskedLM

    def __init__(
        self, settings: EncoderSettings, saved: tuple[Subwords, str] | None = None
    ) -> None:
        super().__init__(settings, saved)
        output = self.transformer.get_output_embeddings()
        self.word_vectors: Tensor = output.weight.detach()
        self.word_biases = torch.zeros(len(self.word_vectors))
        if output.bias is not None:
            self.word_biases = output.bias.detach()
        self.width = self.word_vectors.shape[1]
        # Without its last layer, the model's "logits" are the vectors that this layer would score.
        path = next(name for name, it in self.transformer.named_modules() if it is output)
        self.transformer.set_submodule(path, nn.Identity())

    def forward(self, ids: Tensor, mask: Tensor, spans: Tensor) -> Tensor:
        states: Tensor = self.transformer(input_ids=ids, attention_mask=mask).logits
        return states[spans[:, 0], spans[:, 1]]

    def phrase_vectors(self, phrases: list[Phrase]) -> tuple[Tensor, Tensor]:
        """The language model's own output rows for the words of each name and description."""
        table = torch.cat([self.word_vectors, self.word_biases[:, None]], dim=1)
        rows = []
        for words, description in phrases:
            row = table[self._word_ids(words)].mean(dim=0)
            if description:
                row = row.lerp(table[self._word_ids(description)].mean(dim=0), _DESCRIPTION_SHARE)
            rows.append(row)
        stacked = torch.stack(rows)
        return stacked[:, :-1], stacked[:, -1]

    def _word_ids(self, phrase: str) -> list[int]:
        """The first subword of each word, as it stands in the middle of a sentence."""
        pieces = self.subwords.encode([f" {word}" for word in phrase.split()])
        return [ids[0] for ids in pieces if ids] or [self.reader.pad_id]
