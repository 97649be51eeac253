"""From Wikipedia and Freebase to FIGER, with no gold label: python benchmarks/figer.py DATA WORK"""

import sys
from pathlib import Path

from measure import finds, scores, sortal

from sortal import read, write

data, work = map(Path, sys.argv[1:])
records, model = work / "figer-train.jsonl", work / "figer"
types = "--types", data / "types/figer.txt"
kb = "--kb", data / "kb/freebase-15k.csv", "--type-map", data / "figer/freebase-to-figer.map"
corpus = sorted(data.glob("wikipedia/extracted-*.txt.gz"))
print("label:", sortal("label", *corpus, *kb, *types, "-o", records))
print("train:", sortal("train", records, *types, "-o", model))

# The dev file is a part of the test file, so the rest is scored apart too.
in_dev = {record["text"] for record in read(data / "figer/dev.json")}
rest = (record for record in read(data / "figer/test.json") if record["text"] not in in_dev)
write(rest, work / "figer-rest.jsonl")
for name in ("dev.json", "hands-dev-figer-types.json", "test.json"):
    print(f"{name}:", scores(model, data / "figer" / name))
print("test outside dev:", scores(model, work / "figer-rest.jsonl"))
print("finding in HAnDS dev:", finds(model, data / "figer/hands-dev.json"))
