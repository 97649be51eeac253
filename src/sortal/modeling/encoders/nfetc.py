"""The feature extractor of NFETC and CLSC (Chen et al. 2019, section 3.1)."""

import torch
from torch import Tensor, nn

from sortal.formats.word_vectors import WordVectors
from sortal.modeling.encoders import words
from sortal.settings import EncoderSettings


class NfetcEncoder(words.WordEncoder):
    """The mention's mean vector, an LSTM over it and a word a side, and attention over context."""

    def __init__(self, settings: EncoderSettings, vectors: WordVectors) -> None:
        super().__init__(settings, vectors)
        self.reach, hidden = settings.context_words, settings.lstm_size
        self.distances = nn.Embedding(2 * self.reach + 1, settings.position_size)
        self.distances.requires_grad_(False)
        self.context = words.BiLstm(self.word_width + settings.position_size, hidden)
        self.attention = nn.Linear(hidden, 1, bias=False)
        self.mention = nn.LSTM(self.word_width, hidden, batch_first=True)
        self.drop_input = nn.Dropout(settings.dropout)
        self.drop_output = nn.Dropout(settings.output_dropout)
        self.width = self.word_width + 2 * hidden

    def forward(self, ids: Tensor, mask: Tensor, spans: Tensor) -> Tensor:
        vectors, lengths = self.embed(ids), mask.sum(dim=1)
        start, end = spans[:, 1], spans[:, 2]
        average = words.mean(vectors, words.between(ids, start, end))  # eq. 1

        first, past = (start - 1).clamp(min=0), torch.minimum(end + 1, lengths)
        states = self.mention(self.drop_input(words.stretch(vectors, first, past)))[0]
        last = self.drop_output(words.take(states, (past - first - 1)[:, None]).squeeze(1))

        at = words.positions(ids)
        distance = (at - start[:, None]).clamp(max=0) + (at - end[:, None] + 1).clamp(min=0)
        placed = self.distances(distance.clamp(-self.reach, self.reach) + self.reach)
        onward, backward = self.context(self.drop_input(torch.cat([vectors, placed], 2)), lengths)
        states = self.drop_output(onward + backward)  # eq. 2
        context = words.attend(states, self.attention(states.relu()), mask > 0)  # eq. 3
        return torch.cat([average, last.float(), context], dim=1)
