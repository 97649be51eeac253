"""The steps from a data set to a model folder, in order."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import torch

from sortal.inference.folder import Manifest
from sortal.modeling.network import Network
from sortal.progress import log
from sortal.records import Record
from sortal.settings import Settings
from sortal.training import assembly
from sortal.training.checkpoints import Checkpoints, checkpoints_for
from sortal.training.corpus import Corpus
from sortal.training.data import Dataset
from sortal.training.export import save_model
from sortal.training.lessons import CandidateLesson, TaughtLesson
from sortal.training.loop import Diverged, History, Trainer
from sortal.training.machine import Machine
from sortal.training.plans import TAUGHT_SPECIFICITY, Plan, make_plan
from sortal.training.validation import Validator

_NAMES_ONLY = "No training data: a masked language model chooses among the types' names."
_NO_DEV = "With no dev data and too little to hold out, there is no score. Give --dev for one."


class Job(NamedTuple):
    """What to train, and on what."""

    dataset: Dataset
    settings: Settings
    prepare: Callable[[Machine, Checkpoints], tuple[Network, Plan]]
    origin: str | None = None  # the hash of the model that it starts or learns from


def training_job(dataset: Dataset, settings: Settings, start: Path | None = None) -> Job:
    def from_names(*_: object) -> tuple[Network, Plan]:
        log.info(_NAMES_ONLY)
        lesson, dev = TaughtLesson(settings.head), dataset.dev or []
        plan = Plan(lesson, Corpus(), dev, TAUGHT_SPECIFICITY, _NAMES_ONLY)
        return assembly.from_names(dataset.taxonomy, settings), plan

    def from_scratch(machine: Machine, store: Checkpoints) -> tuple[Network, Plan]:
        encoder = assembly.make_encoder(settings.encoder, dataset.train)
        network = Network(encoder, dataset.taxonomy, settings.head)
        plan = make_plan(dataset, settings, network.knows_names, machine, store)
        if isinstance(plan.lesson, CandidateLesson) and plan.lesson.sits_out.any():
            assembly.level_head(network, plan.train)
        return network, plan

    def going_on(path: Path, machine: Machine, store: Checkpoints) -> tuple[Network, Plan]:
        network = assembly.continued(path, dataset.taxonomy, settings)
        return network, make_plan(dataset, settings, True, machine, store)

    if start:
        return Job(dataset, settings, partial(going_on, start), assembly.weights_digest(start))
    return Job(dataset, settings, from_scratch if dataset.train.records else from_names)


def build_model(job: Job, output: Path) -> None:
    machine = Machine(job.settings.training.precision)
    with _trained(job, machine, output) as (network, manifest, sample):
        if machine.is_main:
            save_model(network, manifest, sample, output)
        machine.accelerator.wait_for_everyone()


def dev_score(dataset: Dataset, settings: Settings, work: Path) -> float:
    """The best dev score of a model that is not kept. One that diverges scores 0."""
    machine = Machine(settings.training.precision)
    try:
        with _trained(training_job(dataset, settings), machine, work) as (_, manifest, _):
            return float(max(check.score for check in manifest.provenance["dev_scores"]))
    except Diverged:
        return 0.0


@contextmanager
def _trained(
    job: Job, machine: Machine, output: Path
) -> Iterator[tuple[Network, Manifest, list[Record]]]:
    """The network, its manifest, and records to check its export on.

    The checkpoints last until the caller is done with them.
    """
    dataset, settings, taxonomy = job.dataset, job.settings, job.dataset.taxonomy
    provenance: dict[str, Any] = {"sortal": version("sortal"), **dataset.digests()}
    provenance["origin_sha256"] = job.origin
    fingerprint = hashlib.sha256(msgspec.json.encode([provenance, settings])).hexdigest()
    with checkpoints_for(output, fingerprint, machine.is_main) as store, machine.repeatable():
        torch.manual_seed(settings.training.seed)
        network, plan = job.prepare(machine, store)
        validator = None
        if plan.dev:
            validator = Validator(
                network,
                plan.dev,
                taxonomy,
                settings,
                plan.specificity,
                gold=dataset.dev is not None,
                taught=isinstance(plan.lesson, TaughtLesson),
            )
        if plan.train.records:
            trainer = Trainer(network, settings.training, machine, store)
            history = trainer.fit(plan.lesson, plan.train, validator)
        else:
            history = History(checks=[validator.check(0)] if validator else [])
        if history.best:
            network.head.calibrate(*history.best.calibration)

        meaning = validator.explain(history.best) if validator and history.best else _NO_DEV
        log.info(meaning)
        provenance |= {
            "trained_on": str(machine),
            "plan": plan.reason,
            "train_mentions": plan.train.mentions,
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
        yield network, manifest, plan.dev or next(plan.train.shards(""))
