"""`train`: check the settings and the data, which takes moments, then hand over to PyTorch."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sortal.errors import SortalError, listing, needs_extra
from sortal.files import PathLike
from sortal.formats import Source
from sortal.formats.types_file import TypesSource
from sortal.inference.folder import Manifest, check_destination, locate, read_manifest
from sortal.inference.typer import Typer, load
from sortal.settings import Settings
from sortal.taxonomy import Taxonomy
from sortal.training.data import Dataset, read_dataset
from sortal.training.presets import load_settings


def train(
    data: Source | None,
    output: PathLike,
    *,
    dev: Source | None = None,
    types: TypesSource | None = None,
    gold: Source = (),
    start: PathLike | None = None,
    preset: PathLike | None = None,
    objective: str | None = None,
    encoder: PathLike | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    format: str | None = None,
) -> Typer:
    """Train a model on records with candidate types, write it to `output`, and return it loaded.

    data: None for a model from the names of `types` alone.
    dev: gold records that pick the best checkpoint; without them, part of `data` is held out.
    types: a types file or a list of types; without it, the types of `data`.
    gold: more training records, whose types are right, and count for more.
    start: a model to go on from, with its settings and types.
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
    has_data = data is not None or bool(gold)
    origin = None if start is None else locate(start)
    if origin and (preset or encoder or not has_data):
        raise SortalError("going on from a model takes new data, and no preset or encoder.")
    saved = origin and read_manifest(origin)
    base = saved.settings if saved else preset or ("default" if has_data else "names")
    chosen = load_settings(base, overrides | dict(settings or {}))
    destination = Path(output).resolve()
    check_destination(destination)
    known = Taxonomy(saved.types, saved.descriptions) if saved else None
    dataset = read_dataset(data, dev, types, format, chosen, gold, known)
    if saved and known:
        _check_going_on(saved, known, dataset, chosen)
    with needs_extra("train", "training"):
        from sortal.training.pipeline import build_model, training_job
    build_model(training_job(dataset, chosen, origin), destination)
    return load(destination)


def _check_going_on(saved: Manifest, known: Taxonomy, dataset: Dataset, chosen: Settings) -> None:
    before = saved.settings
    if (chosen.encoder.kind, chosen.head.kind) != (before.encoder.kind, before.head.kind):
        raise SortalError("going on from a model keeps its kind of encoder and of head.")
    new = sorted(name for name in dataset.seen if name not in known)
    kept = [name for name in known.leaves if name in dataset.taxonomy]
    if new and 2 * sum(name in dataset.seen for name in kept) < len(kept):
        raise SortalError(
            f"the data has new types ({listing(new)}) but no example of most of the model's own, "
            "so the new ones would take over.\nGive some of its earlier training data too."
        )
