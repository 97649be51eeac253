import json
import subprocess
import sys

import pytest
from support import command, marked, run, save, toy_records

LINE = json.dumps(marked("[Reagan] won the election .")) + "\n"


def test_help_imports_nothing_heavy():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "sortal", "--help"],
        capture_output=True,
        text=True,
    )
    imported = {line.split("|")[-1].strip() for line in shown.stderr.splitlines()}
    assert "predict" in shown.stdout
    assert not imported & {"torch", "numpy", "onnxruntime", "tokenizers", "rich"}


def test_predict_answers_a_pipe_line_by_line(model):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command("predict", model), **pipes) as process:
        for _ in range(2):
            process.stdin.write(LINE)
            process.stdin.flush()
            [mention] = json.loads(process.stdout.readline())["mentions"]
            assert mention["types"] == ["/person", "/person/politician"]
        process.stdin.close()
    assert process.returncode == 0


def test_predict_writes_one_line_a_record_from_a_pipe_or_a_file(model, tmp_path):
    lines = "".join(json.dumps(marked("[Paris] .") | {"id": it}) + "\n" for it in range(9000))
    piped = run("predict", model, stdin=lines).stdout
    assert [json.loads(line)["id"] for line in piped.splitlines()] == list(range(9000))
    run("predict", model, save(tmp_path / "in.jsonl", lines), "-o", tmp_path / "out.jsonl")
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 9000


def test_a_closed_pipe_is_no_error_message(model, tmp_path):
    path = save(tmp_path / "in.jsonl", LINE * 5000)
    script = ["bash", "-c", '"$@" | head -1', "-", *command("predict", model, path)]
    shown = subprocess.run(script, capture_output=True, text=True)
    assert (len(shown.stdout.splitlines()), shown.stderr) == (1, "")


@pytest.mark.parametrize("name", ["convert", "predict", "evaluate", "train"])
def test_a_bad_line_exits_with_2_and_leaves_no_output(model, tmp_path, name):
    bad = {"text": "short", "mentions": [{"start": 40, "end": 52}]}
    path = save(tmp_path / "in.jsonl", [*toy_records()[:2], bad])
    given = [model] if name in ("predict", "evaluate") else []
    output = [] if name == "evaluate" else ["-o", tmp_path / "out"]
    result = run(name, *given, path, *output)
    assert result.returncode == 2
    assert result.stderr.startswith(f"{path}, line 3: the mention 40..52 ends past its text")
    assert list(tmp_path.iterdir()) == [path]


def test_a_bad_line_on_standard_input_is_named(model):
    result = run("predict", model, stdin=LINE + "oops\n")
    assert (result.returncode, result.stderr[:23]) == (2, "standard input, line 2:")


def test_evaluate_and_inspect_as_tables_and_as_json(model, tmp_path):
    path = save(tmp_path / "gold.jsonl", toy_records())
    scores = json.loads(run("evaluate", model, path, "--json").stdout)
    assert [scores[it] for it in ("mentions", "strict_accuracy", "macro_f1", "micro_f1")] == [
        54,
        1,
        1,
        1,
    ]
    assert "Strict accuracy 100.0" in " ".join(run("evaluate", model, path).stdout.split())
    assert "Clean mentions 100.00%" in " ".join(run("inspect", path).stdout.split())


def test_label_writes_records_and_a_summary(tmp_path):
    names = save(tmp_path / "names.csv", "aspirin,drug\n")
    text = save(tmp_path / "notes.txt", "She took aspirin in London.\n")
    result = run("label", text, "--kb", names, "-o", tmp_path / "out.jsonl")
    assert "drug 1 aspirin" in " ".join(result.stdout.split())
    assert run("label", text, "--kb", names).stdout == (tmp_path / "out.jsonl").read_text()


def test_predictions_never_replace_their_gold_input(model, tmp_path):
    path = save(tmp_path / "gold.jsonl", LINE)
    assert run("predict", model, path, "-o", path).returncode == 2
    assert path.read_text() == LINE


def test_a_full_disk_exits_with_1_and_keeps_the_old_output(model, tmp_path):
    path, output = save(tmp_path / "in.jsonl", LINE * 500), save(tmp_path / "out.jsonl", "old")
    script = [
        "bash",
        "-c",
        'ulimit -f 8; "$@"',
        "-",
        *command("predict", model, path, "-o", output),
    ]
    refused = subprocess.run(script, capture_output=True, text=True)
    assert (refused.returncode, refused.stderr) == (1, "File too large.\n")
    assert (output.read_text(), sorted(tmp_path.iterdir())) == ("old", [path, output])
