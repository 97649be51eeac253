"""Training runs that are scored once and then remembered."""

import hashlib
import json
import shutil
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np

import sortal
from sortal.training.presets import load_settings


class Run(NamedTuple):
    train: list[str]
    dev: str
    test: str
    types: str | None
    preset: str
    settings: dict
    keep_vectors: bool = False

    def but(self, settings=(), **fields):
        return self._replace(settings=self.settings | dict(settings), **fields)

    def folder(self, work):
        """Named by the settings in full and the files' content."""
        sha = hashlib.sha256(repr(load_settings(self.preset, self.settings)).encode())
        for path in filter(None, [*self.train, self.dev, self.test, self.types]):
            with open(path, "rb") as file:
                sha.update(hashlib.file_digest(file, "sha256").digest())
        return Path(work, "runs", sha.hexdigest()[:16])


def _finish(run, folder):
    started = time.perf_counter()
    typer = sortal.train(
        run.train,
        folder / "model",
        dev=run.dev,
        types=run.types,
        preset=run.preset,
        settings=run.settings,
    )
    result = {
        "run": run._asdict(),
        "seconds": time.perf_counter() - started,
        "dev": max(check["score"] for check in typer.manifest.provenance["dev_scores"]),
        "test": sortal.evaluate(typer, run.test),
    }
    if run.keep_vectors:
        np.save(folder / "vectors.npy", typer.vectors(run.test).astype(np.float16))
    shutil.rmtree(folder / "model")
    sortal.write([result], folder / "result.json")


def _use_threads(threads):
    import torch

    torch.set_num_threads(threads)


class Runner:
    def __init__(self, work, jobs, threads):
        self.work = work
        self.pool = ProcessPoolExecutor(jobs, get_context("spawn"), _use_threads, (threads,))

    def results(self, groups):
        """For each name's list of runs, their results. Finished runs are skipped."""
        folders = {name: [run.folder(self.work) for run in runs] for name, runs in groups.items()}
        waiting = {
            folder: run
            for name, runs in groups.items()
            for run, folder in zip(runs, folders[name], strict=True)
            if not (folder / "result.json").exists()
        }
        list(self.pool.map(_finish, waiting.values(), waiting))
        return {
            name: [json.loads((it / "result.json").read_text()) for it in own]
            for name, own in folders.items()
        }


def spread(values):
    """Mean ± sample deviation, in percent."""
    values = [100 * value for value in values]
    deviation = f" ± {statistics.stdev(values):.1f}" if len(values) > 1 else ""
    return f"{statistics.mean(values):.1f}{deviation}"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def score_table(results):
    """One row for each name, with the three scores of the CLSC paper."""
    keys = "strict_accuracy", "macro_f1", "micro_f1"
    rows = [
        [name, len(own), *(spread(it["test"][key] for it in own) for key in keys)]
        for name, own in results.items()
    ]
    return table(["System", "Seeds", "Strict accuracy", "Macro F1", "Micro F1"], rows)
