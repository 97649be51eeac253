"""The ultra-fine preset: python benchmarks/ultra_fine.py DATA WORK [LABELS...]

LABELS are files from `sortal label`. They list few of the types that hold, so the model of an
earlier run adds its own. A new model learns from those first, and then from the crowd data.
"""

import random
import sys
from pathlib import Path

from measure import figures, sortal

from sortal import load, read, write

SAMPLE = 5000

data, work = Path(sys.argv[1], "ufet"), Path(sys.argv[2])
model, start = work / "ultra-fine", ["--preset", "ultra-fine"]
options = ["--dev", data / "dev.json", "--types", data / "types.txt"]


def completed(path):
    mentions = [it | {"mentions": [m]} for it in read(path) for m in it["mentions"]]
    sample = random.Random(0).sample(mentions, SAMPLE)
    for given, typed in zip(sample, load(model).predict(sample), strict=True):
        (own,), (added,) = given["mentions"], typed["mentions"]
        types = sorted({*own["types"], *added["types"]})
        yield given | {"mentions": [{"start": own["start"], "end": own["end"], "types": types}]}


if sys.argv[3:]:
    distant, first = work / "distant.jsonl", work / "ultra-fine-first"
    write((it for path in sys.argv[3:] for it in completed(path)), distant)
    once = "--set", "training.epochs=1", "--set", "training.dev_checks=1"
    print("distant:", sortal("train", distant, *start, *once, *options, "-o", first))
    start = ["--from", first, "--set", "training.epochs=4", "--set", "training.dev_checks=2"]
    model = work / "ultra-fine-distant"
print("crowd:", sortal("train", data / "train.json", *start, *options, "-o", model))
found = figures(model, data / "test.json")
print({key: round(found[key], 4) for key in ("macro_precision", "macro_recall", "macro_f1", "mrr")})
