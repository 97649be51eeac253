"""A mention keeps its words through the writers, and through the readers of marked-up text."""

from html import escape

from hypothesis import given
from hypothesis import strategies as st
from support import save, spans

import sortal

WORD = st.text(st.characters(categories=["Lu", "Lo", "Mn", "So"]), min_size=1, max_size=4)
PHRASE = st.lists(WORD.map("Ж{}".format), min_size=1, max_size=3).map(" ".join)


def words(records):
    return [[name for name, _ in spans(record)] for record in records]


@given(st.lists(st.tuples(PHRASE, PHRASE), min_size=1, max_size=3))
def test_links_keep_their_words(tmp_path_factory, pairs):
    folder, names = tmp_path_factory.getbasetemp(), [name for _, name in pairs]
    text = " ".join(f"{before} & {name}" for before, name in pairs)
    anchors = " ".join(f'{before} &amp; <a href="T">{name}</a>' for before, name in pairs)
    wikitext = " ".join(f"''{before}''<ref>x</ref> &amp; [[T|{name}]]" for before, name in pairs)
    page = f"<page><title>P</title><revision><text>{escape(wikitext)}</text></revision></page>"
    for content in (f'<doc id="1" title="P">\n{anchors}\n</doc>', f"<mediawiki>{page}</mediawiki>"):
        records = list(sortal.read(save(folder / "linked", content)))
        assert (records[0]["text"], words(records)) == (text, [names])


@given(st.lists(st.tuples(WORD, st.booleans()), min_size=1, max_size=5))
def test_a_parse_keeps_its_words(tmp_path_factory, tokens):
    rows = (
        f"{at}\t{word}\t_\tX\t_\t_\t0\tdep\t_\t{'_' if space else 'SpaceAfter=No'}\n"
        for at, (word, space) in enumerate(tokens, 1)
    )
    [record] = sortal.read(save(tmp_path_factory.getbasetemp() / "parsed", "".join(rows)))
    assert [record["text"][it[0] : it[1]] for it in record["parse"]] == [it for it, _ in tokens]


@given(PHRASE, st.sampled_from(["", " ", "\n", "\t ", "\xa0"]), PHRASE, PHRASE)
def test_every_writer_keeps_the_words(tmp_path_factory, before, gap, name, after):
    start = len(before + gap)
    mention = {"start": start, "end": start + len(name), "types": ["T"]}
    record = {"text": before + gap + name + gap + after, "mentions": [mention]}
    for suffix in ("jsonl", "csv", "conll"):
        sortal.write([record], path := tmp_path_factory.getbasetemp() / f"written.{suffix}")
        assert [spans(it) for it in sortal.read(path)] == [[(name, ["T"])]]
