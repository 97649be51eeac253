"""Each command on a small and a large input, after fast_model.py:
python benchmarks/commands.py DATA WORK

Training and distilling are timed by the scripts that score them, and `serve` by serving.py.
"""

import gzip
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import sortal

data, model = Path(sys.argv[1]), Path(sys.argv[2], "fast")
lines = gzip.decompress((data / "fewnerd-distant/train.jsonl.gz").read_bytes()).splitlines(True)
print("--help:", sortal("--help"))
for count in (100, len(lines)):
    with TemporaryDirectory() as folder:
        given, output = Path(folder, "given.jsonl"), ("-o", Path(folder, "output"))
        given.write_bytes(b"".join(lines[:count]))
        for name, arguments in {
            "inspect": [given],
            "convert": [given, *output],
            "label": [given, "--kb", data / "kb/freebase-15k.csv", *output],
            "predict": [model, given, *output],
            "evaluate": [model, given],
            "clean": [model, given, *output],
            "report": [model, given, *output],
            "annotate": ["create", given, "--model", model, "-o", Path(folder, "gold.sqlite")],
        }.items():
            print(f"{name}, {count:,} sentences:", sortal(name, *arguments), flush=True)
