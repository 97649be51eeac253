"""Writing a trained network as a model folder."""

import random
import shutil
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
from safetensors.torch import save

from sortal.files import replacing
from sortal.inference import folder
from sortal.inference.decoding import DECODERS
from sortal.inference.graphs import Graphs
from sortal.inference.passages import (
    Array,
    Batch,
    Passage,
    by_padded_length,
    collate,
    run_in_batches,
)
from sortal.modeling.network import Network
from sortal.progress import log
from sortal.records import Record
from sortal.taxonomy import Taxonomy
from sortal.training.export.card import write_card
from sortal.training.export.int8 import quantize
from sortal.training.export.tracing import SHORT_TEXTS, export_graphs, passages_of

# The share of the probability that int8 may move to other classes, on average over a sample.
_INT8_TOLERANCE = 0.06
_SAMPLE_PASSAGES = 200
_MEASURED_PASSAGES, _MEASURED_TOKENS = 30, 256  # of those, for the sizes of features


def save_model(
    network: Network, manifest: folder.Manifest, sample: Sequence[Record], output: Path
) -> None:
    """Replace `output` in one step. Files that the user keeps in an older model stay."""
    network.cpu().eval()
    folder.check_destination(output)
    with replacing(output) as scratch:
        if output.exists():
            shutil.copytree(
                output,
                scratch,
                symlinks=True,
                ignore=lambda parent, _: folder.FILES if Path(parent) == output else (),
            )
        scratch.mkdir(exist_ok=True)
        manifest = msgspec.structs.replace(manifest, graphs=export_graphs(network, scratch))
        if manifest.settings.encoder.int8:
            manifest = _with_int8(network, manifest, sample, scratch)
        weights = {name: tensor.clone() for name, tensor in network.state_dict().items()}
        (scratch / folder.WEIGHTS).write_bytes(save(weights))
        encoder = network.encoder
        (scratch / folder.TOKENIZER).write_text(encoder.subwords.tokenizer.to_str(), "utf-8")
        (scratch / folder.ENCODER_CONFIG).write_text(encoder.architecture(), "utf-8")
        folder.write_manifest(manifest, scratch)
        write_card(manifest, network.tagger is not None, scratch)


def _with_int8(
    network: Network, manifest: folder.Manifest, sample: Sequence[Record], path: Path
) -> folder.Manifest:
    """Add an int8 graph, if its probabilities are close to those of fp32."""
    reader = network.encoder.reader
    marked = list(islice((it for it in sample if it["mentions"]), _SAMPLE_PASSAGES))
    passages = reader.passages(marked)[:_SAMPLE_PASSAGES] or passages_of(network, SHORT_TEXTS)
    measured = passages[:_MEASURED_PASSAGES] + _random_passages(network)
    batches = by_padded_length(measured, _MEASURED_TOKENS)
    quantize(
        path / folder.GRAPH,
        path / folder.INT8_GRAPH,
        [collate(it, reader.pad_id) for it in batches],
    )
    decoder = DECODERS[manifest.settings.head.kind](Taxonomy(manifest.types))
    both = msgspec.structs.replace(manifest, graphs=(*manifest.graphs, folder.INT8_GRAPH))

    def probabilities(int8: bool) -> Array:
        graphs = Graphs([path / name for name in both.graph_files(int8)])

        def run(batch: Batch) -> Array:
            return graphs.run(batch)["logits"]

        return decoder.probabilities(run_in_batches(run, passages, reader.pad_id))[0]

    exact = probabilities(False)
    moved = float(np.abs(probabilities(True) - exact).sum() / exact.sum() / 2)
    manifest.provenance["int8_probability_moved"] = moved
    if moved <= _INT8_TOLERANCE:
        return both
    log.warning(f"Int8 moves {moved:.1%} of the probability, so this model keeps to fp32.")
    (path / folder.INT8_GRAPH).unlink()
    return manifest


def _random_passages(network: Network) -> list[Passage]:
    """Words drawn from the vocabulary, so that the scales also fit text unlike the sample."""
    tokenizer, draw = network.encoder.subwords.tokenizer, random.Random(0)
    size = tokenizer.get_vocab_size()
    texts = [  # frequent words come first in a vocabulary
        f"Ada {tokenizer.decode([int(size * draw.random() ** 3) for _ in range(length)])} wrote."
        for length in range(5, 5 + _MEASURED_PASSAGES)
    ]
    return passages_of(network, texts)
