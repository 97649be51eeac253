"""Choosing the sentences that the teacher reads: as many different names as its budget allows."""

import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator

from sortal.inference.subwords import SENTENCE_END
from sortal.records import GOLD, OUTSIDE, Mention, Record
from sortal.training.corpus import Corpus

_POOL_A_MENTION = 10  # how many mentions a large corpus offers for each that is chosen


def name_key(record: Record, mention: Mention) -> str:
    """What the mentions of one entity share."""
    return str(mention.get("entity") or record["text"][mention["start"] : mention["end"]])


def sentences(record: Record) -> Iterator[Record]:
    """The record's sentences that have mentions. No cut falls inside a mention."""
    text = record["text"]
    cuts = [0, *(it.end() for it in SENTENCE_END.finditer(text)), len(text)]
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
        yield {
            "text": text[start:end],
            "mentions": members,
            "partial": record.get("partial", False),
        }


def sample_corpus(corpus: Corpus, budget: int, seed: int) -> list[Record]:
    """The sentences with gold mentions, and a sample of the others from a random part."""
    gold = [it for record in filter(_has_gold, corpus) for it in sentences(record) if _has_gold(it)]

    def pool() -> Iterator[Record]:
        room = budget * _POOL_A_MENTION
        for shard in corpus.shards(str(seed)):
            yield from (it for record in shard for it in sentences(record) if not _has_gold(it))
            if (room := room - sum(len(record["mentions"]) for record in shard)) <= 0:
                return

    return gold + sample(pool(), budget, seed)


def _has_gold(record: Record) -> bool:
    return any(mention.get("source") == GOLD for mention in record["mentions"])


def sample(sentences: Iterable[Record], budget: int, seed: int) -> list[Record]:
    """Sentences with about `budget` mentions in all.

    Every entity's first mention comes before any entity's second. Sentences are taken in turn for
    a known name and for an outside one, so that neither kind crowds out the other.
    """
    pool = list(sentences)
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
