import warnings
from functools import partial

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

import cisim
from cisim.data.catalogue import named_data
from tests.benchmarks.case import Case


def prepare(name, hidden, activation, batch, epochs, output):
    data = named_data(name)
    X, y = (data.X - data.X.mean(axis=0)) / data.X.std(), data.codes

    def ours():
        settings = {"hidden": hidden, "activation": activation, "batch_size": batch, "epochs": epochs, "output": output}
        run = cisim.start("mlp", cisim.Dataset(X, y), scaling="none", test_fraction=0, **settings).finish()
        assert run.stop_reason == "epochs"

    def theirs():
        plain = {"solver": "sgd", "momentum": 0, "alpha": 0, "learning_rate_init": 0.1, "random_state": 0}
        peer = MLPClassifier(hidden, activation, batch_size=batch, max_iter=epochs, n_iter_no_change=epochs, **plain)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            peer.fit(X, y)

    return ours, theirs


CASES = [
    Case(
        "MLP 2-8-8-1, 500 points, batch 10",
        "scikit-learn",
        25,
        partial(prepare, "moons:size=500", (8, 8), "tanh", 10, 200, "logistic"),
    ),
    Case(
        "MLP 64-128-10, digits, batch 32",
        "scikit-learn",
        2,
        partial(prepare, "digits", (128,), "tanh", 32, 40, "softmax"),
    ),
]
