"""From a store's answers to gold records, with counts and agreement."""

import json
from collections import Counter, defaultdict
from sqlite3 import Row
from typing import Any

import msgspec

from sortal.annotation.agreement import agreement
from sortal.annotation.ballots import Ballot
from sortal.annotation.plan import Plan
from sortal.annotation.store import Store
from sortal.errors import SortalError
from sortal.files import PathLike, check_inputs
from sortal.formats import write
from sortal.progress import log
from sortal.records import GOLD, Mention, Record
from sortal.taxonomy import lineage, with_ancestors

_FATES = (
    "in_round_one",
    "in_round_two",
    "marked_as_errors",
    "checks_disputed",
    "left_with_no_type",
    "kept",
)


def status(store: PathLike) -> dict[str, Any]:
    """Where every mention stands, the judges' agreement, and each annotator's answers."""
    return _collect(Store(store))[1]


def export(store: PathLike, output: PathLike) -> dict[str, Any]:
    """Write the finished mentions as records, and return what `status` does."""
    check_inputs([store], output)
    records, summary = _collect(Store(store))
    if not records:
        raise SortalError(
            f"{store} has no finished mention to export.\n"
            "`sortal annotate status` shows where they stand."
        )
    if summary["order"] == "uncertain":
        log.warning("These are a model's least certain mentions: train on them, but do not test.")
    write(records, output)
    return summary


def _collect(store: Store) -> tuple[list[Record], dict[str, Any]]:
    plan = store.plan
    with store.transaction() as database:
        records = database.execute("SELECT * FROM records ORDER BY id").fetchall()
        mentions = database.execute("SELECT * FROM mentions").fetchall()
        answers = database.execute("SELECT * FROM answers ORDER BY annotator").fetchall()

    final: dict[int, list[list[str]]] = defaultdict(list)
    annotators: dict[str, Counter[str]] = defaultdict(lambda: Counter(counted=0, late=0, failed=0))
    for answer in answers:
        annotators[answer["annotator"]][answer["standing"]] += 1
        if answer["standing"] == "counted" and answer["round"] == (1 if plan.solo else 2):
            final[answer["mention"]].append(json.loads(answer["types"]))

    fates, yeses, accepted = dict.fromkeys(_FATES, 0), [], 0
    kept: dict[int, list[Mention]] = defaultdict(list)
    for mention in mentions:
        fate = mention["outcome"] or _FATES[mention["round"] - 1]
        if fate == "answered":
            types, decisions = _decide(plan, mention, final[mention["id"]])
            yeses += decisions
            accepted += types == with_ancestors(json.loads(mention["suggestions"]))
            gold = {"types": sorted(types, key=lineage), "source": GOLD}
            kept[mention["record"]].append(json.loads(mention["content"]) | gold)
            fate = "kept"
        fates[fate] += 1

    method = {"rounds": 1 if plan.solo else 2, "order": plan.order, "suggested": plan.suggested}
    if plan.solo:
        figures: dict[str, Any] = {"suggestions_accepted": accepted} if plan.suggested else {}
    else:
        method |= {"agree": plan.agree, "judges": plan.judges}
        method |= {"same_annotators": plan.same_annotators}
        figures = {"decisions": len(yeses)} | agreement(yeses, plan.judges)
    summary = {**method, "mentions": len(mentions), **fates, **figures}
    return (
        [_record(it, kept[it["id"]], method) for it in records if it["id"] in kept],
        summary | {"annotators": {name: dict(it) for name, it in annotators.items()}},
    )


def _decide(plan: Plan, mention: Row, answers: list[list[str]]) -> tuple[set[str], list[int]]:
    """The types, and the yeses for each decision. Checks are unanimous by force, so are none."""
    if plan.solo:
        return with_ancestors(answers[0]), []
    ballot = msgspec.json.decode(mention["ballot"], type=Ballot)
    votes = ballot.votes(answers)
    return (
        with_ancestors(name for name, count in votes.items() if count >= plan.agree),
        [count for name, count in votes.items() if name not in (ballot.positive, ballot.negative)],
    )


def _record(stored: Row, mentions: list[Mention], method: dict[str, Any]) -> Record:
    fields = {"mentions": sorted(mentions, key=lambda it: (it["start"], it["end"]))}
    partial = {"partial": True} if len(mentions) < stored["spans"] else {}
    record: Record = json.loads(stored["content"]) | fields | partial | {"annotation": method}
    return record
