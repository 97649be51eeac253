"""The dev score that picks the best checkpoint, and how specific its answers should be."""

from itertools import product

import numpy as np
from msgspec import Struct

from sortal.errors import listing
from sortal.inference.decoding import Specificity, TreeDecoder
from sortal.inference.passages import run_in_batches
from sortal.modeling.network import Network
from sortal.modeling.tensors import on_arrays
from sortal.progress import log
from sortal.records import Record
from sortal.taxonomy import Taxonomy, terminal_types
from sortal.training.data import mentions_of

MENTIONS_TO_FIT = 100
_GRID = [
    Specificity(parent_weight, min_share)
    for parent_weight, min_share in product(
        (0, 0.03, 0.1, 0.3, 1, 3, 10, 30), (0, 0.3, 0.5, 0.7, 0.9)
    )
]


class DevScore(Struct, frozen=True):
    step: int
    score: float
    specificity: Specificity


class Validator:
    """Scores a network on dev records.

    On gold records the score is strict accuracy. On held-out training records, whose types are
    only candidates, it is the share of answers that are among them.
    """

    def __init__(
        self,
        network: Network,
        records: list[Record],
        taxonomy: Taxonomy,
        default: Specificity,
        *,
        gold: bool,
    ) -> None:
        self.network, self.decoder, self.default = network, TreeDecoder(taxonomy), default
        self.passages = network.encoder.reader.passages(records)
        labels = [terminal_types(mention["types"]) for mention in mentions_of(records)]
        self.right = np.zeros((len(labels), taxonomy.class_count), dtype=bool)
        for row, names in enumerate(labels):
            if all(name in taxonomy for name in names) and not (gold and len(names) > 1):
                self.right[row, taxonomy.candidate_classes(names)] = True
        self.gold, self.fits = gold, gold and len(labels) >= MENTIONS_TO_FIT
        if unknown := sorted({name for names in labels for name in names if name not in taxonomy}):
            log.warning(f"Dev types that the model lacks, counted as misses: {listing(unknown)}.")

    def check(self, step: int) -> DevScore:
        pad_id = self.network.encoder.reader.pad_id
        logits = run_in_batches(on_arrays(self.network), self.passages, pad_id)
        own, scores = self.decoder.probabilities(logits)
        rules = [self.default, *(_GRID if self.fits else ())]
        rows = np.arange(len(logits))
        accuracy = [self.right[rows, self.decoder.choose(own, scores, it)].mean() for it in rules]
        best = int(np.argmax(accuracy))  # the default rule wins a tie
        return DevScore(step, float(accuracy[best]), rules[best])

    def explain(self, best: DevScore) -> str:
        figure = f"{best.score:.1%} of {len(self.right):,} mentions, at step {best.step:,}"
        if self.gold:
            fitted = " How specific to be was fitted to them." if self.fits else ""
            return f"Dev strict accuracy: {figure}.{fitted}"
        return (
            f"Held-out score: {figure}. It is how often the answer agrees with the labels, or the "
            "teacher, on mentions that the model did not see. Both are noisy, so it is not "
            "accuracy: for that, give --dev a file of gold mentions."
        )
