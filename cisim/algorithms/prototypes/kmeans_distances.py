"""Finding each point's nearest centroid quickly. Nothing here changes what k-means does, only how soon it is done.

Late in a run the centroids barely move, and most points provably keep theirs. A point x with centroid μ need not
look at the others if ‖x − μ‖ is below either of two bounds (after Hamerly, 2010):

    half the distance from μ to the next centroid
    the distance from x to its runner-up when it last looked, less the furthest any other centroid has moved since
"""

import threading

import numpy as np
from numpy.typing import NDArray

from cisim.aliases import Bools, Floats, Ints
from cisim.maths.compiled import kernel

Labels = NDArray[np.int32]
"""Each point's centroid, from 0. Every checkpoint holds a copy, and 32 bits halve the time that takes."""

BLOCK = 256
"""Points searched side by side, so that the processor can take several in one instruction."""
SAFE, TINY = 1 - 1e-8, 1e-290
"""Margins for rounding and underflow. A close call is always searched, so the bounds never decide a tie."""


@kernel
def search(X: Floats, rows: Ints, centroids: Floats, labels: Labels, squared: Floats, runner_up: Floats) -> None:
    """Fill in, for `rows`, the nearest centroid (the first on a tie), ‖x − μ‖², and the distance to the next."""
    k, given = centroids.shape
    features = given + given % 2  # They are taken two at a time, so an odd number is padded with zeros.
    padded = np.zeros((k, features))
    for j in range(k):
        for f in range(given):
            padded[j, f] = centroids[j, f]
    columns, which = np.zeros((features, BLOCK)), np.empty(BLOCK, np.int64)
    distance, best, second = np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK)
    for first in range(0, len(rows), BLOCK):
        block = rows[first : first + BLOCK]
        for b in range(len(block)):
            i = np.uint64(block[b])  # Unsigned indices spare numba the test for negative ones.
            for f in range(given):
                columns[f, b] = X[i, f]
        for b in range(len(block)):
            which[b], best[b], second[b], distance[b] = 0, np.inf, np.inf, 0.0
        for j in range(k):
            for f in range(0, features - 2, 2):
                p, q = padded[j, f], padded[j, f + 1]
                for b in range(len(block)):
                    distance[b] = distance[b] + (columns[f, b] - p) ** 2 + (columns[f + 1, b] - q) ** 2
            f = features - 2
            p, q = padded[j, f], padded[j, f + 1]
            for b in range(len(block)):
                new, old = distance[b] + (columns[f, b] - p) ** 2 + (columns[f + 1, b] - q) ** 2, best[b]
                which[b] = j if new < old else which[b]
                best[b], second[b], distance[b] = min(new, old), min(second[b], max(new, old)), 0.0
        for b in range(len(block)):
            i = np.uint64(block[b])
            labels[i], squared[i], runner_up[i] = which[b], best[b], np.sqrt(second[b])


@kernel
def follow(
    X: Floats, centroids: Floats, labels: Labels, drift: Floats, gap: Floats, out: tuple[Floats, Floats, Bools]
) -> None:
    """Measure each point to its own centroid, loosen its bound, and mark it if another centroid could be nearer."""
    squared, runner_up, doubtful = out
    for i in range(len(X)):
        j, distance = np.uint64(labels[i]), 0.0
        for f in range(X.shape[1]):
            distance += (X[i, f] - centroids[j, f]) ** 2
        loosened = runner_up[i] * SAFE - drift[j]
        bound = max(loosened, gap[j] * 0.5)
        squared[i], runner_up[i], doubtful[i] = distance, loosened, distance + TINY >= bound * bound * SAFE


def nearest_two(X: Floats, centroids: Floats) -> tuple[Labels, Floats, Floats]:
    labels, squared, runner_up = np.empty(len(X), np.int32), np.empty(len(X)), np.empty(len(X))
    search(np.ascontiguousarray(X), np.arange(len(X)), np.ascontiguousarray(centroids), labels, squared, runner_up)
    return labels, squared, runner_up


def nearest(X: Floats, centroids: Floats) -> tuple[Labels, Floats]:
    """Each row's nearest centroid, the first on a tie, and its squared distance."""
    return nearest_two(X, centroids)[:2]


class Distances:
    """Remembers the bounds from one call to the next.

    They hold however the centroids jump, so the answers depend on the arguments alone, and a rewound, edited or
    reopened run needs none of this in its state.
    """

    def __init__(self, X: Floats) -> None:
        self.X = X
        self._lock = threading.Lock()
        self._centroids = np.empty((0, X.shape[1]))
        self._labels, self._doubtful = np.zeros(len(X), np.int32), np.ones(len(X), bool)
        self._squared, self._runner_up = np.empty(len(X)), np.zeros(len(X))

    def assign(self, centroids: Floats, labels: Labels) -> tuple[int, float]:
        """Set `labels` to the nearest centroids. Returns how many changed, and J."""
        with self._lock:
            if centroids.shape != self._centroids.shape:
                self._centroids, self._doubtful[:] = centroids.copy(), True
            elif not np.array_equal(centroids, self._centroids):
                self._follow(centroids)
            search(self.X, np.flatnonzero(self._doubtful), centroids, self._labels, self._squared, self._runner_up)
            changed = int(np.count_nonzero(labels != self._labels))
            labels[:] = self._labels
            return changed, float(self._squared.sum()) / 2

    def cost(self, centroids: Floats, labels: Labels) -> float:
        """J = ½ Σ ‖x − μ‖², each point being measured to the centroid that `labels` gives it."""
        with self._lock:
            if centroids.shape != self._centroids.shape or not np.array_equal(labels, self._labels):
                self._centroids, self._labels[:], self._runner_up[:] = centroids.copy(), labels, 0.0
            self._follow(centroids)
            return float(self._squared.sum()) / 2

    def _follow(self, centroids: Floats) -> None:
        shifts = np.sqrt(((centroids - self._centroids) ** 2).sum(axis=1)) / SAFE
        furthest = shifts.argmax()
        drift = np.full(len(shifts), shifts[furthest])
        shifts[furthest] = 0.0
        drift[furthest] = shifts.max()
        gap = nearest_two(centroids, centroids)[2]
        follow(self.X, centroids, self._labels, drift, gap, (self._squared, self._runner_up, self._doubtful))
        self._centroids = centroids.copy()
