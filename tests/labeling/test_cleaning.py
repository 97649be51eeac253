import json

import pytest
from support import marked, run, save

import sortal
from sortal import SortalError

BOTH = "/person/actor /person/politician"


def test_candidates_are_resolved_and_the_wrong_label_ranks_first(model, tmp_path):
    records = [
        marked("[Paris] starred in the film .", BOTH) | {"id": 7},
        {"text": "No mentions are marked."},
        marked("[Paris] won the election .", BOTH),
        marked("We drove through [Austin] at night .", BOTH),
        marked("[Paris] smiled and waved .", BOTH),
        marked("They ate [Paris] with a spoon .", ""),
        marked("[Paris] won the election ."),
    ]
    data, output = save(tmp_path / "a.jsonl", records), tmp_path / "b.jsonl"
    found = json.loads(run("clean", model, data, "-o", output, "--doubtful", 2, "--json").stdout)
    cleaned = list(sortal.read(output))
    assert (cleaned[0]["id"], cleaned[1], cleaned[-1]) == (7, records[1], records[-1])
    mentions = [cleaned[at]["mentions"][0] for at in (0, 2, 4, 5)]
    assert [it["types"][-1:] for it in mentions] == [
        *([it] for it in BOTH.split()),
        ["/person"],
        [],
    ]
    assert mentions[0]["candidates"] == BOTH.split()
    assert (found["records"], found["mentions"], found["resolved"]) == (7, 5, 4)
    first, second = found["doubtful"]
    assert (first["where"], first["predicted"][-1]) == (f"{data}, line 4", "/location/city")
    assert first["doubt"] > 0.9 > 0.5 > second["doubt"]


def test_a_type_that_the_model_lacks_is_refused(model, tmp_path):
    with pytest.raises(SortalError, match="record 1: the type '/animal' is not in the list"):
        sortal.clean(model, [marked("[a]", "/animal")], tmp_path / "out.jsonl")
    assert not any(tmp_path.iterdir())
