"""Lessons: what the loop should teach a network about each mention."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sortal.errors import listing
from sortal.inference.passages import Array
from sortal.modeling.network import Outputs
from sortal.modeling.objectives import Objective
from sortal.modeling.objectives.binary import binary_loss
from sortal.modeling.objectives.candidates import IMPOSSIBLE
from sortal.progress import log
from sortal.records import Mention
from sortal.settings import HeadSettings, ObjectiveSettings
from sortal.taxonomy import Taxonomy, with_ancestors

_LIKELIEST_CLASSES = 32


class Lesson(ABC):
    usual_epochs = 2

    @abstractmethod
    def loss(self, outputs: Outputs, mentions: Sequence[Mention]) -> Tensor:
        """The loss of a batch that holds these mentions."""


class CandidateLesson(Lesson):
    """Learn from each mention's candidate set, by the chosen objective.

    Types in `unseen` have no examples. They sit out of the softmax, which would only ever push
    them down.
    """

    def __init__(self, taxonomy: Taxonomy, settings: ObjectiveSettings, unseen: list[str]) -> None:
        self.taxonomy, self.objective = taxonomy, Objective(settings, taxonomy)
        self.sits_out = torch.zeros(taxonomy.class_count, dtype=torch.bool)
        self.sits_out[[taxonomy.class_of[name] for name in unseen]] = True
        if unseen:
            log.warning(f"Types with no examples, left as the model knows them: {listing(unseen)}.")

    def loss(self, outputs: Outputs, mentions: Sequence[Mention]) -> Tensor:
        device = outputs.logits.device
        classes = [self.taxonomy.candidate_classes(it["types"]) for it in mentions]
        logits = outputs.logits.masked_fill(self.sits_out.to(device), IMPOSSIBLE)
        loss: Tensor = self.objective.to(device)(
            Outputs(outputs.vectors, logits), marks(logits, classes)
        )
        return loss


def attach_beliefs(mentions: Iterable[Any], probabilities: Array) -> None:
    """Note on each mention its likeliest classes under a teacher: (mentions, classes)."""
    most = min(_LIKELIEST_CLASSES, probabilities.shape[1])
    classes = np.argpartition(-probabilities, most - 1, axis=1)[:, :most]
    values = np.take_along_axis(probabilities, classes, axis=1).astype(np.float64).round(4)
    for mention, *belief in zip(mentions, classes.tolist(), values.tolist(), strict=True):
        mention["beliefs"] = belief


class TaughtLesson(Lesson):
    """Learn the probabilities that `attach_beliefs` noted."""

    usual_epochs = 1  # with more, a student takes on its teacher's mistakes

    def __init__(self, settings: HeadSettings) -> None:
        self.is_tree = settings.kind == "tree"

    def loss(self, outputs: Outputs, mentions: Sequence[Any]) -> Tensor:
        logits = outputs.logits
        classes, values = zip(*(it["beliefs"] for it in mentions), strict=True)
        places = torch.tensor(classes, device=logits.device)
        targets = torch.zeros_like(logits).scatter_(1, places, logits.new_tensor(values))
        if self.is_tree:
            return nn.functional.cross_entropy(logits, targets)
        summed = nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")
        return summed / len(logits)


class SetLesson(Lesson):
    """Learn that each of a mention's types holds, ancestors included."""

    def __init__(self, taxonomy: Taxonomy, settings: HeadSettings) -> None:
        self.class_of, self.settings = taxonomy.class_of, settings
        groups = taxonomy.granularities(settings.granularities)
        self.granularities = [torch.tensor(self._classes(group)) for group in groups]

    def _classes(self, names: Iterable[str]) -> list[int]:
        return [self.class_of[name] for name in names]

    def loss(self, outputs: Outputs, mentions: Sequence[Mention]) -> Tensor:
        classes = [self._classes(with_ancestors(it["types"])) for it in mentions]
        logits, truths = outputs.logits, marks(outputs.logits, classes)
        return binary_loss(logits, truths, self.granularities, self.settings.positive_weight)


def marks(logits: Tensor, classes: list[list[int]]) -> Tensor:
    """Booleans in the shape of the logits, true at each row's classes."""
    marked = torch.zeros_like(logits, dtype=torch.bool)
    rows = [row for row, own in enumerate(classes) for _ in own]
    marked[rows, [it for own in classes for it in own]] = True
    return marked
