"""AAA (Abhishek et al. 2017): LSTMs over the mention's letters and its two contexts."""

import math

import torch
from mentions import step, top_down
from torch import nn

from sortal.modeling.encoders.words import SPLITTER

LETTER_SIZE, WORD_SIZE, JOINT_SIZE = 200, 100, 500
MOST_LETTERS, MOST_WORDS, LETTERS = 24, 12, 1024
EPOCHS, RATE = 3, 0.003


def inputs(part, row_of):
    """Letters, left words and right words: (mentions, most) each, padded with 0 at the end."""

    def words(text):
        return [row_of.get(word, 1) for word, _ in SPLITTER.pre_tokenize_str(text)] or [1]

    rows = [
        (
            [1 + ord(letter) % LETTERS for letter in text[it["start"] : it["end"]][:MOST_LETTERS]],
            words(text[: it["end"]])[-MOST_WORDS:],
            words(text[it["start"] :])[:MOST_WORDS],
        )
        for text, it in part.rows
    ]
    return [
        nn.utils.rnn.pad_sequence(list(map(torch.tensor, column)), batch_first=True)
        for column in zip(*rows, strict=True)
    ]


class Network(nn.Module):
    def __init__(self, matrix, types):
        super().__init__()
        self.words = nn.Embedding.from_pretrained(nn.functional.pad(matrix, (0, 0, 2, 0)))
        self.letters = nn.Embedding(LETTERS + 1, 50)
        self.spelling = nn.LSTM(50, LETTER_SIZE, batch_first=True)
        self.contexts = nn.ModuleList(
            nn.LSTM(matrix.shape[1], WORD_SIZE, batch_first=True) for _ in range(4)
        )
        joint = nn.Linear(LETTER_SIZE + 4 * WORD_SIZE, JOINT_SIZE, bias=False)
        self.scores = nn.Sequential(nn.Dropout(0.2), joint, nn.Linear(JOINT_SIZE, types, False))

    def forward(self, letters, left, right):
        def last(lstm, table, ids):
            return lstm(table(ids))[0][torch.arange(len(ids)), (ids > 0).sum(dim=1) - 1]

        def backwards(ids):
            places = (ids > 0).sum(dim=1, keepdim=True) - 1 - torch.arange(ids.shape[1])
            return ids.gather(1, places % ids.shape[1])

        sides = zip(self.contexts, (left, backwards(left), right, backwards(right)), strict=True)
        states = [last(lstm, self.words, ids) for lstm, ids in sides]
        return self.scores(torch.cat([last(self.spelling, self.letters, letters), *states], dim=1))


def train(data):
    mentions, row_of = data.train, {word: row for row, word in enumerate(data.vectors.words, 2)}
    network = Network(torch.tensor(data.vectors.matrix).float(), len(data.taxonomy.types))
    optimizer = torch.optim.Adam([it for it in network.parameters() if it.requires_grad])
    columns = inputs(mentions, row_of)
    for rows, left in mentions.batches(256, EPOCHS):
        scores = network(*(it[rows] for it in columns))
        positives, negatives = mentions.positives(scores, rows), ~mentions.candidates[rows]
        hinges = (1 - scores).relu() * positives + (1 + scores).relu() * negatives
        step(optimizer, hinges.sum(dim=1).mean(), RATE * left)
    with torch.no_grad():
        found = {it: network.eval()(*inputs(it, row_of)) for it in (data.dev, data.test)}
    for least in (0, -0.5, -math.inf):
        yield "AAA", lambda part, it=least: top_down(found[part], data.taxonomy, it)
