"""The steps from models and gold data to the page."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sortal.errors import SortalError, needs_extra
from sortal.evaluation.report.cases import Sample, cases_of
from sortal.evaluation.report.mistakes import Mistakes
from sortal.evaluation.scoring import evaluate
from sortal.files import PathLike, check_inputs, display_name, open_output
from sortal.formats import Source, named_files, read, write
from sortal.inference.typer import Typer, load
from sortal.progress import log, progress_bar
from sortal.records import Record


def report(
    model: Typer | PathLike,
    data: Source,
    output: PathLike,
    *,
    compare: Typer | PathLike | None = None,
    points: int = 1500,
    format: str | None = None,
) -> None:
    """Write a page that works offline, about a model or about two side by side.

    points: how many mentions, drawn at random, the map shows; 0 for no map.
    """
    with needs_extra("report", "the report"):
        from sortal.evaluation.report import page, projection
    if points < 0:
        raise SortalError(f"the map cannot have {points} points. Give a count, or 0 for no map.")
    check_inputs(files := named_files(data), output)
    given = [model] if compare is None else [model, compare]
    typers = [it if isinstance(it, Typer) else load(it) for it in given]

    with open_output(output) as stream, TemporaryDirectory() as scratch:
        # The data is read several times, which a pipe or a generator does not allow.
        gold, notes = Path(scratch, "gold.jsonl"), Counter[str]()
        count = write(_marked(read(data, format=format), notes), gold)
        typed = [Path(scratch, f"{at}.jsonl") for at in range(len(typers))]
        scores = [_score(typer, gold, count, it) for typer, it in zip(typers, typed, strict=True)]

        mistakes, sample = [Mistakes() for _ in typers], Sample(points)
        right: Counter[tuple[bool, ...]] = Counter()
        for cases in zip(*(cases_of(read(gold), read(it)) for it in typed), strict=True):
            for case, gathered in zip(cases, mistakes, strict=True):
                gathered.add(case)
            sample.add(cases)
            right[tuple(case.is_right for case in cases)] += 1

        log.info("Laying out the page.")
        sides = [
            page.Side(
                name=name,
                scores=scores[at],
                mistakes=mistakes[at],
                provenance=typer.manifest.provenance,
                mapped=(mapped := [cases[at] for cases in sample.chosen]),
                places=projection.project(typer.vectors(case.record for case in mapped)),
            )
            for at, (typer, name) in enumerate(zip(typers, _names(given), strict=True))
        ]
        names = [Path(display_name(it)).name for it in files]
        stream.write(page.render(sides, names, right, notes).encode())


def _marked(records: Iterable[Record], notes: Counter[str]) -> Iterator[Record]:
    for record in records:
        if "mentions" in record:
            yield {
                "id": str(record["id"]) if "id" in record else None,
                "text": record["text"],
                "mentions": record["mentions"],
                "partial": record.get("partial", False),
            }
        else:
            notes['Records with no "mentions", not scored'] += 1


def _score(typer: Typer, gold: Path, count: int, predictions: Path) -> dict[str, Any]:
    """Scores from predictions that are saved, so that the model reads the data only once."""
    bar = progress_bar("Predicting", "records", count)
    bar.iterable = typer.predict(gold)
    write(bar, predictions)
    sizes, known = typer.manifest.settings.head.granularities, typer.taxonomy
    scores = evaluate(predictions, gold, types=known.given if sizes else None, granularities=sizes)
    unknown = [name for name in scores["per_type"] if name not in known]
    return scores | {"unknown_types": unknown}


def _names(models: list[Typer | PathLike]) -> list[str]:
    """As little of each path as tells the models apart, since a report gets passed around."""
    paths = [Path(it.folder if isinstance(it, Typer) else it).absolute().parts for it in models]
    for length in range(1, max(map(len, paths)) + 1):
        if len(set(names := [os.path.join(*it[-length:]) for it in paths])) == len(names):
            return names
    return [f"{parts[-1]} ({number})" for number, parts in enumerate(paths, 1)]
