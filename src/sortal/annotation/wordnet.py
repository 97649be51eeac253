"""The nouns of WordNet, read from its database files."""

import os
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from sortal.errors import SortalError
from sortal.files import PathLike, read_lines

_DEBIAN_FOLDER = "/usr/share/wordnet"
_SENSES = 2  # the rarer ones would only lengthen the judges' lists


class _Synset(NamedTuple):
    words: list[str]  # common nouns only, with underscores for spaces
    hypernyms: list[str]


class WordNet:
    def __init__(self, folder: PathLike | None = None) -> None:
        folder = Path(folder or os.environ.get("WNSEARCHDIR") or _DEBIAN_FOLDER)
        if not (folder / "data.noun").is_file():
            raise SortalError(
                f"there is no WordNet in {folder}.\nInstall it (apt-get install wordnet-base), "
                "or give --wordnet the folder that holds its data.noun and index.noun."
            )
        try:
            self._synsets = {it[0]: _synset(it) for it in _entries(folder / "data.noun")}
            self._senses = {it[0]: it[-int(it[2]) :] for it in _entries(folder / "index.noun")}
        except (ValueError, IndexError):
            raise SortalError(f"the WordNet in {folder} is damaged. Install it again.") from None

    def nouns(self) -> set[str]:
        return {word for synset in self._synsets.values() for word in synset.words}

    def related(self, noun: str, known: Container[str]) -> set[str]:
        """The known synonyms of a noun's commonest senses, and the nearest known hypernyms."""
        senses = (self._synsets[it] for it in self._senses.get(noun, ()) if it in self._synsets)
        found: set[str] = set()
        for sense in [it for it in senses if noun in it.words][:_SENSES]:
            found.update(word for word in sense.words if word in known)
            above, seen = set(sense.hypernyms), set[str]()
            while above:
                seen.add(key := above.pop())
                hypernym = self._synsets.get(key, _Synset([], []))
                words = [word for word in hypernym.words if word in known and word != noun]
                found.update(words)
                if not words:
                    above |= set(hypernym.hypernyms) - seen
        return found - {noun}


def _entries(path: Path) -> Iterator[list[str]]:
    """Each line's fields, less its gloss. The licence's lines start with a space."""
    return (line.partition("|")[0].split() for _, line in read_lines(path) if not line[0].isspace())


def _synset(fields: list[str]) -> _Synset:
    """offset, file, n, a count in hex, (word, id)..., a count, (symbol, offset, pos, words)..."""
    past_words = 4 + 2 * int(fields[3], 16)
    pointers = range(past_words + 1, len(fields), 4)
    return _Synset(
        [word for word in fields[4:past_words:2] if word.islower()],
        [fields[at + 1] for at in pointers if fields[at] == "@"],
    )
