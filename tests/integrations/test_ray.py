import json
import os
import signal
import tempfile
from pathlib import Path

import pytest
from support import NAMES, marked, save, toy_records

import sortal


@pytest.fixture(scope="module")
def ray_data():
    """The module under test, with a cluster of its own that talks to nothing but the loopback."""
    # Pytest's folders have names too long for Ray's sockets.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on Linux too: loopback only
        patch.setenv("RAY_DATA_PARQUET_FOOTER_NUM_ACTORS", "1")  # each is a new process
        # Even with statistics off, Ray asks the cloud metadata services which cloud it is in,
        # unless this file in its home folder says.
        save(Path(folder, "ray_bootstrap_config.yaml"), "provider: {type: local}")
        patch.setenv("HOME", folder)
        import ray

        from sortal.integrations import ray_data

        sizes = {"num_cpus": 3, "object_store_memory": 200_000_000}
        started = ray.init("local", include_dashboard=False, _temp_dir=folder, **sizes)
        try:
            assert started.address_info["node_ip_address"] == "127.0.0.1"
            yield ray_data
        finally:
            ray.shutdown()


def mortal(worker, folder):
    """The same worker, which notes each start, and is killed once, at its third block."""

    class Mortal(worker):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.done = 0
            with open(folder / "starts", "a") as starts:
                print(os.getpid(), file=starts)

        def __call__(self, table):
            result = super().__call__(table)
            yield from [result] if hasattr(result, "schema") else result
            self.done += 1
            if self.done == 3 and not (folder / "killed").exists():
                (folder / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)

    return Mortal


def was_replaced_once(folder):
    starts = (folder / "starts").read_text().split()
    return (folder / "killed").exists() and len(starts) == len(set(starts)) == 2


def test_predictions_equal_one_process_though_a_worker_is_killed(
    ray_data, model, tmp_path, monkeypatch
):
    # Arrow could hold neither these ids nor this field in a column.
    records = [
        it | {"id": at if at % 2 else f"2020-01-{at}\u2028", "own": [at, {"a": None}]}
        for at, it in enumerate([*toy_records(), marked("No names.")])
    ]
    files = [save(tmp_path / "a.jsonl", records[:30]), save(tmp_path / "b.jsonl", records[30:])]
    monkeypatch.setattr(ray_data, "_Predictor", mortal(ray_data._Predictor, tmp_path))
    dataset = ray_data.read(files, block_records=8)
    typed = ray_data.predict(dataset, model, workers=1, min_confidence=0.9)
    ray_data.write(typed, tmp_path / "out")
    expected = sortal.load(model).predict(records, min_confidence=0.9)
    assert list(sortal.read(tmp_path / "out")) == list(expected)
    assert len(list((tmp_path / "out").iterdir())) == 7  # the work went by block, not by file
    assert was_replaced_once(tmp_path)


def test_parquet_keeps_its_columns_and_gains_types(ray_data, model, tmp_path):
    import pyarrow as pa
    import pyarrow.parquet as pq

    records = [marked("No names."), marked("Nor here."), *toy_records()[:6]]
    records = [it | {"id": at, "scan": b"\xff"} for at, it in enumerate(records)]
    records[2]["mentions"][0]["note"] = "kept"
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "in.parquet")
    dataset = ray_data.read(tmp_path / "in.parquet", block_records=2)
    ray_data.predict(dataset, model, workers=1).write_parquet(str(tmp_path / "out"))
    rows = pq.read_table(tmp_path / "out").sort_by("id").to_pylist(maps_as_pydicts="strict")
    for mention in (it for row in rows[3:] for it in row["mentions"]):
        assert mention.pop("note") is None
    assert rows == list(sortal.load(model).predict(records))


def test_labels_equal_one_process_though_a_worker_is_killed(ray_data, tmp_path, monkeypatch):
    kb = "".join(f"Ann {name},/person\n" for name in NAMES) + "Bush,/person\naspirin,/drug\n"
    lines = [
        "Then Ann {} spoke to Zed.",
        "Bush grew there.",  # only the last record shows that this is a common word
        "She took aspirin.",
        "Later {} left with the spoon.",  # a surname from three records and a block ago
        "So did {}.",
    ]
    records = [
        {"text": line.format(name), "document": at}
        for at, name in enumerate(NAMES)
        for line in lines
    ]
    records.append({"text": "a bush, " * 11, "mentions": [{"start": 0, "end": 1, "entity": "Q"}]})
    corpus = save(tmp_path / "corpus.jsonl", records)
    options = {"kb": save(tmp_path / "kb.csv", kb), "cap": 2, "prune_min_count": 2}
    monkeypatch.setattr(ray_data, "_Labeller", mortal(ray_data._Labeller, tmp_path))
    dataset = ray_data.read(corpus, block_records=3)
    summary = ray_data.label(dataset, tmp_path / "ray.jsonl", workers=1, **options)
    assert summary == sortal.label(corpus, tmp_path / "one.jsonl", **options)
    assert (tmp_path / "ray.jsonl").read_text() == (tmp_path / "one.jsonl").read_text()
    counted = ("records_read", "over_the_cap", "dropped_by_pruning", "unknown_links")
    assert [summary[it] for it in counted] == [31, 6, 6, 1]
    assert summary["per_type"]["/person"]["mentions"] == 12
    assert was_replaced_once(tmp_path)


def test_a_bad_line_is_named_and_nothing_is_written_or_replaced(ray_data, tmp_path):
    path = save(tmp_path / "in.jsonl", json.dumps(marked("Fine.")) + "\noops\n")
    with pytest.raises(sortal.SortalError, match=r"in\.jsonl, line 2"):
        ray_data.write(ray_data.read(path), tmp_path / "out")
    with pytest.raises(sortal.SortalError, match="not an empty folder"):
        ray_data.write(ray_data.read(path), tmp_path)
    with pytest.raises(sortal.SortalError, match="not a model"):
        ray_data.predict(ray_data.read(path), tmp_path)
    with pytest.raises(sortal.SortalError, match="also an input"):
        ray_data.label(ray_data.read(path), path, kb="names.csv")
    assert list(tmp_path.iterdir()) == [path]
