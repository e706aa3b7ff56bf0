import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import cisim
from cisim.algorithms.margins import smo
from cisim.data.catalogue import named_data
from tests.shared_data import shared

PLAIN = {"scaling": "none", "test_fraction": 0}
KERNELS = {"linear": "linear", "polynomial": "poly", "rbf": "rbf", "sigmoid": "sigmoid"}


def problem(seed, rows=90, features=3, classes=2):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    return random.normal(size=(rows, features)) + random.normal(size=(classes, features))[y], y


def start(X, y, **settings):
    return cisim.start("svm", cisim.Dataset(X, y), **PLAIN | settings)


def decisions(run, X):
    model = run.engine.algorithm
    return model.decisions(run.engine.state, model.inputs(X))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("seed", "c"), [(0, 0.1), (1, 1), (2, 20)])
def test_agrees_with_libsvm(kernel, seed, c):
    X, y = problem(seed)
    settings = {"gamma": 0.02 if kernel == "sigmoid" else 0.4, "coef0": -0.5 if kernel == "sigmoid" else 1, "degree": 2}
    run = start(X, y, kernel=kernel, c=c, tolerance=1e-7, **settings).finish()
    peer = SVC(kernel=KERNELS[kernel], C=c, tol=1e-7, **settings).fit(X, y)
    assert run.stop_reason == "converged"
    assert decisions(run, X + 0.3)[0] == pytest.approx(peer.decision_function(X + 0.3), abs=2e-3)
    assert run.variables["support"].tolist() == sorted(peer.support_)
    assert run.variables["alpha"] == pytest.approx(np.abs(peer.dual_coef_[0, peer.support_.argsort()]), abs=5e-3 * c)
    assert run.metrics["at_bound"] == (np.abs(peer.dual_coef_) == c).sum()
    assert run.metrics["primal"] == pytest.approx(run.metrics["dual"], rel=1e-5)


@pytest.mark.parametrize("classes", [3, 5])
def test_several_classes_vote_as_in_libsvm(classes):
    X, y = problem(classes, 120, 2, classes)
    run, peer = start(X, y, tolerance=1e-8).finish(), SVC(tol=1e-8, decision_function_shape="ovo").fit(X, y)
    queries = np.random.default_rng(0).normal(0, 2, (2000, 2))
    assert pytest.approx(-peer.decision_function(queries), abs=1e-4) == decisions(run, queries).T
    assert (run.predict(queries) == peer.predict(queries)).all()


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("name", ["iris.arff", "diabetes.arff", "ex2data1.txt", "jain.txt", "R15.txt", "penguins.csv"])
def test_defaults_agree_with_libsvm_on_real_files(name, kernel):
    run = cisim.start("svm", shared("tables", name), kernel=kernel).finish()
    X, y, train = run.data.X, run.data.y, run.engine.algorithm.train
    Z = StandardScaler().fit(X[train]).transform(X)
    assert run.stop_reason == "converged"
    assert np.mean(run.predict(X) == SVC(kernel=kernel).fit(Z[train], y[train]).predict(Z)) > 0.995


def test_every_step_is_feasible_climbs_and_takes_the_best_pair():
    X, y = problem(4, 50)
    run, sign, K = start(X, y, gamma=0.5, c=3), 2.0 * y - 1, pairwise_kernels(X, metric="rbf", gamma=0.5)
    beta = np.zeros(50)
    while not run.stop_reason:
        g = sign - K @ beta
        state = run.step().engine.state
        assert g[state.i] == pytest.approx(g[beta < np.maximum(3 * sign, 0)].max(), abs=1e-9)
        gains = np.maximum(g[state.i] - g, 0) ** 2 / np.maximum(2 - 2 * K[state.i], 1e-12)
        assert gains[state.j] == pytest.approx(gains[beta > np.minimum(3 * sign, 0)].max())
        assert np.count_nonzero(state.beta != beta) == 2
        beta = state.beta.copy()
        assert abs(beta.sum()) < 1e-12 and (sign * beta >= 0).all() and (sign * beta <= 3).all()
        assert run.metrics["dual"] == pytest.approx(sign @ beta - beta @ K @ beta / 2)
        assert run.curves["bound"][-1] == (np.abs(beta) == 3).sum()
        assert run.curves["free"][-1] == np.count_nonzero(np.abs(beta) % 3)
    assert (np.diff(run.curves["dual"]) > 0).all()


