"""The vocabulary of nouns, and WordNet."""

from pathlib import Path

import pytest
from annotation.scripts import save_wordnet
from support import save

from sortal import SortalError
from sortal.annotation import build_vocabulary
from sortal.annotation.wordnet import WordNet
from sortal.formats.types_file import read_taxonomy


def test_a_noun_must_be_common_in_the_data_and_in_the_vectors(tmp_path):
    nouns = "prime minister\nPrime_Minister\nminister\nco-founder\ncat\nyak\ndog\nc++\nprime cat\n"
    words = ["the", "Prime", "minister", "cat", "dog", "co-founder", "yak"]
    vectors = save(tmp_path / "vectors.txt", "".join(f"{word} 0.5 1\n" for word in words))
    records = [{"text": "The Prime\nMinister’s yak, a co-founder; prime, cat. Dogs in hotdog."}] * 5
    counts = build_vocabulary(
        [*records, {"text": "dog " * 4}],
        tmp_path / "types.txt",
        nouns=save(tmp_path / "nouns.txt", nouns),
        vectors=str(vectors),
        top_words=6,
    )
    kept = read_taxonomy(tmp_path / "types.txt").types
    assert kept == ["cat", "co-founder", "minister", "prime_minister"]
    assert counts == {
        "nouns": 8,
        "plurals": 0,
        "not_words": 1,
        "rare_in_the_vectors": 1,
        "rare_in_the_data": 2,
        "types": 4,
    }


def test_wordnets_singular_nouns_are_the_default(tmp_path):
    entries = "01 18 n 05 year 0 years 0 boss 0 bos 0 Paris 0 000 | a gloss\n"
    save(save_wordnet(tmp_path) / "data.noun", entries)
    records, output = [{"text": "year years boss paris"}] * 5, tmp_path / "types.txt"
    assert build_vocabulary(records, output, wordnet=tmp_path)["plurals"] == 1
    with pytest.raises(SortalError, match="lower --min-count"):
        build_vocabulary(records[:4], output, wordnet=tmp_path)
    assert output.read_text() == "boss\nyear\n"


@pytest.mark.skipif(not Path("/usr/share/wordnet/data.noun").exists(), reason="needs wordnet-base")
def test_the_real_wordnet():
    wordnet = WordNet()
    known = {"premier", "person", "automobile", "vehicle", "cab", "fruit"}
    assert wordnet.related("prime_minister", known) == {"premier", "person"}
    assert wordnet.related("car", known) == {"automobile", "vehicle"}
    assert wordnet.related("no_such_noun", known) == set()
    assert {"prime_minister", "Paris", "paris"} & wordnet.nouns() == {"prime_minister"}
