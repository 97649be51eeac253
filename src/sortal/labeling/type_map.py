"""From a knowledge base's classes, and from nouns, to the user's types."""

import os
import re
from collections import Counter
from collections.abc import Iterable

from sortal.errors import SortalError, located
from sortal.files import PathLike, read_lines
from sortal.formats.table import Layout, read_table, split_types
from sortal.taxonomy import Taxonomy, check_type_name, lineage, type_words

_LAYOUT = Layout(
    {
        "from": ["from", "source", "source type", "kb type", "class"],
        "to": ["to", "target", "target type", "type", "types"],
    },
    lambda columns: {"from", "to"} <= columns,
)
_PREFIX = re.compile(r"^(https?://(dbpedia\.org/ontology|www\.wikidata\.org/\w+)/|dbo:|wd:)")
_OWN = "\0"  # marks a class that is one of the user's types already


def class_name(identifier: str) -> str:
    """Band for dbo:Band or its full address; Q5 for wd:Q5."""
    return _PREFIX.sub("", identifier)


def as_class(type_name: str) -> str:
    """A class that maps to this type, whatever the map says."""
    return _OWN + type_name


class TypeMap:
    """With no file, classes are the types themselves. Counts, in entities, what it cannot place."""

    def __init__(self, path: PathLike | None, listed: Taxonomy | None) -> None:
        self.listed = listed
        self.targets = _read(path) if path is not None else None
        self.unmapped: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()
        self.fell_back: Counter[tuple[str, str]] = Counter()
        self._spellings: dict[str, str] = {}
        self._nouns: dict[str, set[str]] = {}
        for name in listed.types if listed else ():
            self._nouns.setdefault(type_words(name), set()).add(name)

    def types_of(self, name: str, superclasses: Iterable[str], entities: int) -> set[str]:
        if name.startswith(_OWN):
            return {name.removeprefix(_OWN)}
        if self.targets is None:
            with located("the knowledge base"):
                check_type_name(name)
            targets = {name}
        else:
            classes = (name, *superclasses)
            targets = {it for key in classes for it in self.targets.get(key.casefold(), ())}
        if not targets:
            self.unmapped[name] += entities
        types = set()
        for target in sorted(targets):
            placed = self._place(target)
            if placed is None:
                self.left_out[target] += entities
                continue
            types.add(placed)
            if len(lineage(placed)) < len(lineage(target)):
                self.fell_back[target, placed] += entities
        return types

    def types_of_noun(self, noun: str) -> frozenset[str]:
        """The types that the map gives a lower-case noun, or else those that bear it as a name."""
        if self.targets and noun in self.targets:
            return frozenset(filter(None, map(self._place, self.targets[noun])))
        return frozenset(self._nouns.get(noun, ()))

    def _place(self, target: str) -> str | None:
        """The type itself, in its first or its listed spelling, or its nearest listed ancestor."""
        if self.listed is not None:
            return next(filter(None, map(self.listed.find, reversed(lineage(target)))), None)
        spelled = ""
        for ancestor in lineage(target):
            last = ancestor[ancestor.rfind("/") :] if ancestor.startswith("/") else ancestor
            spelled = self._spellings.setdefault(ancestor.casefold(), spelled + last)
        return spelled


def _read(path: PathLike) -> dict[str, list[str]]:
    targets: dict[str, list[str]] = {}
    for number, row in read_table(read_lines(path), os.fspath(path), _LAYOUT, bare=("from", "to")):
        source, names = row.get("from", "").strip(), split_types(row.get("to", ""))
        with located(f"{path}, line {number}"):
            if not source or not names:
                raise SortalError("a row needs a class of the knowledge base, then your type.")
            for name in names:
                check_type_name(name)
        targets.setdefault(class_name(source).casefold(), []).extend(names)
    return targets
