"""The batches of a run, which follow from the seed alone."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice

from sortal.inference.passages import Passage, by_token_count
from sortal.settings import TrainingSettings

# Unless the length is set: two epochs, or as many more as small data needs to make enough steps.
_USUAL_EPOCHS = 2
_MOST_EPOCHS = 40
_ENOUGH_STEPS = 300


class Batches:
    """Passages of like length up to a token count or, where `batch_size` is set, that many at
    random from each source. A source that runs out starts again."""

    def __init__(self, sources: Sequence[list[Passage]], settings: TrainingSettings) -> None:
        self.sources, self.settings = sources, settings
        self.per_epoch = math.ceil(sum(len(self._epoch(it, 0)) for it in sources) / len(sources))
        needed = math.ceil(_ENOUGH_STEPS / self.per_epoch)
        epochs = settings.epochs or min(max(needed, _USUAL_EPOCHS), _MOST_EPOCHS)
        self.total = settings.steps or epochs * self.per_epoch

    def __iter__(self) -> Iterator[list[Passage]]:
        draws = zip(*map(self._endless, self.sources), strict=False)
        return (list(chain(*draw)) for draw in islice(draws, self.total))

    def _endless(self, passages: list[Passage]) -> Iterator[list[Passage]]:
        batches = chain.from_iterable(self._epoch(passages, epoch) for epoch in count())
        size = self.settings.batch_size
        if size is None or len(self.sources) == 1:
            return batches
        stream = chain.from_iterable(batches)
        return (list(islice(stream, size)) for _ in count())

    def _epoch(self, passages: list[Passage], epoch: int) -> list[list[Passage]]:
        shuffler = random.Random(f"{self.settings.seed} {epoch}")
        shuffled = shuffler.sample(passages, len(passages))
        if size := self.settings.batch_size:
            parts = math.ceil(len(shuffled) / size)  # even parts, so that none is a small remainder
            return [shuffled[part::parts] for part in range(parts)]
        batches = list(by_token_count(shuffled, self.settings.batch_tokens))
        shuffler.shuffle(batches)
        return batches
