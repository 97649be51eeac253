"""What the papers' encoders share: frozen word vectors, LSTMs over stretches, and attention."""

import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers
from torch import Tensor, nn

from sortal.formats.word_vectors import WordVectors
from sortal.inference.subwords import Subwords, Vocabulary
from sortal.modeling.encoders.base import Encoder
from sortal.settings import EncoderSettings

_PADDING, _UNKNOWN = "<no word>", "<unknown word>"  # with a space, so that no token equals them
SPLITTER = pre_tokenizers.Split(
    Regex(r"(?:\p{L}\.){2,}|['’]s\b|\w+|[^\w\s]"), behavior="removed", invert=True
)


class WordEncoder(Encoder):
    """Reads one passage a mention. A word with no vector reads as zeros."""

    table: Tensor

    def __init__(self, settings: EncoderSettings, vectors: WordVectors) -> None:
        ids = {word: number for number, word in enumerate([_PADDING, _UNKNOWN, *vectors.words])}
        tokenizer = Tokenizer(models.WordLevel(ids, unk_token=_UNKNOWN))
        tokenizer.pre_tokenizer = SPLITTER
        vocabulary = Vocabulary(pad_id=0, mask_id=None, max_tokens=settings.max_words)
        super().__init__(settings, Subwords(tokenizer, vocabulary))
        self.word_width = vectors.matrix.shape[1]
        self.register_buffer("table", nn.functional.pad(torch.tensor(vectors.matrix), (0, 0, 2, 0)))

    def embed(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.table).float()

    def token_vectors(self) -> Tensor:
        return self.table


def positions(states: Tensor) -> Tensor:
    return torch.arange(states.shape[1], device=states.device)


def between(states: Tensor, start: Tensor, end: Tensor) -> Tensor:
    """Which tokens of (rows, tokens, ...) lie in each row's stretch: (rows, tokens), boolean."""
    return (positions(states) >= start[:, None]) & (positions(states) < end[:, None])


def take(states: Tensor, places: Tensor) -> Tensor:
    """states: (rows, tokens, width). places: (rows, n), clipped. Returns (rows, n, width)."""
    rows = torch.arange(states.shape[0], device=states.device)[:, None] * states.shape[1]
    places = torch.minimum(places.clamp(min=0), positions(states)[-1])
    return nn.functional.embedding(rows + places, states.flatten(0, 1))


def stretch(states: Tensor, start: Tensor, end: Tensor) -> Tensor:
    """Each row's tokens from start to end, moved to the front. What follows them is filler."""
    longest = (end - start).max().clamp(min=1)
    return take(states, start[:, None] + torch.arange(longest, device=states.device))  # type: ignore[call-overload]


def mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


def attend(states: Tensor, scores: Tensor, mask: Tensor) -> Tensor:
    """The states' mean under a softmax of scores (rows, tokens, 1), over the mask alone."""
    weights = scores.float().squeeze(2).masked_fill(~mask, -1e9).softmax(dim=1) * mask
    return (weights[..., None] * states).sum(dim=1)


class BiLstm(nn.Module):
    """Both directions over rows of different lengths. Padding reaches neither.

    The rows are reversed in place, because packed sequences miss the CPU's fast kernels.
    """

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(inputs, hidden, batch_first=True)
        self.backward = nn.LSTM(inputs, hidden, batch_first=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        mirrored = lengths[:, None] - 1 - positions(inputs)
        return self.onward(inputs)[0], take(self.backward(take(inputs, mirrored))[0], mirrored)
