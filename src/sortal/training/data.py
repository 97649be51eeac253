"""Training records: reading them, their taxonomy, and a part to hold out."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from sortal.errors import SortalError
from sortal.formats import Source, read_rows
from sortal.progress import log
from sortal.records import Mention, Record
from sortal.taxonomy import Taxonomy, terminal_types

_HELD_OUT_SHARE = 0.05
_HELD_OUT_RECORDS = range(10, 1000)


class Dataset(NamedTuple):
    train: list[Record]
    dev: list[Record] | None
    taxonomy: Taxonomy


def mentions_of(records: Iterable[Record]) -> Iterator[Mention]:
    return (mention for record in records for mention in record["mentions"])


def mention_count(records: Iterable[Record]) -> int:
    return sum(len(record["mentions"]) for record in records)


def read_labelled(
    source: Source, role: str, listed: Taxonomy | None, format: str | None
) -> list[Record]:
    """The records with labelled mentions, and only those mentions. The rest is counted."""
    records: list[Record] = []
    unlabelled = 0
    for row in read_rows(source, format=format):
        marked = row.record.get("mentions", [])
        labelled = [mention for mention in marked if "types" in mention]
        unlabelled += len(marked) - len(labelled)
        for name in (name for mention in labelled for name in mention["types"]):
            if listed is not None and name not in listed:
                raise SortalError(f"{row.where}: {listed.unknown(name)}")
        if labelled:
            records.append({"text": row.record["text"], "mentions": labelled})
    if not records:
        raise SortalError(
            f'the {role} data has no mention with "types".\n'
            "`sortal inspect` shows what a file holds; `sortal label` makes labels from names."
        )
    if unlabelled:
        log.warning(f'Mentions with no "types", left out of the {role} data: {unlabelled:,}.')
    return records


def taxonomy_of(records: Iterable[Record]) -> Taxonomy:
    taxonomy = Taxonomy({name for mention in mentions_of(records) for name in mention["types"]})
    if not taxonomy.types:
        raise SortalError('every mention has "types": [], so there is no type to learn.')
    taxonomy.check_spellings()
    return taxonomy


def digest(records: Iterable[Record]) -> str:
    """A hash of the content, which is the same whatever the file format or compression."""
    sha = hashlib.sha256()
    for record in records:
        sha.update(msgspec.json.encode(record, order="sorted"))
    return sha.hexdigest()


def hold_out(records: list[Record]) -> tuple[list[Record], list[Record]]:
    """Split into a training and a held-out part, which is empty where the data is too small.

    Records with the same text stay together, and no type loses more than half its examples.
    """
    wanted = min(int(len(records) * _HELD_OUT_SHARE), _HELD_OUT_RECORDS.stop)
    if wanted < _HELD_OUT_RECORDS.start:
        return records, []
    by_text: dict[str, list[Record]] = {}
    for record in records:
        by_text.setdefault(record["text"], []).append(record)
    spare = Counter({name: count // 2 for name, count in _type_counts(records).items()})
    held: list[Record] = []
    for text in sorted(by_text, key=lambda text: hashlib.sha256(text.encode()).digest()):
        needed = _type_counts(by_text[text])
        if all(count <= spare[name] for name, count in needed.items()):
            spare.subtract(needed)
            held += by_text.pop(text)
        if len(held) >= wanted:
            break
    return [record for record in records if record["text"] in by_text], held


def _type_counts(records: Iterable[Record]) -> Counter[str]:
    return Counter(name for it in mentions_of(records) for name in terminal_types(it["types"]))
