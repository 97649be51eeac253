"""What the peers share. They read Few-NERD's own format, and need nothing of Sortal's."""

import argparse
import gzip
import json
import random
import time
from collections import Counter
from itertools import islice

CHUNK = 1024


def sentences(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)


def leaves(mention):
    return [it for it in mention["labels"] if it.count("/") > 1]


def training_sentences(path):
    """Shuffled. The peers take one `label` a mention, so it is the most frequent candidate."""
    data = list(sentences(path))
    mentions = [mention for sentence in data for mention in sentence["mentions"]]
    counts = Counter(leaves(it)[0] for it in mentions if len(leaves(it)) == 1)
    for mention in mentions:
        mention["label"] = max(leaves(mention), key=counts.__getitem__)
    random.Random(0).shuffle(data)
    return data, sorted(counts)


def shares_of(seconds):
    """The share of the processor time that is used, until it is all gone."""
    started = time.process_time()
    while (share := (time.process_time() - started) / seconds) < 1:
        yield share


def record(tokens, mentions):
    return {
        "tokens": tokens,
        "mentions": [{"start": a, "end": b, "labels": [it]} for a, b, it in mentions],
    }


def main(train, load):
    """load(model) gives a function from a list of sentences, and `find`, to each one's mentions."""
    parser = argparse.ArgumentParser()
    parser.add_argument("action", choices=["train", "predict", "find"])
    for name in ("model", "data"):
        parser.add_argument(name)
    parser.add_argument("last", help="core-seconds to train for, or the file to write")
    options = parser.parse_args()
    if options.action == "train":
        train(options.data, options.model, float(options.last))
        return
    predict, source = load(options.model), sentences(options.data)
    with open(options.last, "w", encoding="utf-8") as file:
        while chunk := list(islice(source, CHUNK)):
            for sentence, found in zip(
                chunk, predict(chunk, options.action == "find"), strict=True
            ):
                file.write(json.dumps(record(sentence["tokens"], found)) + "\n")
