"""Saving an answer, and moving its mention on when a round is complete."""

import json
from random import Random
from sqlite3 import Connection, Row
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from sortal.annotation.ballots import Ballot, make_ballot
from sortal.annotation.store import Store
from sortal.errors import SortalError, excerpt

MAX_PROPOSED_TYPES = 100


class Answer(Struct, forbid_unknown_fields=True):
    """Send {"mention": 1, "round": 1, "types": ["person"]}."""

    mention: Annotated[int, Meta(ge=1, lt=2**62)]
    round: Literal[1, 2]
    types: list[str]
    error: bool = False
    correction: bool = False  # of this annotator's own answer in round one


def save_answer(store: Store, name: str, answer: Answer) -> str:
    """Save it, and return its standing. Sending the same answer again changes nothing.

    counted: it is one of the mention's answers. late: others completed the round first.
    failed: it failed a check, and the task goes to another annotator.
    """
    key = answer.mention, answer.round, name
    content = json.dumps(sorted(set(answer.types))), answer.error
    with store.transaction(write=True) as database:
        mention = database.execute("SELECT * FROM mentions WHERE id = ?", key[:1]).fetchone()
        own = "SELECT * FROM answers WHERE mention = ? AND annotator = ?"
        earlier = {it["round"]: it for it in database.execute(own, [answer.mention, name])}
        standing = _standing(store, mention, answer, earlier.get(1))
        if before := earlier.get(answer.round):
            if (before["types"], before["error"]) == content:
                return str(before["standing"])
            if not (answer.correction and answer.round == 1):
                raise SortalError("you had answered that task already, and that answer stands.")
            if mention["round"] != 1 and not store.plan.solo:
                raise SortalError("that mention's first round is over, so your answer stands.")
            standing = before["standing"]
        row = *key, *content, standing
        database.execute("REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?)", row)
        database.execute(
            "DELETE FROM claims WHERE mention = ? AND round = ? AND annotator = ?", key
        )
        if standing != "late":
            _advance(store, database, answer.mention, answer.round)
    return standing


def _standing(store: Store, mention: Row | None, answer: Answer, proposal: Row | None) -> str:
    if mention is None or (answer.round == 2 and not mention["ballot"]):
        raise SortalError(f"mention {answer.mention} has no round {answer.round} to answer.")
    is_open = mention["round"] == answer.round
    if answer.round == 1:
        if len(answer.types) > MAX_PROPOSED_TYPES:
            raise SortalError(f"an answer may have {MAX_PROPOSED_TYPES} types.")
        for name in answer.types:
            if name not in store.taxonomy:
                raise SortalError(f"the type {excerpt(name)} is not in the list of types.")
        return "counted" if is_open else "late"
    ballot = msgspec.json.decode(mention["ballot"], type=Ballot)
    if proposal and proposal["standing"] == "counted" and not store.plan.same_annotators:
        raise SortalError("you proposed types for this mention, so others judge them.")
    if answer.error or not set(answer.types) <= set(ballot.types):
        raise SortalError("in round two, choose only among the types that are shown.")
    return "late" if not is_open else "counted" if ballot.passes(answer.types) else "failed"


def _advance(store: Store, database: Connection, mention: int, round: int) -> None:
    plan = store.plan
    query = "SELECT * FROM answers WHERE mention = ? AND round = ? AND standing = ?"
    counted = database.execute(query, [mention, round, "counted"]).fetchall()
    failed = database.execute(query, [mention, round, "failed"]).fetchall()
    proposals = [json.loads(it["types"]) for it in counted if not it["error"]]
    # When most judges fail, it is the checks that are wrong.
    if 2 * len(failed) > plan.judges and len(failed) > 1:
        outcome = "checks_disputed"
    elif len(counted) < plan.quota(round):
        return
    elif 2 * len(proposals) < len(counted):
        outcome = "marked_as_errors"
    elif round == 2 or plan.solo:
        outcome = "answered"
    elif not any(proposals):
        outcome = "left_with_no_type"
    else:
        shuffler = Random(f"{plan.seed} {mention}")
        ballot = make_ballot(proposals, store.taxonomy, store.related, plan.negatives, shuffler)
        values = msgspec.json.encode(ballot).decode(), mention
        database.execute("UPDATE mentions SET round = 2, ballot = ? WHERE id = ?", values)
        return
    database.execute(
        "UPDATE mentions SET round = NULL, outcome = ? WHERE id = ?", [outcome, mention]
    )
