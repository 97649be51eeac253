"""More data than memory holds, and more than one process."""

import socket
import subprocess
import sys
from collections import Counter

import torch
from safetensors.torch import load_file
from support import QUICK, as_options, marked, save, toy_records

import sortal
from sortal.inference.passages import Passage
from sortal.settings import TrainingSettings
from sortal.training import corpus
from sortal.training.batching import Batches
from sortal.training.examples import Example


def test_an_epoch_has_every_record_once_and_holds_one_shard_at_a_time(monkeypatch):
    monkeypatch.setattr(corpus, "SHARD_CHARACTERS", 100_000)
    data = corpus.Corpus({"text": "x" * 1000, "mentions": [it]} for it in range(1000))
    sizes = []

    def prepare(records):
        sizes.append(len(records))
        return [Example(Passage([0], [], []), it["mentions"]) for it in records]

    batches = Batches([data], prepare, TrainingSettings(batch_tokens=10, epochs=2))
    drawn = [example.mentions[0] for batch in batches for example in batch]
    assert max(sizes) <= 100
    assert Counter(drawn[:1000]) == Counter(drawn[1000:]) == Counter(range(1000))
    assert drawn[:1000] != drawn[1000:]
    assert max(drawn[:100]) - min(drawn[:100]) > 300  # a shard comes from all over the data


def test_two_processes_train_the_model_that_one_does(bert, tmp_path):
    noisy = marked("[Reagan] won the election .", "/person/actor /person/politician")
    data = save(tmp_path / "data.jsonl", [*toy_records(), noisy])
    settings = QUICK | {"training.steps": 6, "training.batch_size": 31}
    settings |= {"training.precision": "fp32", "objective.name": "clsc"}
    sortal.train(data, tmp_path / "one", encoder=bert, settings=settings)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    # With no GPU, --multi_gpu starts its processes on the CPU.
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu"]
    launch += ["--num_processes", "2", "--main_process_port", port]
    train = ["-m", "sortal", "train", data, "--encoder", bert, "-o", tmp_path / "two"]
    shown = subprocess.run(
        [*launch, *train, *as_options(settings)], capture_output=True, text=True, check=True
    )
    assert shown.stderr.count("on cpu in fp32, 2 processes") == 1
    one, two = (load_file(tmp_path / it / "weights.safetensors") for it in ("one", "two"))
    for name in one:
        if "key.bias" not in name:  # it has no effect, so Adam magnifies its rounding errors
            torch.testing.assert_close(two[name], one[name], atol=5e-4, rtol=0)


def test_long_records_make_no_larger_shards(monkeypatch):
    monkeypatch.setattr(corpus, "SHARD_CHARACTERS", 100_000)
    data = corpus.Corpus({"text": "x" * 150_000, "mentions": []} for _ in range(5))
    assert [len(shard) for shard in data.shards("")] == [1] * 5
