"""The one training loop."""

import math
import random
import time
from collections.abc import Iterator, Sequence
from itertools import islice

import msgspec
import torch
from torch import Tensor

from sortal.errors import SortalError
from sortal.inference.passages import Passage, by_token_count, collate, mention_numbers
from sortal.modeling.network import Network
from sortal.modeling.tensors import to_tensors
from sortal.progress import log, progress_bar
from sortal.settings import TrainingSettings
from sortal.training.checkpoints import Checkpoints
from sortal.training.lessons import Lesson
from sortal.training.machine import Machine
from sortal.training.validation import DevScore, Validator

# Unless `epochs` is set: two, or as many more as small data needs to make enough steps.
_USUAL_EPOCHS = 2
_MOST_EPOCHS = 40
_ENOUGH_STEPS = 300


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
        self.rates = settings.learning_rate, settings.head_learning_rate
        groups = [
            {"params": [it for it in part.parameters() if it.requires_grad]}
            for part in (network.encoder, network.head)
        ]
        self.optimizer = machine.accelerator.prepare(torch.optim.AdamW(groups, fused=True))
        self.weights = {name: it for name, it in network.named_parameters() if it.requires_grad}
        self.best_weights: dict[str, Tensor] = {}
        self.history = History()

    def fit(self, lesson: Lesson, validator: Validator | None) -> History:
        """Train, and leave the network at its best dev score."""
        reader = self.network.encoder.reader
        passages = reader.passages(lesson.records)
        if reader.clipped:
            log.warning(
                f"Mentions too long for the encoder, read by their start: {reader.clipped}."
            )
        epoch_steps = len(self._epoch(passages, 0))
        needed = math.ceil(_ENOUGH_STEPS / epoch_steps)
        epochs = self.settings.epochs or min(max(needed, _USUAL_EPOCHS), _MOST_EPOCHS)
        total, checks = epochs * epoch_steps, self.settings.dev_checks
        check_steps = {math.ceil(total * (check + 1) / checks) for check in range(checks)}
        log.info(f"Training for {epochs} epochs of {epoch_steps:,} steps, on {self.machine}.")

        self._restore(total)
        saved = time.monotonic()
        with progress_bar("Training", "steps", total, self.history.step) as bar:
            for batch in islice(self._batches(passages, epochs), self.history.step, None):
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

    def _epoch(self, passages: Sequence[Passage], epoch: int) -> list[list[Passage]]:
        shuffler = random.Random(f"{self.settings.seed} {epoch}")
        shuffled = shuffler.sample(passages, len(passages))
        batches = list(by_token_count(shuffled, self.settings.batch_tokens))
        shuffler.shuffle(batches)
        return batches

    def _batches(self, passages: Sequence[Passage], epochs: int) -> Iterator[list[Passage]]:
        for epoch in range(epochs):
            yield from self._epoch(passages, epoch)

    def _step(self, lesson: Lesson, passages: list[Passage], total: int) -> None:
        step, accelerator = self.history.step, self.machine.accelerator
        torch.manual_seed(self.settings.seed * 2**31 + step)
        warmup = math.ceil(total * self.settings.warmup)
        share = (step + 1) / warmup if step < warmup else (total - step) / (total - warmup)
        for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * share
        self.network.train()
        batch = collate(passages, self.network.encoder.reader.pad_id)
        with self.machine.autocast():
            outputs = self.network.outputs(**to_tensors(batch, self.machine.device))
        accelerator.backward(lesson.loss(outputs, mention_numbers(passages)))
        if not accelerator.clip_grad_norm_(self.weights.values(), 1.0).isfinite():
            raise SortalError(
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
