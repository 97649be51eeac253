"""A model from 50 names each of five types: python benchmarks/small_list.py DATA WORK"""

import csv
import random
import sys
from pathlib import Path

from measure import sortal

from sortal import load, read, write

TYPES = {
    "/person/actor": "actor",
    "/organization/education": "school",
    "/location/mountain": "mountain",
    "/product/software": "software",
    "/other/language": "language",
}


def mentions(records):
    for record in records:
        for mention in record["mentions"]:
            yield (
                record["text"][mention["start"] : mention["end"]],
                (mention["types"] or [None])[-1],
            )


def report(system, rows):
    """rows: whether the name is on the list, the gold type or None, and the answer or None."""

    def f1(rows):
        right = sum(gold is not None and gold == answer for _, gold, answer in rows)
        return (
            2 * right / sum((gold is not None) + (answer is not None) for _, gold, answer in rows)
        )

    others = [answer for _, gold, answer in rows if gold is None]
    print(
        f"{system}: F1 {f1([row for row in rows if not row[0]]):.1%} on names not in the list, "
        f"{f1(rows):.1%} on all; rejects {others.count(None) / len(others):.1%} "
        f"of {len(others):,} other mentions"
    )


data, work = Path(sys.argv[1], "fewnerd-distant"), Path(sys.argv[2])
training = list(read(data / "train-gold.jsonl.gz"))
text, names, records = (work / f"list-{it}" for it in ("text.jsonl", "names.csv", "train.jsonl"))
write(({"text": record["text"]} for record in training), text)
listed = [
    (name, short)
    for full, short in TYPES.items()
    for name in random.Random(0).sample(sorted({n for n, t in mentions(training) if t == full}), 50)
]
with names.open("w", newline="") as file:
    csv.writer(file).writerows([("name", "type"), *listed])
print("label:", sortal("label", text, "--kb", names, "-o", records))
print("train:", sortal("train", records, "-o", work / "list"))

lookup = {name.lower(): kind for name, kind in listed}
test = list(read(data / "test.jsonl.gz"))
gold = [(name.lower(), TYPES.get(kind)) for name, kind in mentions(test)]
typed = [kind for _, kind in mentions(load(work / "list").predict(test))]
print(f"{sum(kind is not None and name not in lookup for name, kind in gold):,} unlisted mentions")
report("lookup", [(name in lookup, kind, lookup.get(name)) for name, kind in gold])
report("Sortal", [(name in lookup, kind, it) for (name, kind), it in zip(gold, typed, strict=True)])
