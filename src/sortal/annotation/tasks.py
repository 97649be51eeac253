"""Handing out work, so that a mention gets the answers that it needs and no more."""

import json
import time
from sqlite3 import Connection, Row
from typing import Any

import msgspec

from sortal.annotation.ballots import Ballot
from sortal.annotation.store import Store

CLAIM_SECONDS = 600
_CONTEXT_CHARACTERS = 600

# The annotator's present task, else the first that has room and that they may do.
_NEXT = """
SELECT * FROM mentions AS m
WHERE round IS NOT NULL {only}
AND NOT EXISTS (
    SELECT 1 FROM answers AS a WHERE a.mention = m.id AND a.annotator = :name
    AND (a.round = m.round OR (a.standing = 'counted' AND NOT :same_annotators))
)
AND CASE round WHEN 1 THEN :first_quota ELSE :second_quota END > (
    SELECT count(*) FROM answers AS a
    WHERE a.mention = m.id AND a.round = m.round AND a.standing = 'counted'
) + (
    SELECT count(*) FROM claims AS c
    WHERE c.mention = m.id AND c.round = m.round AND c.annotator != :name AND c.expires > :now
)
ORDER BY id LIMIT 1
"""
_HELD = "AND id = (SELECT mention FROM claims WHERE annotator = :name)"


def next_task(store: Store, name: str) -> dict[str, Any]:
    """A task, or None, and the progress so far. The task is held for this annotator a while."""
    values = {
        "name": name,
        "now": (now := time.time()),
        "same_annotators": store.plan.same_annotators,
        "first_quota": store.plan.quota(1),
        "second_quota": store.plan.quota(2),
    }
    with store.transaction(write=True) as database:
        mention = (
            database.execute(_NEXT.format(only=_HELD), values).fetchone()
            or database.execute(_NEXT.format(only=""), values).fetchone()
        )
        if mention:
            claim = name, mention["id"], mention["round"], now + CLAIM_SECONDS
            database.execute("REPLACE INTO claims VALUES (?, ?, ?, ?)", claim)
        progress = database.execute(
            "SELECT count(*) AS mentions, count(outcome) AS finished, "
            "(SELECT count(*) FROM answers WHERE annotator = :name) AS answers FROM mentions",
            values,
        )
        return {**progress.fetchone(), "task": mention and _shown(database, mention)}


def _shown(database: Connection, mention: Row) -> dict[str, Any]:
    """What the page may know: not which types are checks, nor anyone's answer."""
    [record] = database.execute("SELECT content FROM records WHERE id = ?", [mention["record"]])
    text, span = json.loads(record["content"])["text"], json.loads(mention["content"])
    start, end = span["start"], span["end"]
    first, past = max(start - _CONTEXT_CHARACTERS, 0), end + _CONTEXT_CHARACTERS
    return {
        "mention": mention["id"],
        "round": mention["round"],
        "before": "…" * (first > 0) + text[first:start],
        "text": text[start:end],
        "after": text[end:past] + "…" * (past < len(text)),
        "types": (
            json.loads(mention["suggestions"])
            if mention["round"] == 1
            else msgspec.json.decode(mention["ballot"], type=Ballot).types
        ),
    }
