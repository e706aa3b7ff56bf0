from functools import partial

import numpy as np
from sklearn.linear_model import Perceptron

import cisim
from tests.benchmarks.case import Case


def prepare(points, features, epochs):
    random = np.random.default_rng(0)
    X = random.normal(size=(points, features))
    # Noisy labels keep either side from converging early.
    y = (X @ random.normal(size=features) + random.normal(0, 0.3, points) > 0).astype(int)

    def ours():
        run = cisim.start("perceptron", cisim.Dataset(X, y), epochs=epochs, test_fraction=0).finish()
        assert run.position == points * epochs

    return ours, lambda: Perceptron(max_iter=epochs, tol=None, eta0=0.1).fit(X, y)


CASES = [
    Case("perceptron, 2,000 points, 200 epochs", "scikit-learn", 3, partial(prepare, 2000, 2, 200)),
    Case("perceptron, 50,000 points × 20, 20 epochs", "scikit-learn", 2, partial(prepare, 50_000, 20, 20)),
]
