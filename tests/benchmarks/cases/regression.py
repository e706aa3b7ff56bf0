"""Stepwise regression. A network with no hidden layer, one batch and no momentum does the very same updates."""

import warnings
from functools import partial

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier, SGDRegressor
from sklearn.neural_network import MLPClassifier

import cisim
from tests.benchmarks.case import Case


def problem(points, features, classes=0):
    random = np.random.default_rng(0)
    X = random.normal(size=(points, features))
    scores = X @ random.normal(size=(features, max(classes, 1))) + random.normal(size=(points, max(classes, 1)))
    return X, scores.argmax(axis=1) if classes else scores[:, 0]


def fit(peer, X, y):
    with warnings.catch_warnings(action="ignore"):  # That the epochs ran out.
        peer.fit(X, y)


def stepwise(id, peer, shape, epochs):
    X, y = problem(*shape)

    def ours():
        run = cisim.start(id, cisim.Dataset(X, y), rate=0.01, epochs=epochs, scaling="none").finish()
        assert run.position == epochs

    return ours, lambda: fit(peer(epochs, len(X)), X, y)


def solved(id, peer, shape, **settings):
    X, y = problem(*shape)

    def ours():
        assert cisim.start(id, cisim.Dataset(X, y), **settings).finish().stop_reason in ("solved", "converged")

    return ours, lambda: fit(peer, X, y)


def sgd(kind, epochs, _rows, **settings):
    return kind(max_iter=epochs, tol=None, penalty=None, learning_rate="constant", eta0=0.01, **settings)


def batch(epochs, rows):
    plain = {"solver": "sgd", "momentum": 0, "alpha": 0, "shuffle": False, "learning_rate_init": 0.01}
    return MLPClassifier((), batch_size=rows, max_iter=epochs, n_iter_no_change=epochs, **plain)


linear, logistic = partial(stepwise, "linear-regression"), partial(stepwise, "logistic-regression")
CASES = [
    Case(
        "linear regression, 2,000 points × 5, 300 epochs",
        "scikit-learn SGDRegressor",
        2,
        partial(linear, partial(sgd, SGDRegressor), (2000, 5), 300),
    ),
    Case(
        "linear regression, normal method, 200 points",
        "scikit-learn LinearRegression",
        2,
        partial(solved, "linear-regression", LinearRegression(), (200, 1), method="normal"),
    ),
    Case(
        "logistic regression, 2,000 points × 5, 300 epochs",
        "scikit-learn SGDClassifier",
        2,
        partial(logistic, partial(sgd, SGDClassifier, loss="log_loss"), (2000, 5, 2), 300),
    ),
    Case(
        "softmax regression, 5,000 points × 20, 5 classes, 100 epochs",
        "scikit-learn, full batch",
        2,
        partial(logistic, batch, (5000, 20, 5), 100),
    ),
    Case(
        "logistic regression to a gradient of 1e-6, 2,000 points × 5",
        "scikit-learn LogisticRegression",
        2,
        partial(solved, "logistic-regression", LogisticRegression(tol=1e-6), (2000, 5, 2), l2=1, scaling="none"),
    ),
]
