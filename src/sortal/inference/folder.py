"""The model folder: its files and the manifest that describes them."""

import os
import re
from pathlib import Path
from typing import Any

import msgspec

from sortal.errors import SortalError
from sortal.files import PathLike
from sortal.inference.decoding import Specificity
from sortal.inference.subwords import Vocabulary
from sortal.settings import Settings

FORMAT_VERSION = 3

MANIFEST = "sortal.json"
GRAPH = "model.onnx"
INT8_GRAPH = "model-int8.onnx"
HEAD_GRAPH = "head.onnx"
WEIGHTS = "weights.safetensors"
TOKENIZER = "tokenizer.json"
ENCODER_CONFIG = "encoder-config.json"
FILES = (MANIFEST, GRAPH, INT8_GRAPH, HEAD_GRAPH, WEIGHTS, TOKENIZER, ENCODER_CONFIG)
CARD = "README.md"

# Version 2 has these. They only shaped its training.
_RETIRED_SETTINGS = (("encoder", "layers"), ("head", "spared"))
_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class Manifest(msgspec.Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    settings: Settings
    vocabulary: Vocabulary
    specificity: Specificity
    types: list[str]
    descriptions: dict[str, str]
    # How the model came about: the data's hashes, what was chosen and why, the dev scores.
    provenance: dict[str, Any]
    # Version 1 has GRAPH alone, and does not list it.
    graphs: tuple[str, ...] = (GRAPH,)

    def graph_files(self, int8: bool) -> list[str]:
        """The graphs to run, in order."""
        first = INT8_GRAPH if int8 and INT8_GRAPH in self.graphs else GRAPH
        return [first, HEAD_GRAPH] if HEAD_GRAPH in self.graphs else [first]


class _Version(msgspec.Struct):
    format_version: int


class _Sections(msgspec.Struct):
    settings: dict[str, dict[str, Any]]


def locate(path: PathLike) -> Path:
    """A folder itself, or the downloaded copy of a Hugging Face repository such as "owner/name".

    A name whose first part is a folder here is a path, so a slip in it is not sent anywhere.
    """
    if not isinstance(path, str) or not _REPOSITORY.fullmatch(path):
        return Path(path)
    if os.path.exists(path.partition("/")[0]):
        return Path(path)
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(path, allow_patterns=list(FILES)))
    except Exception as error:  # of the hub, its HTTP client or the cache
        raise SortalError(
            f"{path} is not a folder, and did not download from Hugging Face: "
            f"{str(error).splitlines()[0]}"
        ) from None


def check_destination(output: Path) -> None:
    """Only a model, or an empty folder, is ever replaced."""
    is_model = (output / MANIFEST).is_file()
    if output.exists() and not is_model and (output.is_file() or any(output.iterdir())):
        raise SortalError(f"{output} exists and is not a model. Give a new folder to write to.")
    if Path.cwd().is_relative_to(output):
        raise SortalError(f"{output} holds the current folder. Give a new folder to write to.")


def write_manifest(manifest: Manifest, folder: Path) -> None:
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        fault = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise SortalError(
            f"{folder} is not a model: {fault}.\nGive the folder that `sortal train -o` wrote."
        )
    try:
        stored = msgspec.json.decode(path.read_bytes())
        version = msgspec.convert(stored, _Version).format_version
        if version > FORMAT_VERSION:
            raise SortalError(
                f"{folder} has format version {version}, and this Sortal reads up to "
                f"{FORMAT_VERSION}.\nInstall a newer Sortal."
            )
        sections = msgspec.convert(stored, _Sections).settings
        for section, name in _RETIRED_SETTINGS:
            sections.get(section, {}).pop(name, None)
        return msgspec.convert(stored | {"settings": sections}, Manifest)
    except msgspec.DecodeError as error:
        raise damaged(path, error) from None


def damaged(path: Path, cause: object) -> SortalError:
    return SortalError(
        f"{path} is missing or damaged ({cause}).\nCopy the model folder again, or train it anew."
    )
