"""How often `clean` is right, after fewnerd.py: python benchmarks/cleaning.py DATA WORK"""

import sys
from collections import Counter
from pathlib import Path
from statistics import mean

import sortal
from sortal.taxonomy import is_clean, terminal_types

data, work = Path(sys.argv[1], "fewnerd-distant"), Path(sys.argv[2])
pairs = list(
    zip(*(sortal.read(data / f"{it}.jsonl.gz") for it in ("train", "train-gold")), strict=True)
)
frequency = Counter(
    name
    for record, _ in pairs
    for it in record["mentions"]
    if is_clean(it["types"])
    for name in terminal_types(it["types"])
)
noisy = [pair for pair in pairs if not all(is_clean(it["types"]) for it in pair[0]["mentions"])]
sortal.clean(work / "fewnerd", [record for record, _ in noisy], work / "cleaned.jsonl")
rows = [
    (it, terminal_types(true["types"]))
    for record, (_, gold) in zip(sortal.read(work / "cleaned.jsonl"), noisy, strict=True)
    for it, true in zip(record["mentions"], gold["mentions"], strict=True)
    if not is_clean(it["candidates"])
]
right = [
    terminal_types(it["types"]) == true
    for it, true in sorted(rows, key=lambda row: -row[0]["doubt"])
]
frequent = mean(
    max(sorted(terminal_types(it["candidates"])), key=frequency.__getitem__) in true
    for it, true in rows
)
print(
    f"{len(rows):,} noisy mentions: clean {mean(right):.1%}, most frequent candidate {frequent:.1%}"
)
print(f"right among the most doubtful tenth: {mean(right[: len(right) // 10]):.1%}")
