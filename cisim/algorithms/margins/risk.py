"""Vapnik's bound on the test error, and an experiment that measures that error.

With probability 1 − η, for every classifier of a family of VC dimension h, on N samples:

    test error ≤ training error + √((h·(ln(2N/h) + 1) − ln(η/4)) / N)
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from cisim.aliases import Bools, Floats

TEST_POINTS = 5_000

Classifier = Callable[[Floats], Bools]


def confidence(h: int, N: int, eta: float) -> float:
    """The square root. The formula holds for h ≤ 2N; a larger h can label 2N points in no more ways."""
    h = min(h, 2 * N)
    return math.sqrt((h * (math.log(2 * N / h) + 1) - math.log(eta / 4)) / N)


def most_labellings(h: int, n: int) -> int:
    """Sauer's lemma: a family of VC dimension h labels n points in at most this many ways."""
    return sum(math.comb(n, k) for k in range(h + 1))


@lru_cache(256)
def measure(boxes: bool, features: int, N: int, noise: float, seed: int) -> tuple[float, float]:
    """(training error, test error) of a box or a half-space fitted to N random points of the unit cube.

    The true class is a member of the family that covers half of the cube, and a share `noise` of labels is flipped.
    A larger N extends the same sample.
    """

    def draw(count: int, stream: int) -> tuple[Floats, Bools]:
        numbers = np.random.default_rng([seed, stream]).random((count, features + 1))
        X = numbers[:, 1:] - 0.5
        truth = np.abs(X).max(axis=1) < 0.5 ** (1 / features) / 2 if boxes else X.sum(axis=1) > 0
        return X, truth ^ (numbers[:, 0] < noise)

    training, test = draw(N, 0), draw(TEST_POINTS, 1)
    classify = (_learn_box if boxes else _learn_half_space)(*training)
    training_error, test_error = (float(np.mean(classify(X) != plus)) for X, plus in (training, test))
    return training_error, test_error


def _tally(values: Floats, plus: Bools) -> tuple[Floats, Floats]:
    """The cuts between the sorted values, and the number of + less the number of − below each."""
    order = values.argsort()
    cuts = np.concatenate([[-np.inf], (values[order][1:] + values[order][:-1]) / 2, [np.inf]])
    return cuts, np.append(0, np.cumsum(2.0 * plus[order] - 1))


def _learn_box(X: Floats, plus: Bools) -> Classifier:
    """Give each side in turn the interval with the fewest errors."""
    low, high = np.full(X.shape[1], -np.inf), np.full(X.shape[1], np.inf)
    for j in list(range(X.shape[1])) * 3:
        inside = np.delete((low <= X) & (high >= X), j, axis=1).all(axis=1)
        if inside.any():
            cuts, tally = _tally(X[inside, j], plus[inside])
            end = int((tally - np.minimum.accumulate(tally)).argmax())
            low[j], high[j] = cuts[tally[: end + 1].argmin()], cuts[end]
    return lambda Z: np.asarray(((low <= Z) & (high >= Z)).all(axis=1))


def _learn_half_space(X: Floats, plus: Bools) -> Classifier:
    """The direction of least squares, cut where it makes the fewest errors."""
    w = np.linalg.lstsq(X - X.mean(axis=0), plus - plus.mean(), rcond=None)[0]
    cuts, tally = _tally(X @ w, plus)
    return lambda Z: Z @ w > cuts[tally.argmin()]
