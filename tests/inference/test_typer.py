import copy
import itertools
import json
import os
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import marked, run, save

import sortal
from sortal import SortalError
from sortal.inference.decoding import SetDecoder, Specificity, TreeDecoder
from sortal.inference.graphs import usable_cores
from sortal.taxonomy import Taxonomy, with_ancestors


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


@pytest.mark.parametrize(
    ("least", "types"), [(0.3, ["/person", "/person/actor"]), (0.31, ["/person"]), (0.6, [])]
)
def test_an_unsure_answer_backs_off(least, types):
    decoder = TreeDecoder(Taxonomy(["/city", "/person/actor", "/person/author"]))
    logits = np.log([[0.1, 0.35, 0.01, 0.301, 0.239]])
    assert decoder.decode(logits, Specificity(), least)[0] == [types]


@given(arrays(float, (4, 6), elements=st.floats(-30, 30)), st.floats(0, 1))
@pytest.mark.parametrize("kind", [TreeDecoder, SetDecoder])
def test_no_child_outscores_its_parent_or_stays_under_the_least_confidence(kind, logits, least):
    taxonomy = Taxonomy(["/a/b/c", "/a/d", "/e"])
    answers, scores = kind(taxonomy).decode(logits, Specificity(), least)
    for child, parent in enumerate(taxonomy.parent_class):
        assert not parent or (scores[:, child] <= scores[:, parent]).all()
    for types, own in zip(answers, scores, strict=True):
        assert set(types) == with_ancestors(types)
        assert all(own[taxonomy.class_of[name]] >= least for name in types)


@pytest.mark.parametrize(
    ("files", "limited"),
    [
        ({"cpu.max": "50000 100000\n"}, True),
        ({"cpu.max": "max 100000\n"}, False),
        ({"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}, True),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, False),
    ],
)
def test_threads_keep_to_a_containers_quota(tmp_path, files, limited):
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        save(tmp_path / name, content)
    assert usable_cores(tmp_path) == (1 if limited else usable_cores(tmp_path / "none"))


def test_a_repository_name_is_loaded_from_the_hubs_cache(model, tmp_path):
    repository, commit = tmp_path / "models--owner--typer", "0" * 40
    shutil.copytree(model, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    save(repository / "refs/main", commit)
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    line = json.dumps(marked("[Reagan] starred in the film ."))
    assert "/person/actor" in run("predict", "owner/typer", stdin=line, env=offline).stdout
    missing = run("predict", "owner/other", stdin=line, env=offline)
    assert (missing.returncode, "did not download" in missing.stderr) == (2, True)
