"""Several requests' records through the model together."""

import math
from collections.abc import Hashable, Sequence
from itertools import islice

import numpy as np

from sortal.inference.passages import LENGTH_STEP, Array
from sortal.inference.typer import Typer, open_subwords
from sortal.integrations.http.schema import Answer, Question
from sortal.records import Record, Row
from sortal.taxonomy import lineage, with_ancestors

_SHORT_CHARACTERS = 500


class Predictions:
    """Answers questions whose records have been checked."""

    def __init__(self, typer: Typer) -> None:
        self._typer, self._subwords = typer, open_subwords(typer.folder, typer.manifest)

    def kind(self, question: Question) -> Hashable:
        """Questions of one kind are best answered together.

        The encoder reads together only passages of one padded length. Taking lone sentences a
        length at a time lets the other lengths gather meanwhile.
        """
        if len(question.records) != 1 or len(question.records[0]["text"]) > _SHORT_CHARACTERS:
            return question.min_confidence
        tokens = len(self._subwords.tokenizer.encode(question.records[0]["text"]))
        return question.min_confidence, math.ceil(tokens / LENGTH_STEP)

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        """The questions are of one kind."""
        rows = (
            Row(f"record {number}", record)
            for question in questions
            for number, record in enumerate(question.records, 1)
        )
        typed = self._typer.predict_rows(rows, min_confidence=questions[0].min_confidence)
        answers = []
        for question in questions:
            own = islice(typed, len(question.records))
            answers.append(Answer([self._with_leaders(*it, question.top_scores) for it in own]))
        next(typed, None)  # at its end it reports what it could not read whole
        return answers

    def _with_leaders(self, record: Record, scores: Array, count: int) -> Record:
        """Add the scores of each mention's `count` leading types, and of their ancestors."""
        if not count:
            return record
        taxonomy = self._typer.taxonomy
        for mention, row in zip(record["mentions"], scores, strict=True):
            leaders = (taxonomy.types[it] for it in np.argsort(-row[1:], kind="stable")[:count])
            for name in sorted(with_ancestors([*leaders, *mention["scores"]]), key=lineage):
                mention["scores"].setdefault(name, round(row.item(taxonomy.class_of[name]), 4))
        return record
