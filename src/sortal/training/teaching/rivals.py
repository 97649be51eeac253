"""Everyday kinds of thing that a taxonomy lacks. They speak for "none of these"."""

from collections.abc import Sequence

from sortal.taxonomy import Taxonomy, type_words

# The names of a broad kind, and narrower kinds that a type with such a name takes in.
_KINDS = {
    "person people human": (
        "actor artist athlete player politician writer musician scientist soldier leader"
    ),
    "location place": "city town country state region river island mountain road",
    "organization organisation": (
        "company university school team party agency band league newspaper"
    ),
    "building facility structure": "church hotel hospital stadium airport museum",
    "event": "war election tournament festival",
    "product": "car ship aircraft weapon software device",
    "work art": "book film album song show game",
    "": (
        "animal plant species disease drug food chemical protein language religion law award god "
        "planet title day month ethnicity thing"
    ),
}


def rival_nouns(taxonomy: Taxonomy, given: Sequence[str] = ()) -> list[str]:
    """The given nouns, or else English ones."""
    named = {word for name in taxonomy.types for word in type_words(name).split()[-1:]}
    return list(given) or [
        noun
        for broad, narrow in _KINDS.items()
        if named.isdisjoint(broad.split())
        for noun in (*broad.split()[:1], *narrow.split())
        if noun not in named
    ]
