"""`inspect`: what a data file holds (Table 2 of Chen et al. 2019), and what is wrong with it."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from typing import Any

from sortal.errors import SortalError
from sortal.formats import Source, read_rows
from sortal.formats.types_file import TypesSource, read_taxonomy
from sortal.records import Record, Row, spans_of
from sortal.taxonomy import Taxonomy, lineage, terminal_types, with_ancestors

MOST_PROBLEMS_LISTED = 1000


def inspect(
    data: Source, *, types: TypesSource | None = None, format: str | None = None
) -> dict[str, Any]:
    """Count records, mentions and types, and list problems by line. Shares run from 0 to 1."""
    listed = read_taxonomy(types) if types is not None else None
    checker = _Checker(listed)
    label_sets: Counter[frozenset[str]] = Counter()
    problems: list[dict[str, str]] = []
    records = mentions = problem_count = 0
    for row in read_rows(data, format=format):
        for problem in checker.problems(row):
            problem_count += 1
            if problem_count <= MOST_PROBLEMS_LISTED:
                problems.append({"where": row.where, "problem": problem})
        if not isinstance(row.content, SortalError):
            records += 1
            for mention in row.content.get("mentions", ()):
                mentions += 1
                if "types" in mention:
                    label_sets[frozenset(terminal_types(mention["types"]))] += 1

    used = {name for names in label_sets for name in names}
    taxonomy = Taxonomy(used.union(listed.types if listed else ()))
    per_type = dict.fromkeys(taxonomy.types, 0)
    for names, count in label_sets.items():
        for name in with_ancestors(names):
            per_type[name] += count
    sets, labelled = label_sets.items(), label_sets.total()
    whole = max(labelled, 1)
    return {
        "records": records,
        "mentions": mentions,
        "unlabelled_mentions": mentions - labelled,
        "mentions_of_no_type": label_sets[frozenset()],
        "types": len(taxonomy.types),
        "max_depth": max((len(lineage(name)) for name in taxonomy.types), default=0),
        "clean_share": sum(n for names, n in sets if len(names) <= 1) / whole,
        "mean_terminal_types": sum(n * len(names) for names, n in sets) / whole,
        "leaf_share": sum(n for names, n in sets if names and names <= taxonomy.leaves) / whole,
        "per_type": per_type,
        "problem_count": problem_count,
        "problems": problems,
    }


class _Checker:
    def __init__(self, listed: Taxonomy | None) -> None:
        self.listed = listed
        self.explain = cache(lambda name: str(listed and listed.unknown(name)))
        self.first_places: dict[bytes, str] = {}
        self.spellings: dict[str, str] = {}

    def problems(self, row: Row) -> Iterator[str]:
        if isinstance(row.content, SortalError):
            yield str(row.content).replace("\n", " ")
            return
        spans = spans_of(row.content)
        for (start, end), count in Counter(spans).items():
            if count > 1:
                yield f"duplicate mention: {start}..{end} is marked {count} times."
        key = blake2b(repr((row.content["text"], sorted(spans))).encode(), digest_size=12).digest()
        if key in self.first_places:
            yield f"duplicate record: the same text and mentions as {self.first_places[key]}."
        self.first_places.setdefault(key, row.where)
        yield from self._type_problems(row.content)

    def _type_problems(self, record: Record) -> Iterator[str]:
        for name in {n: 0 for it in record.get("mentions", ()) for n in it.get("types", ())}:
            if self.listed is not None:
                if name not in self.listed:
                    yield self.explain(name)
            elif (first := self.spellings.setdefault(name.casefold(), name)) != name:
                yield f'the type "{name}" is spelled "{first}" further up.'
