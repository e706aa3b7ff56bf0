"""Finding the k nearest rows quickly. The answer is that of measuring every row and sorting, ties going to the first.

A k-d tree halves the rows again and again, and keeps the box around each part. A part whose box is further from the
query than the k-th nearest row so far is passed over whole. With many features few can be, and all rows are measured.
"""

from typing import NamedTuple

import numpy as np

from cisim.aliases import Floats, Ints
from cisim.maths.compiled import kernel

DISTANCES = ("euclidean", "cityblock", "chebyshev")
EUCLIDEAN, CITYBLOCK, CHEBYSHEV = range(3)

LEAF = 16  # rows in a part that is not split further
DEEPEST = 12
FURTHEST = 1e150  # Queries are brought within this, so that their squares stay finite.


class Neighbours(NamedTuple):
    """A row per query, nearest first."""

    rows: Ints
    distances: Floats


class Tree(NamedTuple):
    """Part p is split into parts 2p and 2p + 1, and part 1 is the whole."""

    X: Floats  # the rows, leaf by leaf
    rows: Ints  # where each of them came from
    starts: Ints  # where each leaf begins
    lower: Floats  # the corners of each part's box
    upper: Floats
    first: Ints  # each part's earliest row

    @classmethod
    def of(cls, X: Floats) -> "Tree":
        depth = min(DEEPEST, ((len(X) - 1) // LEAF).bit_length())
        leaves, rows = 2**depth, np.arange(len(X))
        starts = np.arange(leaves + 1) * len(X) // leaves
        for level in range(depth):
            edges = starts[:: leaves >> (level + 1)].tolist()
            for start, middle, end in zip(edges[::2], edges[1::2], edges[2::2], strict=False):
                part = rows[start:end]
                widest = np.ptp(X[part[:: len(part) // 16]], axis=0).argmax()
                part[:] = part[np.argpartition(X[part, widest], middle - start)]

        def over_parts(combine: np.ufunc, values: np.ndarray) -> np.ndarray:
            levels = [combine.reduceat(values, starts[:-1])]
            while len(levels[0]) > 1:
                levels.insert(0, combine(levels[0][::2], levels[0][1::2]))
            return np.concatenate([levels[0], *levels])  # There is no part 0.

        X = X[rows]
        return cls(X, rows, starts, over_parts(np.minimum, X), over_parts(np.maximum, X), over_parts(np.minimum, rows))

    def nearest(self, queries: Floats, k: int, distance: str) -> Neighbours:
        rows, distances = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))
        _search(
            self, np.ascontiguousarray(queries.clip(-FURTHEST, FURTHEST)), DISTANCES.index(distance), rows, distances
        )
        return Neighbours(self.rows.take(rows), np.sqrt(distances) if distance == "euclidean" else distances)


@kernel(inline="always")
def _add(total: float, gap: float, metric: int) -> float:
    """Count one feature's gap into a distance. The Euclidean root changes no order, so it is taken last."""
    if metric == EUCLIDEAN:
        return total + gap * gap
    return total + abs(gap) if metric == CITYBLOCK else max(total, abs(gap))


@kernel(inline="always")
def _between(X: Floats, i: int, queries: Floats, q: int, metric: int) -> float:
    total = 0.0
    for f in range(X.shape[1]):
        total = _add(total, X[np.uint64(i), f] - queries[q, f], metric)  # An unsigned index needs no sign test.
    return total


@kernel
def _search(tree: Tree, queries: Floats, metric: int, rows: Ints, distances: Floats) -> None:
    """Fill in each query's nearest rows, by their places in the tree."""
    X, origins, starts, lower, upper, first = tree
    leaves, last, features = len(starts) - 1, rows.shape[1] - 1, X.shape[1]
    waiting, bounds = np.empty(DEEPEST + 2, np.int64), np.empty(DEEPEST + 2)
    for q in range(len(queries)):
        found, limit, limit_row = 0, np.inf, len(X)  # the k-th nearest so far, which a row must beat
        if q:  # Queries often come in a row, as on a map, and the last one's neighbours give a limit from the start.
            limit = 0.0
            for j in range(last + 1):
                limit = max(limit, _between(X, rows[q - 1, j], queries, q, metric))
        waiting[0], bounds[0], top = 1, 0.0, 1
        while top:
            top -= 1
            part = waiting[top]
            if bounds[top] > limit or (bounds[top] == limit and first[part] > limit_row):
                continue
            if part < leaves:
                a, b, to_a, to_b = 2 * part, 2 * part + 1, 0.0, 0.0
                for f in range(features):
                    x = queries[q, f]
                    to_a = _add(to_a, max(lower[a, f] - x, x - upper[a, f], 0.0), metric)
                    to_b = _add(to_b, max(lower[b, f] - x, x - upper[b, f], 0.0), metric)
                if to_b < to_a:
                    a, b, to_a, to_b = b, a, to_b, to_a
                waiting[top], bounds[top], waiting[top + 1], bounds[top + 1] = b, to_b, a, to_a
                top += 2
                continue
            for i in range(starts[part - leaves], starts[part - leaves + 1]):
                d = _between(X, i, queries, q, metric)
                if d > limit or (d == limit and origins[i] > limit_row):
                    continue
                row, j = origins[i], min(found, last)
                while j and (distances[q, j - 1] > d or (distances[q, j - 1] == d and origins[rows[q, j - 1]] > row)):
                    distances[q, j], rows[q, j] = distances[q, j - 1], rows[q, j - 1]
                    j -= 1
                distances[q, j], rows[q, j] = d, i
                found += 1
                if found > last:
                    limit, limit_row = distances[q, last], origins[rows[q, last]]
