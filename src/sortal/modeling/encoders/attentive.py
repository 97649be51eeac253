"""The attentive encoder of Shimaoka et al. 2016."""

import torch
from torch import Tensor, nn

from sortal.formats.word_vectors import WordVectors
from sortal.modeling.encoders import words
from sortal.settings import EncoderSettings


class AttentiveEncoder(words.WordEncoder):
    """The mention's mean vector, and one attention over a BiLSTM on each side of it."""

    def __init__(self, settings: EncoderSettings, vectors: WordVectors) -> None:
        super().__init__(settings, vectors)
        hidden = settings.lstm_size
        self.left = words.BiLstm(self.word_width, hidden)
        self.right = words.BiLstm(self.word_width, hidden)
        self.attention = nn.Sequential(
            nn.Linear(2 * hidden, settings.attention_size, bias=False),
            nn.Tanh(),
            nn.Linear(settings.attention_size, 1, bias=False),
        )
        self.drop_mention = nn.Dropout(settings.output_dropout)
        self.width = self.word_width + 2 * hidden

    def forward(self, ids: Tensor, mask: Tensor, spans: Tensor) -> Tensor:
        vectors, start, end = self.embed(ids), spans[:, 1], spans[:, 2]
        mention = self.drop_mention(words.mean(vectors, words.between(ids, start, end)))
        zero, sides, masks = torch.zeros_like(start), [], []
        for lstm, first, past in ((self.left, zero, start), (self.right, end, mask.sum(dim=1))):
            sides.append(torch.cat(lstm(words.stretch(vectors, first, past), past - first), dim=2))
            masks.append(words.between(sides[-1], zero, past - first))
        states = torch.cat(sides, dim=1)
        context = words.attend(states, self.attention(states), torch.cat(masks, dim=1))
        return torch.cat([mention, context], dim=1)
