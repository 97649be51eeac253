"""Answering a pipe or a keyboard without waiting for a batch to fill."""

import sys
from collections.abc import Iterator
from queue import Empty, Queue
from threading import Condition, Thread

from sortal.files import STANDARD_STREAM, display_name, read_lines
from sortal.formats import json_records, text
from sortal.records import Row

_PAUSE_SECONDS = 0.05
_CHARACTERS_AHEAD = 500_000
_CHARACTERS_A_RECORD = 100  # what even an empty record counts as


def keyboard_rows() -> Iterator[Row]:
    """A record for each line that is typed, be it JSON or text, with no wait for a second line."""
    for number, line in read_lines(STANDARD_STREAM):
        format = json_records if json_records.recognises([line]) else text
        yield from format.read(iter([(number, line)]), display_name(STANDARD_STREAM))


def as_they_come(rows: Iterator[Row]) -> Iterator[Iterator[Row]]:
    """Runs of rows: long while input flows, and ended, their answers sent, whenever it pauses."""
    feed = _Feed(rows)
    while not feed.ended:
        yield feed.until_pause()
        sys.stdout.buffer.flush()


class _Feed:
    """Reads rows on a thread of its own, a bounded amount of text ahead."""

    def __init__(self, rows: Iterator[Row]) -> None:
        self.queue: Queue[tuple[Row, int] | Exception | None] = Queue()
        self.room, self.ahead, self.ended = Condition(), 0, False
        Thread(target=self._read, args=(rows,), daemon=True).start()

    def _read(self, rows: Iterator[Row]) -> None:
        try:
            for row in rows:
                size = len(row.record["text"]) + _CHARACTERS_A_RECORD
                with self.room:
                    self.room.wait_for(lambda: self.ahead < _CHARACTERS_AHEAD)
                    self.ahead += size
                self.queue.put((row, size))
            self.queue.put(None)
        except Exception as error:
            self.queue.put(error)

    def until_pause(self) -> Iterator[Row]:
        item = self.queue.get()
        while item is not None:
            if isinstance(item, Exception):
                raise item
            with self.room:
                self.ahead -= item[1]
                self.room.notify()
            yield item[0]
            try:
                item = self.queue.get(timeout=_PAUSE_SECONDS)
            except Empty:
                return
        self.ended = True
