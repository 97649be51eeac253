import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import marked, save, spans

import sortal
from sortal import SortalError
from sortal.labeling.name_index import NameIndex
from sortal.labeling.tokens import tokenize

KB = """name,aliases,types
Ronald Reagan,,actor|politician
Nancy Reagan,Reagan,lady
Indiana,IN|A|46,state
Washington,,state
Washington,,city
New York,,city
York,,city
South Africa,,country
Bank of Japan,,bank
Kenya,,country
May,,politician
Time,,magazine
Turkey,,country
turkey,,bird
aspirin,,drug
folic acid,,drug
acid,,chemical
PARACETAMOL,,drug
AT&T,,company
St. Louis,,city
U.S.,,country
O'Brien,,actor
Zoë,,actor
NA,,region
null,,value
北京,,city
"""


@pytest.fixture
def label(tmp_path):
    def run(*corpus, **options):
        records = [{"text": it} if isinstance(it, str) else it for it in corpus]
        kb = save(tmp_path / "kb.csv", KB)
        sortal.label([*records, {"text": "aspirin"}], tmp_path / "out.jsonl", kb=kb, **options)
        return list(sortal.read(tmp_path / "out.jsonl"))[:-1]

    return run


def found(records):
    return [(text, " ".join(types)) for record in records for text, types in spans(record)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He left New York for York.", [("New York", "city"), ("York", "city")]),
        ("Take folic\nacid, not antacid.", [("folic\nacid", "drug")]),
        ("Kenyan pro-Kenya voters, Kenya's own.", [("Kenya", "country")] * 2),
        ("The New York Times and Denzel Washington left.", []),
        ("She is at the University of Washington.", []),
        ("Washington Heights is quiet. John F. Washington is not.", []),
        ("Yesterday Kenya won. In Kenya it rained.", [("Kenya", "country")] * 2),
        ("We met President Ronald Reagan.", [("Ronald Reagan", "actor politician")]),
        ('May I go? Time is short. "Time flies."', []),
        ("He read Time with Mrs. May.", [("Time", "magazine"), ("May", "politician")]),
        ("Kenya won.", [("Kenya", "country")]),
        ("It is IN stock, grade A, aisle 46.", []),
        ("Aspirin or ASPIRIN, but not kenya.", [("Aspirin", "drug"), ("ASPIRIN", "drug")]),
        ("She took paracetamol.", [("paracetamol", "drug")]),
        ("We ate turkey in Turkey.", [("turkey", "bird"), ("Turkey", "country")]),
        ("She flew to Washington.", [("Washington", "city state")]),
        ("AT&T left St. Louis.", [("AT&T", "company"), ("St. Louis", "city")]),
        ("He left the U.S. The end.", [("U.S.", "country")]),
        ("We saw O’Brien and Zoe\u0308.", [("O’Brien", "actor"), ("Zoe\u0308", "actor")]),
        ("Both NA and null count.", [("NA", "region"), ("null", "value")]),
        ("😀 我住在北京市。", [("北京", "city")]),
        ("South Africa is in Africa.", [("South Africa", "country")]),
        ("The Bank of Japan is in Japan.", [("Bank of Japan", "bank")]),
        ("", []),
    ],
)
def test_what_matches(label, text, expected):
    assert found(label(text, outside=False)) == expected


def test_a_surname_inherits_within_its_document_only(label):
    texts = ["We saw Reagan.", "Ronald Reagan spoke.", "Then Reagan left."]
    corpus = [{"text": text, "document": "a"} for text in texts] + [{"text": "Reagan left."}]
    types = [types for _, types in found(label(*corpus))]
    assert types == ["lady", "actor politician", "actor politician", "lady"]


def test_paragraphs_of_one_file_are_one_document(label, tmp_path):
    path = save(tmp_path / "a.txt", "Ronald Reagan spoke.\n\nReagan left.\n")
    assert found(label(path))[1] == ("Reagan", "actor politician")


def test_no_name_reaches_across_records(label):
    assert found(label("It is folic", "acid", outside=False)) == [("acid", "chemical")]


def test_unknown_names_are_outside(label):
    [record] = label("The aspirin came from London, said Ludwig van Beethoven.")
    assert found([record]) == [("aspirin", "drug"), ("London", ""), ("Ludwig van Beethoven", "")]
    assert [it["source"] for it in record["mentions"]] == ["name", "outside", "outside"]
    assert record["partial"] is True
    assert found(label("We saw London.", types=["drug", "/other"])) == [("London", "/other")]


def test_the_cap_and_the_summary(tmp_path):
    corpus = [{"text": "We saw Kenya and Washington."}] * 5 + [{"text": "We saw Turkey."}]
    kb = save(tmp_path / "kb.csv", KB)
    made = sortal.label(corpus, tmp_path / "out.jsonl", kb=kb, cap=2)
    assert (made["mentions"], made["over_the_cap"], made["clean_share"]) == (5, 6, 3 / 5)
    assert made["per_type"]["country"] == {"mentions": 3, "names": {"Kenya": 2, "Turkey": 1}}
    assert "drug" in made["types_without_examples"]
    assert made["names_refused"] == 3


def test_given_mentions_are_labelled_by_name_unless_gold(label):
    record = marked("[Kenya] Airways , [Lima] , [York]", "old", "old", "team")
    record["mentions"][2]["source"] = "gold"
    assert found(label(record)) == [("Kenya", "country"), ("Lima", ""), ("York", "team")]


def test_nothing_matched_is_an_error_and_writes_nothing(tmp_path):
    kb = save(tmp_path / "kb.csv", KB)
    with pytest.raises(SortalError, match="nothing matched"):
        sortal.label([{"text": "We saw London."}], tmp_path / "out.jsonl", kb=kb)
    assert list(tmp_path.iterdir()) == [kb]


def test_an_input_is_never_the_output(tmp_path):
    kb = save(tmp_path / "kb.csv", KB)
    with pytest.raises(SortalError, match="also an input"):
        sortal.label([{"text": "aspirin"}], kb, kb=kb)


PHRASE = st.lists(
    st.sampled_from(["xy", "yx", "Xy", "xyx", "é", "-", "京"]), min_size=1, max_size=4
)


@given(st.lists(PHRASE, min_size=1, max_size=8), st.lists(PHRASE, max_size=8))
def test_the_index_finds_what_a_plain_search_does(names, phrases):
    names = [["zz", *name] for name in names]
    words = [word for phrase in phrases for word in ("zz", *phrase)]
    index = NameIndex()
    for number, name in enumerate(names):
        index.add(" ".join(name), number)
    index.finish(np.ones(len(names), dtype=bool))
    matches = {
        (first, last, entity)
        for firsts, lasts, keys in index.search(tokenize(" \n".join(words)).exact)
        for first, last, key in zip(firsts, lasts, keys, strict=True)
        for entity in index.entities(key)
    }
    assert matches == {
        (at, at + len(name) - 1, number)
        for number, name in enumerate(names)
        for at in range(len(words))
        if words[at : at + len(name)] == name
    }


@given(st.text("ab1 \n.-'É😀"))
def test_tokens_are_those_of_a_plain_pattern(text):
    tokens = tokenize(text)
    expected = [it.span() for it in re.finditer(r"\w+|\S", text)]
    assert list(zip(tokens.starts, tokens.ends, strict=True)) == expected
