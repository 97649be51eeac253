"""Writing a trained network as a model folder."""

import logging
import shutil
import warnings
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor, nn

from sortal.errors import SortalError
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
from sortal.modeling.encoders.base import OnePassEncoder
from sortal.modeling.network import Network, Outputs
from sortal.modeling.tensors import on_arrays, to_tensors
from sortal.progress import log
from sortal.records import Record
from sortal.taxonomy import Taxonomy
from sortal.training.export.card import write_card
from sortal.training.export.int8 import quantize

# How far the exported logits may be from PyTorch's, relative to their size.
_TOLERANCE = 1e-3
# The share of the probability that int8 may move to other classes, on average over a sample.
_INT8_TOLERANCE = 0.06
_SAMPLE_PASSAGES = 200
_MEASURED_PASSAGES, _MEASURED_TOKENS = 50, 256  # of those, for the sizes of features
_BY_TOKEN = ("ids", "mask", "shapes", "states", "tags")
_TRACED = ["Ada wrote", "Ada wrote the first program for a machine"]
_OTHER = ["Rio lies by the sea " * 20, "Rio de Janeiro", "Rio hosts a carnival"]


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
        manifest = msgspec.structs.replace(manifest, graphs=_export_graphs(network, scratch))
        if manifest.settings.encoder.int8:
            manifest = _with_int8(network, manifest, sample, scratch)
        weights = {name: tensor.clone() for name, tensor in network.state_dict().items()}
        (scratch / folder.WEIGHTS).write_bytes(save(weights))
        encoder = network.encoder
        (scratch / folder.TOKENIZER).write_text(encoder.subwords.tokenizer.to_str(), "utf-8")
        (scratch / folder.ENCODER_CONFIG).write_text(encoder.architecture(), "utf-8")
        folder.write_manifest(manifest, scratch)
        write_card(manifest, network.tagger is not None, scratch)


def _passages(network: Network, texts: list[str]) -> list[Passage]:
    records: list[Record] = [
        {"text": text, "mentions": [{"start": 0, "end": 3}, {"start": 4, "end": len(text)}]}
        for text in texts
    ]
    return network.encoder.reader.passages(records)


def _export_graphs(network: Network, path: Path) -> tuple[str, ...]:
    """A one-pass encoder is a graph apart from its head, so that mentions can be found between."""
    encoder, pad_id = network.encoder, network.encoder.reader.pad_id
    batch, cpu = collate(_passages(network, _TRACED), pad_id), torch.device("cpu")
    tensors = dict(zip(batch, to_tensors(batch, cpu), strict=True))
    files: tuple[str, ...] = (folder.GRAPH,)
    if isinstance(encoder, OnePassEncoder):
        tagger, files = network.tagger, (folder.GRAPH, folder.HEAD_GRAPH)

        def read(*tokens: Tensor) -> tuple[Tensor, ...]:
            states = encoder.states(*tokens)
            return (states, tagger(states)) if tagger else (states,)

        def answer(*arrays: Tensor) -> Outputs:
            return network.classify([encoder.pool(*arrays)])

        tokens = {name: tensors[name] for name in ("ids", "mask", "shapes")}
        _trace(
            _Part(network, read), tokens, ["states", "tags"][: 1 + bool(tagger)], path / files[0]
        )
        states = read(*tokens.values())[0].detach()
        arrays = {"states": states, "mask": tensors["mask"], "spans": tensors["spans"]}
        _trace(_Part(network, answer), arrays, list(Outputs._fields), path / files[1])
    else:
        _trace(network, tensors, list(Outputs._fields), path / folder.GRAPH)

    # Tracing can freeze a shape or a branch, so the graphs must prove themselves on another batch.
    other = collate(_passages(network, _OTHER), pad_id)
    exported = Graphs([path / name for name in files]).run(other)["logits"]
    expected = on_arrays(network)(other)
    if not np.linalg.norm(exported - expected) <= _TOLERANCE * np.linalg.norm(expected):
        raise SortalError("this encoder's ONNX export gives other answers. Choose another encoder.")
    return files


class _Part(nn.Module):
    def __init__(self, network: Network, run: Callable[..., Any]) -> None:
        super().__init__()
        self.network, self.run = network, run
        self.eval()

    def forward(self, *inputs: Tensor) -> Any:
        return self.run(*inputs)


def _trace(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    axes = {
        name: {0: "passages", 1: "tokens"} if name in _BY_TOKEN else {0: "mentions"}
        for name in (*inputs, *outputs)
    }
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=18,
            dynamo=False,
        )


def _with_int8(
    network: Network, manifest: folder.Manifest, sample: Sequence[Record], path: Path
) -> folder.Manifest:
    """Add an int8 graph, if its probabilities are close to those of fp32."""
    reader = network.encoder.reader
    marked = list(islice((it for it in sample if it["mentions"]), _SAMPLE_PASSAGES))
    passages = reader.passages(marked)[:_SAMPLE_PASSAGES] or _passages(network, _TRACED + _OTHER)
    batches = by_padded_length(passages[:_MEASURED_PASSAGES], _MEASURED_TOKENS)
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
