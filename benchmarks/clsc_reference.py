"""CLSC against values from its authors' program: python benchmarks/clsc_reference.py CASES.json"""

import json
import sys
from pathlib import Path

import torch

from sortal.modeling.objectives.clsc import clsc_loss, propagate_labels, transition_matrix

for case in json.loads(Path(sys.argv[1]).read_text()):
    vectors = torch.tensor(case["features"], requires_grad=True)
    candidates, steps = torch.tensor(case["candidates"]).bool(), case["propagation_steps"]
    loss = clsc_loss(
        vectors, candidates, chain_length=case["chain_length"], propagation_steps=steps
    )
    loss.backward()
    posterior = propagate_labels(transition_matrix(vectors), candidates, steps=steps)
    found = {"posterior": posterior, "loss": loss, "gradient": vectors.grad}
    gaps = {name: (it - torch.tensor(case[name])).abs().max().item() for name, it in found.items()}
    print(", ".join(f"{name} within {gap:.0e}" for name, gap in gaps.items()))
