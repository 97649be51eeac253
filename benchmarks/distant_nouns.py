"""Labels for the ultra-fine types: python benchmarks/distant_nouns.py DATA WORK [PARSER]

Writes WORK/linking.jsonl and WORK/head-words.jsonl.
"""

import gzip
import sys
from pathlib import Path

from measure import sortal

data, work = map(Path, sys.argv[1:3])
types, articles = data / "ufet/types.txt", data / "wikipedia"
options = ["--types", types, "--no-outside", "--cap", 10]
options += ["--parser", sys.argv[3] if sys.argv[3:] else "en_core_web_sm"]

# A Freebase type gives the nouns in its FIGER type's path, and its own last part.
nouns, pairs = set(types.read_text().split()), []
for line in (data / "figer/freebase-to-figer.map").read_text().splitlines():
    source, target = line.split()
    pairs += [f"{source}\t{it}\n" for it in nouns & {*target.split("/"), source.split("/")[-1]}]
(work / "nouns.map").write_text("".join(sorted(pairs)))
corpus = [
    articles / it for it in ("wned-linked.jsonl", "enwiki-206-pages.xml.bz2", "extracted-0.txt.gz")
]
kb = "--kb", data / "kb/freebase-15k.csv", "--type-map", work / "nouns.map", "--definitions"
print("linking:", sortal("label", *corpus, *kb, *options, "-o", work / "linking.jsonl"))

opening = gzip.decompress((articles / "extracted-1.txt.gz").read_bytes())[:1_500_000]
(work / "part.txt").write_bytes(opening.rpartition(b"\n")[0] + b"\n</doc>\n")
output = "-o", work / "head-words.jsonl"
print("head words:", sortal("label", work / "part.txt", "--head-words", *options, *output))
