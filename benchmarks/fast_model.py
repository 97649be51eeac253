"""The distilled model, after fewnerd.py: python benchmarks/fast_model.py DATA WORK"""

import sys
from pathlib import Path

from measure import finds, scores, sortal

from sortal import read, write
from sortal.taxonomy import is_clean

data, work = Path(sys.argv[1], "fewnerd-distant"), Path(sys.argv[2])
training, test, unclear = data / "train.jsonl.gz", data / "test.jsonl.gz", work / "ambiguous.jsonl"


def name(record, mention):
    return record["text"][mention["start"] : mention["end"]].lower()


# A name is ambiguous if it has several types in the training data.
ambiguous = {
    name(it, m) for it in read(training) for m in it["mentions"] if not is_clean(m["types"])
}
write(
    (
        it | {"mentions": [m for m in it["mentions"] if name(it, m) in ambiguous]}
        for it in read(test)
    ),
    unclear,
)
more_text = Path(sys.argv[1], "wikipedia/extracted-0.txt.gz")
options = "--dev", data / "dev.jsonl.gz", "-o", work / "fast"
print("distill:", sortal("distill", work / "fewnerd", training, more_text, *options))
for model in ("fewnerd", "fast"):
    print(f"{model}, ambiguous names: {scores(work / model, unclear)}")
print("fast:", scores(work / "fast", test), "\nfinding:", finds(work / "fast", test))
