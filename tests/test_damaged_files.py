"""Seeded fuzzing: a damaged file is read, or refused with a message. Nothing else is raised.

For a longer run: FUZZ_ROUNDS=100000 pytest tests/test_damaged_files.py
"""

import os
import random
from collections import Counter

import pytest
from support import save

import sortal
from sortal.formats.types_file import read_taxonomy
from sortal.formats.word_vectors import _read_text
from sortal.labeling.kb.reading import read_knowledge_base
from sortal.labeling.type_map import TypeMap
from sortal.training.presets import load_settings, load_space


def records(path):
    """What is read must also be fit to write."""
    found = list(sortal.read(path))
    for format in ("json", "csv", "conll"):
        sortal.write(found, os.devnull, format=format)


def knowledge_base(path):
    read_knowledge_base([path], language="en", has_type_map=True).finish(TypeMap(None, None))


CLAIM = '{"mainsnak": {"datavalue": {"value": {"id": "Q5"}}}}'
PAGE = "<title>A</title><revision><text>[[B|b]]s &amp;#65; {{x}} <![CDATA[<i>c</i>]]></text>"
SAMPLES = {
    "records": (records, '{"text": "A b", "mentions": [{"start": 0, "end": 1, "types": ["/x"]}]}'),
    "tokens": (
        records,
        '[{"tokens": ["A"], "mentions": [{"start": 0, "end": 1, "labels": ["x"]}]}]',
    ),
    "context": (
        records,
        '{"left_context_token": [], "mention_span": "A", "right_context_token": ["b"]}\n'
        '{"sent": "A b", "start": 0, "end": 1}\n'
        '{"text": "A b", "index": [[0, 1]], "wikipedia_titles": ["A"]}',
    ),
    "csv": (records, 'id,text,mention,start,types\n1,"A, b",A,0,/x|/y\n2,C d,d,,"[""z""]"\n'),
    "conll": (records, "# id 1\nA\tB-x,y\nb\tI-x,y\nc\tO\n\nD S-z\n"),
    "conllu": (
        records,
        "# newdoc\n1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n1\tde\t_\tX\t_\t_\t0\tr\t_\t_\n",
    ),
    "nfetc": (records, "0\t1\tA b\tA\t/x /y\n"),
    "wikiextractor": (records, '<doc id="1" title="A">\nA\n<a href="B%20">b</a> &#65;\n</doc>\n'),
    "mediawiki": (records, f"<mediawiki><page>{PAGE}</revision></page></mediawiki>"),
    "names": (knowledge_base, 'name,aliases,type\n"Ab, C",D|Ef,/x\nGh,,y\n'),
    "bare names": (knowledge_base, "Ab\tx\nCd\ty\n"),
    "wikidata": (
        knowledge_base,
        f'[\n{{"id": "Q1", "labels": {{"en": {{"value": "Ab"}}}},'
        f'"claims": {{"P31": [{CLAIM}]}}}}\n]',
    ),
    "dbpedia": (
        knowledge_base,
        '<http:/resource/A> <r#type> <Band> .\n<http:/resource/A> <r#label> "\\u00c4" .\n',
    ),
    "type map": (lambda path: TypeMap(path, None), "from,to\na,/x\nb,y|z\n"),
    "types": (read_taxonomy, "# all\n/a/b\tsmall\n/c\n"),
    "vectors": (lambda path: _read_text(str(path)), "2 2\na 0.1 2\nb -1 1e3\n"),
    "settings": (
        lambda path: (load_settings(path, {}), load_space(path)),
        'extends = "fast"\nhead.granularities = [1]\n'
        "[search]\nencoder.dropout = {low = 0, high = 0.1}",
    ),
}
PIECES = [*"\n\r\t ,;|\"'[]{}<>/\\#-:.=&%01é😀\ufeff", "null", "-1", "[]"]
PIECES += ["9" * 30, "1e999", "\\ud800"]


def damaged(text, draw):
    for _ in range(draw.randint(1, 3)):
        start = draw.randint(0, len(text))
        end = start + draw.choice([0, 0, 1, 1, 2, 4, 12])
        copy = text[draw.randint(0, len(text)) :][: draw.randint(1, 12)]
        text = text[:start] + draw.choice(["", copy, draw.choice(PIECES)]) + text[end:]
    return text


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_damaged_file_is_read_or_refused(tmp_path, kind):
    (read, sample), draw, outcomes = SAMPLES[kind], random.Random(0), Counter()
    read(save(tmp_path / "file", sample))
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 100))):
        content = damaged(sample, draw)
        try:
            read(save(tmp_path / "file", content))
            outcomes["read"] += 1
        except sortal.SortalError:
            outcomes["refused"] += 1
        except Exception as error:
            raise AssertionError(repr(content)) from error
    assert outcomes["read"] > 0
