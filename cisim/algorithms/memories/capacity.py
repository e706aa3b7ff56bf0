"""How many random patterns a memory holds, by experiment."""

from collections.abc import Callable

import numpy as np

from cisim.algorithms.memories.patterns import threshold
from cisim.aliases import Bools, Floats, Progress, silent

LOADS, SAMPLE, PASSES = 20, 200, 10
"""The most loads that are tried, the patterns tested at each, and the passes that a noisy cue is given."""

Trial = Callable[[int, np.random.Generator], tuple[Bools, Bools]]


def _random(random: np.random.Generator, *shape: int) -> Floats:
    return 2.0 * random.integers(0, 2, shape) - 1


def _flipped(random: np.random.Generator, X: Floats, noise: float) -> Floats:
    places = random.random(X.shape).argsort(axis=-1)
    return np.where(places < round(noise * X.shape[-1]), -X, X)


def _experiment(trial: Trial, most: int, seed: int, progress: Progress) -> Floats:
    """Rows of (patterns stored, share that are fixed points, share recalled exactly from a noisy cue)."""
    random, rows = np.random.default_rng(seed), []
    for load in np.unique(np.geomspace(1, most, LOADS).round()).astype(int).tolist():
        progress(load / most)
        rows.append([load, *(found.mean() for found in trial(load, random))])
    return np.array(rows)


def of_bam(n: int, m: int, noise: float, seed: int, progress: Progress = silent) -> Floats:
    def trial(load: int, random: np.random.Generator) -> tuple[Bools, Bools]:
        X, Y = (_random(random, -(-SAMPLE // load), load, units) for units in (n, m))
        Xt, Yt = X.swapaxes(1, 2), Y.swapaxes(1, 2)

        # W x = Σ y (xᵀx), which spares building a W for each of many small memories.
        def ends_on_its_pair(x: Floats, y: Floats, passes: int) -> Bools:
            for _ in range(passes):
                y = threshold(x @ Xt @ Y, y)
                x = threshold(y @ Yt @ X, x)
            return np.asarray((x == X).all(axis=-1) & (y == Y).all(axis=-1))

        return ends_on_its_pair(X, Y, 1), ends_on_its_pair(_flipped(random, X, noise), 0 * Y, PASSES // 2)

    return _experiment(trial, max(min(m, n), 4), seed, progress)


def of_hopfield(n: int, noise: float, seed: int, progress: Progress = silent) -> Floats:
    """Units are updated all at once."""

    def trial(load: int, random: np.random.Generator) -> tuple[Bools, Bools]:
        X = _random(random, -(-SAMPLE // load), load, n)

        def ends_on_its_pattern(o: Floats, passes: int) -> Bools:
            for _ in range(passes):
                o = threshold(o @ X.swapaxes(1, 2) @ X - load * o, o)
            return np.asarray((o == X).all(axis=-1))

        return ends_on_its_pattern(X, 1), ends_on_its_pattern(_flipped(random, X, noise), PASSES)

    return _experiment(trial, max(round(0.4 * n), 4), seed, progress)
