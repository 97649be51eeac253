"""Memory in training, by corpus size: python benchmarks/large_training.py DATA WORK

The corpus is Few-NERD's training part several times over. A small static model takes steps enough
to pass through several shards.
"""

import sys
from pathlib import Path

from measure import sortal

data = Path(sys.argv[1], "fewnerd-distant")
work = Path(sys.argv[2])
records = work / "fewnerd-train.jsonl"
sortal("convert", data / "train.jsonl.gz", "-o", records)
settings = ["training.steps=800", "training.dev_checks=1", "encoder.static_size=16"]
options = [part for setting in settings for part in ("--set", setting)]
options += ["--preset", "fast", "--dev", data / "dev.jsonl.gz", "-o", work / "large"]
for copies in (8, 76):
    print(f"{copies * 66_558:,} mentions:", sortal("train", *[records] * copies, *options))
