"""Types and their tree. "/person/actor" is a path; a name with no leading slash is flat."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from sortal.errors import SortalError, excerpt, suggestion

MAX_DEPTH = 32


@lru_cache(maxsize=65536)
def check_type_name(name: str) -> None:
    parts = name[1:].split("/") if name.startswith("/") else [name]
    if not all(part and part == part.strip() for part in parts):
        raise SortalError(
            f"the type {excerpt(name)} has an empty part, or white space around one.\n"
            'Write it like "/person/actor" or "actor".'
        )
    if len(parts) > MAX_DEPTH:
        raise SortalError(f"the type {excerpt(name)} is over {MAX_DEPTH} levels deep.")


@lru_cache(maxsize=65536)
def lineage(name: str) -> tuple[str, ...]:
    """A type's ancestors from the top, then itself: /a/b gives (/a, /a/b)."""
    if not name.startswith("/"):
        return (name,)
    parts = name.split("/")
    return tuple("/".join(parts[:length]) for length in range(2, len(parts) + 1))


def with_ancestors(types: Iterable[str]) -> set[str]:
    return {ancestor for name in types for ancestor in lineage(name)}


def terminal_types(types: Iterable[str]) -> set[str]:
    """Keep the most specific types: {/person, /person/actor} gives {/person/actor}."""
    types = set(types)
    return types - {ancestor for name in types for ancestor in lineage(name)[:-1]}


def is_clean(types: Iterable[str]) -> bool:
    """Whether the types lie on one path (Chen et al. 2019, section 2). Others are noisy."""
    return len(terminal_types(types)) <= 1


def type_words(name: str) -> str:
    """A type as a phrase: /organization/sports_team and SportsTeam both give "sports team"."""
    last = name.rsplit("/", 1)[-1] if name.startswith("/") else name
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", last)
    return re.sub(r"[\W_]+", " ", spaced).strip().lower() or last


class Phrase(NamedTuple):
    words: str
    description: str = ""


def _folded(name: str) -> str:
    return name.casefold().strip("/")


class Taxonomy:
    """A set of types, closed under ancestors and sorted so that a parent precedes its children.

    A model has one class a type, after class 0, which stands for "none of these".
    """

    def __init__(self, types: Iterable[str], descriptions: Mapping[str, str] | None = None) -> None:
        self.given = list(types)  # in their own order, which granularities go by
        self.types = sorted(with_ancestors(self.given), key=lineage)
        self.descriptions = dict(descriptions or {})
        self.class_of = {name: number for number, name in enumerate(self.types, 1)}
        self.parent_class = [0] + [
            self.class_of[lineage(name)[-2]] if len(lineage(name)) > 1 else 0 for name in self.types
        ]
        self.leaves = terminal_types(self.types)
        self._by_folded = {_folded(name): name for name in self.types}

    def __contains__(self, name: str) -> bool:
        return name in self.class_of

    @property
    def class_count(self) -> int:
        return len(self.types) + 1

    def phrases(self) -> list[Phrase]:
        """Each type in words."""
        return [Phrase(type_words(name), self.descriptions.get(name, "")) for name in self.types]

    def granularities(self, sizes: Sequence[int]) -> list[list[str]]:
        """The given types in groups of these sizes, then the rest: general, fine, ultra-fine."""
        if sum(sizes) >= len(self.given):
            raise SortalError(
                f"granularities of {list(sizes)} need more types than these {len(self.given)}.\n"
                "Give --types a list that runs from general to fine, or set head.granularities=[]."
            )
        cuts = [0, *accumulate(sizes), len(self.given)]
        return [self.given[start:end] for start, end in pairwise(cuts)] if sizes else []

    def find(self, name: str) -> str | None:
        """The type that a name means, letter case and outer slashes aside."""
        return name if name in self else self._by_folded.get(_folded(name))

    def candidate_classes(self, types: Iterable[str]) -> list[int]:
        """The classes of a candidate set's terminal types; class 0 for the empty set."""
        return sorted(self.class_of[name] for name in terminal_types(types)) or [0]

    def unknown(self, name: str) -> SortalError:
        return SortalError(
            f"the type {excerpt(name)} is not in the list of types.{suggestion(name, self.types)}"
        )

    def check_spellings(self) -> None:
        """Refuse types such as /Person beside /person, which would split one type's examples."""
        for name in self.types:
            other = self._by_folded[_folded(name)]
            if other != name:
                raise SortalError(
                    f'the types "{name}" and "{other}" differ only in letter case or a slash.\n'
                    "Spell them one way."
                )
