import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import marked, save, spans

import sortal
from sortal import SortalError
from sortal.formats.types_file import read_taxonomy

TOKENS = ["-LRB-", "Ada", "Lovelace", "-RRB-", "wrote", "``", "1\\/2", "''"]
TEXT = '( Ada Lovelace ) wrote " 1/2 "'
TYPES = ["/person", "/person/author"]
SENTENCE = " ".join(TOKENS)
TAGS = ["O", "B-/person,/person/author", "I-/person,/person/author", *"OOOOO"]
CELL = '"( Ada Lovelace ) wrote "" 1/2 """'

FILES = {
    "records": json.dumps({"text": TEXT, "mentions": [{"start": 2, "end": 14, "types": TYPES}]}),
    "offsets": json.dumps(
        {"tokens": TOKENS, "mentions": [{"start": 1, "end": 3, "labels": TYPES}]}
    ),
    "context": json.dumps(
        {
            "left_context_token": TOKENS[:1],
            "mention_span": "Ada Lovelace",
            "right_context_token": TOKENS[3:],
            "y_str": TYPES,
        }
    ),
    "open entity": json.dumps(
        [{"sent": SENTENCE, "start": 6, "end": 18, "labels": TYPES}], indent=1
    ),
    "nfetc": f"1\t3\t{SENTENCE}\t/person /person/author",
    "nfetc with mention": f"1\t3\t{SENTENCE}\tAda Lovelace\t/person /person/author",
    "nfetc with features": f"1\t3\t{SENTENCE}\t/person /person/author\tHEAD|lovelace",
    "conll": "\n".join(f"{token}\t{tag}" for token, tag in zip(TOKENS, TAGS, strict=True)),
    "conll with a header": "Token\tTag\n"
    + "\n".join(f"{token}\t{tag}" for token, tag in zip(TOKENS, TAGS, strict=True)).replace(
        "``", '""""'
    ),
    "csv mention": f"text,mention,types\n{CELL},Ada Lovelace,/person|/person/author",
    "csv offsets": f'Types; Start; End; Sentence\n"/person, /person/author";2;14.0;{CELL}',
    "csv title": f"Data,,\n,,\nTEXT,MENTION,TYPE\n,,\n{CELL},Ada Lovelace,/person /person/author",
    "tsv": f"text\tmention\ttypes\n{TEXT}\tAda Lovelace\t['/person', '/person/author']",
}
SAVINGS = {
    "clean": lambda text: text + "\n",
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n",
    "blank lines": lambda text: f"\n \n{text}\n\n\n",
    "no last newline": lambda text: text,
}


def read(tmp_path, content, name="data"):
    return list(sortal.read(save(tmp_path / name, content)))


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_record(tmp_path, kind, saving):
    [record] = read(tmp_path, SAVINGS[saving](FILES[kind]))
    assert record["text"] == TEXT
    assert record["mentions"] == [{"start": 2, "end": 14, "types": TYPES}]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("B-X I-X B-X O", [("a b", ["X"]), ("c", ["X"])]),
        ("I-X I-X I-Y O", [("a b", ["X"]), ("c", ["Y"])]),
        ("S-X B-X E-X I-X", [("a", ["X"]), ("b c", ["X"]), ("d", ["X"])]),
        ("b-X i-X o B-Y", [("a b", ["X"]), ("d", ["Y"])]),
        ("O art-film art-film O", [("b c", ["art-film"])]),
    ],
)
def test_conll_tag_schemes(tmp_path, tags, expected):
    body = "".join(f"{word} _ {tag}\n" for word, tag in zip("abcd", tags.split(), strict=True))
    [record] = read(tmp_path, f"-DOCSTART- O\n\n# id 7\tdomain=en\n{body}\t\n", "a.conll")
    assert (record["id"], spans(record)) == ("7", expected)


def test_a_conll_sentence_may_open_with_a_hash_sign(tmp_path):
    assert read(tmp_path, "# O\n1 B-X\n")[0]["text"] == "# 1"


def test_plain_text_is_one_record_a_paragraph(tmp_path):
    records = read(tmp_path, "One\r\nline.\r\n\r\n\r\nTwo.\r\n", "a.txt")
    name = tmp_path / "a.txt"
    assert records == [
        {"id": f"{name}:1", "text": "One\nline."},
        {"id": f"{name}:5", "text": "Two."},
    ]


def test_text_with_no_blank_line_is_read_whole_in_bounded_records(tmp_path):
    lines = [f"Sentence number {number} stands here." for number in range(20_000)]
    records = read(tmp_path, "\n".join(lines))
    assert "\n".join(record["text"] for record in records).split("\n") == lines
    assert max(len(record["text"]) for record in records) < 101_000


def test_a_text_that_opens_with_a_code_fence_is_a_row(tmp_path):
    [record] = read(tmp_path, "text,mention\n```sh runs Bash```,Bash\n")
    assert spans(record) == [("Bash", None)]


