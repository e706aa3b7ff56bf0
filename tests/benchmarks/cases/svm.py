from functools import partial

import numpy as np
from sklearn.svm import SVC

import cisim
from cisim.data.catalogue import named_data
from tests.benchmarks.case import Case


def train(X, y, **settings):
    return cisim.start("svm", cisim.Dataset(X, y), scaling="none", test_fraction=0, tolerance=1e-3, **settings).finish()


def prepare_fit(name, kernel, c):
    data = named_data(name)

    def ours():
        assert train(data.X, data.codes, kernel=kernel, c=c).stop_reason == "converged"

    return ours, lambda: SVC(kernel=kernel, C=c, tol=1e-3).fit(data.X, data.codes)


def prepare_map():
    data = named_data("moons:size=2000,noise=0.25")
    run, peer = train(data.X, data.codes).engine, SVC(tol=1e-3).fit(data.X, data.codes)
    model, (x, y) = run.algorithm, np.linspace(*data.extent, 256).T
    points = np.column_stack([np.tile(x, 256), np.repeat(y, 256)])

    def ours():
        return model.decision_map(run.state, data.X[0], (0, 1), x, y, model.machines)[0]

    assert np.allclose(ours()[::97], peer.decision_function(points[::97]), atol=0.02)
    return ours, lambda: peer.decision_function(points)


CASES = [
    Case("SVM, 2,000 points, rbf", "scikit-learn", 2, partial(prepare_fit, "moons:size=2000,noise=0.25", "rbf", 1)),
    Case(
        "SVM, 2,000 points, rbf, C = 100",
        "scikit-learn",
        2,
        partial(prepare_fit, "moons:size=2000,noise=0.25", "rbf", 100),
    ),
    Case(
        "SVM, 2,000 points, linear", "scikit-learn", 2, partial(prepare_fit, "moons:size=2000,noise=0.25", "linear", 1)
    ),
    Case("SVM decision map, 256 × 256", "scikit-learn", 10, prepare_map),
]
