"""The one exception that means a user's mistake, and helpers that word it."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class SortalError(Exception):
    """Input or settings that Sortal cannot use. The message says where, why and what to do."""


@contextmanager
def located(where: str) -> Iterator[None]:
    """Put a place, such as "train.jsonl, line 3", before any SortalError raised inside."""
    try:
        yield
    except SortalError as error:
        raise SortalError(f"{where}: {error}") from None


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Answer a failed import with the line that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SortalError(
            f"{purpose} needs the [{extra}] extra ({error.name} is not installed).\n"
            f'In a clone of Sortal, run: pip install ".[{extra}]"'
        ) from None


def suggestion(value: str, known: Iterable[str]) -> str:
    """' Did you mean "x"?' for the nearest known name, or nothing where none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(value.casefold(), by_folded, n=1, cutoff=0.5)
    return f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""


def excerpt(value: object, length: int = 60) -> str:
    """A value as a message shows it: quoted, on one line, and short."""
    shown = repr(value)
    return shown if len(shown) <= length else shown[:length] + "..."


def listing(names: Iterable[str], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
