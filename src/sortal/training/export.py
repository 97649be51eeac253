"""Writing a trained network as a model folder."""

import logging
import shutil
import warnings
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save

from sortal.errors import SortalError
from sortal.files import replacing
from sortal.inference import folder
from sortal.inference.passages import Batch, collate
from sortal.inference.typer import open_graph
from sortal.modeling.network import Network, Outputs
from sortal.modeling.tensors import on_arrays, to_tensors
from sortal.records import Record
from sortal.training.quantization import quantize_lstms

# How far the exported logits may be from PyTorch's, relative to their size.
_TOLERANCE, _INT8_TOLERANCE = 1e-3, 0.1


def save_model(network: Network, manifest: folder.Manifest, output: Path) -> None:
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
        _export_graph(network, scratch / folder.GRAPH, manifest.settings.encoder.int8)
        weights = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
        (scratch / folder.WEIGHTS).write_bytes(save(weights))
        encoder = network.encoder
        (scratch / folder.TOKENIZER).write_text(encoder.subwords.tokenizer.to_str(), "utf-8")
        (scratch / folder.ENCODER_CONFIG).write_text(encoder.architecture(), "utf-8")
        folder.write_manifest(manifest, scratch)


def _sample(network: Network, texts: list[str]) -> Batch:
    records: list[Record] = [
        {"text": text, "mentions": [{"start": 0, "end": 3}, {"start": 4, "end": len(text)}]}
        for text in texts
    ]
    reader = network.encoder.reader
    return collate(reader.passages(records), reader.pad_id)


def _export_graph(network: Network, path: Path, int8: bool) -> None:
    traced = _sample(network, ["Ada wrote", "Ada wrote the first program for a machine"])
    by_mention = {name: {0: "mentions"} for name in (*traced, *Outputs._fields)}
    by_token = {0: "passages", 1: "tokens"}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            network,
            to_tensors(traced, torch.device("cpu")),
            path,
            input_names=list(traced),
            output_names=list(Outputs._fields),
            dynamic_axes=by_mention | {"ids": by_token, "mask": by_token},
            opset_version=18,
            dynamo=False,
        )
    # Tracing can freeze a shape or a branch, so the graph must prove itself on another batch.
    other = _sample(
        network, ["Rio lies by the sea " * 20, "Rio de Janeiro", "Rio hosts a carnival"]
    )
    if int8:
        quantize_lstms(path)
    exported, expected = open_graph(path).run(["logits"], other)[0], on_arrays(network)(other)
    tolerance = _INT8_TOLERANCE if int8 else _TOLERANCE
    if not np.linalg.norm(exported - expected) <= tolerance * np.linalg.norm(expected):
        raise SortalError("this encoder's ONNX export gives other answers. Choose another encoder.")
