"""The dev score that picks the best checkpoint, its calibration, and how specific it should be."""

from collections import Counter
from itertools import product

import numpy as np
import torch
from msgspec import Struct

from sortal.errors import listing
from sortal.evaluation.metrics import headline_figures
from sortal.inference.decoding import DECODERS, Specificity
from sortal.inference.passages import Array, report_cuts, run_in_batches
from sortal.modeling.network import Network
from sortal.modeling.tensors import on_arrays
from sortal.progress import log
from sortal.records import Record
from sortal.settings import Settings
from sortal.taxonomy import Taxonomy, terminal_types, with_ancestors
from sortal.training import calibration
from sortal.training.data import mentions_of
from sortal.training.lessons import marks

MENTIONS_TO_FIT = 100
_GRIDS = {
    "tree": [
        Specificity(parent_weight, min_share)
        for parent_weight, min_share in product(
            (0, 0.03, 0.1, 0.3, 1, 3, 10, 30), (0, 0.3, 0.5, 0.7, 0.9)
        )
    ],
    "sigmoid": [Specificity(threshold=it / 20) for it in range(3, 10)],
}


class DevScore(Struct, frozen=True):
    step: int
    score: float
    specificity: Specificity
    calibration: tuple[float, float]  # the scale and the shift of the logits
    loss: float | None = None  # of training, since the check before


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
        taught: bool,
    ) -> None:
        self.network, self.taxonomy = network, taxonomy
        self.decoder = DECODERS[settings.head.kind](taxonomy)
        self.passages = network.encoder.reader.passages(records)
        report_cuts(network.encoder.reader, "Dev data. ")
        self.labels = [frozenset(terminal_types(it["types"])) for it in mentions_of(records)]
        self.metric, self.gold = settings.training.dev_metric, gold
        self.is_tree = settings.head.kind == "tree"
        enough = len(self.labels) >= MENTIONS_TO_FIT
        # A teacher's own answers would only make its student overconfident.
        self.calibrates = enough and settings.training.calibrate and (gold or not taught)
        self.fits = enough and gold and (not default.likeliest if self.is_tree else self.calibrates)
        self.rules = [default, *(_GRIDS[settings.head.kind] if self.fits else ())]
        if unknown := sorted({it for names in self.labels for it in names if it not in taxonomy}):
            log.warning(f"Dev types that the model lacks, counted as misses: {listing(unknown)}.")

    def check(self, step: int, loss: float | None = None) -> DevScore:
        pad_id = self.network.encoder.reader.pad_id
        logits = run_in_batches(on_arrays(self.network), self.passages, pad_id)
        scale, shift = self._calibration(logits) if self.calibrates else (1.0, 0.0)
        probabilities = self.decoder.probabilities(logits * scale + shift)
        scores = [self._score(self.decoder.answers(*probabilities, rule)) for rule in self.rules]
        best = int(np.argmax(scores))  # the default rule wins a tie
        return DevScore(step, scores[best], self.rules[best], (scale, shift), loss)

    def _calibration(self, rows: Array) -> tuple[float, float]:
        logits, class_of = torch.from_numpy(rows), self.taxonomy.class_of
        sets = self.labels if self.is_tree else map(with_ancestors, self.labels)
        classes = [[class_of[it] for it in own if it in class_of] if own else [0] for own in sets]
        fit = calibration.temperature if self.is_tree else calibration.platt
        with torch.autocast("cpu", enabled=False):
            return fit(logits, marks(logits, classes))

    def _score(self, answers: list[list[str]]) -> float:
        pairs = Counter(zip(self.labels, map(tuple, answers), strict=True))
        if self.is_tree and not self.gold:
            among = (
                n
                for (names, path), n in pairs.items()
                if (path[-1] in names if path else not names)
            )
            return sum(among) / len(answers)
        return headline_figures(pairs)[self.metric]

    def explain(self, best: DevScore) -> str:
        figure = f"{best.score:.1%} of {len(self.labels):,} mentions, at step {best.step:,}"
        fitted = " The scores were calibrated on them." if self.calibrates else ""
        if self.gold:
            fitted += " How specific to be was fitted to them." if self.fits else ""
            return f"Dev {self.metric.replace('_', ' ')}: {figure}.{fitted}"
        return (
            f"Held-out score: {figure}. It is how often the answer agrees with the labels, or the "
            "teacher, on mentions that the model did not see. Both are noisy, so it is not "
            f"accuracy: for that, give --dev a file of gold mentions.{fitted}"
        )
