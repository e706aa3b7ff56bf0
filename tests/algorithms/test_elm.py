import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import Ridge

import cisim
from cisim.algorithms.networks.elm_race import race
from cisim.aliases import silent
from tests.shared_data import shared

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(3, 2, (3000, 4))
Y = np.column_stack([np.sin(X[:, 0]), X[:, 1] * X[:, 2]])
FUNCTIONS = {"logistic": expit, "tanh": np.tanh, "relu": lambda z: np.maximum(z, 0)}


@pytest.mark.parametrize("activation", FUNCTIONS)
@pytest.mark.parametrize("l2", [0, 0.5])
def test_every_step_agrees_with_scikit_learn(activation, l2):
    run = cisim.start("elm", cisim.Dataset(X, Y), neurons=12, activation=activation, l2=l2)
    test = run.engine.algorithm.held_out
    for _ in range(12):
        found = run.step().variables
        H = FUNCTIONS[activation](X @ found["weights"].T + found["biases"])
        peer = Ridge(l2, fit_intercept=False, solver="svd").fit(H[~test], Y[~test])
        assert found["beta"] == pytest.approx(peer.coef_.T, abs=1e-8)
        for name, rows in (("rmse", ~test), ("test_rmse", test)):
            expected = np.sqrt(np.mean((peer.predict(H[rows]) - Y[rows]) ** 2))
            assert (run.curves[name][-1], run.metrics[name]) == pytest.approx((expected, expected))


@pytest.mark.parametrize("n", [1, 5, 30])
def test_n_neurons_fit_n_distinct_samples(n):
    y = np.random.default_rng(n).normal(size=n)
    run = cisim.start("elm", cisim.Dataset(X[:n], y), neurons=n, test_fraction=0).finish()
    assert run.predict(X[:n]) == pytest.approx(y, abs=1e-8)
    assert run.seek(n - 1).metrics["rmse"] > 1e-4


def error_from_sinc(run):
    x = np.linspace(-10, 10, 5000)
    return np.sqrt(np.mean((run.predict(x) - np.sin(x) / x) ** 2))


@pytest.mark.parametrize("scaling", ["none", "standard"])
@pytest.mark.parametrize("seed", range(3))
def test_twenty_sigmoids_find_sinc_under_the_noise(scaling, seed):
    random = np.random.default_rng(seed)
    x = random.uniform(-10, 10, 5000)
    data = cisim.Dataset(x, np.sin(x) / x + random.uniform(-0.2, 0.2, 5000))
    run = cisim.start("elm", data, seed, neurons=20, spread=1, scaling=scaling, test_fraction=0).finish()
    assert 0.003 < error_from_sinc(run) < 0.012


def test_neurons_never_change_and_more_can_be_added_at_the_end():
    run = cisim.start("elm", "iris", neurons=5, spread=0.5, scaling="none").finish()
    first = run.variables["weights"]
    assert run.change(neurons=9).position == 5
    assert run.finish().variables["weights"][:5].tolist() == first.tolist()
    assert run.position == 9 and 0.4 < np.abs(run.variables["weights"]).max() < 0.5


def test_a_step_can_be_checked_by_hand():
    data = cisim.Dataset([1, 2], [3.5, 4.5])
    run = cisim.start("elm", data, neurons=1, weights=[[1, 2]], activation="relu", scaling="none").step()
    assert run.variables["beta"] == pytest.approx([(3 * 3.5 + 5 * 4.5) / 34])
    assert "z = w·x + b = 2·1 + 1 = 3" in run.explain() and "β = H⁺·d = (0.9706)" in run.explain()


def test_saturated_neurons_are_named_and_scaling_mends_them():
    run = cisim.start("elm", cisim.Dataset(X[:200, 0] + 1e6, Y[:200, 0]), scaling="none").finish()
    assert "flat" in run.explain()
    assert run.change(**run.engine.notices[0].fix).finish().metrics["rmse"] < 0.01


@pytest.mark.parametrize("activation", ["logistic", "relu", "linear"])
def test_extreme_values_stay_finite(activation):
    data = cisim.Dataset(X[:30] * 1e98, Y[:30] * 1e97)
    run = cisim.start("elm", data, activation=activation, spread=1e6, scaling="none").finish()
    assert np.isfinite([*run.metrics.values(), *run.curves["test_rmse"]]).all() and run.explain()


@pytest.mark.parametrize("values", [{"neurons": 500}, {"weights": [[1]]}, {"weights": [[1e9, 0]]}, {"spread": 0}])
def test_impossible_settings_are_refused(values):
    with pytest.raises(cisim.Problem):
        cisim.start("elm", "sinc:size=100000", **values)


@pytest.mark.parametrize(("name", "least"), [("iris.data", 0.85), ("wine.data", 0.85), ("diabetes.arff", 0.68)])
def test_defaults_learn_real_files(name, least):
    assert cisim.start("elm", shared("tables", name)).finish().metrics["test_accuracy"] > least


@pytest.mark.parametrize(("data", "score"), [("sinc", "test_rmse"), ("moons", "test_accuracy")])
def test_the_race_is_against_the_real_multilayer_perceptron(data, score):
    run = cisim.start("elm", data).finish()
    result = race(run.engine.algorithm, silent, seconds=1e6, epochs=40)
    settings = {"hidden": 20, "activation": "logistic", "optimizer": "adam", "rate": 0.01, "batch_size": 32}
    rival = cisim.start("mlp", data, epochs=40, **settings).finish()
    expected = [abs((score == "test_accuracy") - each.metrics[score]) for each in (run, rival)]
    assert [result.error, result.laps[-1, 2]] == pytest.approx(expected)
    assert result.laps[-1, 1] == 40 and result.level is None


def test_the_lessons():
    exact = cisim.load("elm-exact").finish()
    assert exact.metrics["rmse"] < 1e-8 < 1e-3 < exact.seek(7).metrics["rmse"]
    sinc = cisim.load("elm-sinc").finish()
    assert len(sinc.engine.algorithm.X) == 5000
    assert sinc.metrics["rmse"] == pytest.approx(0.115, abs=0.003) and error_from_sinc(sinc) < 0.011
    ridge = cisim.load("elm-ridge").finish()
    assert ridge.metrics["accuracy"] == 1 and ridge.metrics["test_accuracy"] < 0.7
    assert ridge.change(l2=0.01).metrics["test_accuracy"] > 0.85


def test_an_exact_fit_is_explained_with_errors_of_zero():
    told = cisim.load("elm-exact").finish().explain()
    assert "e = d − o = 1 − 1 = 0\n" in told
    assert "RMSE 0 on the training rows" in told


def test_n_neurons_that_miss_n_points_say_why():
    data = cisim.Dataset(np.arange(20.0)[:, None], np.cos(np.arange(20.0) ** 2))
    assert "larger spread" in cisim.start("elm", data, neurons=20, test_fraction=0).finish().explain()
    assert cisim.start("elm", data, neurons=20, test_fraction=0, spread=8).finish().metrics["rank"] > 16
