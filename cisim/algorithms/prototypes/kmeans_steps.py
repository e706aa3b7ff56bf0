"""The steps of k-means on plain arrays, for any algorithm that needs cluster centres.

`X` is (points, features), `centroids` is (k, features), and `labels` holds each point's centroid, from 0:

    lloyd, labels = Lloyd(X), unassigned(len(X))
    while lloyd.assign(centroids, labels)[0]:
        lloyd.move(centroids, labels)
"""

import numpy as np

from cisim.algorithms.prototypes.kmeans_distances import Distances, Labels, nearest
from cisim.aliases import Floats, Ints
from cisim.maths import chance
from cisim.maths.compiled import kernel


class Lloyd(Distances):
    """The two steps of Lloyd's algorithm on one set of points: `assign`, which it inherits, and `move`."""

    def __init__(self, X: Floats) -> None:
        super().__init__(X)
        self.low, self.high = bounding_box(X)
        # Summing many values near 1e12 would round their differences away, so such columns are summed from their edge.
        self._origin = np.where(np.abs(self.low) > 1000 * (self.high - self.low), self.low, 0.0)
        self._summed = X - self._origin if self._origin.any() else X

    def move(self, centroids: Floats, labels: Labels) -> Ints:
        """Put each centroid at the mean of its points; one with no points stays. Returns the clusters' sizes."""
        sums, sizes = totals(self._summed, labels, len(centroids))
        used = sizes > 0
        centroids[used] = self._origin + sums[used] / sizes[used, None]
        return sizes

    def refill(self, centroids: Floats, labels: Labels) -> None:
        """Give each empty cluster the point that is furthest from its own centroid, and not alone there."""
        sizes = np.bincount(labels, minlength=len(centroids))
        squared = ((self.X - centroids[labels]) ** 2).sum(axis=1)
        for empty in np.flatnonzero(sizes == 0):
            row = int(squared.argmax())
            while squared[row] > 0 and sizes[labels[row]] == 1:
                squared[row] = 0.0
                row = int(squared.argmax())
            if squared[row] > 0:
                sizes[labels[row]] -= 1
                labels[row], squared[row] = empty, 0.0

    def random_places(self, k: int, key: int) -> Floats:
        """k places drawn evenly from the box around the points."""
        return self.low + (self.high - self.low) * np.random.default_rng(key).random((k, len(self.low)))


def unassigned(points: int) -> Labels:
    return np.full(points, -1, np.int32)


def random_samples(X: Floats, k: int, key: int) -> Floats:
    """k different points of `X`, or fewer if there are not so many."""
    order = np.empty(len(X), np.int64)
    chance.arrange(order, True, key)
    return X[distinct(X, order, k)]


def pick(weights: Floats, u: float) -> int:
    """The row that u in [0, 1) draws, when each row's chance is its share of `weights`: D², in k-means++."""
    running = np.cumsum(weights if weights.any() else np.ones(len(weights)))
    return int(np.searchsorted(running / running[-1], u, side="right"))


def reweigh(X: Floats, weights: Floats, centroid: Floats) -> Floats:
    """D², each point's squared distance to the nearest centroid so far, once `centroid` has joined them."""
    return np.minimum(weights, nearest(X, centroid[None, :])[1])


@kernel
def totals(X: Floats, labels: Labels, k: int) -> tuple[Floats, Ints]:
    """The sum and the number of each cluster's points."""
    sums, sizes = np.zeros((k, X.shape[1])), np.zeros(k, np.int64)
    for i in range(len(X)):
        j = np.uint64(labels[i])
        sizes[j] += 1
        for f in range(X.shape[1]):
            sums[j, f] += X[i, f]
    return sums, sizes


@kernel
def distinct(X: Floats, order: Ints, most: int) -> Ints:
    """The first rows in `order`, up to `most` of them, that all differ."""
    rows, found = np.empty(most, np.int64), 0
    for i in order:
        same = False
        for other in rows[:found]:
            f = 0
            while f < X.shape[1] and X[i, f] == X[other, f]:
                f += 1
            if f == X.shape[1]:
                same = True
                break
        if not same:
            rows[found] = i
            found += 1
            if found == most:
                break
    return rows[:found]


@kernel
def bounding_box(X: Floats) -> tuple[Floats, Floats]:
    """Each column's least and greatest value. numpy is many times slower at this on a few long columns."""
    low, high = np.empty(X.shape[1]), np.empty(X.shape[1])
    for f in range(X.shape[1]):
        low[f] = high[f] = X[0, f]
    for i in range(len(X)):
        for f in range(X.shape[1]):
            low[f], high[f] = min(low[f], X[i, f]), max(high[f], X[i, f])
    return low, high
