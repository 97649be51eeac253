"""The distilled model, after fewnerd.py: python benchmarks/fast_model.py DATA WORK"""

import re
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

# More text for the teacher to read: like the task's, it is sentences with a name in them.
articles = [Path(sys.argv[1], f"wikipedia/extracted-{number}.txt.gz") for number in range(7)]
sentences = (s for it in read(articles) for s in re.split(r"(?<=[a-z)]\.) (?=[A-Z])", it["text"]))
named = ({"text": it} for it in sentences if re.search(r" [A-Z].*\.$", it) and len(it) < 400)
write(named, more_text := work / "wikipedia-sentences.jsonl")
options = "--dev", data / "dev.jsonl.gz", "-o", work / "fast"
print("distill:", sortal("distill", work / "fewnerd", training, more_text, *options))
for model in ("fewnerd", "fast"):
    print(f"{model}, ambiguous names: {scores(work / model, unclear)}")
print("fast:", scores(work / "fast", test), "\nfinding:", finds(work / "fast", test))
