"""`clean`: training data written back with each candidate set resolved by a model."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from sortal.errors import SortalError
from sortal.files import PathLike, check_inputs
from sortal.formats import Source, named_files, read_rows, write
from sortal.inference.passages import Array
from sortal.inference.typer import Typer, load
from sortal.records import GOLD, OUTSIDE, Record, Row
from sortal.taxonomy import terminal_types, with_ancestors

_CONTEXT_CHARACTERS = 60


def clean(
    model: Typer | PathLike,
    data: Source,
    output: PathLike,
    *,
    doubtful: int = 20,
    format: str | None = None,
) -> dict[str, Any]:
    """Write every record back with one path for each labelled mention.

    A mention keeps its old types as `candidates`, and gets a `doubt`: the model's probability that
    the type it ends with is wrong. Returns counts, and the `doubtful` mentions with the most doubt.
    """
    check_inputs(named_files(data), output)
    typer = model if isinstance(model, Typer) else load(model)
    if typer.manifest.settings.head.kind != "tree":
        raise SortalError("for the sigmoid head all listed types hold, so none is to resolve.")
    cleaner = _Cleaner(typer, doubtful)
    records = write(cleaner.cleaned(read_rows(data, format=format)), output, format="json")
    ranked = [facts for *_, facts in sorted(cleaner.doubtful, reverse=True)]
    counts = {name: cleaner.counts[name] for name in ("mentions", "resolved", "unlabelled")}
    return {"records": records, **counts, "doubtful": ranked}


class _Cleaner:
    def __init__(self, typer: Typer, most: int) -> None:
        self.typer, self.taxonomy, self.most = typer, typer.taxonomy, most
        self.counts: Counter[str] = Counter()
        self.doubtful: list[tuple[float, int, dict[str, Any]]] = []

    def cleaned(self, rows: Iterable[Row]) -> Iterator[Record]:
        places: list[Row] = []

        def checked() -> Iterator[Row]:
            for row in rows:
                for mention in row.record.get("mentions", ()):
                    for name in set(mention.get("types", ())) - self.taxonomy.class_of.keys():
                        raise SortalError(f"{row.where}: {self.taxonomy.unknown(name)}")
                places.append(row)
                yield Row(row.where, {"mentions": []} | row.record)

        for chunk in self.typer.chunks(checked()):
            taken, places[:] = places[: len(chunk.records)], places[len(chunk.records) :]
            verdicts = self._verdicts(chunk.records, chunk.rows)
            for row in taken:
                mentions = [
                    self._resolved(row, it, *next(verdicts))
                    for it in row.record.get("mentions", ())
                ]
                yield row.record | {"mentions": mentions} if mentions else row.record

    def _verdicts(self, records: list[Record], logits: Array) -> Iterator[tuple[Any, ...]]:
        """For each mention: the best path that it allows, the best of all, and the scores."""
        allowed = np.ones(logits.shape, dtype=bool)
        for row, mention in enumerate(it for record in records for it in record["mentions"]):
            if mention.get("source") != OUTSIDE:  # a name that a list lacks may have any type
                names = with_ancestors(mention.get("types", ()))
                allowed[row] = False
                allowed[row, [self.taxonomy.class_of[name] for name in names] or 0] = True
        decode, specificity = self.typer.decoder.decode, self.typer.manifest.specificity
        within, _ = decode(np.where(allowed, logits, -np.inf), specificity)
        best, scores = decode(logits, specificity)
        scores[:, 0] = self.typer.decoder.probabilities(logits)[0][:, 0]
        return zip(within, best, scores, strict=True)

    def _resolved(
        self, row: Row, mention: Any, path: list[str], best: list[str], scores: Array
    ) -> Any:
        if "types" not in mention:
            self.counts["unlabelled"] += 1
            return mention
        given = terminal_types(mention["types"])
        if mention.get("source") == GOLD:
            path = sorted(with_ancestors(given))
        self.counts.update(mentions=1, resolved=terminal_types(path) != given)
        doubt = round(1 - float(scores[self.taxonomy.class_of[path[-1]] if path else 0]), 4)
        text, start, end = row.record["text"], mention["start"], mention["end"]
        facts = {
            "where": row.where,
            "doubt": doubt,
            "before": text[max(start - _CONTEXT_CHARACTERS, 0) : start],
            "text": text[start:end],
            "after": text[end : end + _CONTEXT_CHARACTERS],
            "types": path,
            "predicted": best,
        }
        heapq.heappush(self.doubtful, (doubt, -self.counts["mentions"], facts))
        if len(self.doubtful) > self.most:
            heapq.heappop(self.doubtful)
        return mention | {"types": path, "candidates": mention["types"], "doubt": doubt}
