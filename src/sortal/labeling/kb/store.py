"""The entities of a knowledge base, kept small enough for tens of millions."""

import sys
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Set
from functools import cached_property, lru_cache
from urllib.parse import unquote

import numpy as np

from sortal.formats.mediawiki import normal_title
from sortal.labeling.name_index import NameIndex
from sortal.labeling.type_map import TypeMap

_MOST_CAPITALISED = 200_000

Found = tuple[frozenset[str], str | None]  # types, and the entity if there is just one


class KnowledgeBase:
    """Add entities in one stream, call `finish`, then look them up by link or by name."""

    def __init__(self) -> None:
        self.names = NameIndex()
        self.superclasses: dict[str, tuple[str, ...]] = {}
        self.has_identifiers = False
        self.entities = self.untyped = self.freed = 0
        # A typed list's names whose capitals may be only the list's style, with their entities.
        self.capitalised: list[tuple[str, int]] = []
        self._ids: list[str] = []
        self._numbers: dict[str, int] = {}  # by id and by title
        # Entities share few distinct sets of classes, so each holds only the number of its set.
        self._set_of = array("I")
        self._set_numbers: dict[tuple[str, ...], int] = {}
        self._sets: list[tuple[str, ...]] = []
        self._types: list[frozenset[str]] = []

    @cached_property
    def named(self) -> Callable[[int], Found]:
        """Made on first use, since a cache cannot be sent to a worker."""
        return lru_cache(maxsize=1 << 16)(self._named)

    def add(
        self, identity: str, names: Iterable[str], classes: Iterable[str], title: str = ""
    ) -> int:
        """Returns the entity's number. One that is added again gains the new names and classes."""
        number = self._numbers.setdefault(identity, len(self._ids))
        if number == len(self._ids):
            self._ids.append(identity)
            self._set_of.append(self._intern(classes))
        else:
            self._set_of[number] = self._intern([*self.classes_of(number), *classes])
        if title:
            self._numbers.setdefault(normal_title(title), number)
        for name in names:
            self.names.add(name, number)
        return number

    def note_capitals(self, names: Iterable[str], entity: int) -> None:
        if len(self.capitalised) < _MOST_CAPITALISED:
            self.capitalised += [(it, entity) for it in names if not (it.islower() or it.isupper())]

    def classes_of(self, entity: int) -> tuple[str, ...]:
        return self._sets[self._set_of[entity]]

    def free_letter_case(self, classes: Set[str]) -> None:
        """Let the capitalised names of these classes match in any case."""
        for name, entity in self.capitalised:
            if not classes.isdisjoint(self.classes_of(entity)):
                self.names.add(name.lower(), entity)
                self.freed += 1

    def __contains__(self, identity: str) -> bool:
        return identity in self._numbers

    def _intern(self, classes: Iterable[str]) -> int:
        key = tuple(sorted(set(map(sys.intern, classes))))
        number = self._set_numbers.setdefault(key, len(self._sets))
        if number == len(self._sets):
            self._sets.append(key)
        return number

    def finish(self, type_map: TypeMap) -> None:
        """Turn classes into the user's types. Entities left with none are counted and ignored."""
        self.capitalised, set_of = [], np.array(self._set_of, dtype=np.uint32)
        uses = np.bincount(set_of, minlength=len(self._sets)).tolist()
        per_class: Counter[str] = Counter()
        for classes, count in zip(self._sets, uses, strict=True):
            per_class.update(dict.fromkeys(classes, count))
        types = {it: type_map.types_of(it, self._above(it), n) for it, n in per_class.items() if n}
        self._types = [
            frozenset(name for it in classes for name in types.get(it, ()))
            for classes in self._sets
        ]
        typed = np.array(list(map(bool, self._types)), dtype=bool)[set_of]
        self.entities, self.untyped = int(typed.sum()), int((~typed).sum())
        self.names.finish(typed)

    def _above(self, start: str) -> set[str]:
        """Every class up the subclass chains, which may run in circles."""
        seen, waiting = set(), [start]
        while waiting:
            for parent in self.superclasses.get(waiting.pop(), ()):
                if parent not in seen:
                    seen.add(parent)
                    waiting.append(parent)
        return seen

    @property
    def types(self) -> set[str]:
        return set().union(*self._types)

    def linked(self, entity: str) -> Found | None:
        """By id, title, or the address of a Wikipedia, Wikidata or DBpedia page."""
        if entity.startswith(("http://", "https://")) and entity not in self._numbers:
            entity = unquote(entity.split("/", 4)[-1])
        title = normal_title(entity)
        for key in (entity, title, title[:1].lower() + title[1:]):
            if (number := self._numbers.get(key)) is not None:
                types = self._types[self._set_of[number]]
                return (types, self._ids[number]) if types else None
        return None

    def _named(self, key: int) -> Found:
        numbers = self.names.entities(key)
        types = frozenset(name for it in numbers for name in self._types[self._set_of[it]])
        return types, self._ids[numbers[0]] if len(numbers) == 1 else None
