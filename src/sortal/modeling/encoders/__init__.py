"""Encoders: a mention in its context to a vector."""

from sortal.modeling.encoders.base import Encoder
from sortal.modeling.encoders.cloze import ClozeEncoder
from sortal.modeling.encoders.span import SpanEncoder
from sortal.settings import EncoderSettings

ENCODERS = {"span": SpanEncoder, "cloze": ClozeEncoder}


def make_encoder(settings: EncoderSettings) -> Encoder:
    return ENCODERS[settings.kind](settings)
