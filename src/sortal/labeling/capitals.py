"""Where a text's capitalised names begin and end, and which capitals only open a sentence."""

from typing import NamedTuple

import numpy as np

from sortal.inference.passages import Array
from sortal.labeling import english
from sortal.labeling.tokens import SEPARATOR, Tokens, word_hashes

_BUCKET_BITS = 22
_FUNCTION, _COMMON, _TITLE, _ABBREVIATION, _PARTICLE, _PLACE, _OF, _THE = (1 << n for n in range(8))


class Capitals(NamedTuple):
    """One boolean a token."""

    joined: Array  # it continues the name that the token before it is part of
    in_name: Array
    common: Array  # usually written in lower case
    opens: Array  # first in its sentence
    place_opener: Array


def _before(values: Array, distance: int = 1, edge: bool = False) -> Array:
    return np.concatenate([np.full(distance, edge), values])[: len(values)]


def _after(values: Array, distance: int = 1) -> Array:
    return np.concatenate([values, np.zeros(distance, dtype=bool)])[distance:]


def _is_any(initials: Array, characters: str) -> Array:
    return np.isin(initials, [ord(character) for character in characters], kind="sort")


def no_word_counts() -> Array:
    """(2, buckets): how often words stand in lower case, and capitalised inside a sentence."""
    return np.zeros((2, 1 << _BUCKET_BITS), dtype=np.int64)


class CapitalsReader:
    """Learns which words are common from the text that it has seen, in a table of fixed size.

    Given the `word_counts` of a whole corpus, it goes by those alone.
    """

    def __init__(self, word_counts: Array | None = None) -> None:
        self.learns = word_counts is None
        self.word_counts = no_word_counts() if word_counts is None else word_counts
        self.in_lower_case, self.capitalised = self.word_counts
        self.lists = np.zeros(1 << _BUCKET_BITS, dtype=np.uint8)
        self.listed_word = np.zeros(1 << _BUCKET_BITS, dtype=np.uint64)
        for flag, words in {
            _FUNCTION: english.FUNCTION_WORDS,
            _COMMON: english.COMMON_WORDS,
            _TITLE: english.TITLES,
            _ABBREVIATION: english.ABBREVIATIONS,
            _PARTICLE: english.PARTICLES,
            _PLACE: english.PLACE_OPENERS,
            _OF: {"of"},
            _THE: {"the"},
        }.items():
            hashes = word_hashes(sorted(words))
            self.lists[_buckets(hashes)] |= flag
            self.listed_word[_buckets(hashes)] = hashes

    def read(self, tokens: Tokens) -> Capitals:
        buckets, capital = _buckets(tokens.folded), tokens.capital
        lists = self.lists[buckets] * (self.listed_word[buckets] == tokens.folded)
        function, listed, title, abbreviation, particle, place, of, the = (
            lists & (1 << bit) > 0 for bit in range(8)
        )
        touches = np.append(False, tokens.starts[1:] == tokens.ends[:-1])[: len(capital)]
        letter = capital & (tokens.ends - tokens.starts == 1)
        dot = tokens.initial == ord(".")
        inner_dot = dot & touches & _before(letter | abbreviation) & ~_after(function & ~letter)
        stop = _is_any(tokens.initial, f"!?:。{SEPARATOR}") | (dot & ~inner_dot)
        quote = _is_any(tokens.initial, "\"“”‘'([)*•-")
        opens = _before(stop, edge=True)
        for _ in range(2):
            opens |= _before(opens & quote)
        opens |= _before(_is_any(tokens.initial, '"“')) & touches

        if self.learns:
            np.add.at(self.in_lower_case, buckets[~capital], 1)
            np.add.at(self.capitalised, buckets[capital & ~opens], 1)
        lower, upper = np.zeros((2, len(capital)), dtype=np.int64)
        lower[capital] = self.in_lower_case[buckets[capital]]
        upper[capital] = self.capitalised[buckets[capital]]
        # Eight capitals to one show that a listed word is a name in this corpus.
        common = function | (listed & (upper <= 8 * (lower + 1))) | (lower > upper)
        only_opens = opens & ~place & (function | (common & (listed | (lower > 10 * upper))))
        plain_word = function & (letter | the) & ~(_after(inner_dot) | _before(inner_dot))
        named = capital & ~(only_opens & ~_after(inner_dot)) & ~(plain_word & ~_before(capital))

        # Two capitalised words are one name if nothing, or one of these bridges, lies between.
        left = named & ~title
        hyphen = _is_any(tokens.initial, "-'") & touches & _after(touches)
        bridge = hyphen | inner_dot | (tokens.initial == ord("&")) | (particle & ~capital)
        takes_of = of & _before(capital & ~title & (listed | (3 * lower > upper)))
        short = ((bridge & _before(left)) | takes_of) & _after(named)
        long = takes_of & _after(the) & _after(named, 2)
        bridged = short | long | _before(long)
        joined = (named & _before(left)) | bridged | _before(bridged)
        return Capitals(joined, named | joined | _after(joined), common, opens, place)


def _buckets(hashes: Array) -> Array:
    return (hashes >> np.uint64(64 - _BUCKET_BITS)).view(np.int64)
