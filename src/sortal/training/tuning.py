"""`tune`: a resumable search over settings, on Optuna, scored on dev data."""

import hashlib
import json
import os
import statistics
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from sortal.errors import SortalError, needs_extra
from sortal.files import PathLike, open_output
from sortal.formats import Source
from sortal.formats.types_file import TypesSource
from sortal.progress import log
from sortal.settings import Settings
from sortal.training.data import Dataset, read_dataset
from sortal.training.presets import Range, Space, load_settings, load_space

_RANDOM_TRIALS = 5  # before the sampler starts to follow the scores


def tune(
    data: Source,
    output: PathLike,
    *,
    dev: Source,
    types: TypesSource | None = None,
    preset: PathLike = "default",
    encoder: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    trials: int = 20,
    seeds: int = 1,
    format: str | None = None,
) -> dict[str, Any]:
    """Search the preset's [search] table, less what `settings` fixes, and write OUTPUT/best.toml.

    Call it again to resume, or to go on to more trials. The best values are then trained with
    `seeds` seeds. Returns them, their dev scores' mean and deviation, and every trial.
    """
    fixed = {**(settings or {}), **({"encoder.name": os.fspath(encoder)} if encoder else {})}
    base = load_settings(preset, fixed)
    space = {key: it for key, it in load_space(preset).items() if key not in fixed}
    if not space or trials < 1 or seeds < 1:
        raise SortalError("tuning needs a preset with a [search] table, a trial and a seed.")
    search = _Search(read_dataset(data, dev, types, format, base), base, Path(output).resolve())

    study = search.open_study(space)
    while (done := len(_finished(study))) < trials:
        trial = search.next_trial(study)
        values = {key: _suggest(trial, key, choices) for key, choices in space.items()}
        score = search.score(load_settings(preset, fixed | values))
        study.tell(trial, score)
        log.info(f"Trial {done + 1} of {trials}: {score:.1%} with {values}.")

    best = study.best_trial
    scores = [best.value]
    for seed in range(base.training.seed + 1, base.training.seed + seeds):
        if (key := f"trial {best.number}, seed {seed}") not in study.user_attrs:
            chosen = load_settings(preset, fixed | best.params | {"training.seed": seed})
            study.set_user_attr(key, search.score(chosen))
        scores.append(study.user_attrs[key])
    _write_preset(load_settings(preset, fixed | best.params), search.folder / "best.toml")
    return {
        "best": best.params,
        "scores": scores,
        "mean": statistics.mean(scores),
        "deviation": statistics.stdev(scores) if seeds > 1 else None,
        "trials": [{"values": it.params, "score": it.value} for it in _finished(study)],
    }


class _Search:
    def __init__(self, dataset: Dataset, base: Settings, folder: Path) -> None:
        with needs_extra("tune", "tuning"):
            import optuna

            from sortal.training.pipeline import dev_score
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self.optuna, self.dev_score = optuna, dev_score
        self.dataset, self.base, self.folder = dataset, base, folder

    def open_study(self, space: Space) -> Any:
        """Other data, settings or ranges make another study in the same file."""
        self.folder.mkdir(parents=True, exist_ok=True)
        identity = msgspec.json.encode([self.dataset.digests(), self.base, space])
        log_file = self.optuna.storages.journal.JournalFileBackend(str(self.folder / "trials.log"))
        study = self.optuna.create_study(
            storage=self.optuna.storages.JournalStorage(log_file),
            study_name=hashlib.sha256(identity).hexdigest()[:16],
            direction="maximize",
            load_if_exists=True,
        )
        # A trial that was interrupted goes first, and resumes from its checkpoint.
        for trial in study.get_trials(states=[self.optuna.trial.TrialState.RUNNING]):
            study.tell(trial.number, state=self.optuna.trial.TrialState.FAIL)
            study.enqueue_trial(trial.params)
        return study

    def next_trial(self, study: Any) -> Any:
        seed = (self.base.training.seed * 1000 + len(_finished(study))) % 2**32
        study.sampler = self.optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed)
        return study.ask()

    def score(self, settings: Settings) -> float:
        return self.dev_score(self.dataset, settings, self.folder / "trial")


def _finished(study: Any) -> list[Any]:
    return [trial for trial in study.trials if trial.value is not None]


def _suggest(trial: Any, key: str, choices: Range | list[Any]) -> Any:
    if not isinstance(choices, Range):
        return trial.suggest_categorical(key, choices)
    whole = isinstance(choices.low, int) and isinstance(choices.high, int)
    suggest = trial.suggest_int if whole else trial.suggest_float
    return suggest(key, choices.low, choices.high, log=choices.log)


def _write_preset(settings: Settings, path: Path) -> None:
    """JSON's strings, numbers and arrays are TOML's too."""
    with open_output(path) as file:
        for section, values in msgspec.to_builtins(settings).items():
            lines = [
                f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
                for key, value in values.items()
                if value is not None
            ]
            file.write(f"[{section}]\n{''.join(lines)}\n".encode())
