"""Finding mentions in bare text."""

import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import FRAMES, QUICK, marked, run, spans, toy_records

import sortal
from sortal.inference.finding import FIRST, LATER, NOT_IN, sureness, tagged_spans
from sortal.inference.subwords import PLAIN, REST_OF_WORD
from sortal.modeling.objectives.tags import UNKNOWN, UNMARKED, tag_loss
from sortal.settings import EncoderSettings
from sortal.training.assembly import make_encoder
from sortal.training.examples import token_tags

ACTOR, CITY = ["/person", "/person/actor"], ["/location", "/location/city"]
TYPED = [record for record in toy_records() if record["mentions"][0]["types"]]


def bare(records):
    return [{"text": record["text"]} for record in records]


@pytest.mark.parametrize(
    ("tags", "words", "expected"),
    [
        (".BI.B", "wwwww", [(1, 3), (4, 5)]),
        ("BBI.I", "wwwww", [(0, 1), (1, 3), (4, 5)]),
        ("B.B..", "w--ww", [(0, 3)]),  # a word goes with its first token
        (".BI.B", "w--ww", [(4, 5)]),
        (".....", "wwwww", []),
    ],
)
def test_tags_to_spans_by_hand(tags, words, expected):
    numbers = np.array([[{".": NOT_IN, "B": FIRST, "I": LATER}[it] for it in tags]] * 2)
    shapes = np.array([[PLAIN if it == "w" else REST_OF_WORD for it in words]] * 2)
    found = tagged_spans(numbers, np.ones_like(numbers), shapes).tolist()
    assert found == [[row, *span] for row in (0, 1) for span in expected]


def test_sureness_by_hand():
    logits = np.log([[[0.1, 0.8, 0.1], [0.3, 0.3, 0.4], [0.2, 0.1, 0.7], [0.5, 0.1, 0.4]]]) + 3
    shapes, found = (
        np.array([[PLAIN, REST_OF_WORD, PLAIN, PLAIN]]),
        np.array([[0, 0, 3], [0, 3, 4]]),
    )
    assert sureness(logits, found, np.ones((1, 4)), shapes) == pytest.approx([0.8 * 0.7 * 0.6, 0.1])


def test_every_token_starts_in_one_tile(bert):
    reader = make_encoder(EncoderSettings(name=str(bert), window=20)).reader

    @given(st.integers(1, 100))
    def check(length):
        [text] = reader.subwords.tokenize([{"text": "The film . ".join(["a " * length] * 3)}])
        tiles = reader.tiles(text)
        for token in range(len(text.ids)):
            [window] = [window for window, cell in tiles if cell[0] <= token < cell[1]]
            assert window[0] <= token < window[1]

    check()


def test_found_mentions_are_typed_as_given_ones_are(model):
    typer = sortal.load(model)
    assert list(typer.predict(bare(TYPED))) == [
        {key: it[key] for key in ("text", "mentions")} for it in typer.predict(TYPED)
    ]


def test_a_find_of_no_type_is_left_out_and_order_is_kept(model):
    records = [*bare(TYPED[:1]), TYPED[1], {"text": "They ate Paris with a spoon ."}, {"text": " "}]
    typed = list(sortal.load(model).predict(records))
    assert [it["text"] for it in typed] == [it["text"] for it in records]
    assert [len(it["mentions"]) for it in typed] == [1, 1, 0, 0]


def test_a_long_text_has_each_mention_once_at_its_own_offsets(bert, tmp_path):
    sentences = ["We drove through [Paris] at night .", "😀 It\r\nrained .", "[Austin] smiled ."]
    records = [marked(" ".join((sentences * 9)[at:]), *["name"] * 18) for at in range(3)] * 4 + [
        {"text": "It rained .", "mentions": []}
    ]
    settings = QUICK | {"encoder.window": 24, "training.epochs": 8}
    typer = sortal.train(records, tmp_path, encoder=bert, settings=settings)
    long = marked(" ".join(sentences * 200), *["name"] * 400)
    [typed] = typer.predict(bare([long]))
    assert [(it["start"], it["end"]) for it in typed["mentions"]] == [
        (it["start"], it["end"]) for it in long["mentions"]
    ]


def test_unmarked_text_in_a_partial_record_is_not_proof(bert):
    subwords = make_encoder(EncoderSettings(name=str(bert))).subwords
    [text] = subwords.tokenize([marked("We thanked [Paris Austin] for Madison . The film")])
    mention = [FIRST, LATER]
    assert token_tags(text, False) == [NOT_IN] * 2 + mention + [NOT_IN] * 5
    assert token_tags(text, True) == [UNMARKED] * 2 + mention + [UNMARKED, UNKNOWN] + [UNMARKED] * 3
    logits = torch.tensor([[[0.2, 0.7, 0.1]]]).log()
    likelihoods = [(-tag_loss(logits, torch.tensor([[it]]))).exp() for it in range(5)]
    assert likelihoods == pytest.approx([0.2, 0.7, 0.1, 0.2 + 0.8 / 2, 1])


def test_finding_is_scored_by_hand(model):
    starred, drove = (FRAMES[it][0].format("Paris") for it in (ACTOR[1], CITY[1]))
    gold = [
        marked(starred, ACTOR[1]),
        marked(drove, ACTOR[1]),  # the right span, another type
        marked("We drove through [Paris at] night .", CITY[1]),  # another span
        {"text": "I thanked Paris for tea .", "mentions": []},
        marked(starred, ACTOR[1]) | {"partial": True},
    ]
    scores = sortal.evaluate(model, gold, find=True)
    assert (scores["spans"]["precision"], scores["spans"]["recall"]) == (2 / 4, 2 / 3)
    assert scores["spans_and_types"]["recall"] == 1 / 3
    counts = "records_without_mentions", "finds_in_them", "partial_records"
    assert [scores[it] for it in counts] == [1, 1, 1]


def test_the_command_takes_plain_text(model):
    typed = run("predict", model, stdin="Reagan starred in the film .\n").stdout
    assert spans(json.loads(typed)) == [("Reagan", ACTOR)]
