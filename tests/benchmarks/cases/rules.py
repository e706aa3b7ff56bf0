import numpy as np
from sklearn.linear_model import SGDRegressor

import cisim
from tests.benchmarks.case import Case

POINTS, FEATURES, EPOCHS, RATE = 5_000, 4, 100, 0.001


def prepare():
    random = np.random.default_rng(0)
    X = random.normal(size=(POINTS, FEATURES))
    y = X @ random.normal(size=FEATURES) + random.normal(0, 0.3, POINTS)

    def ours():
        data = cisim.Dataset(X, y)
        run = cisim.start("learning-rules", data, rule="widrow-hoff", rate=RATE, epochs=EPOCHS, scaling="none")
        assert run.finish().position == POINTS * EPOCHS

    peer = SGDRegressor(penalty=None, learning_rate="constant", eta0=RATE, max_iter=EPOCHS, tol=None)
    return ours, lambda: peer.fit(X, y)


CASES = [Case("Widrow-Hoff, 5,000 points × 4, 100 epochs", "scikit-learn", 2, prepare)]
