"""Every name of a knowledge base, as sorted hashes: about 40 bytes a name."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from sortal.inference.passages import Array
from sortal.labeling.english import FUNCTION_WORDS
from sortal.labeling.tokens import SEPARATOR, tokenize

MAX_NAME_TOKENS = 32
_NAMES_AT_ONCE = 20_000
_LONGEST_ACRONYM = 5
_GOES_ON, _ENDS = 1, 2
_UNICODE_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")
# A name's hash is the sum of its tokens' hashes, each times the factor for its position.
_FACTORS = np.full(MAX_NAME_TOKENS, 0xD1342543DE82EF95, dtype=np.uint64).cumprod()


def _running_hashes(names: Sequence[str]) -> tuple[Array, Array, Array]:
    """For each token of each name: the name's hash up to there, its number, and its position."""
    tokens = tokenize(SEPARATOR.join(name.replace(SEPARATOR, " ") for name in names))
    separators = tokens.initial == ord(SEPARATOR)
    owners, hashes = np.cumsum(separators)[~separators], tokens.exact[~separators]
    firsts = np.searchsorted(owners, owners)
    positions = np.arange(len(owners)) - firsts
    terms = hashes * _FACTORS.take(positions, mode="clip")
    sums = np.cumsum(terms)
    return sums - sums[firsts] + terms[firsts], owners, positions


class NameIndex:
    """Add names, call `finish`, then search. White space between tokens never matters."""

    def __init__(self) -> None:
        self.added = self.refused = 0
        self._waiting: list[str] = []
        self._waiting_entities: list[int] = []
        self._parts: list[tuple[Array, Array, Array]] = []

    def add(self, name: str, entity: int) -> None:
        """Names that would match all over the place are refused: "IN", "A", "300"."""
        name = name.strip()
        cased = name.lower() != name.upper()
        has_letters = cased or any(map(str.isalpha, name))
        if not has_letters or (cased and len(name) == 1) or name.lower() in FUNCTION_WORDS:
            self.refused += 1
            return
        self.added += 1
        if name.isupper() and len(name) > _LONGEST_ACRONYM and "." not in name:
            name = name.lower()
        forms = (
            [name] if name.isascii() else {unicodedata.normalize(it, name) for it in _UNICODE_FORMS}
        )
        for form in forms:
            self._waiting.append(form)
            self._waiting_entities.append(entity)
        if len(self._waiting) >= _NAMES_AT_ONCE:
            self._hash_waiting()

    def _hash_waiting(self) -> None:
        hashes, owners, positions = _running_hashes(self._waiting)
        is_last = np.diff(owners, append=-1) != 0
        fits = positions < MAX_NAME_TOKENS
        too_long = int((is_last & ~fits).sum())
        self.added, self.refused = self.added - too_long, self.refused + too_long
        entities = np.array(self._waiting_entities, dtype=np.uint32)[owners[is_last & fits]]
        self._parts.append((hashes[is_last & fits], entities, hashes[~is_last & fits]))
        self._waiting, self._waiting_entities = [], []

    def finish(self, wanted: Array) -> None:
        """Make the index searchable, for the entities that `wanted` (a boolean each) marks."""
        self._hash_waiting()
        hashes, entities, prefixes = map(np.concatenate, zip(*self._parts, strict=True))
        self._parts.clear()
        hashes, entities = hashes[wanted[entities]], entities[wanted[entities]]
        order = np.argsort(hashes, kind="stable")
        self._hashes, self._entities = hashes[order], entities[order]
        # A sieve that turns most text away before the search: does any name end, or go on, here?
        bits = max(8 * (len(hashes) + len(prefixes)), 1 << 18).bit_length() - 1
        self._shift = np.uint64(64 - bits)
        self._sieve = np.zeros(1 << bits, dtype=np.uint8)
        self._sieve[prefixes >> self._shift] = _GOES_ON
        self._sieve[hashes >> self._shift] |= _ENDS

    def search(self, token_hashes: Array) -> Iterator[tuple[Array, Array, Array]]:
        """For each length of name: the matches' first tokens, last tokens and keys."""
        firsts = np.arange(len(token_hashes))
        hashes = token_hashes * _FACTORS[0]
        for length in range(1, MAX_NAME_TOKENS + 1):
            flags = self._sieve[(hashes >> self._shift).view(np.int64)]
            ends = np.flatnonzero(flags >= _ENDS)
            keys = self._keys(hashes[ends])
            found = firsts[ends][keys >= 0]
            yield found, found + length - 1, keys[keys >= 0]
            alive = np.flatnonzero(flags & _GOES_ON)
            alive = alive[firsts[alive] + length < len(token_hashes)]
            if not len(alive) or length == MAX_NAME_TOKENS:
                return
            firsts = firsts[alive]
            hashes = hashes[alive] + token_hashes[firsts + length] * _FACTORS[length]

    def look_up(self, names: Sequence[str]) -> list[int]:
        """The key of each whole name, as written or else in lower case, or -1."""
        keys = np.full(len(names), -1)
        for forms in ([name.lower() for name in names], names):
            hashes, owners, _ = _running_hashes(forms)
            is_last = np.diff(owners, append=-1) != 0
            found = self._keys(hashes[is_last])
            keys[owners[is_last][found >= 0]] = found[found >= 0]
        return list(keys.tolist())

    def _keys(self, hashes: Array) -> Array:
        if not len(self._hashes):
            return np.full(len(hashes), -1)
        places = np.searchsorted(self._hashes, hashes)
        return np.where(self._hashes.take(places, mode="clip") == hashes, places, -1)

    def entities(self, key: int) -> list[int]:
        """All the entities that bear a name."""
        past = np.searchsorted(self._hashes, self._hashes[key], side="right")
        return list(dict.fromkeys(self._entities[key:past].tolist()))
