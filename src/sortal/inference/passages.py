"""Passages, which are what an encoder reads in one pass, and batches of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from sortal.progress import log
from sortal.records import Record, Span

Array = NDArray[Any]
Batch = dict[str, Array]
Mapper = Callable[..., Iterator[Any]]  # `map`, or a thread pool's

LENGTH_STEP = 4


class Passage(NamedTuple):
    """Token ids, and each mention's token span here and its number among all mentions."""

    ids: list[int]
    spans: list[Span]
    mentions: list[int]
    shapes: Sequence[int] = ()  # of each token, for an encoder that reads them
    letters: Sequence[int] = ()  # of its one mention, for an encoder that reads them


class Reader(Protocol):
    """Cuts records into one encoder's passages. Mentions are numbered through all the records."""

    pad_id: int
    cuts: Counter[str]  # how many mentions so far were not read whole, by what was left out

    def passages(self, records: Sequence[Record]) -> list[Passage]: ...


def collate(passages: Sequence[Passage], pad_id: int, *, padded: bool = False) -> Batch:
    """ids, mask and shapes: (passages, tokens). spans: (mentions, 3) of passage, start and end.

    padded: to the length that `by_padded_length` goes by, not just to the longest passage.
    """
    lengths = np.array([len(passage.ids) for passage in passages])
    mask = np.arange(_padded(lengths.max()) if padded else lengths.max()) < lengths[:, None]
    spans = [(row, *span) for row, passage in enumerate(passages) for span in passage.spans]
    batch = {
        "ids": by_token((passage.ids for passage in passages), mask, pad_id),
        "mask": mask.astype(np.int64),
        "spans": np.array(spans, dtype=np.int64).reshape(-1, 3),
    }
    if passages[0].shapes:
        batch["shapes"] = by_token((passage.shapes for passage in passages), mask, 0)
    if passages[0].letters:
        batch["letters"] = np.array([passage.letters for passage in passages], dtype=np.int64)
    return batch


def by_token(rows: Iterable[Sequence[int]], mask: Array, filler: int) -> Array:
    values = np.full(mask.shape, filler, dtype=np.int64)
    values[mask] = list(chain.from_iterable(rows))
    return values


def _padded(length: int) -> int:
    return length + -length % LENGTH_STEP


def report_cuts(reader: Reader, place: str = "") -> None:
    for cut in list(reader.cuts):  # a server's threads share the counts
        if mentions := reader.cuts.pop(cut, 0):
            log.warning(f"{place}{cut}: {mentions:,}.")


def mention_numbers(passages: Iterable[Passage]) -> list[int]:
    return [number for passage in passages for number in passage.mentions]


def by_padded_length(passages: Iterable[Passage], tokens: int) -> Iterator[list[Passage]]:
    """Batches within `tokens`, in which a passage's padding depends on its own length alone.

    Masked padding still changes the last bit of a sum, which rounding to int8 would magnify.
    """
    ordered = sorted(passages, key=lambda passage: len(passage.ids))
    for length, group in groupby(ordered, lambda passage: _padded(len(passage.ids))):
        alike, size = list(group), max(tokens // length, 1)
        yield from (alike[first : first + size] for first in range(0, len(alike), size))


def run_in_batches(
    run: Callable[[Batch], Array],
    passages: Sequence[Passage],
    pad_id: int,
    tokens: int = 1024,
    mapper: Mapper = map,
) -> Array:
    """The row that `run` gives for each mention, in the mentions' own order."""
    batches = list(by_padded_length(passages, tokens))
    rows = np.concatenate(list(mapper(run, (collate(it, pad_id, padded=True) for it in batches))))
    return rows[np.argsort([number for batch in batches for number in mention_numbers(batch)])]
