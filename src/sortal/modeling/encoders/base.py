"""What every encoder has."""

from torch import Tensor, nn

from sortal.inference.readers import make_reader
from sortal.inference.subwords import Subwords
from sortal.settings import EncoderSettings
from sortal.taxonomy import Phrase


class Encoder(nn.Module):
    """A module with the reader that feeds it.

    `forward` takes a batch's arrays, as `collate` names them, and returns (mentions, width).
    """

    width: int

    def __init__(self, settings: EncoderSettings, subwords: Subwords) -> None:
        super().__init__()
        self.subwords, self.reader = subwords, make_reader(settings, subwords)

    def phrase_vectors(self, phrases: list[Phrase]) -> tuple[Tensor, Tensor] | None:
        """A head's starting weights (phrases, width) and biases, if the encoder knows any."""
        return None

    def architecture(self) -> str:
        """As JSON, whatever the settings do not say about its shape."""
        return "{}"
