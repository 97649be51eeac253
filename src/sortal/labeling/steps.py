"""The steps of labelling that need no more than one document, and so can run anywhere."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from typing import Any

from sortal.inference.typer import Typer, load
from sortal.labeling.capitals import CapitalsReader
from sortal.labeling.head_words import add_head_words
from sortal.labeling.kb import KnowledgeBase
from sortal.labeling.labels import Labelled
from sortal.labeling.matching import Matcher
from sortal.labeling.parses import Parser
from sortal.labeling.pruning import Pruner
from sortal.labeling.type_map import TypeMap
from sortal.records import Record


@dataclass(kw_only=True)
class Steps:
    """Matching, head words and pruning."""

    base: KnowledgeBase
    mapping: TypeMap
    all_types: Set[str]
    nouns: Parser | None
    coarse_model: Typer | None
    prune_siblings: bool
    prune_min_count: int

    def run(
        self,
        records: Iterable[Record],
        counts: Counter[str],
        capitals: CapitalsReader | None = None,
    ) -> Iterator[Labelled]:
        stream, pruner = Matcher(self.base, counts, capitals).label(records), Pruner(counts)
        if self.nouns:
            stream = add_head_words(stream, self.nouns, self.mapping)
        if self.coarse_model:
            stream = pruner.coarse(stream, self.coarse_model, self.all_types)
        if self.prune_siblings:
            stream = pruner.siblings(stream)
        if self.prune_min_count > 1:
            stream = pruner.rare(stream, self.prune_min_count)
        return stream

    def __getstate__(self) -> dict[str, Any]:
        """A worker gets the names of the parser and the model, and loads its own."""
        parser = self.nouns and Parser(self.nouns.pipeline)
        folder = self.coarse_model and self.coarse_model.folder.resolve()
        return vars(self) | {"nouns": parser, "coarse_model": folder}

    def __setstate__(self, state: dict[str, Any]) -> None:
        folder = state["coarse_model"]
        vars(self).update(state, coarse_model=folder and load(folder, threads=1))
