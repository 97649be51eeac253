"""The suite that every kind of encoder passes. A new kind adds a line to ENCODERS."""

import random
import shutil

import numpy as np
import pytest
from support import QUICK, marked, spans, toy_records

import sortal
from sortal.inference.decoding import TreeDecoder
from sortal.inference.passages import run_in_batches
from sortal.modeling import encoders
from sortal.modeling.tensors import on_arrays
from sortal.taxonomy import lineage
from sortal.training.assembly import continued

ENCODERS = [
    ("span", "bert"),
    ("span", "roberta"),
    ("static", "bert"),
    ("cloze", "bert"),
    ("cloze", "roberta"),
    ("nfetc", "glove"),
    ("attentive", "glove"),
    ("choi", "glove"),
]

ACTOR = "[Reagan] starred in the film ."
AWKWARD = {
    "after 5,000 words": marked("the film " * 2500 + ACTOR),
    "after a long URL": marked("https://example.org/" + "a1/" * 1660 + " " + ACTOR),
    "inside a word": marked("A pro-[Kenya] and anti[Reagan]ite vote ."),
    "emoji and marks": marked("👩‍👩‍👧 [Zoe\u0308] met [😀] and\r\n[Rene\u0301e\r\nJackson] ."),
    "Chinese": marked("[里根]出生于[伊利诺伊州]。"),
    "the same name twice": marked("[Paris] starred in the film . We drove through [Paris] ."),
    "nested and overlapping": {
        "text": "The mayor of Paris spoke .",
        "mentions": [{"start": a, "end": b} for a, b in [(13, 18), (0, 18), (10, 24), (13, 18)]],
    },
    "60 words": marked("I thanked [" + "the mayor of Paris " * 15 + "] for tea ."),
    "special tokens": {
        "text": "[SEP] <mask> [MASK] </s> {mask} {0} Reagan won .",
        "mentions": [{"start": 0, "end": 5}, {"start": 6, "end": 12}, {"start": 36, "end": 42}],
    },
    "invisible": marked("[\u200b][ ]"),
    "empty": {"text": "", "mentions": []},
    "no mentions": {"text": "Nothing here .", "mentions": []},
}


@pytest.fixture(scope="module", params=ENCODERS, ids="-".join)
def folder(request, tmp_path_factory):
    kind, family = request.param
    path = tmp_path_factory.mktemp(kind) / "model"
    settings = QUICK | {"encoder.kind": kind, "encoder.lstm_size": 16, "training.epochs": 40}
    settings |= {"encoder.static_size": 32}
    sortal.train(toy_records(), path, encoder=request.getfixturevalue(family), settings=settings)
    return path


@pytest.fixture(scope="module")
def typer(folder):
    return sortal.load(folder)


def mentions(typer, records):
    return [mention for record in typer.predict(records) for mention in record["mentions"]]


def assert_same(found, expected):
    assert len(found) == len(expected)
    for one, other in zip(found, expected, strict=True):
        assert one["types"] == other["types"]
        for name in one["scores"].keys() & other["scores"].keys():
            assert one["scores"][name] == pytest.approx(other["scores"][name], abs=2e-4)


def test_every_kind_is_listed():
    assert {kind for kind, _ in ENCODERS} == {
        "static",
        *encoders.ON_TRANSFORMERS,
        *encoders.ON_WORD_VECTORS,
    }


def test_it_overfits_leaves_parents_and_none(typer):
    records = toy_records()
    gold = [record["mentions"][0]["types"] for record in records]
    expected = [list(lineage(types[0])) if types else [] for types in gold]
    assert [mention["types"] for mention in mentions(typer, records)] == expected


def test_a_moved_folder_gives_the_same_answers(folder, typer, tmp_path):
    moved = sortal.load(shutil.copytree(folder, tmp_path / "elsewhere"))
    assert mentions(moved, toy_records()) == mentions(typer, toy_records())


def test_onnx_agrees_with_pytorch(folder):
    typer = sortal.load(folder, int8=False)
    network = continued(folder, typer.taxonomy, typer.manifest.settings)
    records, reader = [*toy_records(), *AWKWARD.values()], network.encoder.reader
    logits = run_in_batches(on_arrays(network), reader.passages(records), reader.pad_id)
    assert np.isfinite(logits).all()
    answers = TreeDecoder(typer.taxonomy).decode(logits, typer.manifest.specificity)
    expected = [
        {"types": types, "scores": dict(zip(typer.taxonomy.types, scores[1:], strict=True))}
        for types, scores in zip(*answers, strict=True)
    ]
    assert_same(mentions(typer, records), expected)


def test_a_mention_scores_the_same_alone_in_a_batch_and_in_another_order(typer):
    records = [*toy_records(), *AWKWARD.values(), marked(f"{ACTOR} " * 60)]
    together = mentions(typer, records)
    singles = [record | {"mentions": [it]} for record in records for it in record["mentions"]]
    assert_same([mentions(typer, [single])[0] for single in singles], together)
    order = random.Random(0).sample(range(len(singles)), len(singles))
    assert_same(mentions(typer, [singles[at] for at in order]), [together[at] for at in order])


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_input_keeps_every_mention_in_place(typer, case):
    record = AWKWARD[case]
    [typed] = typer.predict([record])
    assert typed["text"] == record["text"]
    assert [it["text"] for it in typed["mentions"]] == [text for text, _ in spans(record)]
    for given, found in zip(record["mentions"], typed["mentions"], strict=True):
        assert (found["start"], found["end"]) == (given["start"], given["end"])
        assert set(found["types"]) <= set(found["scores"])
        assert all(0 <= score <= 1 for score in found["scores"].values())


def test_a_late_mention_is_read_in_its_own_context(typer):
    before = "the film " * 2500
    one, other = mentions(typer, [marked(before + ACTOR), marked(before + "[Reagan] won office .")])
    assert one["scores"] != other["scores"]


def test_a_megabyte_row_changes_nothing_around_it(typer):
    short = toy_records()[:4]
    huge = marked("We drove through the night . " * 36_000 + ACTOR)
    found = mentions(typer, [*short[:2], huge, *short[2:]])
    assert found.pop(2)["text"] == "Reagan"
    assert_same(found, mentions(typer, short))


def test_a_mention_too_long_to_read_is_typed_and_counted(typer, caplog):
    [mention] = mentions(typer, [marked("[" + "the film " * 900 + "] .")])
    assert len(mention["text"]) == 8100
    assert "too long for the encoder, read by their start: 1" in caplog.text
