"""The other systems of Chen et al.'s Table 1: python benchmarks/baselines --help

A system may have several thresholds for going down the tree. The one that is scored on test
is the best on dev.
"""

import argparse
from functools import cached_property

import aaa
import afet
import ple
import torch
from features import sparse_features
from mentions import Mentions

import sortal
from sortal.formats.word_vectors import read_word_vectors
from sortal.taxonomy import Taxonomy

# Each yields its variants: a name, and a function from mentions to each one's classes.
SYSTEMS = {"AFET": afet.train, "PLE": ple.train, "AAA": aaa.train}


class Data:
    def __init__(self, options):
        self.options = options
        files = [list(sortal.read(it)) for it in (options.train, options.dev, options.test)]
        names = {name for it in files[0] for mention in it["mentions"] for name in mention["types"]}
        self.taxonomy = Taxonomy(names)
        self.train, self.dev, self.test = (Mentions(it, self.taxonomy) for it in files)
        self.vectors = read_word_vectors(options.vectors)

    @cached_property
    def features(self):
        """A sparse matrix for each part."""
        parts = self.train, self.dev, self.test
        matrices = sparse_features(parts, self.options.parser, self.vectors)
        return dict(zip(parts, matrices, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "dev", "test", "vectors"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--parser", default="en_core_web_sm", help="a spaCy pipeline")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--seed", type=int, default=0)
    data = Data(options := parser.parse_args())
    for system in options.systems:
        torch.manual_seed(options.seed)
        best = {}
        for name, answer in SYSTEMS[system](data):
            dev = data.dev.scores(answer(data.dev))["strict_accuracy"]
            if dev > best.get(name, (-1,))[0]:
                best[name] = dev, answer
        for name, (dev, answer) in best.items():
            test = data.test.scores(answer(data.test))
            figures = (f"{test[key]:.1%}" for key in ("strict_accuracy", "macro_f1", "micro_f1"))
            print(f"{name}: dev {dev:.1%}; test strict, macro, micro", *figures, flush=True)


if __name__ == "__main__":
    main()
