"""The ultra-fine preset: python benchmarks/ultra_fine.py DATA WORK [LABELS...]

With files from `sortal label`, the model of an earlier run goes on for an epoch, with the crowd
data and a sample of each file.
"""

import random
import sys
from pathlib import Path

from measure import figures, sortal

from sortal import read, write

SAMPLE = 1500

data, work = Path(sys.argv[1], "ufet"), Path(sys.argv[2])
model, options = work / "ultra-fine", ["--preset", "ultra-fine"]
if sys.argv[3:]:
    files = (
        [it | {"mentions": [m]} for it in read(path) for m in it["mentions"]]
        for path in sys.argv[3:]
    )
    write(
        (it for own in files for it in random.Random(0).sample(own, SAMPLE)), work / "distant.jsonl"
    )
    settings = [
        "training.epochs=1",
        "training.dev_checks=1",
        "training.learning_rate=2e-5",
        "head.spared=10",
    ]
    options = [work / "distant.jsonl", "--from", model]
    options += [part for setting in settings for part in ("--set", setting)]
    model = work / "ultra-fine-distant"
options += ["--dev", data / "dev.json", "--types", data / "types.txt", "-o", model]
print("train:", sortal("train", data / "train.json", *options))
found = figures(model, data / "test.json")
print({key: round(found[key], 4) for key in ("macro_precision", "macro_recall", "macro_f1", "mrr")})
