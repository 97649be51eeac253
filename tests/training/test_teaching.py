import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK, marked, spans, toy_records

import sortal
from sortal.taxonomy import Taxonomy
from sortal.training.teaching.beliefs import teacher_beliefs
from sortal.training.teaching.rivals import rival_nouns
from sortal.training.teaching.sampling import sample, sentences


def test_sentences_are_cut_around_their_mentions():
    record = marked("No names. Mr. [J. Doe] left! He saw [Help! Now] too. [里根]。好")
    cut = [(it["text"].strip(), spans(it)) for it in sentences(record)]
    assert cut == [
        ("Mr. J. Doe left!", [("J. Doe", None)]),
        ("He saw Help! Now too.", [("Help! Now", None)]),
        ("里根。", [("里根", None)]),
    ]


@given(st.text("Ab .!\n", min_size=1), st.data())
def test_no_mention_is_lost_or_moved_by_cutting(text, data):
    places = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    mentions = [{"start": start, "end": end} for start, end in data.draw(st.lists(places))]
    record = {"text": text, "mentions": mentions}
    assert sorted(it for part in sentences(record) for it in spans(part)) == sorted(spans(record))


def test_a_sample_prefers_new_names():
    records = [marked("[Paris] .")] * 50 + [marked(f"[Town{it}] .") for it in range(9)]
    assert len({record["text"] for record in sample(records, 10, seed=0)}) == 10


def test_rivals_are_what_the_taxonomy_lacks():
    rivals = rival_nouns(Taxonomy(["/PERSON", "drug"]))
    assert "city" in rivals
    assert not {"person", "actor", "drug"} & set(rivals)


def beliefs(types, words, rows):
    """Each row is the word that its context suggests, its candidates (None if outside), a count."""
    taxonomy = Taxonomy(types)
    vocabulary = [*taxonomy.types, *words]
    mentions, said = [], []
    for word, candidates, count in rows:
        source = "outside" if candidates is None else "name"
        mentions += [{"types": (candidates or "").split(), "source": source}] * count
        said += [vocabulary.index(word)] * count
    vectors = 5 * torch.eye(len(vocabulary))[said]
    found = teacher_beliefs(vectors, vectors, mentions, list(map(str, range(len(said)))), taxonomy)
    lasts = torch.tensor([count for *_, count in rows]).cumsum(0) - 1
    return [[None, *taxonomy.types][at] for at in found[lasts].argmax(dim=1)]


def test_the_teacher_resolves_candidates_and_outside_names_by_context():
    rows = [
        ("actor", "actor politician", 10),
        ("politician", "actor politician", 10),
        ("actor", None, 10),  # an actor that the knowledge base lacks
        ("time", None, 10),  # a type with no examples
        ("city", None, 50),
    ]
    expected = ["actor", "politician", "actor", "time", None]
    assert beliefs(["actor", "politician", "time"], ["city"], rows) == expected


def test_a_type_with_an_opaque_name_takes_over_the_noun_of_its_examples():
    rows = [("city", "GPE", 10), ("city", None, 30), ("drug", None, 30)]
    assert beliefs(["GPE"], ["city", "drug"], rows) == ["GPE", "GPE", None]


def test_outside_is_other_where_the_tree_has_it():
    rows = [("/drug", "/drug", 10), ("city", None, 30)]
    assert beliefs(["/drug", "/other"], ["city"], rows) == ["/drug", "/other"]


@pytest.mark.parametrize(
    ("source", "objective", "plan"),
    [
        ("name", None, "A cloze teacher"),
        (None, None, "Learning from"),
        ("name", "marginal", "as set"),
    ],
)
def test_the_plan_follows_the_data_and_says_why(bert, roberta, tmp_path, source, objective, plan):
    records = toy_records()
    for record in records:
        record["mentions"][0]["source"] = source
    settings = QUICK | {"teacher.name": str(roberta), "training.epochs": 1}
    typer = sortal.train(records, tmp_path, encoder=bert, objective=objective, settings=settings)
    assert plan in typer.manifest.provenance["plan"]


def test_a_type_with_no_examples_is_known_by_its_name(tmp_path):
    """With the real default encoder, since a name means nothing to a random one."""
    actors = [
        "[Streep] starred in it.",
        "The role went to [Pacino].",
        "I saw [Tom Hanks] on stage.",
    ]
    cities = ["We flew to [Lima].", "[Oslo] has a new mayor.", "He left [Cairo] by train."]
    records = [marked(it, "actor") for it in actors] + [marked(it, "city") for it in cities]
    settings = {"training.epochs": 5, "encoder.int8": False}
    typer = sortal.train(records, tmp_path, types=["actor", "city", "disease"], settings=settings)
    diseases = ["She was treated for [malaria].", "He died of [cancer].", "[Cholera] spread fast."]
    typed = typer.predict(
        map(marked, [*diseases, "[Brando] starred in it.", "She lives in [Rome]."])
    )
    scores = [record["mentions"][0]["scores"]["disease"] for record in typed]
    assert min(scores[:3]) > max(scores[3:])
    assert max(scores) > 0.5
