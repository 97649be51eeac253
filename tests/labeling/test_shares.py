import pickle
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from support import save

import sortal
from sortal.labeling.shares import whole_documents

FIELDS = st.sampled_from([{}, {"document": 1}, {"document": 2}])


@given(st.lists(st.lists(FIELDS, max_size=3), max_size=6))
def test_each_record_is_in_one_share_and_no_document_in_two(fields):
    blocks = [
        [it | {"text": f"{at}.{row}"} for row, it in enumerate(block)]
        for at, block in enumerate(fields)
    ]
    corpus, shares, start = [it for block in blocks for it in block], [], 0
    for block in blocks:
        previous, start = corpus[start - 1] if start else None, start + len(block)
        shares.append(list(whole_documents(previous, block, corpus[start:])))
    assert [it for share in shares for it in share] == corpus
    shares = list(filter(None, shares))
    for before, after in pairwise(shares):
        assert before[-1].get("document", "one") != after[0].get("document", "another")


def test_a_workers_copy_of_the_steps_prunes_by_its_own_model(model, tmp_path):
    def in_a_copy(steps, counts):
        return pickle.loads(pickle.dumps(steps)).run(corpus, counts)

    corpus = [{"text": "Voters elected Paris to office ."}]
    kb = save(tmp_path / "kb.csv", "Paris,/person\nParis,/location\n")
    sortal.label(corpus, tmp_path / "out.jsonl", kb=kb, prune_coarse=model, spread=in_a_copy)
    [record] = sortal.read(tmp_path / "out.jsonl")
    assert record["mentions"][0]["types"] == ["/person"]
