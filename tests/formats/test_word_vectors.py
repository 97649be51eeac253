import numpy as np
import pytest
from support import save

from sortal import SortalError
from sortal.formats.word_vectors import read_word_vectors

BODY = "the 1 2\n. . . 3 4\n7 5 6\n"


@pytest.mark.parametrize("content", [BODY, "3 2\n" + BODY.replace("\n", " \r\n")])
def test_glove_and_word2vec_text_and_their_cached_copies(tmp_path, content):
    path = str(save(tmp_path / "vectors.txt", content))
    first, second = read_word_vectors(path), read_word_vectors(path)
    assert first.words == second.words == ["the", ". . .", "7"]
    assert first.matrix.tolist() == second.matrix.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert isinstance(second.matrix, np.memmap)
    save(tmp_path / "vectors.txt", "new 0 1\n")
    assert read_word_vectors(path).words == ["new"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BODY + "cut 1", "line 4"),
        (BODY + "a 1 x", "line 4"),
        ("9 2\n" + BODY, "cut off"),
        ("", "line 1"),
    ],
)
def test_damaged_vectors(tmp_path, content, message):
    with pytest.raises(SortalError, match=message):
        read_word_vectors(str(save(tmp_path / "vectors.txt", content)))


def test_a_spacy_pipeline(tmp_path):
    import spacy

    nlp = spacy.blank("en")
    nlp.vocab.set_vector("Paris", np.array([1, 2], dtype=np.float32))
    nlp.to_disk(tmp_path)
    vectors = read_word_vectors(str(tmp_path))
    assert (vectors.words, vectors.matrix.tolist()) == (["Paris"], [[1, 2]])
    with pytest.raises(SortalError, match="spacy download"):
        read_word_vectors("no_such_pipeline")
