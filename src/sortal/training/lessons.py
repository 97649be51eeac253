"""Lessons: what the loop should teach a network about each mention."""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor

from sortal.errors import listing
from sortal.modeling.network import Outputs
from sortal.modeling.objectives import Objective
from sortal.modeling.objectives.candidates import IMPOSSIBLE
from sortal.progress import log
from sortal.records import Record
from sortal.settings import ObjectiveSettings
from sortal.taxonomy import Taxonomy, with_ancestors
from sortal.training.data import mentions_of


class Lesson(Protocol):
    records: list[Record]

    def loss(self, outputs: Outputs, mentions: Sequence[int]) -> Tensor:
        """The loss of a batch that holds the mentions with these numbers."""


class CandidateLesson:
    """Learn from each mention's candidate set, by the chosen objective."""

    def __init__(
        self, records: list[Record], taxonomy: Taxonomy, settings: ObjectiveSettings
    ) -> None:
        self.records, self.objective = records, Objective(settings, taxonomy)
        self.classes = [taxonomy.candidate_classes(it["types"]) for it in mentions_of(records)]
        seen = with_ancestors({name for it in mentions_of(records) for name in it["types"]})
        unseen = [name for name in taxonomy.types if name not in seen]
        # A type with no examples sits out of the softmax, which would only ever push it down.
        self.sits_out = torch.zeros(taxonomy.class_count, dtype=torch.bool)
        self.sits_out[[taxonomy.class_of[name] for name in unseen]] = True
        if unseen:
            log.warning(f"Types with no examples, known by their names alone: {listing(unseen)}.")

    def loss(self, outputs: Outputs, mentions: Sequence[int]) -> Tensor:
        device = outputs.logits.device
        rows = [row for row, number in enumerate(mentions) for _ in self.classes[number]]
        candidates = torch.zeros_like(outputs.logits, dtype=torch.bool)
        candidates[rows, [it for number in mentions for it in self.classes[number]]] = True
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
