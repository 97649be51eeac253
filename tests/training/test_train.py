import logging
import shutil
import signal
import subprocess
import time

import pytest
from support import FRAMES, NAMES, QUICK, THOROUGH, as_options, command, marked, save, toy_records

import sortal
from sortal import SortalError
from sortal.training.corpus import Corpus
from sortal.training.data import hold_out
from sortal.training.presets import load_settings, preset_names

BRIEF = {"training.epochs": 1}


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


def test_the_seed_decides_the_model(bert, model, tmp_path):
    for seed in (0, 1):
        sortal.train(
            toy_records(), tmp_path / str(seed), encoder=bert, seed=seed, settings=THOROUGH
        )
    assert weights(model) == weights(tmp_path / "0") != weights(tmp_path / "1")


@pytest.mark.parametrize(
    "objective", ["marginal", "clean-only", "partial-label", "hierarchy", "clsc", "clsc-printed"]
)
def test_every_objective_learns_from_clean_and_noisy_mentions(bert, tmp_path, objective):
    both = "/person/actor /person/politician"
    frames = {frame: kind for kind in both.split() for frame in FRAMES[kind]}
    clean = [marked(it.format(n), kind) for it, kind in frames.items() for n in NAMES[1:]]
    noisy = [marked(frame.format("Reagan"), both) for frame in frames]
    settings = QUICK | {"training.epochs": 60}
    typer = sortal.train(
        clean + noisy, tmp_path, encoder=bert, objective=objective, settings=settings
    )
    scores = sortal.evaluate(typer, clean)
    found = [record["mentions"][0]["types"][-1] for record in typer.predict(noisy)]
    if objective == "hierarchy":  # it pays for stopping at the parent, so some answers do
        assert scores["macro_precision"] == 1
        assert scores["strict_accuracy"] > 0.5
        assert set(found) <= {"/person", *frames.values()}
        return
    assert scores["strict_accuracy"] == 1
    if objective == "partial-label":  # it can lock in an early, wrong candidate
        assert set(found) <= set(frames.values())
    else:
        assert found == list(frames.values())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_a_stopped_run_harms_nothing_and_resumes_to_the_same_model(
    bert, model, tmp_path, stop, caplog
):
    data, output = save(tmp_path / "data.jsonl", toy_records()), tmp_path / "model"
    shutil.copytree(model, output)
    settings = QUICK | {"encoder.dropout": 0.1, "training.checkpoint_seconds": 0}
    arguments = [
        "train",
        data,
        "--dev",
        data,
        "--encoder",
        bert,
        "-o",
        output,
        *as_options(settings),
    ]
    with subprocess.Popen(command(*arguments), stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(tmp_path.glob("model.checkpoint/training-*")):
            time.sleep(0.01)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert weights(output) == weights(model)

    caplog.set_level(logging.INFO, "sortal")
    sortal.train(data, output, dev=data, encoder=bert, settings=settings)
    assert "Resuming at step" in caplog.text
    sortal.train(data, tmp_path / "unbroken", dev=data, encoder=bert, settings=settings)
    assert weights(output) == weights(tmp_path / "unbroken")
    assert sorted(it.name for it in tmp_path.iterdir()) == ["data.jsonl", "model", "unbroken"]


def test_the_best_checkpoint_is_the_one_saved(bert, tmp_path):
    # Dev labels that contradict training are matched best early on, by chance.
    actor, politician = "/person/actor", "/person/politician"
    dev = [marked(it.format("Paris"), politician) for it in FRAMES[actor] + FRAMES["/person"]]
    settings = QUICK | {"training.dev_checks": 75, "training.precision": "fp32"}
    typer = sortal.train(toy_records(), tmp_path, dev=dev, encoder=bert, settings=settings)
    scores = [check["score"] for check in typer.manifest.provenance["dev_scores"]]
    assert sortal.evaluate(typer, dev)["strict_accuracy"] == max(scores)
    assert scores[-1] == 0


def test_without_dev_a_part_is_held_out_and_explained(bert, tmp_path, caplog):
    caplog.set_level(logging.INFO, "sortal")
    records = [marked(f"[Paris] won {number} .", "a b") for number in range(300)]
    typer = sortal.train(records, tmp_path, encoder=bert, settings=BRIEF)
    assert typer.manifest.provenance["train_mentions"] == 285
    assert "so it is not accuracy" in caplog.text


def test_holding_out_keeps_twins_together_and_rare_types_in_training():
    records = [marked(f"[a] {number % 150}", "common") for number in range(300)]
    rare = [marked(f"[b] {number}", f"rare{number}") for number in range(100)]
    kept, held = hold_out(Corpus(records + rare))
    kept = list(kept)
    assert (len(kept), len(held)) == (380, 20)
    assert not {it["text"] for it in kept} & {it["text"] for it in held}
    assert all(record in kept for record in rare)


def test_a_hundred_gold_mentions_set_how_specific_to_be(bert, tmp_path):
    frames = FRAMES["/person/actor"]
    labels = ["/person/actor", "/person/actor", "/person"]
    records = [marked(frame.format("Paris"), kind) for frame in frames for kind in labels] * 5
    for convention in ("/person", "/person/actor"):
        dev = [marked(frame.format("Paris"), convention) for frame in frames] * 50
        settings = QUICK | {"training.dev_checks": 1}
        typer = sortal.train(records, tmp_path, dev=dev, encoder=bert, settings=settings)
        assert sortal.evaluate(typer, dev)["strict_accuracy"] == 1


def test_a_failed_export_keeps_the_old_model_and_success_keeps_the_users_files(
    bert, model, tmp_path
):
    output = shutil.copytree(model, tmp_path / "model")
    save(output / "notes.txt", "mine")
    arguments = [
        "train",
        save(tmp_path / "a.jsonl", toy_records()),
        "--encoder",
        bert,
        "-o",
        output,
    ]
    limited = [
        "bash",
        "-c",
        'ulimit -f 40; exec "$@"',
        "-",
        *command(*arguments, *as_options(BRIEF)),
    ]
    full_disk = subprocess.run(limited, capture_output=True, text=True, check=False)
    assert (full_disk.returncode, "Traceback" in full_disk.stderr) == (1, False)
    assert weights(output) == weights(model)
    assert sorted(it.name for it in tmp_path.iterdir()) == ["a.jsonl", "model"]

    sortal.train(toy_records(), output, encoder=bert, settings=BRIEF)
    assert weights(output) != weights(model)
    assert (output / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"types": ["/person/acter"]}, "record 1: the type .* is not in the list"),
        ({"objective": "marginl"}, "the choices are clean-only, clsc"),
        ({"settings": {"training.epoch": 1}}, 'Did you mean "training.epochs"'),
        ({"settings": {"training.epochs": 0}}, "training.epochs cannot be 0"),
        ({"preset": "nope"}, "there is no preset"),
        ({"encoder": "/no/such/folder"}, "did not load"),
        ({"dev": [marked("[a]")]}, "the dev data has no mention"),
    ],
)
def test_mistakes_are_refused_and_leave_nothing(tmp_path, options, message):
    with pytest.raises(SortalError, match=message):
        sortal.train(toy_records(), tmp_path / "model", **options)
    assert not any(tmp_path.iterdir())


def test_a_folder_that_is_no_model_is_never_replaced(tmp_path):
    save(tmp_path / "thesis.tex", "years of work")
    with pytest.raises(SortalError, match="is not a model"):
        sortal.train(toy_records(), tmp_path)


def test_presets_load_and_a_file_can_extend_one(tmp_path):
    assert all(load_settings(name, {}) for name in preset_names())
    path = save(tmp_path / "a.toml", '\ufeffextends = "cloze"\r\n[training]\r\nepochs = 3\r\n')
    settings = load_settings(path, {"training.seed": "5"})
    assert (settings.encoder.kind, settings.training.epochs, settings.training.seed) == (
        "cloze",
        3,
        5,
    )
