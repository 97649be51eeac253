"""The sparse features of AFET and PLE."""

import re

import numpy as np
import spacy
import torch
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

_CLUSTER_COUNTS = 50, 500
_CLUSTERED_WORDS = 100_000


def sparse_features(parts, parser, vectors):
    """For each part, (mentions, features). A feature stands twice or more in the first part."""
    nlp = spacy.load(parser, exclude=["ner", "lemmatizer", "attribute_ruler"])
    clusters = _clusters(vectors)

    def named(part):
        docs = nlp.pipe(it["text"] for it in part.records)
        for record, doc in zip(part.records, docs, strict=True):
            for it in record["mentions"]:
                span = doc.char_span(it["start"], it["end"], alignment_mode="expand")
                yield list(_features(span, clusters))

    counter = CountVectorizer(analyzer=list, min_df=2, binary=True, dtype=np.float32)
    first = counter.fit_transform(named(parts[0]))
    return [first, *(counter.transform(named(part)) for part in parts[1:])]


def _clusters(vectors):
    """A coarse and a fine cluster for each frequent word, in place of Brown's."""
    matrix = normalize(vectors.matrix[:_CLUSTERED_WORDS].astype(np.float32))
    found = [MiniBatchKMeans(it, random_state=0).fit_predict(matrix) for it in _CLUSTER_COUNTS]
    return dict(zip(vectors.words, zip(*found, strict=True), strict=False))


def _features(span, clusters):
    doc, head = span.doc, span.root
    yield from (f"head {head.lower_}", f"pos {head.tag_}", f"length {min(len(span), 6)}")
    yield "shape " + re.sub(r"(.)\1+", r"\1", " ".join(it.shape_ for it in span))
    yield from (f"token {it.lower_}" for it in span)
    letters = f":{head.lower_}:"
    yield from (f"letters {letters[at : at + 3]}" for at in range(len(letters) - 2))
    for it in span:
        yield from (f"cluster {n} {c}" for n, c in enumerate(clusters.get(it.text, ())))
    for side, near in ("<", doc[max(span.start - 3, 0) : span.start]), (">", doc[span.end :][:3]):
        yield from (f"{side} {it.lower_}" for it in near)
        yield from (f"{side} {near[at : at + 2].text.lower()}" for at in range(len(near) - 1))
    yield f"governor {head.dep_} {head.head.lower_}"
    outer = (it for it in head.children if not span.start <= it.i < span.end)
    yield from (f"dependent {it.dep_} {it.lower_}" for it in outer)


def bags(matrix):
    """Rows of a sparse matrix as an EmbeddingBag takes them."""
    return torch.tensor(matrix.indices).long(), torch.tensor(matrix.indptr[:-1]).long()
