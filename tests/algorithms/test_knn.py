import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

import cisim
from cisim.algorithms.prototypes import knn
from cisim.algorithms.prototypes.knn_search import DISTANCES, Tree
from tests.shared_data import shared

WEIGHTS = {"plain": "uniform", "weighted": "distance"}


def start(X, y, **values):
    return cisim.start("knn", cisim.Dataset(X, y), **{"test_fraction": 0} | values)


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize(("rows", "n", "k"), [(1, 1, 1), (17, 2, 17), (700, 2, 9), (700, 1, 200), (300, 12, 4)])
def test_the_tree_equals_a_stable_sort_of_every_distance(distance, rows, n, k):
    random = np.random.default_rng(0)
    X, queries = random.integers(0, 6, (rows, n)) / 1, random.integers(-4, 16, (80, n)) / 2  # Full of exact ties.
    every = cdist(queries, X, distance)
    found = Tree.of(X).nearest(queries, k, distance)
    np.testing.assert_array_equal(found.rows, np.argsort(every, kind="stable")[:, :k])
    np.testing.assert_allclose(found.distances, np.sort(every)[:, :k])


@pytest.mark.parametrize("votes", WEIGHTS)
@pytest.mark.parametrize("distance", DISTANCES)
def test_agrees_with_scikit_learn(distance, votes):
    random = np.random.default_rng(1)
    X, probes = random.normal(size=(2, 300, 3))
    probes[:5] = X[:5]
    for kind, y in ((KNeighborsClassifier, random.integers(0, 3, 300)), (KNeighborsRegressor, X[:, :2] ** 2)):
        peer = kind(6, weights=WEIGHTS[votes], metric=distance).fit(X, y)
        run = start(X, y, k=6, distance=distance, votes=votes, query=probes[9]).finish()
        np.testing.assert_allclose(run.predict(probes), peer.predict(probes))
        np.testing.assert_array_equal(run.variables["neighbours"], peer.kneighbors(probes[9:10])[1][0])


@pytest.mark.parametrize("file", ["wine.data", "diabetes.arff", "penguins.csv", "ex2data1.txt", "ex1data1.txt"])
def test_agrees_with_scikit_learn_on_real_files(file):
    run = cisim.start("knn", shared("tables", file), scaling="standard")
    X, y, test = run.data.X, run.data.y, run.engine.algorithm.held_out
    Z = StandardScaler().fit(X[~test]).transform(X)
    peer = (KNeighborsClassifier if run.data.has_classes else KNeighborsRegressor)(5).fit(Z[~test], y[~test])
    assert run.predict(X[test]).tolist() == pytest.approx(peer.predict(Z[test]).tolist())


@pytest.mark.parametrize("votes", WEIGHTS)
def test_leave_one_out_equals_refitting_without_each_row(votes):
    X = np.random.default_rng(2).normal(size=(30, 2))
    labels, amounts = (X[:, 0] * X[:, 1] > 0).astype(int), X[:, 0] * X[:, 1]
    found = cross_val_predict(KNeighborsClassifier(3, weights=WEIGHTS[votes]), X, labels, cv=LeaveOneOut())
    assert start(X, labels, k=3, votes=votes).metrics["loo_error"] == pytest.approx(np.mean(found != labels))
    found = cross_val_predict(KNeighborsRegressor(3, weights=WEIGHTS[votes]), X, amounts, cv=LeaveOneOut())
    rmse = np.sqrt(np.mean((found - amounts) ** 2))
    assert start(X, amounts, k=3, votes=votes).metrics["loo_error"] == pytest.approx(rmse)


def test_a_row_is_left_out_even_among_its_copies():
    assert start([0, 0, 0, 0], list("abbb"), k=1).metrics["loo_error"] == 1


def test_a_tied_vote_follows_the_stated_rule():
    run = start([0, 3], ["a", "b"], k=2, query=2).finish()
    assert run.predict([[2]]).tolist() == ["a"] and "tied, so it goes to the first" in run.explain()
    assert run.change(ties="nearest").predict([[2], [1]]).tolist() == ["b", "a"]
    assert "nearest sample: class b" in run.explain()


def test_the_story_has_the_numbers():
    run = start([[3, 4], [0, 10]], [1.5, -3.0], k=2, query=[0, 0], votes="weighted", task="regression")
    assert "√(3² + 4²) = 5" in run.step(2).explain() and "v = 1/d = 1 / 5 = 0.2" in run.explain()
    assert "(0.2·1.5 + 0.1·(−3)) / 0.3" in run.finish().explain()
    assert "only such samples count" in run.change(query=[3, 4]).seek(2).explain()


def test_bad_input_is_explained():
    with pytest.raises(cisim.Problem, match="more than the 2 training samples"):
        start([0, 1], ["a", "b"])
    with pytest.raises(cisim.Problem, match="1e100"):
        cisim.start("knn", query=[1e200, 0])
    assert "has 3 numbers but the data has 2" in cisim.start("knn", query=[1, 2, 3]).explain()
    far = start([0, 1e-90], [0.5, 1.5], k=2, scaling="minmax", votes="weighted", query=1e100).finish()
    assert far.variables["mean"] == pytest.approx([1])


def test_large_data_is_scored_on_a_spread_of_rows_and_says_so(monkeypatch):
    whole = cisim.start("knn", "moons:size=3000,noise=0.3").metrics
    monkeypatch.setattr(knn, "SCORING_WORK", 1e6)
    run = cisim.start("knn", "moons:size=3000,noise=0.3").finish()
    assert "even spread" in run.explain()
    assert run.metrics != whole and run.metrics == pytest.approx(whole, abs=0.03)


def test_lesson_where_three_and_five_disagree():
    run = cisim.load("knn-three-or-five").finish()
    assert run.variables["votes"].tolist() == [2, 1] and run.predict([0, 0]) == ["A"]
    assert run.change(k=5).variables["votes"].tolist() == [2, 3] and run.predict([0, 0]) == ["B"]
    assert run.variables["distances"] == pytest.approx([1, 1.414, 2, 2.236, 2.5], abs=5e-4)
    assert run.change(votes="weighted").variables["votes"] == pytest.approx([1.707, 1.347], abs=5e-4)


@pytest.mark.parametrize(("distance", "label", "radius"), list(zip(DISTANCES, "BAC", (3.606, 4, 2.8), strict=True)))
def test_lesson_on_distances(distance, label, radius):
    run = cisim.load("knn-three-balls").change(distance=distance)
    assert run.predict([0, 0]) == [label] and run.metrics["radius"] == pytest.approx(radius, abs=5e-4)


def test_lesson_on_scaling():
    run = cisim.load("knn-scaling")
    assert run.metrics["loo_error"] > 0.2 and "proline spans" in run.explain()
    assert run.change(scaling="standard").metrics["loo_error"] < 0.05


def test_lesson_on_regression():
    run = cisim.load("knn-regression")
    one, five, thirty = (run.change(k=k).metrics for k in (1, 5, 30))
    assert one["rmse"] == 0 and five["loo_error"] < min(one["loo_error"], thirty["loo_error"])