def test_neither_the_cache_nor_the_grouping_of_steps_changes_a_bit(monkeypatch):
    X, y = problem(5, classes=3)
    whole = start(X, y, c=30).finish()
    monkeypatch.setattr(smo, "CACHE_BYTES", 1)
    stepped = start(X, y, c=30)
    while not stepped.stop_reason:
        stepped.step()
    assert stepped.engine.state.beta.tobytes() == whole.engine.state.beta.tobytes()
    assert stepped.curves["dual"].tobytes() == whole.curves["dual"].tobytes()


def test_shrinking_keeps_the_state_whole_and_reaches_the_optimum():
    data = named_data("moons:size=700,noise=0.25")
    X, y = data.X, data.codes
    whole, paused = (start(X, y, c=100, gamma=1, tolerance=1e-5) for _ in range(2))
    whole.finish()
    K = pairwise_kernels(X, metric="rbf", gamma=1)
    while not paused.stop_reason:
        state = paused.step(97).engine.state
        assert np.abs(state.g - (2 * y - 1 - K @ state.beta)).max() < 1e-8
    assert state.g.tobytes() == whole.engine.state.g.tobytes()
    assert whole.position > 1000 and whole.metrics["kkt_violation"] < 1e-5
    peer = SVC(C=100, gamma=1, tol=1e-5).fit(X, y)
    assert decisions(whole, X)[0] == pytest.approx(peer.decision_function(X), abs=5e-3)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("pair", [(0, 1), (3, 1)])
def test_the_map_equals_the_decisions_point_by_point(kernel, pair):
    X, y = problem(6, 60, max(pair) + 1, 3)
    run = start(5 * X + 2, y, kernel=kernel, scaling="standard").finish()
    model, across, up = run.engine.algorithm, np.linspace(-9, 9, 7), np.linspace(-4, 12, 5)
    points = np.tile(X[0], (35, 1))
    points[:, pair] = np.reshape(np.meshgrid(across, up), (2, -1)).T
    found = model.decision_map(run.engine.state, X[0], pair, across, up, model.machines)
    assert found == pytest.approx(decisions(run, points))


def test_linear_weights_are_in_the_datas_units():
    X, y = problem(7)
    X = X * (100, 1, 0.01) + 50
    run = start(X, y, kernel="linear", scaling="standard").finish()
    w, support = run.variables["weights"], run.variables["support"]
    f = w[0] + X @ w[1:]
    assert f == pytest.approx(decisions(run, X)[0], abs=1e-8)
    assert run.variables["slacks"] == pytest.approx(np.maximum(0, 1 - (2 * y - 1) * f)[support], abs=1e-8)


@pytest.mark.parametrize("edit", ["c", "erase", "add"])
def test_an_edit_in_mid_run_reaches_the_new_optimum(edit):
    X, y = problem(8, classes=3)
    run = start(X, y, gamma=0.5, c=5, tolerance=1e-7).finish()
    end, c = run.position, 0.5 if edit == "c" else 5
    X, y = {"c": (X, y), "erase": (X[25:], y[25:]), "add": (np.vstack([X, -X[:5]]), np.append(y, y[:5]))}[edit]
    run.change(None if edit == "c" else cisim.Dataset(X, y), c=c)
    assert run.position == end
    peer = SVC(gamma=0.5, C=c, tol=1e-7, decision_function_shape="ovo").fit(X, y)
    assert pytest.approx(-peer.decision_function(X), abs=1e-4) == decisions(run.finish(), X).T


