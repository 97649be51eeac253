import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import marked

from sortal import SortalError
from sortal.inference.readers import window_for
from sortal.settings import EncoderSettings
from sortal.training.assembly import make_encoder


@given(st.integers(1, 3000), st.data())
def test_a_window_holds_its_mention_and_fits_the_encoder(length, data):
    start = data.draw(st.integers(0, length - 1))
    end = data.draw(st.integers(start + 1, min(start + 510, length)))
    first, past = window_for((start, end), length, 128, 510)
    assert 0 <= first <= start < end <= past <= length
    assert min(length, 128) <= past - first <= 510
    if end - start < 100:
        assert start - first >= min(start, 10)
        assert past - end >= min(length - end, 10)


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_spans_reach_their_own_tokens_however_far_in(family, request):
    encoder = make_encoder(EncoderSettings(name=str(request.getfixturevalue(family))))
    record = marked("😀 e\u0308\r\n" + "the film " * 700 + "cast [Paris] in a [role] " + "a " * 99)
    words = [
        encoder.subwords.tokenizer.decode(passage.ids[start:end]).strip().lower()
        for passage in encoder.reader.passages([record])
        for start, end in passage.spans
    ]
    assert words == ["paris", "role"]


def test_a_sentence_takes_one_pass(bert):
    reader = make_encoder(EncoderSettings(name=str(bert))).reader
    assert [it.mentions for it in reader.passages([marked("[Paris] met [Austin] .")])] == [[0, 1]]


def test_a_prompt_has_one_mask_whatever_the_text_holds(roberta):
    encoder = make_encoder(EncoderSettings(kind="cloze", name=str(roberta)))
    [passage] = encoder.reader.passages([marked("<mask> met [Paris] </s> .")])
    shown = encoder.subwords.tokenizer.decode(passage.ids)
    assert shown == "<mask> met Paris and any other </s> ."  # special tokens are not shown
    assert passage.ids.count(encoder.reader.mask_id) == 1
    assert passage.ids[passage.spans[0][0]] == encoder.reader.mask_id


@pytest.mark.parametrize("template", ["{mention} is", "{mask} {mask}", "{name} is a {mask}"])
def test_bad_templates_are_refused(roberta, template):
    with pytest.raises(SortalError, match="template"):
        make_encoder(EncoderSettings(kind="cloze", name=str(roberta), template=template))


def test_countless_mentions_are_spread_over_passages(bert):
    reader = make_encoder(EncoderSettings(name=str(bert))).reader
    record = {"text": "Paris", "mentions": [{"start": 0, "end": 5}] * 250}
    assert [len(it.spans) for it in reader.passages([record])] == [100, 100, 50]


def test_a_paragraph_is_read_by_sentence_unless_a_mention_spans_two(bert):
    reader = make_encoder(EncoderSettings(name=str(bert))).reader
    first, second = (
        "The mayor of [Paris] spoke to Mr. Austin . ",
        "The film cast [Reagan] in a role .",
    )
    apart = [it.ids for it in reader.passages([marked(first), marked(second)])]
    assert [it.ids for it in reader.passages([marked(first + second)])] == apart
    across = marked(first + second) | {"mentions": [{"start": 0, "end": len(first) + 3}]}
    assert [it.ids for it in reader.passages([across])] == [apart[0][:-1] + apart[1][1:]]
