"""Prediction beside its peers, in one run: python benchmarks/speed.py DATA WORK [PEER_PYTHON]

WORK holds the models of fewnerd.py, fast_model.py, paper_speed.py, ultra_fine.py and
peer_models.py. PEER_PYTHON is the Python that has SpanMarker.
"""

import gzip
import json
import statistics
import sys
import time
from pathlib import Path

from arithmetic import operations, peak_rates
from measure import figures, measured

data, work = Path(sys.argv[1]), Path(sys.argv[2])
peers, typed = Path(__file__).parent / "peers", work / "typed.jsonl"
test = gzip.decompress((data / "fewnerd-distant/test.jsonl.gz").read_bytes()).splitlines()
sentences = list(map(json.loads, test))


def joined(some):
    tokens, mentions = [], []
    for sentence in some:
        for it in sentence["mentions"]:
            mentions.append(it | {key: it[key] + len(tokens) for key in ("start", "end")})
        tokens += sentence["tokens"]
    return {"tokens": tokens, "mentions": mentions}


documents = [joined(sentences[at : at + 100]) for at in range(0, len(sentences), 100)]
INPUTS = {
    "one": sentences[:1],
    "sample": sentences[:100],
    "sample x10": sentences[:100] * 10,
    "sentences": sentences,
    "sentences x10": sentences * 10,
    "documents": documents,
    "documents x10": documents * 10,
}
for name, records in INPUTS.items():
    (work / f"{name}.jsonl").write_text("".join(json.dumps(it) + "\n" for it in records))


def own(model):
    return lambda path: (sys.executable, "-m", "sortal", "predict", work / model, path, "-o", typed)


def plain(model):
    return lambda path: (sys.executable, peers / "plain.py", work / model, path, typed)


def peer(python, name):
    return lambda path: (python, peers / f"{name}.py", "predict", work / name, path, typed)


SYSTEMS = {
    "default": (own("fewnerd"), ["sentences", "sentences x10", "documents"]),
    "fast": (own("fast"), ["sentences", "sentences x10", "documents", "documents x10"]),
    "plain transformers": (plain("fewnerd"), ["sentences"]),
    "clsc-bbn, fp32 PyTorch": (plain("clsc-bbn"), ["sentences"]),
    "clsc-bbn, int8": (own("clsc-bbn"), ["sentences"]),
    "spaCy": (peer(sys.executable, "spancat"), ["sentences", "sentences x10", "documents"]),
    "ultra-fine": (own("ultra-fine"), ["sample", "sample x10"]),
}
if sys.argv[3:]:
    SYSTEMS["SpanMarker"] = peer(sys.argv[3], "markers"), ["sample"]
for system, (command, inputs) in SYSTEMS.items():
    starts = (measured(*command(work / "one.jsonl")) for _ in range(3))
    start = sorted(starts, key=lambda run: run.seconds)[1]
    print(f"{system}, one sentence: {start.seconds:.2f} s, {start.peak_mb:,.0f} MB")
    for name in inputs:
        run = measured(*command(path := work / f"{name}.jsonl"))
        mentions = sum(len(it["mentions"]) for it in INPUTS[name])
        is_scored = "x10" not in name and system != "ultra-fine"  # which has other types
        strict = f", strict {figures(typed, path)['strict_accuracy']:.2%}" if is_scored else ""
        print(
            f"{system}, {name}: {mentions / run.seconds:,.0f} mentions a second, "
            f"{mentions / (run.seconds - start.seconds):,.0f} after start-up, "
            f"{run.peak_mb:,.0f} MB{strict}",
            flush=True,
        )


def in_python(model):
    import sortal

    typer, records = sortal.load(work / model), list(sortal.read(work / "sentences.jsonl"))

    def seconds(some):
        started = time.perf_counter()
        list(typer.predict(some))
        return time.perf_counter() - started

    mentions = sum(len(record["mentions"]) for record in records)
    given, found = (
        mentions / seconds(it) for it in (records, [{"text": r["text"]} for r in records])
    )
    median = statistics.median(seconds([record]) for record in records[:200])
    print(
        f"{model} in Python: {given:,.0f} mentions a second, {found:,.0f} when it finds them; "
        f"one sentence {1000 * median:.1f} ms"
    )


in_python("fewnerd")
in_python("fast")
for model in ("fewnerd", "fast"):
    print(f"{model}: {operations(work / model, work / 'sentences.jsonl') / 1e6:.1f} M a mention")
print({kind: f"{rate / 1e9:.0f} G operations a second" for kind, rate in peak_rates().items()})
