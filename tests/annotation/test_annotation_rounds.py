"""Who gets which task, what an answer does, and the result. All answers come from scripts."""

import random
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from annotation.scripts import HOLMES, do, make_store
from support import ROOT, marked, save, spans, toy_records

import sortal
from sortal import SortalError
from sortal.annotation import create, export, status, tasks
from sortal.annotation.agreement import agreement
from sortal.annotation.annotators import enrol
from sortal.annotation.answers import Answer, save_answer
from sortal.annotation.ballots import make_ballot
from sortal.annotation.selection import certainty
from sortal.annotation.store import Store
from sortal.annotation.tasks import next_task
from sortal.formats import read_rows
from sortal.taxonomy import Taxonomy


def exported(store):
    export(store.path, path := store.path.with_name("gold.jsonl"))
    return list(sortal.read(path))


def test_agreement_is_that_of_statsmodels_and_of_every_pair():
    from statsmodels.stats.inter_rater import fleiss_kappa

    for judges in (2, 3, 5):
        generator = np.random.default_rng(judges)
        ticks = generator.random((40, judges)) < generator.random((40, 1))
        yeses = ticks.sum(axis=1)
        pairs = [ticks[:, a] == ticks[:, b] for a in range(judges) for b in range(a)]
        assert agreement(yeses.tolist(), judges) == {
            "pairwise_agreement": pytest.approx(np.mean(pairs)),
            "fleiss_kappa": pytest.approx(fleiss_kappa(np.column_stack([yeses, judges - yeses]))),
        }
    assert agreement([0, 0], 5) == {"pairwise_agreement": 1, "fleiss_kappa": None}
    assert agreement([1, 0], 1) == {"pairwise_agreement": None, "fleiss_kappa": None}


def test_in_a_tree_ancestors_are_implied_and_negatives_come_from_other_branches():
    taxonomy = Taxonomy(["/person/actor", "/person/author", "/person/coach", "/food"])
    related = {name: [] for name in taxonomy.types}
    proposals = [["/person/actor"], ["/person/actor"], ["/person/author"]]
    ballot = make_ballot(proposals, taxonomy, related, 3, random.Random(0))
    assert ballot.types == ["/food", "/person", "/person/actor", "/person/author"]
    assert (ballot.positive, ballot.negative) == ("/person", "/food")
    assert [ballot.passes(it) for it in (["/person/actor"], [], ["/person", "/food"])] == [1, 0, 0]


@pytest.mark.parametrize(("agree", "kept"), [(3, ["hero", "person"]), (4, ["person"])])
def test_the_same_five_may_do_both_rounds_and_the_threshold_is_a_setting(tmp_path, agree, kept):
    store = make_store(tmp_path, same_annotators=True, agree=agree)
    for _ in range(2):
        for name in "abcde":
            assert do(store, name, "person hero" if name in "abc" else "person") == "counted"
    [record] = exported(store)
    assert spans(record) == [("Holmes", kept)]
    assert record["annotation"]["same_annotators"]
    assert "partial" not in record


def test_a_proposer_cannot_judge_and_who_fails_a_check_cannot_try_again(tmp_path):
    store = make_store(tmp_path, proposers=1, judges=3, agree=2)
    do(store, "a", "hero")
    with pytest.raises(SortalError, match="others judge"):
        save_answer(store, "a", Answer(1, 2, ["hero"]))
    assert do(store, "b") == "failed"
    assert next_task(store, "b")["task"] is None
    with pytest.raises(SortalError, match="that answer stands"):
        save_answer(store, "b", Answer(1, 2, ["hero"], correction=True))
    assert status(store.path)["in_round_two"] == 1
    assert do(store, "c") == "failed"
    assert status(store.path)["checks_disputed"] == 1


def test_a_task_is_held_for_a_while_and_a_late_answer_is_kept_apart(tmp_path, monkeypatch):
    store = make_store(tmp_path, solo=True)
    assert next_task(store, "a")["task"]["text"] == "Holmes"
    assert next_task(store, "b")["task"] is None
    monkeypatch.setattr(tasks, "CLAIM_SECONDS", -1)
    assert next_task(store, "a")["task"]["text"] == "Holmes"
    assert do(store, "b", "hero") == "counted"
    assert save_answer(store, "a", Answer(1, 1, ["city"])) == "late"
    assert spans(exported(store)[0]) == [("Holmes", ["hero"])]
    assert status(store.path)["annotators"]["a"] == {"counted": 0, "late": 1, "failed": 0}


def test_an_answer_changes_only_by_a_correction_within_its_round(tmp_path):
    store = make_store(tmp_path, proposers=2, widen=False, negatives=1)
    assert do(store, "a", "city") == save_answer(store, "a", Answer(1, 1, ["city"])) == "counted"
    with pytest.raises(SortalError, match="that answer stands"):
        save_answer(store, "a", Answer(1, 1, ["hero"]))
    save_answer(store, "a", Answer(1, 1, ["hero"], correction=True))
    do(store, "b", "detective")
    shown = next_task(store, "c")["task"]["types"]
    assert len(shown) == 3
    assert {"hero", "detective"} < set(shown)
    with pytest.raises(SortalError, match="first round is over"):
        save_answer(store, "a", Answer(1, 1, ["city"], correction=True))


