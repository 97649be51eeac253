"""Train and score a peer: python benchmarks/peer_models.py DATA WORK NAME CORE_SECONDS [PYTHON]

NAME is spancat or markers. SpanMarker is slow, so it and the model of fewnerd.py are scored on
the first sentences of the test set.
"""

import gzip
import sys
from pathlib import Path

from measure import finds, measured, scores

from sortal import read
from sortal.taxonomy import with_ancestors

data, work, name = Path(sys.argv[1], "fewnerd-distant"), Path(sys.argv[2]), sys.argv[3]
program = *(sys.argv[5:] or [sys.executable]), Path(__file__).parent / f"peers/{name}.py"
test, typed = work / f"{name}-test.jsonl", work / f"{name}-typed.jsonl"
lines = gzip.decompress((data / "test.jsonl.gz").read_bytes()).splitlines(keepends=True)
test.write_bytes(b"".join(lines[:300] if name == "markers" else lines))

print(f"{name}:", measured(*program, "train", work / name, data / "train.jsonl.gz", sys.argv[4]))
measured(*program, "predict", work / name, test, typed)
print(f"{name}:", scores(typed, test))
if name == "markers":
    measured(*program, "find", work / name, test, typed)
    gold, found = (
        {
            (number, it["start"], it["end"], frozenset(with_ancestors(it["types"])))
            for number, record in enumerate(read(path))
            for it in record["mentions"]
        }
        for path in (test, typed)
    )
    print(f"{name}: span-and-type F1 {2 * len(gold & found) / (len(gold) + len(found)):.1%}")
    print("Sortal:", scores(work / "fewnerd", test), finds(work / "fewnerd", test))
