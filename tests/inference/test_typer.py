import copy
import itertools
import json
import shutil

import numpy as np
import pytest
from support import marked

import sortal
from sortal import SortalError
from sortal.inference.decoding import SetDecoder, Specificity, TreeDecoder
from sortal.taxonomy import Taxonomy


@pytest.mark.parametrize(
    ("probabilities", "specificity", "types"),
    [
        # none, /city, /person, /person/actor, /person/author
        ([0.1, 0.35, 0.01, 0.3, 0.24], Specificity(), ["/person", "/person/actor"]),
        ([0.1, 0.35, 0.01, 0.3, 0.24], Specificity(min_share=0.6), ["/person"]),
        ([0.1, 0.1, 0.4, 0.3, 0.1], Specificity(), ["/person"]),
        ([0.1, 0.1, 0.4, 0.3, 0.1], Specificity(parent_weight=0.5), ["/person", "/person/actor"]),
        ([0.1, 0.35, 0.01, 0.3, 0.24], Specificity(likeliest=True), ["/city"]),
        ([0.5, 0.2, 0.1, 0.1, 0.1], Specificity(parent_weight=0), []),
    ],
)
def test_decoding_by_hand(probabilities, specificity, types):
    decoder = TreeDecoder(Taxonomy(["/city", "/person/actor", "/person/author"]))
    [found], [scores] = decoder.decode(np.log([probabilities]), specificity)
    assert found == types
    assert scores[2] == pytest.approx(sum(probabilities[2:]))


def test_the_sigmoid_head_gives_all_above_a_half_and_always_the_best():
    decoder = SetDecoder(Taxonomy(["/a/b", "/c"]))
    logits = np.array([[9, -1, 2, 0.1], [9, -3, -2, -1]])
    assert decoder.decode(logits, Specificity())[0] == [["/a", "/a/b", "/c"], ["/c"]]


def test_unknown_fields_pass_through_and_the_input_is_untouched(model):
    record = marked("[Reagan] won the election .", "/old") | {"id": 7, "meta": {"a": [1]}}
    record["mentions"][0]["note"] = "kept"
    before = copy.deepcopy(record)
    [typed] = sortal.load(model).predict([record])
    assert record == before
    assert (typed["id"], typed["meta"], typed["mentions"][0]["note"]) == (7, {"a": [1]}, "kept")
    assert typed["mentions"][0]["types"] == ["/person", "/person/politician"]


def test_an_endless_input_is_read_only_as_needed(model):
    numbers = itertools.count()
    endless = (marked(f"[Reagan] won {number} .") for number in numbers)
    assert len(list(itertools.islice(sortal.load(model).predict(endless), 10))) == 10
    assert next(numbers) < 2000


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([marked("[a]"), marked("[a] \ud800")], "record 2: character 2"),
        (marked("[a]"), "Pass a list of records"),
    ],
)
def test_bad_records(model, records, message):
    with pytest.raises(SortalError, match=message):
        list(sortal.load(model).predict(records))


@pytest.mark.parametrize("name", ["sortal.json", "model-int8.onnx", "head.onnx", "tokenizer.json"])
def test_a_damaged_folder_is_named(model, tmp_path, name):
    path = shutil.copytree(model, tmp_path / "copy") / name
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(SortalError, match=f"{name} is missing or damaged"):
        sortal.load(path.parent)


def test_a_newer_format_is_refused(model, tmp_path):
    path = shutil.copytree(model, tmp_path / "copy") / "sortal.json"
    path.write_text(json.dumps({"format_version": 99}))
    with pytest.raises(SortalError, match="newer Sortal"):
        sortal.load(path.parent)
