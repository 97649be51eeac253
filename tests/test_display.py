import copy
import itertools
import json
from xml.etree import ElementTree

from support import marked, save

import sortal
from sortal.display import Prediction, show


def parsed(shown):
    return ElementTree.fromstring(f"<body>{shown._repr_html_()}</body>")


def marks(shown):
    return ["".join(it.itertext()) for it in parsed(shown).iter("mark")]


def test_a_prediction_is_a_dict_that_shows_its_mentions(tmp_path):
    record = marked("[Ada] ate [tea] in [Ely].", "/person /person/author", "")
    record["mentions"][0]["scores"] = {"/person": 0.9, "/person/author": 0.7}
    prediction = Prediction(record)
    assert marks(prediction) == ["Ada /person/author 70%", "tea no type", "Ely unlabelled"]
    assert json.loads(json.dumps(prediction)) == copy.deepcopy(prediction) == record
    sortal.write([prediction], path := tmp_path / "out.jsonl")
    assert list(sortal.read(path)) == [record]


def test_markup_stays_text():
    page = parsed(show(marked("<script>a()</script> & [<b>]", "<img/src=x>")))
    assert {it.tag for it in page.iter()} == {"body", "div", "mark", "small"}
    assert "".join(page.itertext()) == "<script>a()</script> & <b> <img/src=x>"


def test_an_overlapping_mention_follows_the_text():
    record = marked("[Bank of Japan]\x1b", "/organization")
    record["mentions"].append({"start": 8, "end": 13, "types": ["/location"]})
    assert repr(show(record)) == "[Bank of Japan /organization]\\u001b\n  also [Japan /location]"


def test_endless_records_and_long_texts_are_cut_with_a_note(tmp_path):
    endless = show(itertools.repeat(marked("[Ada]", "/person")), limit=3)
    assert len(marks(endless)) == 3
    assert "Only the first 3 records" in endless._repr_html_()
    long = show(save(tmp_path / "long.txt", "word " * 100_000))._repr_html_()
    assert len(long) < 21_000
    assert "only the first 20,000 characters" in long
