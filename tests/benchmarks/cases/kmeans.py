from functools import partial

import numpy as np
from sklearn.cluster import KMeans

import cisim
from tests.benchmarks.case import Case


def prepare(points, features, k):
    random = np.random.default_rng(0)
    X = random.uniform(-10, 10, (k, features))[random.integers(k, size=points)]
    X += random.normal(0, 2, X.shape)
    start = X[:k].copy()

    def ours():
        run = cisim.start("kmeans", cisim.Dataset(X), centroids=start).finish()
        assert run.stop_reason == "converged"

    return ours, lambda: KMeans(k, init=start, n_init=1, tol=0, max_iter=1000).fit(X)


CASES = [
    Case("k-means, 100,000 points, k = 16, to convergence", "scikit-learn", 2, partial(prepare, 100_000, 2, 16)),
    Case("k-means, 100,000 points × 8, k = 16, to convergence", "scikit-learn", 2, partial(prepare, 100_000, 8, 16)),
]
