"""`evaluate`: a model, or its saved predictions, against gold data."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee, zip_longest
from typing import Any

from sortal.errors import SortalError, excerpt, listing
from sortal.evaluation.breakdown import Breakdown
from sortal.evaluation.calibration import Calibration
from sortal.evaluation.finding import score_finding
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
    min_confidence: float = 0,
    find: bool = False,
    format: str | None = None,
) -> dict[str, Any]:
    """Score a model, a model folder, or predictions (a file or records) against gold data.

    Returns mentions, strict_accuracy, macro_f1, micro_f1 (0 to 1), and more. A gold type that the
    model lacks counts against it, and is named under unknown_types. `granularities` splits the
    ordered `types` into groups of these sizes and the rest; a model's own are the default.
    With `find`, the model reads the bare texts, and the scores are those of the mentions it finds.
    """
    if isinstance(model, str | os.PathLike) and (os.path.isdir(model) or not os.path.exists(model)):
        model = load(model)
    rows = read_rows(data, format=format)
    if (find or min_confidence) and not isinstance(model, Typer):
        raise SortalError("finding and a least confidence take a model, not its predictions.")
    if find and isinstance(model, Typer):
        return score_finding(model, rows, min_confidence)
    taxonomy = model.taxonomy if isinstance(model, Typer) else None
    ordered = read_taxonomy(types) if types is not None else taxonomy
    if granularities and ordered is None:
        raise SortalError("granularities go by the order of a types file. Give it to --types.")
    triples: Iterable[tuple[Record, Record, Array | None]]
    if isinstance(model, Typer):
        granularities = granularities or model.manifest.settings.head.granularities
        rows, again = tee(row for row in rows if "mentions" in row.record)
        typed_rows = model.predict_rows(again, min_confidence=min_confidence)
        triples = ((row.record, *it) for it, row in zip(typed_rows, rows, strict=True))
    else:
        triples = _align(rows, read_rows(model))

    scorer, calibration, unlabelled, unanswered = Scorer(), Calibration(), 0, 0
    breakdown = Breakdown(ordered.granularities(granularities) if ordered else [])
    gold_types: Counter[str] = Counter()
    with progress_bar("Scoring", "mentions") as bar:
        for gold, typed, scores in triples:
            given = typed.get("mentions", ())
            answers = {(it["start"], it["end"]): it for it in given if "types" in it}
            compared = []
            for row, mention in enumerate(gold.get("mentions", ())):
                if "types" not in mention:
                    unlabelled += 1
                    continue
                span = mention["start"], mention["end"]
                unanswered += span not in answers
                gold_types.update(terminal_types(mention["types"]))
                answer = answers.get(span, mention | {"types": [], "scores": {}})
                compared.append((mention["types"], answer["types"]))
                calibration.add(*compared[-1], answer.get("scores", {}))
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
    return scorer.scores() | breakdown.scores() | {"calibration": calibration.scores()} | counts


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
