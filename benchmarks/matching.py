"""Labelling speed beside spaCy's PhraseMatcher: python benchmarks/matching.py DATA WORK"""

import csv
import random
import sys
import time
from collections import Counter
from pathlib import Path

from measure import sortal

data, work = map(Path, sys.argv[1:])
table, type_map = data / "kb/freebase-15k.csv", data / "figer/freebase-to-figer.map"
corpus = sorted(data.glob("wikipedia/extracted-*.txt.gz"))
output = "-o", work / "matched.jsonl"

# Whole commands come first: a child's peak memory would count what this process holds.
for files in (corpus[:1], corpus, corpus * 3):
    run = sortal("label", *files, "--kb", table, "--type-map", type_map, *output)
    print(f"command, {len(files)} files of 10 MB: {run}")

shuffler, letters = random.Random(0), "abcdefghijklmnoprstuvwy"
words = [
    "".join(shuffler.choices(letters, k=shuffler.randint(4, 9))).title() for _ in range(500_000)
]
with (work / "ten-million.csv").open("w") as file:
    file.write("id,name,wikipedia,types\nQ0,London,London,type0\n")
    for number in range(1, 10_000_000):
        name = " ".join(shuffler.choices(words, k=shuffler.randint(2, 3)))
        file.write(f"Q{number},{name},{name},type{number % 100}\n")
run = sortal("label", corpus[0], "--kb", work / "ten-million.csv", *output)
print(f"command, ten million made-up entities with id, name and title: {run}")


def side_by_side():
    import spacy
    from spacy.matcher import PhraseMatcher

    from sortal import read
    from sortal.labeling.kb.reading import read_knowledge_base
    from sortal.labeling.matching import Matcher
    from sortal.labeling.type_map import TypeMap

    records = list(read(corpus[:3]))
    megabytes = sum(len(record["text"].encode()) for record in records) / 1e6
    kb = read_knowledge_base([table], language="en", has_type_map=False)
    kb.finish(TypeMap(None, None))
    with table.open(newline="") as file:
        names = {
            it for row in csv.DictReader(file) for it in [row["name"], *row["aliases"].split("|")]
        }
    nlp = spacy.blank("en")
    phrases = PhraseMatcher(nlp.vocab)
    phrases.add("name", list(nlp.tokenizer.pipe(filter(None, names))))
    systems = {
        "Sortal": lambda: (labels for _, labels in Matcher(kb, Counter()).label(records)),
        "PhraseMatcher": lambda: map(phrases, nlp.tokenizer.pipe(it["text"] for it in records)),
    }
    for system, matches in systems.items():
        started = time.perf_counter()
        found = sum(map(len, matches()))
        rate = megabytes / (time.perf_counter() - started)
        print(f"{system}, {megabytes:.0f} MB in memory: {rate:.1f} MB/s, {found:,} spans")


side_by_side()
