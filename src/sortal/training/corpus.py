"""Records kept in a temporary file, so that training takes the same memory for any amount."""

import hashlib
import random
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from sortal.records import Record

_BLOCK_CHARACTERS = 20_000
SHARD_CHARACTERS = 6_000_000  # about 90,000 mentions of marked sentences


class _Block(NamedTuple):
    start: int
    size: int


class Corpus:
    """Can be read many times: in order, or in shards of blocks drawn from all over it."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._blocks: list[_Block] = []
        self._waiting: list[Record] = []
        self._characters = self._waiting_characters = self.records = self.mentions = 0
        self._sha = hashlib.sha256()
        self.extend(records)

    def extend(self, records: Iterable[Record]) -> None:
        for record in records:
            self.records += 1
            self.mentions += len(record["mentions"])
            self._waiting.append(record)
            self._waiting_characters += len(record["text"]) + 1
            if self._waiting_characters >= _BLOCK_CHARACTERS:
                self._write()

    def __iter__(self) -> Iterator[Record]:
        self._write()
        return (record for block in self._blocks.copy() for record in self._read(block))

    def digest(self) -> str:
        self._write()
        return self._sha.hexdigest()

    @property
    def shard_count(self) -> int:
        self._write()
        return min(1 + self._characters // SHARD_CHARACTERS, len(self._blocks)) or 1

    def shards(self, seed: str) -> Iterator[list[Record]]:
        """All the records, in parts of even size that fit in memory."""
        count = self.shard_count
        shuffled = random.Random(seed).sample(self._blocks, len(self._blocks))
        for part in range(count):
            yield [it for block in sorted(shuffled[part::count]) for it in self._read(block)]

    def _write(self) -> None:
        if self._waiting:
            content = msgspec.json.encode(self._waiting, order="sorted")
            self._blocks.append(_Block(self._file.seek(0, 2), self._file.write(content)))
            self._sha.update(content)
            self._characters += self._waiting_characters
            self._waiting, self._waiting_characters = [], 0

    def _read(self, block: _Block) -> list[Record]:
        self._file.seek(block.start)
        records: list[Record] = msgspec.json.decode(self._file.read(block.size))
        return records
