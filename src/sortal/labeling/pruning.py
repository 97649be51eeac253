"""The three rules of Gillick et al. 2014 for thinning candidate sets."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from itertools import groupby, tee

from sortal.errors import SortalError, listing
from sortal.inference.typer import Typer
from sortal.labeling.labels import Label, Labelled, document_of
from sortal.records import Record
from sortal.taxonomy import lineage, terminal_types, with_ancestors


class Pruner:
    """Each rule changes only distant labels. A mention left with no candidate is dropped."""

    def __init__(self, counts: Counter[str]) -> None:
        self.counts = counts

    def siblings(self, stream: Iterable[Labelled]) -> Iterator[Labelled]:
        """Replace candidates that share a parent by that parent."""
        for record, labels in stream:
            yield record, self._keep(labels, [_without_siblings(it.types) for it in labels])

    def coarse(
        self, stream: Iterable[Labelled], model: Typer, types: Set[str]
    ) -> Iterator[Labelled]:
        """Drop candidates whose top-level type a model knows and does not choose."""
        tops = {lineage(name)[0] for name in model.taxonomy.types}
        if types and not tops & with_ancestors(types):
            raise SortalError(f"the coarse model's types ({listing(sorted(tops))}) are not yours.")
        stream, again = tee(stream)
        questions = (_question(record, labels) for record, labels in again)
        for (record, labels), typed in zip(stream, model.predict(questions), strict=True):
            answers = iter(typed["mentions"])
            allowed = []
            for label in labels:
                chosen = next(answers)["types"][:1] if label.types else []
                refused = tops.difference(chosen) if chosen else set()
                allowed.append({name for name in label.types if lineage(name)[0] not in refused})
            yield record, self._keep(labels, allowed)

    def rare(self, stream: Iterable[Labelled], minimum: int) -> Iterator[Labelled]:
        """Drop the types that a document has fewer than `minimum` times."""
        for _, group in groupby(stream, lambda labelled: document_of(labelled[0])):
            document = list(group)
            seen = Counter(
                name for _, labels in document for it in labels for name in with_ancestors(it.types)
            )
            frequent = {name for name, count in seen.items() if count >= minimum}
            for record, labels in document:
                allowed = [with_ancestors(label.types) & frequent for label in labels]
                yield record, self._keep(labels, allowed)

    def _keep(self, labels: list[Label], allowed: Iterable[Set[str]]) -> list[Label]:
        kept = []
        for label, types in zip(labels, allowed, strict=True):
            if label.source == "gold" or terminal_types(types) == terminal_types(label.types):
                kept.append(label)
            elif types:
                self.counts["thinned_by_pruning"] += 1
                kept.append(label._replace(types=frozenset(types)))
            else:
                self.counts["dropped_by_pruning"] += 1
        return kept


def _without_siblings(types: Set[str]) -> set[str]:
    closed = with_ancestors(types)
    children = Counter(lineage(name)[-2] for name in closed if len(lineage(name)) > 1)
    return {name for name in closed if all(children[it] == 1 for it in lineage(name)[:-1])}


def _question(record: Record, labels: list[Label]) -> Record:
    return {
        "text": record["text"],
        "mentions": [{"start": it.start, "end": it.end} for it in labels if it.types],
    }
