"""Training on noisy candidate sets: python benchmarks/fewnerd.py DATA WORK [options]"""

import argparse
from pathlib import Path

from measure import finds, scores, sortal

parser = argparse.ArgumentParser()
parser.add_argument("data", type=Path)
parser.add_argument("work", type=Path)
parser.add_argument("--train", default="train", choices=["train", "train-5pct-clean", "train-gold"])
parser.add_argument("--seed", default="0")
parser.add_argument("--preset", default="default")
given = parser.parse_args()

data = given.data / "fewnerd-distant"
changed = [str(it) for key, it in vars(given).items() if parser.get_default(key) not in (None, it)]
model = given.work / "-".join(["fewnerd", *changed])
options = "--dev", data / "dev.jsonl.gz", "--seed", given.seed, "--preset", given.preset
training = sortal("train", data / f"{given.train}.jsonl.gz", *options, "-o", model)
print(f"{model.name}: {training}; test, {scores(model, data / 'test.jsonl.gz')}")
if not changed:
    print("finding:", finds(model, data / "test.jsonl.gz"))
