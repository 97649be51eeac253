"""Passages, which are what an encoder reads in one pass, and batches of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from sortal.progress import log
from sortal.records import Record, Span

Array = NDArray[Any]
Batch = dict[str, Array]


class Passage(NamedTuple):
    """Token ids, and each mention's token span here and its number among all mentions."""

    ids: list[int]
    spans: list[Span]
    mentions: list[int]
    letters: Sequence[int] = ()  # of its one mention, for an encoder that reads them


class Reader(Protocol):
    """Cuts records into one encoder's passages. Mentions are numbered through all the records."""

    pad_id: int
    cuts: Counter[str]  # how many mentions so far were not read whole, by what was left out

    def passages(self, records: Sequence[Record]) -> list[Passage]: ...


def collate(passages: Sequence[Passage], pad_id: int) -> Batch:
    """ids and mask: (passages, tokens). spans: (mentions, 3) of passage, start and end."""
    lengths = np.array([len(passage.ids) for passage in passages])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, pad_id, dtype=np.int64)
    ids[mask] = [token for passage in passages for token in passage.ids]
    spans = [(row, *span) for row, passage in enumerate(passages) for span in passage.spans]
    batch = {"ids": ids, "mask": mask.astype(np.int64), "spans": np.array(spans, dtype=np.int64)}
    if passages[0].letters:
        batch["letters"] = np.array([passage.letters for passage in passages], dtype=np.int64)
    return batch


def report_cuts(reader: Reader) -> None:
    for cut, mentions in (+reader.cuts).items():
        log.warning(f"{cut}: {mentions:,}.")
    reader.cuts.clear()


def mention_numbers(passages: Iterable[Passage]) -> list[int]:
    return [number for passage in passages for number in passage.mentions]


def by_token_count(passages: Iterable[Passage], tokens: int) -> Iterator[list[Passage]]:
    """Batches of passages of like length, each within `tokens` once padded."""
    batch: list[Passage] = []
    for passage in sorted(passages, key=lambda passage: len(passage.ids)):
        if batch and (len(batch) + 1) * len(passage.ids) > tokens:
            yield batch
            batch = []
        batch.append(passage)
    if batch:
        yield batch


def run_in_batches(
    run: Callable[[Batch], Array], passages: Sequence[Passage], pad_id: int, tokens: int = 1024
) -> Array:
    """The row that `run` gives for each mention, in the mentions' own order."""
    batches = list(by_token_count(passages, tokens))
    rows = np.concatenate([run(collate(batch, pad_id)) for batch in batches])
    return rows[np.argsort([number for batch in batches for number in mention_numbers(batch)])]
