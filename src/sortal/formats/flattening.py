"""Fitting records into forms that hold less than JSON does, and counting what stays out."""

from collections import Counter
from collections.abc import Collection, Iterable

from sortal.errors import listing
from sortal.progress import log
from sortal.records import Mention, Record


class Losses:
    """What a writer could not write, for one warning of each kind at the end."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._fields: Counter[str] = Counter()

    def other_fields(self, fields: Iterable[str], written: Collection[str]) -> None:
        self._fields.update(name for name in fields if name not in written)

    def without_nul(self, text: str) -> str:
        """A file with a NUL in it is not text, and would not be read back."""
        self.counts["NUL characters written as spaces"] += text.count("\0")
        return text.replace("\0", " ")

    def report(self) -> None:
        for loss, count in (+self.counts).items():
            log.warning(f"{loss}: {count:,}.")
        if self._fields:
            named = (f"{name!r} ({count:,})" for name, count in self._fields.most_common())
            log.warning(f"Fields that only JSON would hold, left out: {listing(named)}.")


def split_overlaps(mentions: Iterable[Mention]) -> tuple[list[Mention], list[Mention]]:
    """Mentions that lie apart, taking the leftmost and then the longest; and the others."""
    apart: list[Mention] = []
    others = []
    for mention in sorted(mentions, key=lambda it: (it["start"], -it["end"])):
        if apart and mention["start"] < apart[-1]["end"]:
            others.append(mention)
        else:
            apart.append(mention)
    return apart, others


def around(record: Record, mention: Mention, characters: int) -> tuple[int, int]:
    """The span of the mention with at most this much text on each side, in whole words."""
    text, start, end = record["text"], mention["start"], mention["end"]
    first, past = max(start - characters, 0), min(end + characters, len(text))
    if first and (space := text.find(" ", first - 1, start)) >= 0:
        first = space + 1
    if past < len(text) and (space := text.rfind(" ", end, past + 1)) >= 0:
        past = space
    return first, past


def lowest_score(mention: Mention) -> float | None:
    """How sure the model is of the least sure of the mention's types."""
    scores = mention.get("scores", {})
    return min((scores[it] for it in mention.get("types", ()) if it in scores), default=None)
