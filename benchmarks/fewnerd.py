"""Default training on noisy candidate sets: python benchmarks/fewnerd.py DATA WORK"""

import sys
from pathlib import Path

from measure import scores, sortal

data, model = Path(sys.argv[1], "fewnerd-distant"), Path(sys.argv[2], "fewnerd")
training = sortal("train", data / "train.jsonl.gz", "--dev", data / "dev.jsonl.gz", "-o", model)
print("train:", training)
print("test:", scores(model, data / "test.jsonl.gz"))
