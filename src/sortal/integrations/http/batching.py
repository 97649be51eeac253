"""Concurrent requests, gathered into batches for one model."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Question = TypeVar("Question")
Answer = TypeVar("Answer")

_BATCH_CHARACTERS = 20_000


class Full(Exception):
    """As many requests are waiting as may."""


@dataclass
class _Job(Generic[Question, Answer]):
    question: Question
    characters: int
    kind: Hashable
    answer: "asyncio.Future[Answer]"


class Batcher(Generic[Question, Answer]):
    """Runs batches in threads. What arrives while they are busy makes up the next ones.

    So a lone request never waits for company. A batch is the oldest request and those of its kind.
    """

    def __init__(
        self, run: Callable[[Sequence[Question]], list[Answer]], max_waiting: int, workers: int
    ) -> None:
        self._run, self._max_waiting, self._max_workers = run, max_waiting, workers
        self._jobs: list[_Job[Question, Answer]] = []
        self._workers: list[asyncio.Task[None]] = []

    @property
    def waiting(self) -> int:
        return len(self._jobs)

    async def ask(self, question: Question, *, characters: int, kind: Hashable = None) -> Answer:
        if self.waiting >= self._max_waiting:
            raise Full
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._jobs.append(_Job(question, characters, kind, answer))
        self._workers = [it for it in self._workers if not it.done()]
        if len(self._workers) < self._max_workers:
            self._workers.append(asyncio.create_task(self._work()))
        return await asyncio.shield(answer)

    async def _work(self) -> None:
        while self._jobs:
            await self._answer(self._take_batch())

    def _take_batch(self) -> list[_Job[Question, Answer]]:
        batch, rest, room = self._jobs[:1], [], _BATCH_CHARACTERS - self._jobs[0].characters
        for job in self._jobs[1:]:
            if job.kind == batch[0].kind and job.characters <= room:
                batch.append(job)
                room -= job.characters
            else:
                rest.append(job)
        self._jobs = rest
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
