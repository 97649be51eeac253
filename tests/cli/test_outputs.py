import contextlib
import csv
import json
import os
import re
import subprocess
from itertools import islice

import pytest
from support import ROOT, command, marked, run, save, spans

pty = pytest.importorskip("pty")

WON = marked("[Reagan] won the election .")
HOSTILE = marked("\x1b]0;title\x07\x9b2J\r [Reagan] won the election .")
HOSTILE["text"] += " [red]"
COLOUR = r"\x1b\[[\d;]*m"


@contextlib.contextmanager
def in_terminal(*arguments, typed=""):
    """What a command writes to a terminal, as an iterator of lines."""
    ours, theirs = pty.openpty()
    environment = {name: it for name, it in os.environ.items() if "COLOR" not in name}
    with (
        subprocess.Popen(
            command(*arguments), stdin=theirs, stdout=theirs, env=environment | {"TERM": "xterm"}
        ) as process,
        open(ours, encoding="utf-8", newline="\n") as screen,
    ):
        os.close(theirs)
        os.write(ours, typed.encode())
        yield (line.removesuffix("\r\n") for line in screen)
        os.write(ours, b"\x04" * bool(typed))
        assert process.wait() == 0


def test_a_terminal_gets_coloured_text_that_cannot_steer_it(tmp_path):
    # A toy model trained anew sometimes gives no type after such noise; a stored one is fixed.
    model = ROOT / "tests/fixtures/model-2"
    with in_terminal("predict", model, save(tmp_path / "in.jsonl", [HOSTILE])) as lines:
        line = next(lines)
    assert re.search(f"{COLOUR}Reagan{COLOUR}", line)
    assert re.fullmatch(
        r"\\u001b]0;title\\u0007\\u009b2J\\u000d \[Reagan /\S+ \d+%] won the election . \[red]",
        re.sub(COLOUR, "", line),
    )


def test_typed_lines_are_answered_at_once_and_json_can_be_asked_for(model):
    typed = f"{WON['text']}\n{json.dumps(WON)}\n"
    with in_terminal("predict", model, "--to", "json", typed=typed) as lines:
        _, _, *answers = islice(lines, 4)  # the terminal echoes the two lines first
    for answer in answers:
        assert spans(json.loads(answer)) == [("Reagan", ["/person", "/person/politician"])]


def test_records_on_a_terminal_are_escaped_and_still_json(tmp_path):
    with in_terminal("convert", save(tmp_path / "in.jsonl", [HOSTILE])) as lines:
        line = next(lines)
    assert line.isprintable()
    assert json.loads(line) == HOSTILE


def test_the_suffix_or_an_option_chooses_the_format(model, tmp_path):
    run("predict", model, "-o", path := tmp_path / "out.csv", stdin=json.dumps(WON))
    [row] = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert (row["mention"], row["types"]) == ("Reagan", "/person|/person/politician")
    tagged = run("convert", path, "--to", "conll").stdout
    assert tagged.startswith("Reagan\tB-/person,/person/politician\nwon\tO\n")


def test_the_least_confidence_and_the_device_reach_the_model(model):
    unsure = run("predict", model, "--min-confidence", 1, stdin=json.dumps(WON))
    assert spans(json.loads(unsure.stdout)) == [("Reagan", [])]
    refused = run("predict", model, "--device", "abacus")
    assert (refused.returncode, refused.stderr[:27]) == (2, 'there is no device "abacus"')
