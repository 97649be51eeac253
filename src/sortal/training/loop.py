"""The one training loop."""

import math
import time
from functools import partial
from itertools import islice

import msgspec
import torch
from torch import Tensor

from sortal.errors import SortalError
from sortal.inference.passages import by_token, collate, report_cuts
from sortal.modeling.network import Network
from sortal.modeling.objectives.tags import UNKNOWN, tag_loss
from sortal.modeling.tensors import to_tensors
from sortal.progress import log, progress_bar
from sortal.settings import TrainingSettings
from sortal.training.batching import Batches, by_token_count
from sortal.training.checkpoints import Checkpoints
from sortal.training.corpus import Corpus
from sortal.training.data import by_source
from sortal.training.examples import Example, make_examples
from sortal.training.lessons import Lesson
from sortal.training.machine import Machine
from sortal.training.validation import DevScore, Validator

_TAG_WEIGHT = 2.0  # of a token's loss in finding mentions, beside a mention's in typing them


class Diverged(SortalError):
    """The gradient is no longer finite."""


class History(msgspec.Struct):
    step: int = 0
    checks: list[DevScore] = []
    summed_loss: float = 0  # since the last check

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
        tagger = [network.tagger] if network.tagger else []
        groups = [
            {"params": [it for part in parts for it in part.parameters() if it.requires_grad]}
            for parts in ([network.encoder], [network.layers, network.head, *tagger])
        ]
        # Each process encodes its own share of a batch, and all of them classify the whole.
        self.by_share = [it for part in (network.encoder, *tagger) for it in part.parameters()]
        self.by_share = [it for it in self.by_share if it.requires_grad]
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

    def fit(self, lesson: Lesson, corpus: Corpus, validator: Validator | None) -> History:
        """Train, and leave the network at its best dev score."""
        reader = self.network.encoder.reader
        prepare = partial(make_examples, reader, tagged=self.network.tagger is not None)
        sources = by_source(corpus) if self.settings.equal_sources else [corpus]
        usual_epochs = max(lesson.usual_epochs, self.network.encoder.least_epochs)
        batches = Batches(sources, prepare, self.settings, usual_epochs)
        report_cuts(reader)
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
        report_cuts(reader, "Later shards and epochs. ")
        self.network.load_state_dict(self.best_weights, strict=False)
        self.machine.accelerator.free_memory()
        return self.history

    def _step(self, lesson: Lesson, batch: list[Example], total: int) -> None:
        step, accelerator = self.history.step, self.machine.accelerator
        torch.manual_seed(self.settings.seed * 2**31 + step)
        warmup = math.ceil(total * self.settings.warmup)
        share = (step + 1) / warmup if step < warmup else (total - step) / (total - warmup)
        if self.settings.schedule == "constant":
            share = 1
        for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * share
        self.network.train()
        accelerator.backward(loss := self._loss(lesson, batch))
        self.machine.sum_gradients(self.by_share)
        if not accelerator.clip_grad_norm_(self.weights.values(), 1.0).isfinite():
            raise Diverged(
                f"training diverged at step {step + 1}. Set a lower training.learning_rate."
            )
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.history.step += 1
        self.history.summed_loss += loss.item()

    def _loss(self, lesson: Lesson, batch: list[Example]) -> Tensor:
        machine, network = self.machine, self.network
        # A batch drawn at random is encoded in parts of like length, which spares padding.
        shares = [
            list(by_token_count(batch[rank :: machine.processes], self.settings.batch_tokens))
            for rank in range(machine.processes)
        ]
        encoded = [torch.zeros(0, network.encoder.width, device=machine.device)]
        loss = torch.zeros((), device=machine.device, requires_grad=True)
        tokens = sum(len(example.passage.ids) for example in batch)
        for part in shares[machine.rank]:
            arrays = collate([example.passage for example in part], network.encoder.reader.pad_id)
            with machine.autocast():
                vectors, tag_logits = network.encode(*to_tensors(arrays, machine.device))
            encoded.append(vectors.float())
            if tag_logits is not None:
                tags = by_token((example.tags for example in part), arrays["mask"] > 0, UNKNOWN)
                summed = tag_loss(tag_logits, torch.from_numpy(tags).to(machine.device))
                loss = loss + _TAG_WEIGHT * summed / tokens
        mentions = [[m for part in own for it in part for m in it.mentions] for own in shares]
        if not any(mentions):
            return loss
        outputs = network.classify([machine.joined(torch.cat(encoded), list(map(len, mentions)))])
        return loss + lesson.loss(outputs, [mention for own in mentions for mention in own])

    def _check(self, validator: Validator) -> None:
        history = self.history
        steps = history.step - (history.checks[-1].step if history.checks else 0)
        with self.machine.autocast():
            history.checks.append(validator.check(history.step, history.summed_loss / steps))
        history.summed_loss = 0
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
