import numpy as np
from scipy.special import expit
from sklearn.linear_model import LinearRegression

import cisim
from tests.benchmarks.case import Case


def prepare(points=5_000, neurons=50):
    random = np.random.default_rng(0)
    X = random.normal(size=(points, 8))
    y, hidden = np.sin(X[:, 0]) + X[:, 1] * X[:, 2], random.uniform(-1, 1, (neurons, 9))

    def ours():
        data = cisim.Dataset(X, y)
        cisim.start("elm", data, neurons=neurons, weights=hidden, scaling="none", test_fraction=0).finish()

    def theirs():
        H = expit(X @ hidden[:, 1:].T + hidden[:, 0])
        for n in range(1, neurons + 1):
            LinearRegression(fit_intercept=False).fit(H[:, :n], y)

    return ours, theirs


CASES = [Case("ELM, 5,000 points: a solve after each of 50 neurons", "scikit-learn", 2, prepare)]
