"""The encoder of Choi et al. 2018."""

import torch
from torch import Tensor, nn

from sortal.formats.word_vectors import WordVectors
from sortal.inference.readers import LETTER_IDS
from sortal.modeling.encoders import words
from sortal.settings import EncoderSettings

_LETTER_SIZE, _FILTERS, _FILTER_WIDTH = 100, 50, 5


class ChoiEncoder(words.WordEncoder):
    """Attention over a BiLSTM of the sentence, attention over the mention, and a character CNN."""

    def __init__(self, settings: EncoderSettings, vectors: WordVectors) -> None:
        super().__init__(settings, vectors)
        hidden, size = settings.lstm_size, settings.attention_size
        self.locations = nn.Embedding(4, settings.position_size)
        self.context = words.BiLstm(self.word_width + settings.position_size, hidden)
        self.context_attention = _attention(2 * hidden, size)
        self.mention_attention = _attention(self.word_width, size)
        self.letters = nn.Embedding(LETTER_IDS, _LETTER_SIZE, padding_idx=0)
        self.filters = nn.Conv1d(_LETTER_SIZE, _FILTERS, _FILTER_WIDTH)
        self.drop_input = nn.Dropout(settings.dropout)
        self.drop_mention = nn.Dropout(settings.output_dropout)
        self.width = 2 * hidden + self.word_width + _FILTERS

    def forward(self, ids: Tensor, mask: Tensor, spans: Tensor, letters: Tensor) -> Tensor:
        vectors, at, start, end = self.embed(ids), words.positions(ids), spans[:, 1], spans[:, 2]
        # 0 before the mention, 1 its first word, 2 inside it, 3 after it.
        location = sum((at >= edge[:, None]).long() for edge in (start, start + 1, end))
        inputs = torch.cat([self.drop_input(vectors), self.locations(location)], dim=2)
        states = torch.cat(self.context(inputs, mask.sum(dim=1)), dim=2)
        context = words.attend(states, self.context_attention(states), mask > 0)

        own = words.stretch(vectors, start, end)
        inside = words.between(own, torch.zeros_like(start), end - start)
        mention = words.attend(own, self.mention_attention(own), inside)
        spelling = self.filters(self.letters(letters).transpose(1, 2)).relu().amax(dim=2)
        return torch.cat([context, self.drop_mention(torch.cat([mention, spelling.float()], 1))], 1)


def _attention(width: int, size: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, size), nn.ReLU(), nn.Linear(size, 1, bias=False))
