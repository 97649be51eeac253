import bz2
from xml.sax.saxutils import escape

import pytest
from support import save

import sortal
from sortal import SortalError


def links(record):
    return [(record["text"][it["start"] : it["end"]], it["entity"]) for it in record["mentions"]]


def page(title, text="", redirect=None, namespace=0):
    target = f'<redirect title="{redirect}"/>' if redirect else ""
    revision = f"<revision><text>{escape(text)}</text></revision>"
    return f"<page><title>{title}</title><ns>{namespace}</ns>{target}{revision}</page>\n"


def dump(*pages):
    head = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">\n'
    names = "<siteinfo><namespaces><namespace>Datei</namespace></namespaces></siteinfo>\n"
    return head + names + "".join(pages) + "</mediawiki>\n"


ARTICLE = """{{Infobox|name={{x|[[Hidden]]}}}}
'''Ada''' ({{IPA|eɪdə}}) met [[charles_Babbage#Life|''Babbage'']]<ref name=a>See [[Note]].</ref> in
[[Londinium]]&nbsp;by [[bus]]es.<!-- [[No]] --> [[Datei:a.jpg|thumb|A [[cat]]]]
== Life ==
{| class="wikitable"
| [[Cell]] || 2
|}
* She saw [[Loop]] and [https://example.org a site].
[[Category:People]] [[fr:Ada]]"""


def test_a_dump_gives_prose_and_links_past_redirects(tmp_path):
    pages = dump(
        page("Ada", ARTICLE),
        page("Talk:Ada", "Chatter.", namespace=1),
        page("Londinium", redirect="Old London"),
        page("Old London", redirect="London"),
        page("Loop", redirect="Knot"),
        page("Knot", redirect="Loop"),
    )
    first, second = sortal.read(save(tmp_path / "dump.xml", pages))
    assert first["text"] == "Ada met Babbage in Londinium by buses."
    assert links(first) == [
        ("Babbage", "Charles Babbage"),
        ("Londinium", "London"),
        ("buses", "Bus"),
    ]
    assert (second["text"], links(second)) == ("She saw Loop and a site.", [("Loop", "Loop")])
    assert first["document"] == second["document"] == "Ada"


def test_broken_markup_is_left_out_and_counted(tmp_path, caplog):
    path = save(tmp_path / "dump.xml", dump(page("A", "Fine.\n\nNot {{closed [[here.")))
    assert [record["text"] for record in sortal.read(path)] == ["Fine."]
    assert "broken markup: 1" in caplog.text


def test_a_cut_off_dump_is_refused(tmp_path):
    whole = dump(page("Ada", ARTICLE))
    (tmp_path / "a.xml.bz2").write_bytes(bz2.compress(whole.encode())[:-20])
    for path in (tmp_path / "a.xml.bz2", save(tmp_path / "a.xml", whole[:-40])):
        with pytest.raises(SortalError, match="cut off"):
            list(sortal.read(path))


def test_wikiextractor_output_with_links(tmp_path):
    content = (
        '<doc id="1" url="u" title="AT&amp;T">\nAT&T\n\n'
        'AT&amp;T left &lt;a href="New%20York%20City"&gt;New York&lt;/a&gt; late.\n'
        "No link.\n</doc>\n"
    )
    first, second = sortal.read(save(tmp_path / "wiki_00", content))
    assert (first["document"], first["text"]) == ("AT&T", "AT&T left New York late.")
    assert links(first) == [("New York", "New York City")]
    assert second["text"] == "No link."


def test_conllu_keeps_spacing_contractions_and_the_parse(tmp_path):
    rows = [
        "1 Vengo venir VERB _ _ 0 root _ _",
        "2-3 del _ _ _ _ _ _ _ _",
        "2 de de ADP _ _ 4 case _ _",
        "3 el el DET _ _ 4 det _ _",
        "3.1 x x X _ _ _ _ _ _",
        "4 río río NOUN _ _ 1 obl _ SpaceAfter=No",
        "5 . . PUNCT _ _ 1 punct _ _",
    ]
    content = "# newdoc id = d\n# sent_id = s\n" + "\n".join(rows).replace(" ", "\t") + "\n"
    [record] = sortal.read(save(tmp_path / "a", content))
    assert (record["id"], record["document"], record["text"]) == ("s", "d", "Vengo del río.")
    assert [word[:2] for word in record["parse"]] == [[0, 5], [6, 9], [6, 9], [10, 13], [13, 14]]
    assert [word[4] for word in record["parse"]] == [-1, 3, 3, 0, 0]


def test_linked_spans_and_an_article_with_shifted_offsets(tmp_path, caplog):
    article = {"text": "Ada saw Rio.", "wikipedia_titles": ["Ada Lovelace", "Rio"]}
    rows = [article | {"index": [[0, 3], [8, 11]]}, article | {"index": [[2, 5], [10, 13]]}]
    sound, shifted = sortal.read(save(tmp_path / "a.jsonl", rows))
    assert links(sound) == [("Ada", "Ada Lovelace"), ("Rio", "Rio")]
    assert links(shifted) == []
    assert "offsets run past its text: 2" in caplog.text
