"""The steps from a data set to a model folder, in order."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import torch

from sortal.inference.folder import Manifest
from sortal.modeling.network import Network
from sortal.progress import log
from sortal.settings import Settings
from sortal.training.assembly import make_encoder
from sortal.training.checkpoints import checkpoints_for
from sortal.training.data import Dataset, mention_count
from sortal.training.export import save_model
from sortal.training.loop import Diverged, Trainer
from sortal.training.machine import Machine
from sortal.training.plans import make_plan
from sortal.training.validation import Validator


def build_model(dataset: Dataset, settings: Settings, output: Path) -> None:
    with _trained(dataset, settings, output) as (network, manifest):
        save_model(network, manifest, output)


def dev_score(dataset: Dataset, settings: Settings, work: Path) -> float:
    """The best dev score of a model that is not kept. One that diverges scores 0."""
    try:
        with _trained(dataset, settings, work) as (_, manifest):
            return float(max(check.score for check in manifest.provenance["dev_scores"]))
    except Diverged:
        return 0.0


@contextmanager
def _trained(
    dataset: Dataset, settings: Settings, output: Path
) -> Iterator[tuple[Network, Manifest]]:
    """The checkpoints last until the caller is done with the network."""
    taxonomy, gold = dataset.taxonomy, dataset.dev is not None
    provenance: dict[str, Any] = {"sortal": version("sortal"), **dataset.digests()}
    fingerprint = hashlib.sha256(msgspec.json.encode([provenance, settings])).hexdigest()
    machine = Machine(settings.training.precision)
    with checkpoints_for(output, fingerprint) as store, machine.repeatable():
        torch.manual_seed(settings.training.seed)
        network = Network(make_encoder(settings.encoder, dataset.train), taxonomy, settings.head)
        plan = make_plan(dataset, settings, network.knows_names, machine, store)
        validator = None
        if plan.dev:
            validator = Validator(
                network, plan.dev, taxonomy, settings, plan.specificity, gold=gold
            )
        history = Trainer(network, settings.training, machine, store).fit(plan.lesson, validator)

        meaning = validator.explain(history.best) if validator and history.best else _NO_DEV
        log.info(meaning)
        provenance |= {
            "trained_on": str(machine),
            "plan": plan.reason,
            "train_mentions": mention_count(plan.lesson.records),
            "dev_meaning": meaning,
            "dev_scores": history.checks,
        }
        manifest = Manifest(
            settings=settings,
            vocabulary=network.encoder.subwords.vocabulary,
            specificity=history.best.specificity if history.best else plan.specificity,
            types=taxonomy.given,
            descriptions=taxonomy.descriptions,
            provenance=provenance,
        )
        yield network, manifest


_NO_DEV = (
    "The data is too small to hold a part out, so there is no dev score and the last step is kept. "
    "Give --dev for a score."
)
