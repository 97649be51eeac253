"""Training records: reading them, their taxonomy, and a part to hold out."""

import hashlib
import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import msgspec

from sortal.errors import SortalError, listing
from sortal.formats import Source, read_rows
from sortal.formats.types_file import TypesSource, read_taxonomy
from sortal.progress import log
from sortal.records import GOLD, OUTSIDE, Mention, Record, Row
from sortal.settings import Settings
from sortal.taxonomy import Taxonomy, is_clean, terminal_types, with_ancestors
from sortal.training.corpus import Corpus

_HELD_OUT_SHARE = 0.05
_HELD_OUT_RECORDS = range(10, 1000)
_KEPT_FIELDS = frozenset(("start", "end", "types", "source", "entity"))
# Choi et al. 2018 have one source for entities, and one for head words and what lies outside.
_SAME_SOURCE = {"name": "link", OUTSIDE: "head"}


class Dataset(NamedTuple):
    train: Corpus
    dev: list[Record] | None
    taxonomy: Taxonomy
    seen: set[str]  # the types with examples
    sources: Counter[str | None]  # the training mentions of each

    def digests(self) -> dict[str, str | None]:
        """Hashes of the content, which are the same whatever the file format or compression."""
        return {
            "train_sha256": self.train.digest(),
            "dev_sha256": _digest(self.dev) if self.dev else None,
            "types_sha256": _digest([self.taxonomy.given, self.taxonomy.descriptions]),
        }


def read_dataset(
    data: Source | None,
    dev: Source | None,
    types: TypesSource | None,
    format: str | None,
    settings: Settings,
    gold: Source = (),
    known: Taxonomy | None = None,
) -> Dataset:
    """known: the types of a model to go on from. With no data, `types` alone make the set."""
    listed = read_taxonomy(types) if types is not None else None
    rows = read_rows(() if data is None else data, format=format)
    if settings.training.equal_sources:
        rows = (_with_source(row, row.file, replace=False) for row in rows)
    trusted = (_with_source(row, GOLD, replace=True) for row in read_rows(gold))
    sieve = _Sieve("training", listed, settings)
    corpus = Corpus(sieve.labelled(chain(rows, trusted)))
    if data is not None or gold:
        sieve.report()
    elif listed is None:
        raise SortalError("give training data, or --types alone for a model from their names.")
    taxonomy = listed or _taxonomy_of(sieve.names, known)
    if settings.head.granularities and listed is None and known is None:
        raise SortalError("granularities go by the order of a types file. Give it to --types.")
    taxonomy.granularities(settings.head.granularities)
    return Dataset(corpus, read_dev(dev), taxonomy, with_ancestors(sieve.names), sieve.sources)


def read_dev(dev: Source | None) -> list[Record] | None:
    if dev is None:
        return None
    sieve = _Sieve("dev", None, Settings())
    records = list(sieve.labelled(read_rows(dev)))
    sieve.report()
    return records


def _with_source(row: Row, source: str, *, replace: bool) -> Row:
    mentions: list[Mention] = [
        it | {"source": source if replace else it.get("source") or source}
        for it in row.record.get("mentions", ())
    ]
    return Row(row.where, row.record | {"mentions": mentions}) if mentions else row


