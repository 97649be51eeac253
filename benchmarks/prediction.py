"""Prediction speed and memory, after fewnerd.py: python benchmarks/prediction.py DATA WORK"""

import gzip
import statistics
import sys
import time
from pathlib import Path

from measure import sortal

work = Path(sys.argv[2])
model, path = work / "fewnerd", work / "input.jsonl"
lines = gzip.decompress(Path(sys.argv[1], "fewnerd-distant/test.jsonl.gz").read_bytes())
print(f"--help: {statistics.median(sortal('--help').seconds for _ in range(5)):.2f} s")
for content in (lines.splitlines()[0], lines, lines * 10):
    path.write_bytes(content)
    run, mentions = (
        sortal("predict", model, path, "-o", work / "typed.jsonl"),
        content.count(b'"labels"'),
    )
    print(f"command, {mentions:,} mentions: {run}, {mentions / run.seconds:,.0f} a second")


def in_python():
    from sortal import load, read

    path.write_bytes(lines)
    typer, records, seconds = load(model), list(read(path)), []
    started = time.perf_counter()
    mentions = sum(len(record["mentions"]) for record in typer.predict(records))
    print(
        f"Python, {mentions:,} mentions: {mentions / (time.perf_counter() - started):,.0f} a second"
    )
    for record in records[:200]:
        started = time.perf_counter()
        next(typer.predict([record]))
        seconds.append(time.perf_counter() - started)
    print(f"Python, one sentence: median {1000 * statistics.median(seconds):.1f} ms")


in_python()
