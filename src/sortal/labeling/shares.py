"""Sharing a corpus among workers so that no document is split."""

from collections.abc import Iterable, Iterator
from itertools import dropwhile, takewhile

from sortal.labeling.labels import document_of
from sortal.records import Record


def whole_documents(
    previous: Record | None, block: Iterable[Record], following: Iterable[Record]
) -> Iterator[Record]:
    """The documents that start in a block, each to its end among the records that follow.

    previous: the record before the block. Over all blocks, each record comes exactly once.
    """
    begun = document_of(previous) if previous else object()
    own = list(dropwhile(lambda record: document_of(record) == begun, block))
    yield from own
    if own:
        last = document_of(own[-1])
        yield from takewhile(lambda record: document_of(record) == last, following)
