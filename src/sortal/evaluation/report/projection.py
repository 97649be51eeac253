"""Mention vectors on a plane, by t-SNE as in Figure 1 of Chen et al. 2019."""

import numpy as np
from sklearn.manifold import TSNE

from sortal.inference.passages import Array

_FEWEST = 4


def project(vectors: Array) -> list[list[float]]:
    """An x and a y from 0 to 1 for each vector, or nothing if too few of them differ."""
    distinct, inverse = np.unique(vectors, axis=0, return_inverse=True)
    if len(distinct) < _FEWEST:
        return []
    perplexity = min(30, (len(distinct) - 1) / 3)
    places = TSNE(perplexity=perplexity, max_iter=500, random_state=0).fit_transform(distinct)
    places = (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(min=1e-9)
    return list(places[inverse.ravel()].astype(float).round(3).tolist())
