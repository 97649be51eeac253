"""`train`: check the settings and the data, which takes moments, then hand over to PyTorch."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sortal.errors import needs_extra
from sortal.files import PathLike
from sortal.formats import Source
from sortal.formats.types_file import TypesSource
from sortal.inference.folder import check_destination
from sortal.inference.typer import Typer, load
from sortal.training.data import read_dataset
from sortal.training.presets import load_settings


def train(
    data: Source,
    output: PathLike,
    *,
    dev: Source | None = None,
    types: TypesSource | None = None,
    preset: PathLike = "default",
    objective: str | None = None,
    encoder: PathLike | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    format: str | None = None,
) -> Typer:
    """Train a model on records with candidate types, write it to `output`, and return it loaded.

    dev: gold records that pick the best checkpoint; without them, part of `data` is held out.
    types: a types file or a list of types; without it, the types of `data`.
    settings: single values over the preset's, such as {"training.epochs": 3}.
    An interrupted run resumes when it is called again with the same data and settings.
    """
    shortcuts: dict[str, Any] = {
        "encoder.name": encoder and os.fspath(encoder),
        "training.seed": seed,
    }
    overrides = {key: value for key, value in shortcuts.items() if value is not None}
    if objective:
        overrides |= {"objective.name": objective, "teacher.use": "never"}
        if not objective.startswith("clsc"):  # or a preset's CLSC term would stay
            overrides["objective.clsc_weight"] = None
    chosen = load_settings(preset, overrides | dict(settings or {}))
    destination = Path(output).resolve()
    check_destination(destination)
    dataset = read_dataset(data, dev, types, format, chosen)
    with needs_extra("train", "training"):
        from sortal.training.pipeline import build_model
    build_model(dataset, chosen, destination)
    return load(destination)
