"""Which mentions to ask about, and in what order."""

import heapq
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from sortal.annotation.plan import Plan
from sortal.inference.passages import Array
from sortal.inference.typer import Typer
from sortal.progress import progress_bar
from sortal.records import Mention, Record, Row
from sortal.taxonomy import Taxonomy, terminal_types


class Choice(NamedTuple):
    rank: float  # the lowest comes first
    record_number: int
    record: Record
    mention: Mention
    suggestions: list[str]


def choose(
    rows: Iterable[Row], typer: Typer | None, plan: Plan, sample: int | None
) -> tuple[list[Choice], Counter[str]]:
    """The first `sample` mentions in the plan's order, and counts. No others stay in memory."""
    counts = Counter(mentions_read=0, repeated_spans=0, records_without_mentions=0)
    choices, by_rank = _ranked(rows, typer, plan, counts), attrgetter("rank")
    chosen = heapq.nsmallest(sample, choices, by_rank) if sample else sorted(choices, key=by_rank)
    return chosen, counts


def _ranked(
    rows: Iterable[Row], typer: Typer | None, plan: Plan, counts: Counter[str]
) -> Iterator[Choice]:
    shuffler = random.Random(plan.seed)
    rows = map(_partial_if_unmarked, rows)
    typed = typer.predict_rows(rows) if typer else ((row.record, None) for row in rows)
    with progress_bar("Choosing", "records") as bar:
        for number, (record, scores) in enumerate(typed):
            mentions = record.get("mentions", [])
            distinct = {(it["start"], it["end"]): row for row, it in enumerate(mentions)}
            counts["mentions_read"] += len(mentions)
            counts["repeated_spans"] += len(mentions) - len(distinct)
            counts["records_without_mentions"] += not mentions
            for row in distinct.values():
                types = mentions[row]["types"] if typer else []
                if typer and scores is not None and plan.order == "uncertain":
                    is_tree = typer.manifest.settings.head.kind == "tree"
                    rank = certainty(types, scores[row], typer.taxonomy, is_tree=is_tree)
                else:
                    rank = shuffler.random()
                yield Choice(rank, number, record, mentions[row], sorted(terminal_types(types)))
            bar.update()


def _partial_if_unmarked(row: Row) -> Row:
    """A model that finds the mentions may miss some, and annotators add none."""
    return row if "mentions" in row.record else Row(row.where, row.record | {"partial": True})


def certainty(types: list[str], scores: Array, taxonomy: Taxonomy, *, is_tree: bool) -> float:
    """The probability that the model gives to its whole answer. scores: (classes,)."""
    if is_tree:
        [answer] = taxonomy.candidate_classes(types)
        children = [it for it, up in enumerate(taxonomy.parent_class) if it and up == answer]
        return float(scores[answer] - scores[children].sum())
    right = 1 - scores.astype(float)
    chosen = [taxonomy.class_of[name] for name in types]
    right[chosen] = scores[chosen]
    return float(right[1:].prod())
