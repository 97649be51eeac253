"""What a labelling run made, so that its user can spot a bad map or a thin type."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from sortal.labeling.type_map import TypeMap
from sortal.records import OUTSIDE, Record
from sortal.taxonomy import lineage, terminal_types, with_ancestors

_NAMES_SHOWN = 5
COUNTS = (
    "records_read",
    "records",
    "entities",
    "entities_without_types",
    "names",
    "names_refused",
    "names_in_any_case",
    "definitions",
    "unknown_links",
    "types_replaced",
    "thinned_by_pruning",
    "dropped_by_pruning",
    "over_the_cap",
)


class Summary:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.sources: Counter[str] = Counter()
        self._names: Counter[tuple[str, tuple[str, ...]]] = Counter()

    def watch(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            self.counts["records"] += 1
            for mention in record["mentions"]:
                self.sources[str(mention["source"])] += 1
                if mention["source"] != OUTSIDE:
                    name = record["text"][mention["start"] : mention["end"]]
                    self._names[name, tuple(mention["types"])] += 1
            yield record

    @property
    def labelled(self) -> int:
        return self.sources.total() - self.sources[OUTSIDE]

    def figures(self, types: Iterable[str], type_map: TypeMap) -> dict[str, Any]:
        names: defaultdict[str, Counter[str]] = defaultdict(Counter)
        clean = 0
        for (name, candidates), count in self._names.items():
            terminals = terminal_types(candidates)
            clean += count * (len(terminals) <= 1)
            for terminal in terminals:
                names[terminal][name] += count
        return {
            "mentions": self.sources.total(),
            "by_source": dict(self.sources.most_common()),
            "clean_share": clean / self.labelled,
            **{name: self.counts[name] for name in COUNTS},
            "types_without_examples": sorted(set(types) - with_ancestors(names), key=lineage),
            "unmapped_types": dict(type_map.unmapped.most_common()),
            "types_left_out": dict(type_map.left_out.most_common()),
            "types_fallen_back": {
                target: {"to": ancestor, "entities": count}
                for (target, ancestor), count in type_map.fell_back.most_common()
            },
            "per_type": {
                name: {
                    "mentions": names[name].total(),
                    "names": dict(names[name].most_common(_NAMES_SHOWN)),
                }
                for name in sorted(names, key=lineage)
            },
        }
