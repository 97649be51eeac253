import pytest
from support import marked, save, spans

import sortal
from sortal import SortalError

# word, lemma, part of speech, head, relation
UNIVERSAL = """Reagan Reagan PROPN 4 nsubj; was be AUX 4 cop; an a DET 4 det;
actor actor NOUN 0 root; and and CCONJ 7 cc; prime prime ADJ 7 amod; minister minister NOUN 4 conj;
of of ADP 10 case; two two NUM 10 nummod; farms farm NOUN 7 nmod"""
SPACY = """Reagan Reagan PROPN 2 nsubj; was be AUX 0 ROOT; an a DET 4 det; actor actor NOUN 2 attr;
and and CCONJ 4 cc; prime prime ADJ 7 amod; minister minister NOUN 4 conj; of of ADP 7 prep;
two two NUM 10 nummod; farms farm NOUN 8 pobj"""
TYPES = ["/person/actor", "/person/minister", "/person/prime_minister"]
PHRASES = [
    ("an actor", ["/person", "/person/actor"]),
    ("prime minister of two farms", ["/person", "/person/prime_minister"]),
    ("two farms", []),
]


def rows(parse):
    return [row.split() for row in parse.split(";")]


def conllu(path, parse):
    lines = [
        f"{at}\t{word}\t{lemma}\t{pos}\t_\t_\t{head}\t{relation}\t_\t_\n"
        for at, (word, lemma, pos, head, relation) in enumerate(rows(parse), 1)
    ]
    return save(path, "# newdoc id = Ronald Reagan\n" + "".join(lines))


def labelled(tmp_path, corpus, **options):
    sortal.label(corpus, tmp_path / "out.jsonl", **options)
    return list(sortal.read(tmp_path / "out.jsonl"))


@pytest.mark.parametrize("parse", [UNIVERSAL, SPACY], ids=["universal", "spacy"])
def test_heads_of_given_parses(tmp_path, parse):
    [record] = labelled(tmp_path, conllu(tmp_path / "a", parse), types=TYPES, head_words=True)
    assert spans(record)[1:] == PHRASES
    assert [it["source"] for it in record["mentions"][1:]] == ["head", "head", "outside"]
    assert "parse" not in record


def test_nouns_reach_types_through_a_map(tmp_path):
    corpus, mapping = conllu(tmp_path / "a", SPACY), save(tmp_path / "map", "farm\t/place\n")
    [record] = labelled(tmp_path, corpus, type_map=mapping, head_words=True, outside=False)
    assert spans(record) == [("two farms", ["/place"])]


@pytest.mark.parametrize("parse", [UNIVERSAL, SPACY], ids=["universal", "spacy"])
def test_a_link_gets_the_nouns_of_its_pages_definition(tmp_path, parse):
    link = marked("Ask [him] .")
    link["mentions"][0]["entity"] = "Ronald_Reagan"
    corpus = [link, conllu(tmp_path / "a", parse)]
    [record] = labelled(tmp_path, corpus, types=TYPES, definitions=True, outside=False)
    assert spans(record) == [("him", ["/person", "/person/actor", "/person/prime_minister"])]


def test_heads_by_a_spacy_pipeline(tmp_path):
    """A real parser, trained here until it knows the one sentence."""
    import spacy
    from spacy.training import Example

    words, lemmas, pos, heads, relations = map(list, zip(*rows(SPACY), strict=True))
    heads = [int(head) - 1 if int(head) else at for at, head in enumerate(heads)]
    spacy.util.fix_random_seed(0)
    nlp, text = spacy.blank("en"), " ".join(words)
    nlp.add_pipe("morphologizer")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    example = Example.from_dict(nlp.make_doc(text), {"heads": heads, "deps": relations, "pos": pos})
    optimizer = nlp.initialize(lambda: [example])
    for _ in range(30):
        nlp.update([example], sgd=optimizer)
    nlp.add_pipe("attribute_ruler").add([[{"ORTH": "farms"}]], {"LEMMA": lemmas[-1]})
    nlp.to_disk(tmp_path / "nlp")
    options = {"types": TYPES, "head_words": True, "parser": tmp_path / "nlp"}
    assert spans(labelled(tmp_path, [{"text": text}], **options)[0])[1:] == PHRASES


def test_a_missing_pipeline_says_how_to_get_it(tmp_path):
    with pytest.raises(SortalError, match="spacy download"):
        labelled(tmp_path, [{"text": "a"}], types=TYPES, head_words=True, parser="xx_nothing")
