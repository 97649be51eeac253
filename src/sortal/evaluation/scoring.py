"""`evaluate`: a model, or its saved predictions, against gold data."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee, zip_longest
from typing import Any

from sortal.errors import SortalError, excerpt, listing
from sortal.evaluation.breakdown import Breakdown
from sortal.evaluation.metrics import Scorer
from sortal.formats import Source, read_rows
from sortal.formats.types_file import TypesSource, read_taxonomy
from sortal.inference.passages import Array
from sortal.inference.typer import Typer, load
from sortal.progress import log, progress_bar
from sortal.records import Record, Row
from sortal.taxonomy import terminal_types


def evaluate(
    model: Typer | Source,
    data: Source,
    *,
    types: TypesSource | None = None,
    granularities: Sequence[int] = (),
    format: str | None = None,
) -> dict[str, Any]:
    """Score a model, a model folder, or predictions (a file or records) against gold data.

    Returns mentions, strict_accuracy, macro_f1, micro_f1 (0 to 1), and more. A gold type that the
    model lacks counts against it, and is named under unknown_types. `granularities` splits the
    ordered `types` into groups of these sizes and the rest; a model's own are the default.
    """
    if isinstance(model, str | os.PathLike) and (os.path.isdir(model) or not os.path.exists(model)):
        model = load(model)
    rows = read_rows(data, format=format)
    taxonomy = model.taxonomy if isinstance(model, Typer) else None
    ordered = read_taxonomy(types) if types is not None else taxonomy
    if granularities and ordered is None:
        raise SortalError("granularities go by the order of a types file. Give it to --types.")
    triples: Iterable[tuple[Record, Record, Array | None]]
    if isinstance(model, Typer):
        granularities = granularities or model.manifest.settings.head.granularities
        rows, again = tee(rows)
        triples = (
            (row.record, *it) for it, row in zip(model.predict_rows(again), rows, strict=True)
        )
    else:
        triples = _align(rows, read_rows(model))

    scorer, unlabelled, unanswered = Scorer(), 0, 0
    breakdown = Breakdown(ordered.granularities(granularities) if ordered else [])
    gold_types: Counter[str] = Counter()
    with progress_bar("Scoring", "mentions") as bar:
        for gold, typed, scores in triples:
            given = typed.get("mentions", ())
            answers = {(it["start"], it["end"]): it["types"] for it in given if "types" in it}
            compared = []
            for row, mention in enumerate(gold.get("mentions", ())):
                if "types" not in mention:
                    unlabelled += 1
                    continue
                span = mention["start"], mention["end"]
                unanswered += span not in answers
                gold_types.update(terminal_types(mention["types"]))
                compared.append((mention["types"], answers.get(span, [])))
                breakdown.add(*compared[-1])
                if taxonomy and scores is not None:
                    breakdown.add_ranking(mention["types"], scores[row], taxonomy)
            scorer.add(compared)
            bar.update(len(compared))
    if not scorer.mentions:
        raise SortalError('the data has no mention with "types", so there is nothing to score.')

    unknown = {it: n for it, n in gold_types.most_common() if taxonomy and it not in taxonomy}
    if unknown:
        log.warning(f"Gold types that the model lacks, counted as misses: {listing(unknown)}.")
    if unlabelled:
        log.warning(f'Mentions with no "types", not scored: {unlabelled:,}.')
    if unanswered:
        log.warning(f"Mentions with no prediction, scored as given no type: {unanswered:,}.")
    counts = {"unknown_types": unknown, "unlabelled": unlabelled, "unanswered": unanswered}
    return scorer.scores() | breakdown.scores() | counts


def _align(
    gold: Iterable[Row], predictions: Iterable[Row]
) -> Iterator[tuple[Record, Record, None]]:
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
        yield expected.record, given.record, None
