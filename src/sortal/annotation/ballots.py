"""Round two: the types to judge, the two checks among them, and the count of the votes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from random import Random

from msgspec import Struct

from sortal.taxonomy import Taxonomy, lineage, with_ancestors


class Ballot(Struct, frozen=True):
    types: list[str]  # sorted, so that their order tells nothing
    positive: str
    negative: str | None  # None where every type is kin to a proposed one

    def chosen(self, ticked: Iterable[str]) -> set[str]:
        """A tick for a type is one for its ancestors too."""
        return with_ancestors(ticked).intersection(self.types)

    def passes(self, ticked: Iterable[str]) -> bool:
        chosen = self.chosen(ticked)
        return self.positive in chosen and self.negative not in chosen

    def votes(self, answers: Iterable[Iterable[str]]) -> dict[str, int]:
        counts = Counter(name for ticked in answers for name in self.chosen(ticked))
        return {name: counts[name] for name in self.types}


def make_ballot(
    proposals: Sequence[Sequence[str]],
    taxonomy: Taxonomy,
    related: Mapping[str, Sequence[str]],
    negatives: int,
    shuffler: Random,
) -> Ballot:
    """Widen the proposed types, T0 in the supplement of Choi et al. 2018, to T1.

    Negatives come from outside the widened types' branches of the tree: beside /person/actor,
    /person/author may well be true.
    """
    support = Counter(name for proposal in proposals for name in with_ancestors(proposal))
    widened = with_ancestors([*support, *(it for name in support for it in related[name])])
    foreign = [name for name in taxonomy.types if lineage(name)[0] not in widened]
    drawn = shuffler.sample(foreign, min(negatives, len(foreign)))
    return Ballot(
        types=sorted([*widened, *drawn], key=lineage),
        positive=min(support, key=lambda name: (-support[name], len(lineage(name)), name)),
        negative=drawn[0] if drawn else None,
    )
