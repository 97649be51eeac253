"""Concurrent requests, gathered into batches for one model."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Question = TypeVar("Question")
Answer = TypeVar("Answer")

_BATCH_TOKENS = 4000
_LIKE_SIZE = 1.2


class Full(Exception):
    """As many requests are waiting as may."""


@dataclass(eq=False)
class _Job(Generic[Question, Answer]):
    question: Question
    tokens: int
    kind: Hashable
    answer: "asyncio.Future[Answer]"


class Batcher(Generic[Question, Answer]):
    """Runs one batch at a time, in a thread. What arrives meanwhile makes up the next ones.

    So a lone request never waits for company. A batch is the oldest request and those of about
    its size, since a batch is padded to its longest text.
    """

    def __init__(self, run: Callable[[Sequence[Question]], list[Answer]], max_waiting: int) -> None:
        self._run, self._max_waiting = run, max_waiting
        self._jobs: list[_Job[Question, Answer]] = []
        self._worker: asyncio.Task[None] | None = None

    @property
    def waiting(self) -> int:
        return len(self._jobs)

    async def ask(self, question: Question, *, tokens: int, kind: Hashable = None) -> Answer:
        """Only questions of one kind share a batch."""
        if self.waiting >= self._max_waiting:
            raise Full
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._jobs.append(_Job(question, tokens, kind, answer))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await asyncio.shield(answer)

    async def _work(self) -> None:
        while self._jobs:
            await self._answer(self._take_batch())

    def _take_batch(self) -> list[_Job[Question, Answer]]:
        oldest = self._jobs[0]
        low, high = oldest.tokens / _LIKE_SIZE, oldest.tokens * _LIKE_SIZE
        alike = [it for it in self._jobs if it.kind == oldest.kind and low <= it.tokens <= high]
        batch = alike[: 1 + _BATCH_TOKENS // (1 + oldest.tokens)]
        self._jobs = [it for it in self._jobs if it not in batch]
        return batch

    async def _answer(self, batch: list[_Job[Question, Answer]]) -> None:
        try:
            answers = await asyncio.to_thread(self._run, [job.question for job in batch])
        except Exception as error:
            if len(batch) == 1:
                batch[0].answer.set_exception(error)
                return
            for job in batch:  # one request's fault must not fail the others
                await self._answer([job])
        else:
            for job, answer in zip(batch, answers, strict=True):
                job.answer.set_result(answer)
