import pickle
import shutil

import pytest
import spacy
from support import NAMES, spans, toy_records

import sortal
import sortal.integrations.spacy_component

POLITICIAN = ["/person", "/person/politician"]


def pipeline(model, ruler="entity_ruler", **config):
    nlp = spacy.blank("en")
    if ruler:
        nlp.add_pipe(ruler).add_patterns([{"label": "NAME", "pattern": it} for it in NAMES])
    nlp.add_pipe("sortal", config={"model": str(model), **config})
    return nlp


def typed(found):
    return [(span.text, span._.sortal_types) for span in found]


@pytest.mark.parametrize("processes", [1, 2])
def test_entities_get_the_gold_types_in_batches(model, processes):
    nlp, gold = pipeline(model), toy_records()
    assert typed(nlp("Reagan won the election .").ents) == [("Reagan", POLITICIAN)]
    texts = [*(it["text"] for it in gold), "", "No names."]
    docs = list(nlp.pipe(texts, batch_size=7, n_process=processes))
    answers = [[(name, types[-1:]) for name, types in typed(doc.ents)] for doc in docs]
    assert answers == [*map(spans, gold), [], []]
    assert {span.label_ for doc in docs for span in doc.ents} == {"NAME"}


def test_a_span_group_may_overlap_and_options_reach_the_model(model):
    nlp = pipeline(model, None, spans_key="names", min_confidence=0.99)
    doc = nlp.make_doc("😀  Reagan won the election .")
    doc.spans["names"] = [doc[2:3], doc[2:4]]
    record = {"text": doc.text, "mentions": [{"start": 3, "end": 9}, {"start": 3, "end": 13}]}
    [expected] = sortal.load(model).predict([record], min_confidence=0.99)
    group = nlp(doc).spans["names"]
    assert typed(group) == spans(expected) != spans(next(sortal.load(model).predict([record])))
    assert [it._.sortal_scores for it in group] == [it["scores"] for it in expected["mentions"]]


def test_a_saved_pipeline_outlives_the_model_folder(model, tmp_path):
    original = shutil.copytree(model, tmp_path / "original")
    pipeline(original).to_disk(tmp_path / "first")
    shutil.rmtree(original)
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    spacy.load(moved).to_disk(moved)
    nlp = spacy.load(moved)
    for loaded in (nlp, pickle.loads(pickle.dumps(nlp))):
        assert typed(loaded("Reagan won the election .").ents) == [("Reagan", POLITICIAN)]


def test_a_wrong_folder_is_named(tmp_path):
    with pytest.raises(sortal.SortalError, match="is not a model"):
        pipeline(tmp_path)("Reagan won.")


@pytest.mark.parametrize("key", [None, "names"])
def test_with_no_component_before_it_the_model_finds_the_spans(model, key):
    doc = pipeline(model, None, spans_key=key)("Reagan won the election .")
    found = doc.spans[key] if key else doc.ents
    assert typed(found) == [("Reagan", POLITICIAN)]
    assert found[0].label_ == "/person/politician"


def test_a_model_that_cannot_find_spans_says_so(model):
    nlp = pipeline(model, None)
    nlp.get_pipe("sortal").typer.finds_mentions = False
    with pytest.warns(UserWarning, match="cannot find mentions"):
        assert nlp("Reagan won the election .").ents == ()
