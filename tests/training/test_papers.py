"""The papers' presets, tuning, and the benchmark that reruns their experiments."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from support import ROOT, as_options, marked, save, toy_records

import sortal
from sortal import SortalError
from sortal.inference.passages import Passage
from sortal.settings import TrainingSettings
from sortal.training.batching import Batches
from sortal.training.corpus import Corpus
from sortal.training.examples import Example
from sortal.training.presets import load_settings, load_space, preset_names

SMALL = {
    "encoder.lstm_size": 16,
    "encoder.dropout": 0,
    "encoder.output_dropout": 0,
    "head.hidden_size": 32,
    "training.learning_rate": 0.01,
    "training.steps": 80,
    "training.dev_checks": 1,
}
TYPED = [record for record in toy_records() if record["mentions"][0]["types"]]
ORDERED = ["/person", "/location", "/person/actor", "/person/politician", "/location/city"]


@pytest.mark.parametrize(
    "preset",
    sorted(set(preset_names()) - {"default", "cloze", "accurate", "fast", "names", "ultra-fine"}),
)
def test_each_preset_learns_exports_and_knows_words_beyond_its_data(glove, tmp_path, preset):
    settings = SMALL | ({"head.granularities": "2"} if preset == "choi" else {})
    typer = sortal.train(
        TYPED, tmp_path, preset=preset, encoder=glove, types=ORDERED, settings=settings
    )
    scores = sortal.evaluate(typer, TYPED)
    # Choi's loss never denies a finer type to a bare /person, which is a quarter of the data.
    assert scores["strict_accuracy"] >= (0.75 if preset == "choi" else 1)
    assert scores["macro_recall"] == 1
    assert bool(scores["per_granularity"]) == (preset == "choi")
    seen, unseen, unknown = typer.vectors(
        [marked(f"I thanked {it} for [tea] .") for it in ("Paris", "Pariss", "Parisss")]
    )
    assert np.allclose(seen, unseen, atol=1e-5)
    assert not np.allclose(seen, unknown, atol=1e-5)


def test_table_4():
    def values(name):
        it = load_settings(name, {})
        encoder, head, objective = it.encoder, it.head, it.objective
        return (
            (it.training.learning_rate, encoder.position_size, encoder.lstm_size),
            (round(1 - encoder.dropout, 1), round(1 - encoder.output_dropout, 1)),
            (it.training.weight_decay, head.batch_norm, it.training.batch_size),
            head.hidden_layers
            and (
                objective.chain_length,
                objective.clsc_weight,
                head.hidden_layers,
                head.hidden_size,
            ),
        )

    assert values("clsc-ontonotes") == (
        (0.0006, 70, 1000),
        (0.7, 0.6),
        (0, False, 512),
        (8, 2.0, 2, 700),
    )
    assert values("clsc-bbn") == (
        (0.0007, 40, 1000),
        (0.3, 1.0),
        (0, False, 512),
        (12, 1.5, 1, 560),
    )
    assert values("nfetc") == ((0.0007, 20, 240), (0.5, 0.4), (0.0002, True, 512), 0)
    assert all(map(load_space, preset_names()))


def test_int8_is_close_to_fp32_and_independent_of_the_batch(glove, tmp_path):
    rounded = sortal.train(TYPED, tmp_path, preset="clsc-bbn", encoder=glove, settings=SMALL)
    exact = sortal.load(tmp_path, int8=False)
    expected, together = exact.vectors(TYPED), rounded.vectors(TYPED)
    assert 0 < np.linalg.norm(together - expected) < 0.03 * np.linalg.norm(expected)
    alone = np.concatenate([rounded.vectors([record]) for record in TYPED])
    assert np.allclose(alone, together, atol=1e-4)


def test_each_source_gives_an_equal_batch():
    def prepare(records):
        return [Example(Passage([0], [], []), it["mentions"]) for it in records]

    small, large = (
        Corpus({"text": "", "mentions": [(source, it)]} for it in range(n))
        for source, n in enumerate((3, 40))
    )
    batches = Batches([small, large], prepare, TrainingSettings(batch_size=4, steps=10))
    drawn = [[tuple(example.mentions[0]) for example in batch] for batch in batches]
    assert all(Counter(source for source, _ in batch) == {0: 4, 1: 4} for batch in drawn)
    assert len({it for batch in drawn for source, it in batch if source}) == 40


def test_sources_are_files_and_what_is_left_out_is_counted(glove, tmp_path, caplog):
    caplog.set_level("INFO", "sortal")
    extra = [marked("[Paris] .", "/person /location"), marked("[" + "a " * 11 + "]", "/person")]
    files = [save(tmp_path / "a.jsonl", TYPED + extra), save(tmp_path / "b.jsonl", TYPED[:5])]
    settings = SMALL | {"training.steps": 1, "objective.noisy": False}
    sortal.train(files, tmp_path / "m", preset="choi-ontonotes", encoder=glove, settings=settings)
    for words in ("as noisy: 1.", "over 10 words long: 1.", "a.jsonl' (48)", "b.jsonl' (5)"):
        assert words in caplog.text


def test_tuning_resumes_and_its_best_preset_trains(glove, tmp_path):
    space = 'extends = "nfetc"\n[search]\n'
    space += "training.learning_rate = { low = 1e-4, high = 0.1, log = true }"
    fixed = {key: it for key, it in SMALL.items() if "rate" not in key} | {"training.steps": 8}
    options = {
        "dev": TYPED,
        "preset": save(tmp_path / "a.toml", space),
        "encoder": glove,
        "settings": fixed,
    }
    begun = sortal.tune(TYPED, tmp_path / "resumed", trials=2, **options)
    resumed = sortal.tune(TYPED, tmp_path / "resumed", trials=4, seeds=3, **options)
    assert resumed["trials"][:2] == begun["trials"]
    assert (
        resumed["trials"]
        == sortal.tune(TYPED, tmp_path / "unbroken", trials=4, **options)["trials"]
    )
    assert (resumed["mean"], resumed["deviation"]) == pytest.approx(
        (np.mean(resumed["scores"]), np.std(resumed["scores"], ddof=1))
    )
    typer = sortal.train(
        TYPED, tmp_path / "model", dev=TYPED, preset=tmp_path / "resumed/best.toml"
    )
    best = max(trial["score"] for trial in resumed["trials"])
    assert typer.manifest.provenance["dev_scores"][0]["score"] == best


@pytest.mark.parametrize(
    "line",
    ["training.rate = [1]", "training.epochs = { low = 9, high = 1 }", "training.epochs = 3"],
)
def test_a_bad_search_is_refused(tmp_path, line):
    with pytest.raises(SortalError):
        sortal.tune(
            TYPED, tmp_path, dev=TYPED, preset=save(tmp_path / "a.toml", f"[search]\n{line}")
        )


def test_the_benchmark_writes_its_tables_and_plots_and_skips_finished_runs(glove, tmp_path):
    data = save(tmp_path / "data.jsonl", TYPED * 3)
    files = [part for name in ("train", "dev", "test", "linking") for part in (f"--{name}", data)]
    experiments = ["table-1", "table-3", "figure-5", "figure-1", "tuned", "sources"]
    arguments = [
        sys.executable,
        ROOT / "benchmarks/papers",
        *experiments,
        *files,
        "--vectors",
        glove,
    ]
    arguments += ["--work", tmp_path, "--seeds", "1", "--trials", "1", "--choi", "choi-ontonotes"]
    arguments += as_options(SMALL | {"training.steps": 1, "training.batch_size": 8})
    first = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout
    assert first.count("+noisy") == 6
    assert {it.stem for it in tmp_path.glob("*.md")} == set(experiments)
    assert {it.name for it in tmp_path.glob("*.png")} == {"figure-1.png", "figure-5.png"}
    stamps = {it: it.stat().st_mtime_ns for it in tmp_path.glob("runs/*/result.json")}
    arguments[2 : 2 + len(experiments)] = ["table-1"]
    assert subprocess.run(arguments, capture_output=True, text=True, check=True).stdout in first
    assert {it: it.stat().st_mtime_ns for it in tmp_path.glob("runs/*/result.json")} == stamps
