"""What the encoders on a pretrained transformer share."""

import json
from typing import Any, ClassVar

import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from sortal.errors import SortalError
from sortal.inference.passages import LENGTH_STEP
from sortal.inference.subwords import Subwords, Vocabulary
from sortal.modeling.encoders.base import Encoder
from sortal.settings import EncoderSettings

_MOST_TOKENS = 512
# On passages this short, plain attention trains faster on a CPU than the fused kernel.
_OPTIONS = {"attn_implementation": "eager", "trust_remote_code": False, "dtype": "float32"}


class TransformerEncoder(Encoder):
    """The pretrained model that the settings name, or one of a `saved` tokenizer and
    architecture, whose weights are then to be loaded."""

    auto_class: ClassVar[Any]

    def __init__(
        self, settings: EncoderSettings, saved: tuple[Subwords, str] | None = None
    ) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if saved:
            config = transformers.AutoConfig.for_model(**json.loads(saved[1]))
            transformer, subwords = self.auto_class.from_config(config, **_OPTIONS), saved[0]
        else:
            transformer, subwords = _load(settings.name, self.auto_class)
        super().__init__(settings, subwords)
        self.transformer = transformer
        # Frozen, the rows of words that training never sees stay in step with the others.
        self.transformer.get_input_embeddings().requires_grad_(False)
        for module in self.transformer.modules():
            if isinstance(module, nn.Dropout):
                module.p = settings.dropout

    def token_vectors(self) -> Tensor:
        table: Tensor = self.transformer.get_input_embeddings().weight
        return table

    def architecture(self) -> str:
        return str(self.transformer.config.to_json_string())


def _load(name: str, auto_class: Any) -> tuple[Any, Subwords]:
    try:
        model = auto_class.from_pretrained(name, use_safetensors=True, **_OPTIONS)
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
    most = min(positions, tokenizer.model_max_length, _MOST_TOKENS)
    vocabulary = Vocabulary(
        pad_id=tokenizer.pad_token_id or 0,
        mask_id=tokenizer.mask_token_id,
        max_tokens=most - most % LENGTH_STEP,
    )
    return model, Subwords(backend, vocabulary)
