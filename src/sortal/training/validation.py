"""The dev score that picks the best checkpoint, and how specific its answers should be."""

from collections import Counter
from itertools import product

import numpy as np
from msgspec import Struct

from sortal.errors import listing
from sortal.evaluation.metrics import headline_figures
from sortal.inference.decoding import DECODERS, Specificity
from sortal.inference.passages import run_in_batches
from sortal.modeling.network import Network
from sortal.modeling.tensors import on_arrays
from sortal.progress import log
from sortal.records import Record
from sortal.settings import Settings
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

    On gold records, and for the sigmoid head, the score is the dev metric. On a tree head's
    held-out records, whose types are only candidates, it is the share of answers among them.
    """

    def __init__(
        self,
        network: Network,
        records: list[Record],
        taxonomy: Taxonomy,
        settings: Settings,
        default: Specificity,
        *,
        gold: bool,
    ) -> None:
        self.network, self.decoder = network, DECODERS[settings.head.kind](taxonomy)
        self.passages = network.encoder.reader.passages(records)
        network.encoder.reader.cuts.clear()  # training's own count follows
        self.labels = [frozenset(terminal_types(it["types"])) for it in mentions_of(records)]
        self.metric, self.gold = settings.training.dev_metric, gold
        is_tree = settings.head.kind == "tree"
        self.candidates_only = is_tree and not gold
        self.fits = (
            gold and is_tree and not default.likeliest and len(self.labels) >= MENTIONS_TO_FIT
        )
        self.rules = [default, *(_GRID if self.fits else ())]
        if unknown := sorted({it for names in self.labels for it in names if it not in taxonomy}):
            log.warning(f"Dev types that the model lacks, counted as misses: {listing(unknown)}.")

    def check(self, step: int) -> DevScore:
        pad_id = self.network.encoder.reader.pad_id
        logits = run_in_batches(on_arrays(self.network), self.passages, pad_id)
        scores = [self._score(self.decoder.decode(logits, rule)[0]) for rule in self.rules]
        best = int(np.argmax(scores))  # the default rule wins a tie
        return DevScore(step, scores[best], self.rules[best])

    def _score(self, answers: list[list[str]]) -> float:
        pairs = Counter(zip(self.labels, map(tuple, answers), strict=True))
        if self.candidates_only:
            among = (
                n
                for (names, path), n in pairs.items()
                if (path[-1] in names if path else not names)
            )
            return sum(among) / len(answers)
        return headline_figures(pairs)[self.metric]

    def explain(self, best: DevScore) -> str:
        figure = f"{best.score:.1%} of {len(self.labels):,} mentions, at step {best.step:,}"
        if self.gold:
            fitted = " How specific to be was fitted to them." if self.fits else ""
            return f"Dev {self.metric.replace('_', ' ')}: {figure}.{fitted}"
        return (
            f"Held-out score: {figure}. It is how often the answer agrees with the labels, or the "
            "teacher, on mentions that the model did not see. Both are noisy, so it is not "
            "accuracy: for that, give --dev a file of gold mentions."
        )
