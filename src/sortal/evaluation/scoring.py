"""`evaluate`: a model, or its saved predictions, against gold data."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import tee, zip_longest
from typing import Any

from sortal.errors import SortalError, excerpt, listing
from sortal.evaluation.metrics import Scorer
from sortal.formats import Source, read_rows
from sortal.inference.typer import Typer, load
from sortal.progress import log, progress_bar
from sortal.records import Record, Row, spans_of
from sortal.taxonomy import terminal_types


def evaluate(model: Typer | Source, data: Source, *, format: str | None = None) -> dict[str, Any]:
    """Score a model, a model folder, or predictions (a file or records) against gold data.

    Returns mentions, strict_accuracy, macro_f1, micro_f1 (0 to 1), and more. A gold type that the
    model lacks counts against it, and is named under unknown_types.
    """
    if isinstance(model, str | os.PathLike) and (os.path.isdir(model) or not os.path.exists(model)):
        model = load(model)
    rows = read_rows(data, format=format)
    pairs: Iterable[tuple[Record, Record]]
    if isinstance(model, Typer):
        rows, again = tee(rows)
        predictions = model.predict_rows(again)
        pairs = ((row.record, typed) for typed, row in zip(predictions, rows, strict=True))
    else:
        pairs = _align(rows, read_rows(model))

    scorer, unlabelled, unanswered = Scorer(), 0, 0
    gold_types: Counter[str] = Counter()
    with progress_bar("Scoring", "mentions") as bar:
        for gold, typed in pairs:
            answers = {
                (it["start"], it["end"]): it["types"]
                for it in typed.get("mentions", ())
                if "types" in it
            }
            compared = []
            for span, mention in zip(spans_of(gold), gold.get("mentions", ()), strict=True):
                if "types" not in mention:
                    unlabelled += 1
                    continue
                unanswered += span not in answers
                gold_types.update(terminal_types(mention["types"]))
                compared.append((mention["types"], answers.get(span, [])))
            scorer.add(compared)
            bar.update(len(compared))
    if not scorer.mentions:
        raise SortalError('the data has no mention with "types", so there is nothing to score.')

    unknown = {}
    if isinstance(model, Typer):
        unknown = {name: n for name, n in gold_types.most_common() if name not in model.taxonomy}
    if unknown:
        log.warning(f"Gold types that the model lacks, counted as misses: {listing(unknown)}.")
    if unlabelled:
        log.warning(f'Mentions with no "types", not scored: {unlabelled:,}.')
    if unanswered:
        log.warning(f"Mentions with no prediction, scored as given no type: {unanswered:,}.")
    counts = {"unknown_types": unknown, "unlabelled": unlabelled, "unanswered": unanswered}
    return scorer.scores() | counts


def _align(gold: Iterable[Row], predictions: Iterable[Row]) -> Iterator[tuple[Record, Record]]:
    advice = "\nPredictions must have the gold data's records, in the same order."
    for expected, given in zip_longest(gold, predictions):
        if given is None:
            raise SortalError(f"{expected.where}: the predictions end before this.{advice}")
        if expected is None:
            raise SortalError(f"{given.where}: the gold data ends before this.{advice}")
        if given.record["text"] != expected.record["text"]:
            raise SortalError(
                f"{given.where}: the text {excerpt(given.record['text'])} "
                f"is not that of {expected.where}.{advice}"
            )
        yield expected.record, given.record
