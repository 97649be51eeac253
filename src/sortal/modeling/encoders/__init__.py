"""Encoders: a mention in its context to a vector."""

from sortal.modeling.encoders.attentive import AttentiveEncoder
from sortal.modeling.encoders.choi import ChoiEncoder
from sortal.modeling.encoders.cloze import ClozeEncoder
from sortal.modeling.encoders.nfetc import NfetcEncoder
from sortal.modeling.encoders.span import SpanEncoder

ON_TRANSFORMERS = {"span": SpanEncoder, "cloze": ClozeEncoder}
ON_WORD_VECTORS = {"nfetc": NfetcEncoder, "attentive": AttentiveEncoder, "choi": ChoiEncoder}
