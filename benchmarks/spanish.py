"""From a list of names to Spanish news: python benchmarks/spanish.py CONLL2002 WORK

CONLL2002 is a folder with esp.train and esp.testb. The list has 300 names of each type from the
training part, whose text is then labelled from the list alone.
"""

import csv
import random
import sys
from pathlib import Path

from measure import finds, scores, sortal

from sortal import read, write

TYPES = {"PER": "persona", "LOC": "lugar", "ORG": "organización"}
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SETTINGS = [
    "teacher.name=FacebookAI/xlm-roberta-base",
    "teacher.template={left}{mention} y cualquier otra {mask}{right}",
    "teacher.rivals=cosa,día,evento,idioma,libro,premio,producto",
    "teacher.mentions=4000",
    "training.epochs=1",
]


def records(name):
    for record in read(Path(sys.argv[1], name), format="conll"):
        typed = ((it, TYPES.get(it["types"][-1].strip("/"))) for it in record["mentions"])
        yield record | {"mentions": [it | {"types": [kind]} for it, kind in typed if kind]}


def named(records):
    return [
        (it["text"][m["start"] : m["end"]], *m["types"]) for it in records for m in it["mentions"]
    ]


text, names, train, test, model = (
    Path(sys.argv[2], f"spanish{it}")
    for it in ("-text.jsonl", "-names.csv", "-train.jsonl", "-test.jsonl", "")
)
training = list(records("esp.train"))
write(({"text": it["text"]} for it in training), text)
write(records("esp.testb"), test)
known = sorted(set(named(training)))
listed = [
    pair
    for kind in TYPES.values()
    for pair in random.Random(0).sample([it for it in known if it[1] == kind], 300)
]
with names.open("w", newline="", encoding="utf-8") as file:
    csv.writer(file).writerows([("name", "type"), *listed])
sortal("label", text, "--kb", names, "-o", train)
options = [part for setting in SETTINGS for part in ("--set", setting)]
print("train:", sortal("train", train, "--encoder", ENCODER, *options, "-o", model))
gold, lookup = named(read(test)), dict(listed)
print(
    f"looking the name up: {sum(lookup.get(name) == kind for name, kind in gold) / len(gold):.1%}"
)
print("test:", scores(model, test), "\nfinding:", finds(model, test))