def test_the_datas_own_types_are_not_shown_and_long_text_is_shown_in_part(tmp_path):
    store = make_store(tmp_path, [marked("a" * 700 + "[Holmes].", "city")], solo=True)
    task = next_task(store, "a")["task"]
    assert (task["before"], task["after"], task["types"]) == ("…" + "a" * 600, ".", [])
    do(store, "a")
    assert spans(exported(store)[0]) == [("Holmes", [])]


def test_the_least_certain_come_first_and_evaluate_reads_the_export(model, tmp_path, caplog):
    typer, records = sortal.load(model), toy_records()
    store = make_store(tmp_path, records, model=typer, types=None, order="uncertain", sample=4)

    def probability(record, scores):
        by_type = dict(zip(["", *typer.taxonomy.types], scores[0], strict=True))
        answer = max(record["mentions"][0]["types"], key=len, default="")
        below = [it for it in typer.taxonomy.types if it.rpartition("/")[0] == answer]
        return by_type[answer] - sum(by_type[it] for it in below)

    doubtful = sorted(typer.predict_rows(read_rows(records)), key=lambda it: probability(*it))
    for record, _ in doubtful[:4]:
        task = next_task(store, "a")["task"]
        assert task["before"] + task["text"] + task["after"] == record["text"]
        do(store, "a", " ".join(task["types"]))
    gold = exported(store)
    assert gold[0]["annotation"] == {"rounds": 1, "order": "uncertain", "suggested": True}
    assert "do not test" in caplog.text
    scores = sortal.evaluate(typer, gold)
    assert (scores["mentions"], scores["strict_accuracy"]) == (4, 1)


def test_a_sigmoid_heads_certainty_is_that_of_all_its_decisions():
    found = certainty(["a"], np.array([0.5, 0.9, 0.2]), Taxonomy(["a", "b"]), is_tree=False)
    assert found == pytest.approx(0.9 * 0.8)


def test_a_random_sample_follows_its_seed_and_the_rest_is_counted(tmp_path):
    twice = HOLMES | {"mentions": HOLMES["mentions"] * 2}
    records = [twice, {"text": "Unmarked."}, *(marked(f"[{n}]") for n in range(99))]

    def sample(name, seed):
        counts = create(records, tmp_path / name, types=["a"], solo=True, sample=5, seed=seed)
        assert list(counts.values()) == [101, 1, 1, 1, 5]
        return [next_task(Store(tmp_path / name), it)["task"]["text"] for it in "abcde"]

    assert sample("first", 1) == sample("again", 1) != sample("other", 2)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"agree": 6}, "6 of 5 judges"),
        ({"proposers": 0}, "--proposers must be at least 1"),
        ({"sample": 0}, "--sample must be at least 1"),
        ({"order": "uncertain"}, "Give --model"),
        ({"order": "best"}, "not 'best'"),
        ({"types": None}, "Give --types"),
        ({"wordnet": "nowhere"}, "there is no WordNet in nowhere"),
        ({"records": [{"text": "Unmarked."}]}, "no mentions to annotate"),
    ],
)
def test_bad_settings_are_explained_and_make_no_store(tmp_path, options, words):
    with pytest.raises(SortalError, match=words):
        make_store(tmp_path, **options)
    assert not list(tmp_path.glob("*sqlite"))


def test_a_store_is_private_and_never_replaced(tmp_path):
    store = make_store(tmp_path, solo=True)
    assert store.path.stat().st_mode & 0o077 == 0
    with pytest.raises(SortalError, match="no finished mention"):
        exported(store)
    do(store, "a", "hero")
    with pytest.raises(SortalError, match="may hold answers"):
        make_store(tmp_path)
    with pytest.raises(SortalError, match="would be lost"):
        export(store.path, store.path)
    assert status(store.path)["kept"] == 1


def test_other_files_and_newer_stores_are_refused(tmp_path):
    newer = make_store(tmp_path).path
    with closing(sqlite3.connect(newer)) as database:
        database.execute("PRAGMA user_version = 2")
    for path, words in {
        newer: "format version 2",
        tmp_path / "missing": "no such store",
        save(tmp_path / "empty", ""): "not an annotation store",
        save(tmp_path / "records", [HOLMES]): "cannot be read as an annotation store",
    }.items():
        with pytest.raises(SortalError, match=words):
            status(path)


def test_a_store_of_format_1_opens_and_can_be_finished(tmp_path):
    """Scripts made this file. Never make it anew: every later release must open it as it is."""
    store = Store(shutil.copy(ROOT / "tests/fixtures/annotation-1.sqlite", tmp_path))
    summary = status(store.path)
    stages = ("kept", "marked_as_errors", "in_round_two", "in_round_one")
    assert [summary[it] for it in stages] == [1, 1, 1, 1]
    assert summary["annotators"]["script 5"]["failed"] == 1
    assert enrol(store, "script 1") == "token-of-script-1"
    assert do(store, "script 5", "location city") == "counted"
    assert [spans(it) for it in exported(store)] == [
        [("Holmes", ["detective", "person"]), ("London", ["city", "location"])]
    ]
