"""Lessons: what the loop should teach a network about each mention."""

from collections.abc import Iterable, Sequence
from typing import Protocol

import torch
from torch import Tensor

from sortal.errors import listing
from sortal.modeling.network import Outputs
from sortal.modeling.objectives import Objective
from sortal.modeling.objectives.binary import binary_loss
from sortal.modeling.objectives.candidates import IMPOSSIBLE
from sortal.progress import log
from sortal.records import Record
from sortal.settings import HeadSettings, ObjectiveSettings
from sortal.taxonomy import Taxonomy, with_ancestors
from sortal.training.data import mentions_of


class Lesson(Protocol):
    records: list[Record]

    def loss(self, outputs: Outputs, mentions: Sequence[int]) -> Tensor:
        """The loss of a batch that holds the mentions with these numbers."""


class CandidateLesson:
    """Learn from each mention's candidate set, by the chosen objective."""

    def __init__(
        self,
        records: list[Record],
        taxonomy: Taxonomy,
        settings: ObjectiveSettings,
        knows_names: bool,
    ) -> None:
        self.records, self.objective = records, Objective(settings, taxonomy)
        self.classes = [taxonomy.candidate_classes(it["types"]) for it in mentions_of(records)]
        seen = with_ancestors({name for it in mentions_of(records) for name in it["types"]})
        unseen = [name for name in taxonomy.types if knows_names and name not in seen]
        # A type with no examples sits out of the softmax, which would only ever push it down.
        self.sits_out = torch.zeros(taxonomy.class_count, dtype=torch.bool)
        self.sits_out[[taxonomy.class_of[name] for name in unseen]] = True
        if unseen:
            log.warning(f"Types with no examples, known by their names alone: {listing(unseen)}.")

    def loss(self, outputs: Outputs, mentions: Sequence[int]) -> Tensor:
        device = outputs.logits.device
        candidates = _marks(outputs.logits, [self.classes[number] for number in mentions])
        logits = outputs.logits.masked_fill(self.sits_out.to(device), IMPOSSIBLE)
        loss: Tensor = self.objective.to(device)(Outputs(outputs.vectors, logits), candidates)
        return loss


class TaughtLesson:
    """Learn a teacher's probabilities, which are (mentions, classes)."""

    def __init__(self, records: list[Record], beliefs: Tensor) -> None:
        self.records, self.beliefs = records, beliefs

    def loss(self, outputs: Outputs, mentions: Sequence[int]) -> Tensor:
        targets = self.beliefs[list(mentions)].to(outputs.logits.device)
        return torch.nn.functional.cross_entropy(outputs.logits, targets)


class SetLesson:
    """Learn that each of a mention's types holds, ancestors included."""

    def __init__(self, records: list[Record], taxonomy: Taxonomy, settings: HeadSettings) -> None:
        def classes(names: Iterable[str]) -> list[int]:
            return [taxonomy.class_of[name] for name in names]

        self.records = records
        self.classes = [classes(with_ancestors(it["types"])) for it in mentions_of(records)]
        groups = taxonomy.granularities(settings.granularities)
        self.granularities = [torch.tensor(classes(group)) for group in groups]

    def loss(self, outputs: Outputs, mentions: Sequence[int]) -> Tensor:
        truths = _marks(outputs.logits, [self.classes[number] for number in mentions])
        return binary_loss(outputs.logits, truths, self.granularities)


def _marks(logits: Tensor, classes: list[list[int]]) -> Tensor:
    """Booleans in the shape of the logits, true at each row's classes."""
    marks = torch.zeros_like(logits, dtype=torch.bool)
    rows = [row for row, own in enumerate(classes) for _ in own]
    marks[rows, [it for own in classes for it in own]] = True
    return marks
