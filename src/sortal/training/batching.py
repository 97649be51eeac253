"""The batches of a run, which follow from the seed alone."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice

from sortal.records import Record
from sortal.settings import TrainingSettings
from sortal.training.corpus import Corpus
from sortal.training.examples import Example

# Unless the length is set: the usual epochs, or as many as small data needs for enough steps.
_MOST_EPOCHS = 40
_ENOUGH_STEPS = 300

Prepare = Callable[[list[Record]], list[Example]]


def by_token_count(examples: Iterable[Example], tokens: int) -> Iterator[list[Example]]:
    """Batches of examples of like length, each within `tokens` once padded."""
    batch: list[Example] = []
    for example in sorted(examples, key=lambda example: len(example.passage.ids)):
        if batch and (len(batch) + 1) * len(example.passage.ids) > tokens:
            yield batch
            batch = []
        batch.append(example)
    if batch:
        yield batch


class Batches:
    """Examples of like length up to a token count or, where `batch_size` is set, that many at
    random from each source. A source that runs out starts again."""

    def __init__(
        self,
        sources: Sequence[Corpus],
        prepare: Prepare,
        settings: TrainingSettings,
        usual_epochs: int = 2,
    ) -> None:
        self.settings = settings
        self.sources = [_Source(corpus, prepare, settings) for corpus in sources]
        self.per_epoch = math.ceil(sum(it.per_epoch for it in self.sources) / len(sources))
        needed = math.ceil(_ENOUGH_STEPS / self.per_epoch)
        epochs = settings.epochs or min(max(needed, usual_epochs), _MOST_EPOCHS)
        self.total = settings.steps or epochs * self.per_epoch

    def __iter__(self) -> Iterator[list[Example]]:
        draws = zip(*map(self._endless, self.sources), strict=False)
        return (list(chain(*draw)) for draw in islice(draws, self.total))

    def _endless(self, source: "_Source") -> Iterator[list[Example]]:
        batches = chain.from_iterable(map(source.epoch, count()))
        size = self.settings.batch_size
        if size is None or len(self.sources) == 1:
            return batches
        stream = chain.from_iterable(batches)
        return (list(islice(stream, size)) for _ in count())


class _Source:
    """One shard is in memory at a time. The first stands for all in the length of an epoch."""

    def __init__(self, corpus: Corpus, prepare: Prepare, settings: TrainingSettings) -> None:
        self.corpus, self.prepare, self.settings = corpus, prepare, settings
        records = next(corpus.shards(f"{settings.seed} 0"))
        self.examples = prepare(records)
        batches = self._batches(random.Random(0))
        self.per_epoch = math.ceil(len(batches) * corpus.records / len(records))

    def epoch(self, number: int) -> Iterator[list[Example]]:
        shuffler = random.Random(seed := f"{self.settings.seed} {number}")
        if self.corpus.shard_count == 1:
            yield from self._batches(shuffler)
            return
        for part, records in enumerate(self.corpus.shards(seed)):
            if number or part:
                self.examples = []  # so that two shards are never held at once
                self.examples = self.prepare(records)
            yield from self._batches(shuffler)

    def _batches(self, shuffler: random.Random) -> list[list[Example]]:
        shuffled = shuffler.sample(self.examples, len(self.examples))
        if size := self.settings.batch_size:
            parts = math.ceil(len(shuffled) / size)  # even parts, so that none is a small remainder
            return [shuffled[part::parts] for part in range(parts)]
        batches = list(by_token_count(shuffled, self.settings.batch_tokens))
        shuffler.shuffle(batches)
        return batches
