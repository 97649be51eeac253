"""Several requests' records through the model together."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from sortal.inference.passages import Array
from sortal.inference.typer import Typer
from sortal.integrations.http.schema import Answer, Question
from sortal.records import Record, Row
from sortal.taxonomy import Taxonomy, lineage, with_ancestors


def answer_together(typer: Typer, questions: Sequence[Question]) -> list[Answer]:
    """The questions' records have been checked."""
    rows = (
        Row(f"record {number}", record)
        for question in questions
        for number, record in enumerate(question.records, 1)
    )
    typed = typer.predict_rows(rows)
    answers = []
    for question in questions:
        own = islice(typed, len(question.records))
        records = [_with_leaders(*it, question.top_scores, typer.taxonomy) for it in own]
        answers.append(Answer(records))
    next(typed, None)  # at its end it reports what it could not read whole
    return answers


def _with_leaders(record: Record, scores: Array, count: int, taxonomy: Taxonomy) -> Record:
    """Add the scores of each mention's `count` leading types, and of their ancestors."""
    if count:
        for mention, row in zip(record["mentions"], scores, strict=True):
            leaders = (taxonomy.types[it] for it in np.argsort(-row[1:], kind="stable")[:count])
            for name in sorted(with_ancestors([*leaders, *mention["scores"]]), key=lineage):
                mention["scores"].setdefault(name, round(row.item(taxonomy.class_of[name]), 4))
    return record
