"""The steps from a data set to a model folder, in order."""

import hashlib
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import torch

from sortal.inference.folder import Manifest
from sortal.modeling.encoders import make_encoder
from sortal.modeling.network import Network
from sortal.progress import log
from sortal.settings import Settings
from sortal.training.checkpoints import checkpoints_for
from sortal.training.data import Dataset, digest, mention_count
from sortal.training.export import save_model
from sortal.training.loop import Trainer
from sortal.training.machine import Machine
from sortal.training.plans import make_plan
from sortal.training.validation import Validator


def build_model(dataset: Dataset, settings: Settings, output: Path) -> None:
    taxonomy, gold = dataset.taxonomy, dataset.dev is not None
    provenance: dict[str, Any] = {
        "sortal": version("sortal"),
        "train_sha256": digest(dataset.train),
        "dev_sha256": dataset.dev and digest(dataset.dev),
    }
    run = msgspec.json.encode([provenance, settings, taxonomy.types, taxonomy.descriptions])
    machine = Machine(settings.training.precision)
    with checkpoints_for(output, hashlib.sha256(run).hexdigest()) as store, machine.repeatable():
        torch.manual_seed(settings.training.seed)
        network = Network(make_encoder(settings.encoder), taxonomy)
        plan = make_plan(dataset, settings, machine, store)
        validator = None
        if plan.dev:
            validator = Validator(network, plan.dev, taxonomy, plan.specificity, gold=gold)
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
            types=taxonomy.types,
            descriptions=taxonomy.descriptions,
            provenance=provenance,
        )
        save_model(network, manifest, output)


_NO_DEV = (
    "The data is too small to hold a part out, so there is no dev score and the last step is kept. "
    "Give --dev for a score."
)
