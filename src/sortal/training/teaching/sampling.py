"""Choosing the sentences that the teacher reads: as many different names as its budget allows."""

import random
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator

from sortal.records import OUTSIDE, Mention, Record

# Not after an initial or a short capitalised word, such as "F." or "Mr.".
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])[.!?][\"”)]?\s+(?![a-z])|[。！？]|\n\s*\n"
)


def name_key(record: Record, mention: Mention) -> str:
    """What the mentions of one entity share."""
    return str(mention.get("entity") or record["text"][mention["start"] : mention["end"]])


def sentences(record: Record) -> Iterator[Record]:
    """The record's sentences that have mentions. No cut falls inside a mention."""
    text = record["text"]
    cuts = [0, *(it.end() for it in _SENTENCE_END.finditer(text)), len(text)]
    groups: list[tuple[int, int, list[Mention]]] = []
    for mention in sorted(record["mentions"], key=lambda mention: mention["start"]):
        start = cuts[bisect_right(cuts, mention["start"]) - 1]
        end = cuts[bisect_right(cuts, mention["end"] - 1)]
        members: list[Mention] = []
        if groups and start < groups[-1][1]:
            start, previous_end, members = groups.pop()
            end = max(end, previous_end)
        members.append(mention | {"start": mention["start"] - start, "end": mention["end"] - start})
        groups.append((start, end, members))
    for start, end, members in groups:
        yield {"text": text[start:end], "mentions": members}


def sample(records: Iterable[Record], budget: int, seed: int) -> list[Record]:
    """Sentences with about `budget` mentions in all.

    Every entity's first mention comes before any entity's second. Sentences are taken in turn for
    a known name and for an outside one, so that neither kind crowds out the other.
    """
    pool = [sentence for record in records for sentence in sentences(record)]
    random.Random(seed).shuffle(pool)
    seen: Counter[str] = Counter()
    ranks: dict[bool, dict[int, int]] = {False: {}, True: {}}
    for number, sentence in enumerate(pool):
        for mention in sentence["mentions"]:
            seen[key := name_key(sentence, mention)] += 1
            queue = ranks[mention.get("source") == OUTSIDE]
            queue[number] = min(queue.get(number, seen[key]), seen[key])
    turns = sorted(
        (turn, number)
        for queue in ranks.values()
        for turn, number in enumerate(sorted(queue, key=queue.__getitem__))
    )
    chosen = []
    for number in dict.fromkeys(number for _, number in turns):
        if budget <= 0:
            break
        chosen.append(pool[number])
        budget -= len(pool[number]["mentions"])
    return chosen