def test_a_stray_quote_in_tsv_is_text(tmp_path):
    [record] = read(tmp_path, 'text\tmention\n"Weird Al" sang.\tAl\n')
    assert record["text"] == '"Weird Al" sang.'


GOOD = json.dumps(marked("[Ada] wrote.", "/person"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f'{GOOD}\n{{"text": ', "line 2: .* is not JSON"),
        (f"{GOOD}\n\n[1]", "line 3: this is not a record"),
        (f"{GOOD}\n" + "[" * 100_000, "line 2"),
        (GOOD.replace('"end": 3', '"end": 30'), r"line 1: the mention 0\.\.30 ends past its text"),
        (GOOD.replace('"end": 3', '"end": 0'), "does not end after its start"),
        (GOOD.replace('"start": 0', '"start": true'), "Expected `int`"),
        (GOOD.replace('["/person"]', '"/person"'), "Expected `array`"),
        (GOOD.replace('"end": 3', '"end": 3, "text": "Bob"'), "is 'Ada' in the text, not 'Bob'"),
        (f"[\n{GOOD},\n{GOOD}", "line 3, item 3: this is cut off"),
        ('{"tokens": ["a"], "mentions": [{"start": 0, "end": 2}]}', "within its 1 tokens"),
        ("a O\nb O\nc\nd O\n", "line 3: the token 'c' has no tag"),
        ("My corpus\n\na O\nb B-X\nc O\n", "line 1: the token 'My' has no tag"),
        ("a O\nb B-X\nc 0\n", "line 3: the token 'c' has no tag"),
        ("text,mention\nRio to Rio,Rio\n", "line 2: the mention 'Rio' stands 2 times"),
        ("text,mention\nRio,Lima\n", "line 2: the mention 'Lima' is not in its text"),
        ("text,mention\nRio, Brazil,Rio\n", "line 2: the row has 3 cells"),
        ('text,mention\n"Rio,Rio\nLima,Lima\n', "line 2: the quotes"),
        ("text,start,end\nRio,0,2.5\n", "not a whole number"),
    ],
)
def test_bad_input_is_named_by_line(tmp_path, content, message):
    with pytest.raises(SortalError, match=message):
        read(tmp_path, content)


def test_a_conll_file_with_no_blank_line_is_refused_early(tmp_path):
    with pytest.raises(SortalError, match="line 1: the sentence has over 200,000 lines"):
        read(tmp_path, "a O\n" * 200_001)


WORD = st.text(st.characters(categories=["L", "M", "N", "So"]), min_size=1, max_size=5)
WORDS = st.lists(WORD, max_size=4)


@given(WORDS, st.lists(WORD, min_size=1, max_size=3), WORDS)
def test_offsets_survive_every_reader(tmp_path_factory, left, words, right):
    tokens, start, end = [*left, *words, *right], len(left), len(left) + len(words)
    text, name, at = " ".join(tokens), " ".join(words), sum(len(word) + 1 for word in left)
    table = io.StringIO()
    csv.writer(table).writerows(
        [["text", "start", "end", "types"], [text, at, at + len(name), "T"]]
    )
    tags = ["O"] * len(left) + ["I-T"] * len(words) + ["O"] * len(right)
    for content in (
        [{"tokens": tokens, "mentions": [{"start": start, "end": end, "labels": ["T"]}]}],
        [{"sent": text, "start": at, "end": at + len(name), "labels": ["T"]}],
        f"{start}\t{end}\t{text}\tT\n",
        "".join(f"{token} {tag}\n" for token, tag in zip(tokens, tags, strict=True)),
        table.getvalue(),
    ):
        [record] = read(tmp_path_factory.getbasetemp(), content)
        assert (record["text"], spans(record)) == (text, [(name, ["T"])])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("types.txt", "/a/b\tsmall, round\n/c\n"),
        ("types.txt", "\ufeff# mine\r\n\r\n/a/b \tsmall, round\r\n/c\t\r\n"),
        ("types.csv", 'Our types\nType,Description\n/a/b,"small, round"\n,\n/c,\n'),
        ("types.txt", "My types:\n1. /a/b\tsmall, round\n- /c\n"),
        ("types.csv", "```\ntype;description;seen\n/a/b;small, round;yes\n/c;;no\n```\n"),
        ("types.csv", "Description;Type\nsmall, round;/a/b\n;/c\n"),
    ],
)
def test_types_files(tmp_path, name, content):
    taxonomy = read_taxonomy(save(tmp_path / name, content))
    assert (taxonomy.types, taxonomy.descriptions) == (
        ["/a", "/a/b", "/c"],
        {"/a/b": "small, round"},
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("drug, disease\n", r"line 1: .* is not one type"),
        ("drug: a medicine\n", r"line 1: .* is not one type"),
        ("Our types\n/drug\n", "'Our types' looks like a title"),
    ],
)
def test_unclear_types_files_are_refused(tmp_path, content, message):
    with pytest.raises(SortalError, match=message):
        read_taxonomy(save(tmp_path / "types.txt", content))
