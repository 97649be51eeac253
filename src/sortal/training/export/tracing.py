"""Tracing a network as ONNX graphs, and checking them against it."""

import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sortal.errors import SortalError
from sortal.inference import folder
from sortal.inference.graphs import Graphs
from sortal.inference.passages import Passage, collate
from sortal.modeling.encoders.base import OnePassEncoder
from sortal.modeling.network import Network, Outputs
from sortal.modeling.tensors import on_arrays, to_tensors
from sortal.records import Record

# How far the exported logits may be from PyTorch's, relative to their size.
_TOLERANCE = 1e-3
_BY_TOKEN = ("ids", "mask", "shapes", "states", "tags")
SHORT_TEXTS = ["Ada wrote", "Ada wrote the first program for a machine"]
_OTHER_TEXTS = ["Rio lies by the sea " * 20, "Rio de Janeiro", "Rio hosts a carnival"]


def passages_of(network: Network, texts: list[str]) -> list[Passage]:
    records: list[Record] = [
        {"text": text, "mentions": [{"start": 0, "end": 3}, {"start": 4, "end": len(text)}]}
        for text in texts
    ]
    return network.encoder.reader.passages(records)


def export_graphs(network: Network, path: Path) -> tuple[str, ...]:
    """A one-pass encoder is a graph apart from its head, so that mentions can be found between."""
    encoder, pad_id = network.encoder, network.encoder.reader.pad_id
    batch, cpu = collate(passages_of(network, SHORT_TEXTS), pad_id), torch.device("cpu")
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
    other = collate(passages_of(network, _OTHER_TEXTS), pad_id)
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
