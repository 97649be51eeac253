import numpy as np
import pytest
from support import marked, save, toy_records

import sortal
from sortal import SortalError
from sortal.evaluation.breakdown import Breakdown
from sortal.taxonomy import Taxonomy


def test_scores_by_hand():
    text = "[a] [b] [c] [d]"
    gold = marked(text, "/p/actor", "/p", "/l/city /o", "")
    scores = sortal.evaluate([marked(text, "/p /p/actor", "/p/actor", "/l", "")], [gold])
    precision, recall = (1 + 1 / 2 + 1 + 1) / 4, (1 + 1 + 1 / 3 + 1) / 4
    assert (scores["mentions"], scores["strict_accuracy"]) == (4, 0.5)
    assert scores["macro_f1"] == pytest.approx(2 * precision * recall / (precision + recall))
    assert (scores["micro_precision"], scores["micro_recall"]) == pytest.approx((4 / 5, 4 / 6))
    assert scores["micro_f1"] == pytest.approx(8 / 11)
    actor = {"precision": 0.5, "recall": 1, "f1": 2 / 3, "gold": 1, "predicted": 2}
    assert scores["per_type"]["/p/actor"] == pytest.approx(actor)
    assert [row["recall"] for row in scores["per_depth"].values()] == [0.75, 0.5]


def test_the_interval_is_the_binomial_one():
    gold = [marked("[a]", "x")] * 1000
    predictions = [marked("[a]", "x")] * 800 + [marked("[a]", "y")] * 200
    reach = 1.96 * (0.8 * 0.2 / 1000) ** 0.5
    interval = sortal.evaluate(predictions, gold)["intervals"]["strict_accuracy"]
    assert interval == pytest.approx([0.8 - reach, 0.8 + reach], abs=0.004)


def test_a_type_never_seen_in_training_counts_and_is_named(model):
    gold = [marked("[Paris] won the election .", it) for it in ("/person/politician", "/FAC")]
    scores = sortal.evaluate(model, [*gold, marked("[Paris] .")])
    assert (scores["mentions"], scores["strict_accuracy"]) == (2, 0.5)
    assert (scores["unknown_types"], scores["unlabelled"]) == ({"/FAC": 1}, 1)


def test_a_file_of_predictions_scores_as_its_model_does(model, tmp_path):
    gold = [*toy_records(), marked("[Paris] won the election .", "/person/actor")]
    sortal.write(sortal.load(model).predict(gold), tmp_path / "typed.jsonl")
    from_model = sortal.evaluate(model, gold) | {"mrr": None}  # a file lacks the full ranking
    assert sortal.evaluate(tmp_path / "typed.jsonl", gold) == from_model


@pytest.mark.parametrize("texts", [["[a]"], ["[a]", "[c]"], ["[a]", "[b]", "[c]"]])
def test_predictions_for_other_records_are_refused(texts):
    with pytest.raises(SortalError, match="same order"):
        sortal.evaluate([marked(it, "x") for it in texts], [marked("[a]", "x"), marked("[b]", "x")])


def test_inspect_counts_and_reads_past_problems(tmp_path):
    twice = marked("[e]", "/person/actor")
    rows = [
        marked("[a] [b]", "/person/actor /person/author", "/person"),
        {"text": "c", "mentions": [{"start": 0, "end": 9}]},
        marked("[d] [x]", "/person/acter"),
        twice | {"mentions": twice["mentions"] * 2},
        marked("[a] [b]", "", "/person/actor"),
    ]
    types = ["/person/actor", "/person/author", "/city"]
    facts = sortal.inspect(save(tmp_path / "a.jsonl", rows), types=types)
    assert (facts["records"], facts["mentions"], facts["unlabelled_mentions"]) == (4, 8, 1)
    assert (facts["clean_share"], facts["leaf_share"]) == pytest.approx((6 / 7, 5 / 7))
    assert (facts["mean_terminal_types"], facts["max_depth"]) == (1, 2)
    assert (facts["per_type"]["/person"], facts["per_type"]["/city"]) == (6, 0)
    expected = [
        "ends past",
        'Did you mean "/person/actor"',
        "duplicate mention",
        "duplicate record",
    ]
    for line, (found, words) in enumerate(zip(facts["problems"], expected, strict=True), 2):
        assert found["where"].endswith(f"line {line}")
        assert words in found["problem"]


def test_granularities_and_typed_against_other_by_hand():
    text, types = "[a] [b] [c] [d]", ["person", "actor", "star", "diva", "/other"]
    gold = marked(text, "person actor", "person star diva", "/other", "/other")
    typed = marked(text, "person", "actor star", "/other", "person")
    scores = sortal.evaluate([typed], [gold], types=types, granularities=[1, 1])
    found = {
        name: (it["precision"], it["recall"]) for name, it in scores["per_granularity"].items()
    }
    assert found == {"general": (0.5, 0.5), "fine": (0, 0), "ultra-fine": (1, 0.5)}
    assert (scores["typed"]["precision"], scores["typed"]["recall"]) == pytest.approx(
        (3 / 4, 5 / 12)
    )
    assert scores["other"] == {"accuracy": 0.5, "gold": 2}


def test_mrr_by_hand():
    breakdown, taxonomy = Breakdown([]), Taxonomy("abc")
    breakdown.add_ranking(["a", "c"], np.array([9, 0.5, 0.9, 0.1]), taxonomy)
    breakdown.add_ranking(["b", "unknown"], np.array([9, 0.5, 0.9, 0.1]), taxonomy)
    assert breakdown.scores()["mrr"] == pytest.approx(((1 / 2 + 1 / 3) / 2 + 1 / 2) / 2)