@pytest.mark.parametrize("data", ["xor", "moons:noise=0.3", cisim.Dataset([[0, 0], [1, 1], [1, 1]], [0, 0, 1])])
def test_a_hard_margin_that_cannot_be_says_so(data):
    run = cisim.start("svm", data, kernel="linear", margin="hard", test_fraction=0).finish()
    assert run.stop_reason == "not separable"
    assert run.change(**run.engine.notices[0].fix).finish().stop_reason == "converged"


def test_running_out_of_steps_offers_more():
    run = cisim.start("svm", iterations=10).finish()
    assert (run.position, run.stop_reason) == (10, "iterations")
    assert run.change(**run.engine.notices[0].fix).position == 10
    assert run.finish().stop_reason == "converged"


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("margin", ["soft", "hard"])
@pytest.mark.parametrize(("scale", "shift"), [(1e12, 0), (1e-12, 0), (1, 1e12), (1e90, 0), (0, 1)])
def test_extreme_unscaled_values_give_a_result_or_a_remedy(kernel, margin, scale, shift):
    X, y = problem(9, 20)
    try:
        run = start(X * scale + shift, y, kernel=kernel, margin=margin, iterations=3000).finish()
    except cisim.Problem as refusal:
        assert refusal.fix == {"scaling": "standard"}
    else:
        assert np.isfinite(list(run.metrics.values())).all() and "undefined" not in run.explain()


def test_limits_are_stated():
    with pytest.raises(cisim.Problem, match="limit here is 20,000"):
        cisim.start("svm", "moons:size=100000")
    with pytest.raises(cisim.Problem, match="limit is 30 classes"):
        start(*problem(0, 80, 2, 40))


def test_lesson_by_hand():
    run = cisim.load("svm-by-hand").finish()
    assert run.data.X[run.variables["support"]].tolist() == [[1, 1], [3, 3]]
    assert run.variables["alpha"] == pytest.approx([0.25, 0.25])
    assert run.variables["weights"] == pytest.approx([-2, 0.5, 0.5])
    assert run.metrics["margin"] == pytest.approx(2.828, abs=1e-3)
    moved = run.data.X.copy()
    moved[0] = (-2, -1)
    assert run.change(run.data.replaced(X=moved)).stop_reason == "converged"
    assert run.variables["weights"] == pytest.approx([-2, 0.5, 0.5])


def test_lesson_ring():
    run = cisim.load("svm-ring").finish()
    assert (run.stop_reason, run.metrics["accuracy"]) == ("converged", 1)
    assert run.change(kernel="linear").finish().stop_reason == "not separable"


def test_lesson_soft_margin():
    run = cisim.load("svm-soft-margin").finish()
    cheap, dear = run.metrics, run.change(c=100).finish().metrics
    assert cheap["support_vectors"] > max(len(run.data) / 3, dear["support_vectors"])
    assert dear["margin"] < cheap["margin"] / 2
    assert run.change(margin="hard").finish().stop_reason == "not separable"


def test_lesson_gamma():
    run = cisim.load("svm-gamma").finish()
    narrow, wide = run.metrics, run.change(gamma=1).finish().metrics
    assert narrow["accuracy"] == 1 and narrow["test_accuracy"] < 0.8 < wide["test_accuracy"]
    assert narrow["support_vectors"] == 60 > 2 * wide["support_vectors"]


def test_digits_are_read_well():
    data = named_data("digits")
    assert cisim.start("svm", cisim.Dataset(data.X[:600], data.y[:600])).finish().metrics["test_accuracy"] > 0.94


def test_the_default_limit_lets_fifteen_slow_machines_finish():
    run = cisim.start("svm", shared("tables", "winequality-red.csv"), kernel="linear", c=10, test_fraction=0).finish()
    Z = StandardScaler().fit_transform(run.data.X)
    assert run.stop_reason == "converged"
    assert np.mean(run.predict(run.data.X) == SVC(kernel="linear", C=10).fit(Z, run.data.y).predict(Z)) > 0.995
