"""Training records: reading them, their taxonomy, and a part to hold out."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec

from sortal.errors import SortalError
from sortal.formats import Source, read_rows
from sortal.formats.types_file import TypesSource, read_taxonomy
from sortal.progress import log
from sortal.records import Mention, Record, Row
from sortal.settings import Settings
from sortal.taxonomy import Taxonomy, is_clean, terminal_types

_HELD_OUT_SHARE = 0.05
_HELD_OUT_RECORDS = range(10, 1000)


class Dataset(NamedTuple):
    train: list[Record]
    dev: list[Record] | None
    taxonomy: Taxonomy

    def digests(self) -> dict[str, str | None]:
        """Hashes of the content, which are the same whatever the file format or compression."""
        return {
            "train_sha256": _digest(self.train),
            "dev_sha256": _digest(self.dev) if self.dev else None,
            "types_sha256": _digest([self.taxonomy.given, self.taxonomy.descriptions]),
        }


def read_dataset(
    data: Source,
    dev: Source | None,
    types: TypesSource | None,
    format: str | None,
    settings: Settings,
) -> Dataset:
    listed = read_taxonomy(types) if types is not None else None
    rows = read_rows(data, format=format)
    if settings.training.equal_sources:
        rows = map(_with_sources, rows)
    records = _labelled(rows, "training", listed)
    taxonomy = listed or _taxonomy_of(records)
    if settings.head.granularities and listed is None:
        raise SortalError("granularities go by the order of a types file. Give it to --types.")
    taxonomy.granularities(settings.head.granularities)
    if not settings.objective.noisy:
        records = _keep(records, "noisy", lambda _, mention: is_clean(mention["types"]))
    if longest := settings.training.longest_mention:
        records = _keep(
            records,
            f"over {longest} words long",
            lambda text, mention: len(text[mention["start"] : mention["end"]].split()) <= longest,
        )
    return Dataset(
        records, None if dev is None else _labelled(read_rows(dev), "dev", None), taxonomy
    )


def _with_sources(row: Row) -> Row:
    """A mention that names no source has its file's."""
    mentions = [
        it | {"source": it.get("source") or row.file} for it in row.record.get("mentions", ())
    ]
    return Row(row.where, row.record | {"mentions": mentions})


def _keep(
    records: list[Record], fault: str, wanted: Callable[[str, Mention], bool]
) -> list[Record]:
    kept: list[Record] = []
    for record in records:
        if mentions := [it for it in record["mentions"] if wanted(record["text"], it)]:
            kept.append({"text": record["text"], "mentions": mentions})
    if not kept:
        raise SortalError(f"every training mention is {fault}, and the settings leave those out.")
    log.info(f"Mentions left out as {fault}: {mention_count(records) - mention_count(kept):,}.")
    return kept


def mentions_of(records: Iterable[Record]) -> Iterator[Mention]:
    return (mention for record in records for mention in record["mentions"])


def mention_count(records: Iterable[Record]) -> int:
    return sum(len(record["mentions"]) for record in records)


def _labelled(rows: Iterable[Row], role: str, listed: Taxonomy | None) -> list[Record]:
    """The records with labelled mentions, and only those mentions. The rest is counted."""
    records: list[Record] = []
    unlabelled = 0
    for row in rows:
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


def _taxonomy_of(records: Iterable[Record]) -> Taxonomy:
    taxonomy = Taxonomy(sorted({name for it in mentions_of(records) for name in it["types"]}))
    if not taxonomy.types:
        raise SortalError('every mention has "types": [], so there is no type to learn.')
    taxonomy.check_spellings()
    return taxonomy


def _digest(items: Iterable[object]) -> str:
    sha = hashlib.sha256()
    for item in items:
        sha.update(msgspec.json.encode(item, order="sorted"))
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
