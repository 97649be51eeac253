"""The CLSC loss and full-width clsc-bbn: python benchmarks/paper_speed.py DATA WORK VECTORS"""

import statistics
import sys
import time
from pathlib import Path

import torch

import sortal
from sortal.modeling.objectives.clsc import clsc_loss
from sortal.taxonomy import terminal_types


def seconds(job, repeats=1):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def plain_loss(vectors, candidates, chain_length, propagation_steps):
    """Equations 4 to 11 as they stand, in the released form."""
    h = (vectors @ vectors.T / vectors.shape[1] ** 0.5).softmax(dim=1)
    phi = candidates / candidates.sum(dim=1, keepdim=True)
    for _ in range(propagation_steps):
        phi = h @ phi * candidates
        phi = phi / phi.sum(dim=1, keepdim=True)
    t, masked = phi / phi.sum(dim=0).clamp(1e-10, 1) @ phi.T, h * (phi @ phi.T)
    chain, loss = h, 0
    for step in range(1, chain_length + 1):
        chain = masked @ chain if step > 1 else h
        loss = loss - (t * chain.clamp(1e-10, 1).log()).mean() / step
    return loss


data, work, source = Path(sys.argv[1], "fewnerd-distant"), Path(sys.argv[2]), sys.argv[3]
for dtype in (torch.float32, torch.bfloat16):
    square = torch.randn(2048, 2048).to(dtype)
    rate = 2 * 2048**3 / seconds(lambda it=square: it @ it, 9) / 1e9
    print(f"matrix products in {dtype}: {rate:.0f} GFLOP/s")

records = list(sortal.read(data / "train.jsonl.gz"))
sets = [terminal_types(it["types"]) for record in records for it in record["mentions"]]
names = sorted(set().union(*sets))
torch.manual_seed(0)
candidates = torch.tensor(
    [[name in sets[at] for name in names] for at in torch.randperm(len(sets))[:512]]
)
vectors = torch.randn(512, 560).relu().requires_grad_()
shape = {"chain_length": 12, "propagation_steps": 200}
plain, fast = (
    seconds(lambda it=loss: it(vectors, candidates, **shape).backward(), 21)
    for loss in (plain_loss, clsc_loss)
)
print(f"CLSC with gradient, batch 512: plain {plain:.3f} s, ours {fast:.3f} s, {plain / fast:.1f}x")

# The whole call is timed: reading, loading the vectors, 30 steps, a dev check and the export.
settings = {"training.steps": 30, "training.dev_checks": 1}
options = {"dev": records[:100], "preset": "clsc-bbn", "encoder": source, "settings": settings}
taken = seconds(lambda: sortal.train(records, work / "clsc-bbn", **options))
print(f"clsc-bbn training: {30 * 512 / taken:.0f} mentions a second")
test = list(sortal.read(data / "test.jsonl.gz"))
mentions = sum(len(record["mentions"]) for record in test)
taken = seconds(lambda: list(sortal.load(work / "clsc-bbn").predict(test)))
print(f"clsc-bbn prediction: {mentions / taken:.0f} mentions a second")
