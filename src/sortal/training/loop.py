"""The one training loop."""

import math
import time
from itertools import chain, islice

import msgspec
import torch
from torch import Tensor

from sortal.errors import SortalError, listing
from sortal.inference.passages import Passage, by_token_count, collate, mention_numbers, report_cuts
from sortal.modeling.network import Network
from sortal.modeling.tensors import to_tensors
from sortal.progress import log, progress_bar
from sortal.records import OUTSIDE
from sortal.settings import TrainingSettings
from sortal.training.batching import Batches
from sortal.training.checkpoints import Checkpoints
from sortal.training.data import mentions_of
from sortal.training.lessons import Lesson
from sortal.training.machine import Machine
from sortal.training.validation import DevScore, Validator

# Choi et al. 2018 have one source for entities, and one for head words and what lies outside.
_SAME_SOURCE = {"name": "link", OUTSIDE: "head"}


class Diverged(SortalError):
    """The gradient is no longer finite."""


class History(msgspec.Struct):
    step: int = 0
    checks: list[DevScore] = []

    @property
    def best(self) -> DevScore | None:
        """The highest dev score; the later one in a tie."""
        return max(reversed(self.checks), key=lambda check: check.score, default=None)


class Trainer:
    """Fits a network. Each step's batch and random numbers follow from the seed and the step's
    number alone, so a resumed run ends with the same weights as an unbroken one."""

    def __init__(
        self, network: Network, settings: TrainingSettings, machine: Machine, store: Checkpoints
    ) -> None:
        self.settings, self.machine, self.store = settings, machine, store
        self.network = network.to(machine.device)
        self.rates = settings.learning_rate, settings.head_learning_rate or settings.learning_rate
        groups = [
            {"params": [it for part in parts for it in part.parameters() if it.requires_grad]}
            for parts in ([network.encoder], [network.layers, network.head])
        ]
        kind = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam
        optimizer = kind(groups, weight_decay=settings.weight_decay, fused=True)
        self.optimizer = machine.accelerator.prepare(optimizer)
        # All that training changes: these parameters, and batch norm's running figures.
        self.weights: dict[str, Tensor] = {
            **{name: it for name, it in network.named_parameters() if it.requires_grad},
            **dict(network.layers.named_buffers("layers")),
        }
        self.best_weights: dict[str, Tensor] = {}
        self.history = History()

    def fit(self, lesson: Lesson, validator: Validator | None) -> History:
        """Train, and leave the network at its best dev score."""
        reader = self.network.encoder.reader
        passages = reader.passages(lesson.records)
        report_cuts(reader)
        batches = Batches(self._by_source(passages, lesson), self.settings)
        total, checks = batches.total, self.settings.dev_checks
        check_steps = {math.ceil(total * (check + 1) / checks) for check in range(checks)}
        epochs = total / batches.per_epoch
        log.info(f"Training for {total:,} steps ({epochs:.3g} epochs), on {self.machine}.")

        self._restore(total)
        saved = time.monotonic()
        with progress_bar("Training", "steps", total, self.history.step) as bar:
            for batch in islice(batches, self.history.step, None):
                self._step(lesson, batch, total)
                bar.update()
                if validator and self.history.step in check_steps:
                    self._check(validator)
                    bar.set_postfix_str(f"dev {self.history.checks[-1].score:.1%}", refresh=False)
                if time.monotonic() - saved >= self.settings.checkpoint_seconds:
                    self._save()
                    saved = time.monotonic()
        self.network.load_state_dict(self.best_weights, strict=False)
        self.machine.accelerator.free_memory()
        return self.history

    def _by_source(self, passages: list[Passage], lesson: Lesson) -> list[list[Passage]]:
        if not self.settings.equal_sources:
            return [passages]
        names = [str(mention.get("source")) for mention in mentions_of(lesson.records)]
        sources: dict[str, list[Passage]] = {}
        for passage in passages:
            name = names[passage.mentions[0]]
            sources.setdefault(_SAME_SOURCE.get(name, name), []).append(passage)
        log.info(
            f"Equal batches from: {listing(f'{it!r} ({len(sources[it]):,})' for it in sources)}."
        )
        return list(sources.values())

    def _step(self, lesson: Lesson, passages: list[Passage], total: int) -> None:
        step, accelerator = self.history.step, self.machine.accelerator
        torch.manual_seed(self.settings.seed * 2**31 + step)
        warmup = math.ceil(total * self.settings.warmup)
        share = (step + 1) / warmup if step < warmup else (total - step) / (total - warmup)
        if self.settings.schedule == "constant":
            share = 1
        for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * share
        self.network.train()
        # A batch drawn at random is encoded in parts of like length, which spares padding.
        encoder, device = self.network.encoder, self.machine.device
        parts = list(by_token_count(passages, self.settings.batch_tokens))
        with self.machine.autocast():
            encoded = [
                encoder(*to_tensors(collate(it, encoder.reader.pad_id), device)) for it in parts
            ]
        outputs = self.network.classify(encoded)
        accelerator.backward(lesson.loss(outputs, mention_numbers(chain(*parts))))
        if not accelerator.clip_grad_norm_(self.weights.values(), 1.0).isfinite():
            raise Diverged(
                f"training diverged at step {step + 1}. Set a lower training.learning_rate."
            )
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.history.step += 1

    def _check(self, validator: Validator) -> None:
        with self.machine.autocast():
            self.history.checks.append(validator.check(self.history.step))
        if self.history.best is self.history.checks[-1]:
            self.best_weights = {
                name: it.detach().cpu().clone() for name, it in self.weights.items()
            }

    def _save(self) -> None:
        tensors = {f"now/{name}": weight.detach() for name, weight in self.weights.items()}
        tensors |= {f"best/{name}": weight for name, weight in self.best_weights.items()}
        for number, moments in self.optimizer.state_dict()["state"].items():
            tensors |= {f"{number}/{name}": moment for name, moment in moments.items()}
        self.store.save("training", tensors, msgspec.json.encode(self.history).decode())

    def _restore(self, total: int) -> None:
        if (saved := self.store.load("training")) is None:
            return
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in saved[0].items():
            part, name = key.split("/", 1)
            parts.setdefault(part, {})[name] = tensor
        self.network.load_state_dict(parts.pop("now"), strict=False)
        self.best_weights = parts.pop("best", {})
        state = {int(number): moments for number, moments in parts.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        self.history = msgspec.json.decode(saved[1], type=History)
        log.info(f"Resuming at step {self.history.step:,} of {total:,}.")