class _Sieve:
    """Keeps the labelled mentions that the settings allow, and counts the rest."""

    def __init__(self, role: str, listed: Taxonomy | None, settings: Settings) -> None:
        self.role, self.listed, self.settings = role, listed, settings
        self.names: set[str] = set()
        self.sources: Counter[str | None] = Counter()
        self.faults: Counter[str] = Counter()
        self.unlabelled = 0

    def labelled(self, rows: Iterable[Row]) -> Iterator[Record]:
        """A record that loses a mention becomes partial. One with none is kept if it is not."""
        for row in rows:
            record = row.record
            marked = record.get("mentions", [])
            kept = [self._kept(it, row) for it in marked if self._is_wanted(it, record["text"])]
            partial = record.get("partial") or len(kept) < len(marked) or "mentions" not in record
            if kept or (record["text"].strip() and not partial):
                yield {"text": record["text"], "mentions": kept, "partial": bool(partial)}

    def _is_wanted(self, mention: Mention, text: str) -> bool:
        longest = self.settings.training.longest_mention
        if "types" not in mention:
            self.unlabelled += 1
        elif not self.settings.objective.noisy and not is_clean(mention["types"]):
            self.faults["noisy"] += 1
        elif longest and len(text[mention["start"] : mention["end"]].split()) > longest:
            self.faults[f"over {longest} words long"] += 1
        else:
            return True
        return False

    def _kept(self, mention: Mention, row: Row) -> Mention:
        for name in mention["types"]:
            if self.listed is not None and name not in self.listed:
                raise SortalError(f"{row.where}: {self.listed.unknown(name)}")
        self.names.update(mention["types"])
        self.sources[mention.get("source")] += 1
        return {key: it for key, it in mention.items() if key in _KEPT_FIELDS}  # type: ignore[return-value]

    def report(self) -> None:
        if not self.sources and self.faults:
            faults = " or ".join(self.faults)
            raise SortalError(
                f"every training mention is {faults}, and the settings leave those out."
            )
        if not self.sources:
            raise SortalError(
                f'the {self.role} data has no mention with "types".\n'
                "`sortal inspect` shows what a file holds; `sortal label` makes labels from names."
            )
        if self.unlabelled:
            log.warning(
                f'Mentions with no "types", left out of the {self.role} data: {self.unlabelled:,}.'
            )
        for fault, mentions in self.faults.items():
            log.info(f"Mentions left out as {fault}: {mentions:,}.")


def mentions_of(records: Iterable[Record]) -> Iterator[Mention]:
    return (mention for record in records for mention in record["mentions"])


def mention_count(records: Iterable[Record]) -> int:
    return sum(len(record["mentions"]) for record in records)


def _taxonomy_of(names: set[str], known: Taxonomy | None) -> Taxonomy:
    if known:
        new = sorted(name for name in names if name not in known)
        taxonomy = Taxonomy(known.given + new, known.descriptions)
    else:
        taxonomy = Taxonomy(sorted(names))
    if not taxonomy.types:
        raise SortalError('every mention has "types": [], so there is no type to learn.')
    taxonomy.check_spellings()
    return taxonomy


def _digest(items: Iterable[object]) -> str:
    sha = hashlib.sha256()
    for item in items:
        sha.update(msgspec.json.encode(item, order="sorted"))
    return sha.hexdigest()


def by_source(corpus: Corpus) -> list[Corpus]:
    sources: defaultdict[str, Corpus] = defaultdict(Corpus)
    for record in corpus:
        groups: defaultdict[str, list[Mention]] = defaultdict(list)
        for mention in record["mentions"]:
            name = str(mention.get("source"))
            groups[_SAME_SOURCE.get(name, name)].append(mention)
        partial = record.get("partial", False) or len(groups) > 1
        for name, mentions in groups.items():
            sources[name].extend([record | {"mentions": mentions, "partial": partial}])
    sizes = (f"{name!r} ({it.mentions:,})" for name, it in sources.items())
    log.info(f"Equal batches from: {listing(sizes)}.")
    return list(sources.values())


def hold_out(corpus: Corpus) -> tuple[Corpus, list[Record]]:
    """Split into a training and a held-out part, which is empty where the data is too small.

    Records with the same text stay together, and no type loses more than half its examples.
    """
    wanted = min(int(corpus.records * _HELD_OUT_SHARE), _HELD_OUT_RECORDS.stop)
    if wanted < _HELD_OUT_RECORDS.start:
        return corpus, []
    by_text: defaultdict[str, list[Record]] = defaultdict(list)
    for record in heapq.nsmallest(10 * wanted, (it for it in corpus if it["mentions"]), _text_hash):
        by_text[record["text"]].append(record)
    if sum(map(len, by_text.values())) == 10 * wanted:
        by_text.popitem()  # the last text may have more twins than were drawn
    spare = Counter({name: count // 2 for name, count in _type_counts(corpus).items()})
    held: list[Record] = []
    for twins in by_text.values():
        needed = _type_counts(twins)
        if len(held) < wanted and all(n <= spare[name] for name, n in needed.items()):
            spare.subtract(needed)
            held += twins
    texts = {record["text"] for record in held}
    return Corpus(record for record in corpus if record["text"] not in texts), held


def _text_hash(record: Record) -> bytes:
    return hashlib.sha256(record["text"].encode()).digest()


def _type_counts(records: Iterable[Record]) -> Counter[str]:
    return Counter(name for it in mentions_of(records) for name in terminal_types(it["types"]))
