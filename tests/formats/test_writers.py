import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import marked, save, spans

import sortal

PAIR = marked("[Ada Lovelace] met [Babbage], in London.", "/person /person/author", "/person")


def table(path):
    """As Python's own reader sees the file."""
    return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


def test_csv_has_a_row_a_mention_and_the_records_own_fields(tmp_path):
    record = marked("[Ada] met [Bo] and [Cy].", "/person /person/author", "")
    record["mentions"][0]["scores"] = {"/person": 0.9, "/person/author": 0.7, "/city": 0.1}
    path = tmp_path / "out.csv"
    assert sortal.write([{"id": 7, "tags": ["a"]} | record], path) == 1
    rows = table(path)
    assert rows[0] == {
        "id": "7",
        "tags": '["a"]',
        "text": "Ada met Bo and Cy.",
        "mention": "Ada",
        "start": "0",
        "end": "3",
        "types": "/person|/person/author",
        "type_score": "0.7",
        "text_offset": "0",
    }
    assert [(it["mention"], it["types"]) for it in rows[1:]] == [("Bo", "[]"), ("Cy", "")]
    assert [span for it in sortal.read(path) for span in spans(it)] == spans(record)


@pytest.mark.parametrize("attack", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "'=1"])
def test_no_cell_starts_a_formula_and_each_reads_back(tmp_path, attack):
    name = attack.strip()
    mention = {"start": 0, "end": len(attack), "types": [name]}
    record = {"id": attack, "=HEAD()": 1, "text": f"{attack} x", "mentions": [mention]}
    sortal.write([record], path := tmp_path / "out.csv")
    [row] = table(path)
    assert row["text"] == f"'{attack} x"
    assert not [it for it in (*row, *row.values()) if it.lstrip()[:1] in tuple("=+-@")]
    [back] = sortal.read(path)
    assert (back["id"], back["text"], back["mentions"]) == (attack, record["text"], [mention])


def test_an_apostrophe_in_anyone_elses_table_stays(tmp_path):
    [record] = sortal.read(save(tmp_path / "in.csv", "text,start,end\n'@ada wrote',2,5\n"))
    assert spans(record) == [("ada", None)]


@st.composite
def awkward_records(draw):
    text = draw(st.text("ab =-'\",;|#\t\r\n\u2028é😀", min_size=1, max_size=12))
    start = draw(st.integers(0, len(text) - 1))
    types = draw(st.lists(st.sampled_from(["/a/b", "a, b", "x|y", "'q'", "[z]", "=f", "s /t"])))
    mention = {"start": start, "end": draw(st.integers(start + 1, len(text))), "types": types}
    return {"text": text, "mentions": [mention]}


@given(st.lists(awkward_records(), max_size=3))
def test_any_csv_reads_back(tmp_path_factory, records):
    sortal.write(records, path := tmp_path_factory.getbasetemp() / "any.csv")
    assert [{key: it[key] for key in ("text", "mentions")} for it in sortal.read(path)] == records


def test_a_long_text_gives_each_row_its_surroundings(tmp_path, caplog):
    record = marked("word " * 9000 + "[Ada] wrote " + "word " * 9000, "/person")
    sortal.write([record], path := tmp_path / "out.csv")
    [row] = table(path)
    assert len(row["text"]) < 1100
    assert int(row["text_offset"]) + int(row["start"]) == 45_000
    assert spans(next(sortal.read(path))) == [("Ada", ["/person"])]
    assert "only the text around them: 1." in caplog.text


def test_what_csv_cannot_hold_is_counted(tmp_path, caplog):
    linked = marked("[Ada]\0.", "/person") | {"late": 1}
    linked["mentions"][0]["entity"] = "Q7259"
    sortal.write([marked("Nobody."), linked], path := tmp_path / "out.csv")
    assert [it["text"] for it in sortal.read(path)] == ["Ada ."]
    assert caplog.messages == [
        "Records with no mention, which get no row: 1.",
        "NUL characters written as spaces: 1.",
        "Fields that only JSON would hold, left out: 'late' (1), 'entity' (1).",
    ]


def test_conll_is_bio_and_reads_back(tmp_path):
    neighbours = marked("# [a] [b] -DOCSTART-", "O", "O")
    sortal.write([PAIR, neighbours], path := tmp_path / "out.conll")
    assert path.read_text().startswith(
        "Ada\tB-/person,/person/author\nLovelace\tI-/person,/person/author\nmet\tO\n"
        "Babbage\tB-/person\n,\tO\nin\tO\nLondon.\tO\n\n#\tO\n"
    )
    back = list(sortal.read(path))
    assert list(map(spans, back)) == [spans(PAIR), spans(neighbours)]
    assert back[1]["text"] == "# a b - DOCSTART-"


def test_what_conll_cannot_hold_is_counted(tmp_path, caplog):
    record = marked("[Bank of Japan] and [tea][ ]", "/organization", "", "/gap")
    record["mentions"].insert(0, {"start": 8, "end": 13, "types": ["/location"]})
    sortal.write([record, {"text": " "}], path := tmp_path / "out.conll")
    assert list(map(spans, sortal.read(path))) == [[("Bank of Japan", ["/organization"])]]
    assert caplog.messages == [
        "Mentions with no type, tagged O: 1.",
        "Mentions of white space alone, left out: 1.",
        "Mentions that overlap an earlier or longer one, left out: 1.",
        "Records with no text, left out: 1.",
    ]


@pytest.mark.parametrize(
    ("record", "format", "message"),
    [
        (marked("[Ada]", "a,b"), None, "'a,b' has a comma"),
        ({"text": "a", "mentions": [{"start": 0, "end": 9}]}, None, "record 2: the mention"),
        (PAIR, "cvs", 'Did you mean "csv"'),
    ],
)
def test_a_refusal_leaves_the_old_file(tmp_path, record, format, message):
    path = save(tmp_path / "out.conll", "old")
    with pytest.raises(sortal.SortalError, match=message):
        sortal.write([PAIR, record], path, format=format)
    assert [it.read_text() for it in tmp_path.iterdir()] == ["old"]


def test_the_format_outranks_the_suffix_which_may_be_compressed(tmp_path):
    sortal.write([PAIR], path := tmp_path / "out.csv", format="json")
    assert list(sortal.read(path)) == [PAIR]
    sortal.write([PAIR], path := tmp_path / "out.CSV.gz")
    assert [spans(it) for it in sortal.read(path, format="csv")] == [[it] for it in spans(PAIR)]
