import numpy as np
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression
from sklearn.metrics.pairwise import rbf_kernel

import cisim
from tests.benchmarks.case import Case


def prepare(points=50_000, k=20):
    random = np.random.default_rng(0)
    X = random.uniform(-2, 2, (points, 2))
    y, start = X[:, 0] * np.exp(-(X**2).sum(axis=1)), X[:k].copy()

    def ours():
        data = cisim.Dataset(X, y)
        cisim.start("rbf", data, placement="k-means", centres=start, scaling="none", test_fraction=0).finish()

    def theirs():
        centres = KMeans(k, init=start, n_init=1, tol=0).fit(X).cluster_centers_
        LinearRegression().fit(rbf_kernel(X, centres, gamma=k / pdist(centres).max() ** 2), y)

    return ours, theirs


CASES = [Case("RBF network, 50,000 points: k-means for 20 centres, then least squares", "scikit-learn", 2, prepare)]
