"""What every encoder has, and loading a pretrained transformer for it."""

from typing import Any

import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from sortal.errors import SortalError
from sortal.inference.readers import make_reader
from sortal.inference.subwords import Subwords, Vocabulary
from sortal.settings import EncoderSettings
from sortal.taxonomy import Phrase

_MOST_TOKENS = 512


class Encoder(nn.Module):
    """A pretrained transformer with the reader that feeds it."""

    width: int

    def __init__(self, settings: EncoderSettings, auto_class: Any) -> None:
        super().__init__()
        self.transformer, self.subwords = _load(settings.name, auto_class)
        self.reader = make_reader(settings, self.subwords)
        # Frozen, the rows of words that training never sees stay in step with the others.
        self.transformer.get_input_embeddings().requires_grad_(False)
        for module in self.transformer.modules():
            if isinstance(module, nn.Dropout):
                module.p = settings.dropout

    def forward(self, ids: Tensor, mask: Tensor, spans: Tensor) -> Tensor:
        """ids, mask: (passages, tokens). spans: (mentions, 3). Returns (mentions, width)."""
        raise NotImplementedError

    def phrase_vectors(self, phrases: list[Phrase]) -> tuple[Tensor, Tensor]:
        """A head's starting weights (types, width) and biases (types,), from the types' names."""
        raise NotImplementedError

    def token_states(self, ids: Tensor, mask: Tensor) -> Tensor:
        """The last layer, passage after passage: (passages * tokens, hidden size)."""
        output = self.transformer.base_model(input_ids=ids, attention_mask=mask)
        states: Tensor = output.last_hidden_state.flatten(0, 1)
        return states


def _load(name: str, auto_class: Any) -> tuple[Any, Subwords]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        # On passages this short, plain attention trains faster on a CPU than the fused kernel.
        model = auto_class.from_pretrained(
            name,
            attn_implementation="eager",
            use_safetensors=True,
            trust_remote_code=False,
            dtype="float32",
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    except (OSError, ValueError, AttributeError) as error:
        raise SortalError(
            f'the encoder "{name}" did not load: {str(error).splitlines()[0]}\n'
            "Give a Hugging Face name or a folder, with safetensors weights and a fast tokenizer."
        ) from None
    if model.config.is_encoder_decoder:
        raise SortalError(f'"{name}" is an encoder-decoder model. Give an encoder, such as BERT.')
    # RoBERTa and its kin spend two positions on padding.
    positions = getattr(model.config, "max_position_embeddings", _MOST_TOKENS) - 2
    vocabulary = Vocabulary(
        pad_id=tokenizer.pad_token_id or 0,
        mask_id=tokenizer.mask_token_id,
        max_tokens=min(positions, tokenizer.model_max_length, _MOST_TOKENS),
    )
    return model, Subwords(backend, vocabulary)
