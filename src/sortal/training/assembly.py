"""Putting networks together: new ones, saved ones, and ones from type names alone."""

import hashlib
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from sortal.errors import SortalError
from sortal.formats.word_vectors import WordVectors, read_word_vectors
from sortal.inference import folder
from sortal.inference.passages import run_in_batches
from sortal.inference.subwords import Subwords
from sortal.inference.typer import open_subwords
from sortal.modeling.encoders import ON_TRANSFORMERS, ON_WORD_VECTORS
from sortal.modeling.encoders.base import Encoder
from sortal.modeling.encoders.span import SpanEncoder
from sortal.modeling.encoders.static import StaticEncoder
from sortal.modeling.encoders.words import SPLITTER
from sortal.modeling.network import Network
from sortal.modeling.tensors import on_arrays
from sortal.progress import log
from sortal.records import Record
from sortal.settings import EncoderSettings, Settings
from sortal.taxonomy import Phrase, Taxonomy
from sortal.training.teaching.rivals import rival_nouns

_LEVELLING_RECORDS = 200
_NAME_SPREAD = 2.0


def make_encoder(settings: EncoderSettings, records: Iterable[Record] = ()) -> Encoder:
    """An encoder on word vectors keeps the most frequent words, and those of the records."""
    if settings.kind == "static":
        source = SpanEncoder(settings)
        return StaticEncoder(settings, source.subwords, source.token_vectors())
    if settings.kind in ON_TRANSFORMERS:
        return ON_TRANSFORMERS[settings.kind](settings)
    vectors = read_word_vectors(settings.name)
    chunks = {chunk for record in records for chunk in record["text"].split()}
    used = {word for chunk in chunks for word, _ in SPLITTER.pre_tokenize_str(chunk)}
    rows = [
        row
        for row, word in enumerate(vectors.words)
        if " " not in word and (row < settings.frequent_words or word in used)
    ]
    kept = WordVectors([vectors.words[row] for row in rows], vectors.matrix[rows])
    missing = len(used.difference(kept.words))
    log.info(f"Keeping {len(rows):,} word vectors. {missing:,} of {len(used):,} words have none.")
    return ON_WORD_VECTORS[settings.kind](settings, kept)


def from_names(taxonomy: Taxonomy, settings: Settings) -> Network:
    """A network that needs no training. Everyday nouns that the types lack speak for "none"."""
    if settings.encoder.kind != "cloze" or settings.head.hidden_layers or settings.head.batch_norm:
        raise SortalError("a model from type names alone takes a cloze encoder and a plain head.")
    network = Network(make_encoder(settings.encoder), taxonomy, settings.head)
    nouns = rival_nouns(taxonomy, settings.teacher.rivals)
    if rivals := network.encoder.phrase_vectors([Phrase(it) for it in nouns]):
        network.head.add_rivals(*rivals)
    return network


@torch.no_grad()
def level_head(network: Network, records: Iterable[Record]) -> None:
    """Give every type the same mean logit on some mentions, and the names a real say.

    A span encoder favours some names whatever the mention, and tells them apart only faintly.
    Training mends that only for the types that have examples.
    """
    encoder = network.encoder
    if isinstance(encoder, SpanEncoder):
        marked = list(islice((it for it in records if it["mentions"]), _LEVELLING_RECORDS))
        passages = encoder.reader.passages(marked)[:_LEVELLING_RECORDS]
        encoder.reader.cuts.clear()  # training counts them
        vectors = run_in_batches(on_arrays(encoder), passages, encoder.reader.pad_id)
        logits = torch.from_numpy(vectors) @ network.head.weight.T
        network.head.bias.copy_(-logits.mean(dim=0))
        spread = (logits - logits.mean(dim=0)).std().item()
        network.head.calibrate(_NAME_SPREAD / max(spread, _NAME_SPREAD / 10), 0)


def saved_encoder(path: Path, settings: EncoderSettings) -> Encoder:
    """The encoder of a model folder, with its trained weights. Nothing is downloaded."""
    weights, subwords = _weights(path, "encoder."), open_subwords(path, folder.read_manifest(path))
    encoder = _untrained(path, settings, subwords, weights)
    _fill(encoder, weights, path)
    return encoder


def _untrained(
    path: Path, settings: EncoderSettings, subwords: Subwords, weights: dict[str, Tensor]
) -> Encoder:
    if settings.kind == "static":
        return StaticEncoder(settings, subwords, weights["words.weight"])
    if settings.kind in ON_TRANSFORMERS:
        architecture = (path / folder.ENCODER_CONFIG).read_text("utf-8")
        return ON_TRANSFORMERS[settings.kind](settings, (subwords, architecture))
    ids = subwords.tokenizer.get_vocab()
    words, table = sorted(ids, key=ids.__getitem__)[2:], np.asarray(weights["table"][2:])
    return ON_WORD_VECTORS[settings.kind](settings, WordVectors(words, table))


@torch.no_grad()
def continued(path: Path, taxonomy: Taxonomy, settings: Settings) -> Network:
    """A saved network, for these types. Those that it lacks start as in a new one."""
    network = Network(saved_encoder(path, settings.encoder), taxonomy, settings.head)
    _fill(network.layers, _weights(path, "layers."), path)
    if network.tagger:
        _fill(network.tagger, _weights(path, "tagger."), path)
    saved = Taxonomy(folder.read_manifest(path).types)
    shared = [name for name in taxonomy.types if name in saved]
    new, old = ([0, *(it.class_of[name] for name in shared)] for it in (taxonomy, saved))
    head = _weights(path, "head.")
    network.head.weight[new], network.head.bias[new] = head["weight"][old], head["bias"][old]
    return network


def weights_digest(path: Path) -> str:
    with open(path / folder.WEIGHTS, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _weights(path: Path, prefix: str) -> dict[str, Tensor]:
    try:
        weights = load_file(path / folder.WEIGHTS)
    except (OSError, SafetensorError) as error:
        raise folder.damaged(path / folder.WEIGHTS, error) from None
    return {key.removeprefix(prefix): it for key, it in weights.items() if key.startswith(prefix)}


def _fill(module: torch.nn.Module, weights: dict[str, Tensor], path: Path) -> None:
    """What the saved model lacks, such as a tagger, keeps its starting weights."""
    try:
        fits = not module.load_state_dict(weights, strict=False).unexpected_keys
    except RuntimeError:
        fits = False
    if not fits:
        raise SortalError(f"{path} has another shape than these settings. Leave its sizes be.")
