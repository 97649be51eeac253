"""The ultra-fine preset on the crowd data: python benchmarks/ultra_fine.py DATA WORK"""

import sys
from pathlib import Path

from measure import figures, sortal

data, model = Path(sys.argv[1], "ufet"), Path(sys.argv[2], "ultra-fine")
options = "--dev", data / "dev.json", "--types", data / "types.txt", "--preset", "ultra-fine"
print("train:", sortal("train", data / "train.json", *options, "-o", model))
found = figures(model, data / "test.json")
print({key: round(found[key], 3) for key in ("macro_precision", "macro_recall", "macro_f1", "mrr")})
