"""Splitting text into hashed tokens, with array operations in place of a loop over words."""

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from sortal.inference.passages import Array

SEPARATOR = "\0"  # between texts that are split together; no name can reach across it

_SPACE, _ALONE, _LETTER, _CAPITAL = range(4)
_PLANE = 0x10000
_BASE = 0x9E3779B97F4A7C15
# Thai and Lao, Myanmar, Khmer, kana and Han: written without spaces, so each sign is a token.
_UNSPACED = ((0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF))
_LOOKALIKES = {"’": "'", "‐": "-", "‑": "-", "–": "-"}


class Tokens(NamedTuple):
    """One entry a token: a run of letters and digits, or any other single character."""

    starts: Array
    ends: Array
    exact: Array  # a 64-bit hash of the token
    folded: Array  # and of it in lower case
    capital: Array  # whether it starts with a capital
    initial: Array  # its first character's code


@cache
def _tables() -> tuple[Array, Array, Array]:
    """Each character's kind, and what to add to its code to make it plain, and lower case too."""
    kinds, plain, lower = [], [], []
    for code in range(_PLANE):
        character = _LOOKALIKES.get(chr(code), chr(code))
        if character.isalnum() or unicodedata.category(character).startswith("M"):
            kinds.append(_CAPITAL if character.istitle() else _LETTER)
        else:
            kinds.append(_SPACE if character.isspace() else _ALONE)
        plain.append(ord(character) - code)
        lower.append(ord(character.lower()[0]) - code)
    table = np.array(kinds, dtype=np.uint8)
    for first, last in _UNSPACED:
        table[first : last + 1] = _ALONE
    return table, np.array(plain, dtype=np.int32), np.array(lower, dtype=np.int32)


@lru_cache(maxsize=4)
def _powers(base: int, bits: int) -> Array:
    return np.full(1 << bits, base, dtype=np.uint64).cumprod()


def tokenize(text: str) -> Tokens:
    kind_of, to_plain, to_lower = _tables()
    codes = np.frombuffer(text.encode("utf-32-le"), dtype=np.int32)
    index = codes.astype(np.intp)
    kinds = kind_of.take(index, mode="clip")
    in_word = kinds >= _LETTER
    continues = np.zeros(len(codes) + 1, dtype=bool)
    continues[1:-1] = in_word[1:] & in_word[:-1]
    starts = np.flatnonzero((kinds != _SPACE) & ~continues[:-1])
    ends = np.flatnonzero((kinds != _SPACE) & ~continues[1:]) + 1

    # A token's hash is a polynomial in its characters: a difference of two running sums,
    # moved back to the token's start with the base's inverse. All arithmetic wraps at 2**64.
    bits = max(len(codes), 1024).bit_length()
    powers = _powers(_BASE, bits)[: len(codes)]
    back = _powers(pow(_BASE, -1, 2**64), bits)[starts]
    sums = np.zeros(len(codes) + 1, dtype=np.uint64)

    def hashes(shift: Array) -> Array:
        values = (codes + shift.take(index, mode="clip") + 1).view(np.uint32)
        np.cumsum(values * powers, out=sums[1:])
        return _scramble((sums[ends] - sums[starts]) * back)

    initial = codes[starts] + to_plain.take(codes[starts], mode="clip")
    return Tokens(
        starts, ends, hashes(to_plain), hashes(to_lower), kinds[starts] == _CAPITAL, initial
    )


def _scramble(values: Array) -> Array:
    """Spread each value's bits, so that sums of hashes do not collide as sums of letters would."""
    values *= np.uint64(0xBF58476D1CE4E5B9)
    values ^= values >> np.uint64(31)
    values *= np.uint64(0x94D049BB133111EB)
    return values


def word_hashes(words: Iterable[str]) -> Array:
    return tokenize(" ".join(words)).folded
