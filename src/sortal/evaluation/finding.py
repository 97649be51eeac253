"""How well a model finds mentions in text where none are marked."""

from collections import Counter
from collections.abc import Iterable
from itertools import tee
from typing import Any

from sortal.errors import SortalError
from sortal.evaluation.metrics import counted_scores
from sortal.inference.typer import Typer
from sortal.progress import log, progress_bar
from sortal.records import Row
from sortal.taxonomy import with_ancestors


def score_finding(typer: Typer, rows: Iterable[Row], min_confidence: float) -> dict[str, Any]:
    """A find is right if its span is exactly that of a gold mention with a type."""
    if not typer.finds_mentions:
        raise SortalError("this model cannot find mentions, so there is no finding to score.")
    rows, again = tee(rows)
    texts = (Row(row.where, {"text": row.record["text"]}) for row in again)
    counts: Counter[str] = Counter()
    with progress_bar("Finding", "records") as bar:
        for row, (typed, _) in zip(
            rows, typer.predict_rows(texts, min_confidence=min_confidence), strict=True
        ):
            if row.record.get("partial") or "mentions" not in row.record:
                counts["partial"] += 1
                continue
            gold = {
                (it["start"], it["end"]): with_ancestors(it.get("types", ()))
                for it in row.record["mentions"]
                if it.get("types") != []
            }
            found = {(it["start"], it["end"]): set(it["types"]) for it in typed["mentions"]}
            counts.update(
                records=1,
                gold=len(gold),
                found=len(found),
                spans=len(gold.keys() & found.keys()),
                typed=sum(gold.get(span) == types for span, types in found.items()),
            )
            if not gold:
                counts.update(empty=1, false=len(found))
            bar.update()
    if not counts["records"]:
        raise SortalError("finding is scored on fully marked records, and these are all partial.")
    if counts["partial"]:
        log.warning(f"Records that are not fully marked, not scored: {counts['partial']:,}.")
    return {
        "spans": counted_scores(counts["spans"], counts["found"], counts["gold"]),
        "spans_and_types": counted_scores(counts["typed"], counts["found"], counts["gold"]),
        "records_without_mentions": counts["empty"],
        "finds_in_them": counts["false"],
        "partial_records": counts["partial"],
    }
