"""A model from type names, beside zero-shot NLI: python benchmarks/names_only.py DATA WORK [SAMPLE]

NLI takes a pass for each type, so it goes down the tree, on a random sample of FIGER test.
"""

import random
import sys
import time
from pathlib import Path

import torch
from measure import scores
from transformers import pipeline

import sortal
from sortal.taxonomy import lineage, type_words

data, model = Path(sys.argv[1]), Path(sys.argv[2], "names")
typer = sortal.train(None, model, types=data / "types/figer.txt")
print("FIGER test:", scores(model, data / "figer/test.json"))
test = [
    it | {"mentions": [m]} for it in sortal.read(data / "figer/test.json") for m in it["mentions"]
]
sample = random.Random(0).sample(test, int(sys.argv[3]) if sys.argv[3:] else len(test))
nli = pipeline("zero-shot-classification", "facebook/bart-large-mnli", dtype=torch.bfloat16)


def entailed(record):
    """The best top-level type, then the best of it and its children."""
    [mention], text = record["mentions"], record["text"]
    name = text[mention["start"] : mention["end"]].replace("{", "{{").replace("}", "}}")

    def best(types):
        words = {type_words(it): it for it in types}
        ranked = nli(text, list(words), hypothesis_template=f"{name} is a {{}}.", batch_size=16)
        return words[ranked["labels"][0]]

    top = best(it for it in typer.taxonomy.types if len(lineage(it)) == 1)
    below = [it for it in typer.taxonomy.types if lineage(it)[0] == top]
    return record | {"mentions": [mention | {"types": [best(below) if below[1:] else top]}]}


for system, answers in (("Sortal", typer.predict(sample)), ("NLI", map(entailed, sample))):
    started = time.process_time()
    answers = list(answers)
    rate = len(sample) / (time.process_time() - started)
    found = sortal.evaluate(answers, sample)
    print(
        f"{system}, {len(sample)} mentions: strict {found['strict_accuracy']:.1%}, "
        f"macro F1 {found['macro_f1']:.1%}, {rate:.2f} mentions a core-second"
    )
