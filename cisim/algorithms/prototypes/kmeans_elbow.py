"""The lowest J found for each k. It falls as k grows, and a good k is where it stops falling fast: the elbow."""

from dataclasses import dataclass

import numpy as np

from cisim.algorithms.prototypes.kmeans import KMeans, KMeansParams
from cisim.algorithms.prototypes.kmeans_steps import distinct
from cisim.aliases import Floats, Ints, Progress, silent
from cisim.data.dataset import Dataset

STARTS = 10
MOST_WORK = 400_000  # points × features × k, beyond which a sample stands in for the data


@dataclass(frozen=True)
class Elbow:
    k: Ints
    J: Floats
    rows: int
    """How many points were clustered. J is scaled up from them to the whole data."""


def elbow(model: KMeans, progress: Progress = silent) -> Elbow:
    """For k from 1 to beyond the model's own, the best of `STARTS` k-means++ starts on its scaled points."""
    X, top = model.X, max(10, model.k + model.k // 3)
    rows = max(MOST_WORK // (X.shape[1] * top), 2 * top, 2000 if X.shape[1] <= 100 else 200)
    if len(X) > rows:
        X = X[np.random.default_rng(model.seed).choice(len(X), rows, replace=False)]
    top = len(distinct(X, np.arange(len(X)), min(top, model.largest_k)))
    ks = np.union1d(np.linspace(1, top, min(top, 20)).round().astype(np.int64), [min(model.k, top)])
    data, costs = Dataset(X), np.empty(len(ks))
    for index, k in enumerate(ks):
        trial = KMeans(KMeansParams.parse({"k": k, "restarts": STARTS, "iterations": 100}), data, model.seed)
        state = trial.start()
        while not state.stop:
            progress((index + state.attempt / STARTS) / len(ks))
            trial.step(state)
        costs[index] = state.J
    return Elbow(ks, costs * len(model.X) / len(X), len(X))
