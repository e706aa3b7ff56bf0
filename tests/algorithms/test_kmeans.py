import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import cisim
from cisim.algorithms.prototypes.kmeans_elbow import elbow
from cisim.algorithms.prototypes.kmeans_steps import Lloyd, pick, unassigned
from cisim.api import Run
from cisim.core.experiment import Change
from cisim.errors import Problem
from tests.shared_data import shared

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def start(X, seed=0, **values):
    return cisim.start("kmeans", cisim.Dataset(X), seed, **values)


def cloud(points=300, features=2, seed=0):
    return np.random.default_rng(seed).normal(size=(points, features))


def cost(run):
    found = run.variables
    return ((run.data.X - found["centroids"][found["labels"]]) ** 2).sum() / 2


def dragged(run, index, place):
    change = Change(state=lambda model, state: model.set_centroid(state, index, np.array(place, float)), label="Moved")
    return Run(run.experiment.changed(change))


def steps(run):
    while not run.stop_reason:
        yield run.step()


@pytest.mark.parametrize(("long", "short"), [(4, 2), (10, 3), (1.5, 1)])
def test_the_rectangle_has_two_minima(long, short):
    corners = [(0, 0), (long, 0), (0, short), (long, short)]
    stuck = start(corners, centroids=[(long / 2, 0), (long / 2, short)]).finish()
    best = start(corners, centroids=[(0, short / 2), (long, short / 2)]).finish()
    assert (stuck.stop_reason, stuck.metrics["J"]) == ("converged", long**2 / 2)
    assert (best.stop_reason, best.metrics["J"]) == ("converged", short**2 / 2)


@pytest.mark.parametrize(
    ("features", "k", "limit"), [(1, 4, 1000), (2, 16, 1000), (5, 7, 1000), (20, 3, 1000), (2, 9, 3)]
)
def test_agrees_with_scikit_learn_from_the_same_start(features, k, limit):
    X = cloud(3000, features)
    ours = start(X, centroids=X[:k], iterations=limit).finish()
    theirs = KMeans(k, init=X[:k], n_init=1, tol=0, max_iter=limit).fit(X)
    np.testing.assert_array_equal(ours.variables["labels"], theirs.labels_)
    np.testing.assert_allclose(ours.variables["centroids"], theirs.cluster_centers_, atol=1e-12)
    np.testing.assert_array_equal(ours.predict(X + 0.3), theirs.predict(X + 0.3))
    assert ours.metrics["J"] == pytest.approx(theirs.inertia_ / 2)
    assert ours.metrics["iterations"] == theirs.n_iter_


def test_an_empty_cluster_is_refilled_as_scikit_learn_does():
    X, first = cloud(), np.array([(0, 0), (1, 1), (50, 50.0)])
    run = start(X, centroids=first)
    assert "Empty cluster: no point is nearest to μ₃" in run.step().explain()
    assert "μ₃ has no points" in run.step().explain()
    theirs = KMeans(3, init=first, n_init=1, tol=0).fit(X)
    np.testing.assert_allclose(run.finish().variables["centroids"], theirs.cluster_centers_)


def test_an_empty_cluster_can_stay_and_be_refilled_later():
    run = start(cloud(), centroids=[(0, 0), (50, 50)], empty="stay").finish()
    assert run.variables["centroids"][1].tolist() == [50, 50]
    end = run.position
    assert run.change(**run.engine.notices[-1].fix).position == end
    assert run.finish().metrics["clusters"] == 2


def test_equal_centroids_part_without_emptying_another_cluster():
    run = start([0, 1, 2, 100], centroids=[0, 0, 0, 60]).finish()
    assert sorted(run.variables["centroids"].ravel()) == [0, 1, 2, 100]


@pytest.mark.parametrize("scale", [1, 0.1, 1e-160, 1e90])
def test_bounds_never_change_an_assignment_even_on_ties(scale):
    random = np.random.default_rng(1)
    X = random.integers(0, 6, (700, 3)) * float(scale)
    lloyd, labels, centroids = Lloyd(X), unassigned(len(X)), X[:6].copy()
    for _ in range(200):
        centroids[random.integers(6), random.integers(3)] += random.choice([-0.5, 0, 0.5]) * scale
        if random.random() < 0.2:
            lloyd.cost(centroids, random.integers(0, 6, len(X), np.int32) if random.random() < 0.5 else labels.clip(0))
        lloyd.assign(centroids, labels)
        np.testing.assert_array_equal(labels, ((X[:, None] - centroids) ** 2).sum(axis=2).argmin(axis=1))


@pytest.mark.parametrize("init", ["k-means++", "samples", "places"])
def test_j_never_rises_and_is_half_the_sum_of_squares(init):
    run = start(cloud(), k=6, init=init)
    costs = [run.metrics["J"]]
    for _ in steps(run):
        costs.append(run.metrics["J"])
        assert run.variables["labels"].min() < 0 or costs[-1] == pytest.approx(cost(run))
    assert (np.diff(costs) <= 0).all()
    assert run.curves["J"][-1] == costs[-1]


def test_random_starts_are_distinct_points_or_places_in_the_box():
    X = np.repeat([(0, 10), (1, 20), (2, 15.0)], [50, 1, 1], axis=0)
    assert sorted(start(X, init="samples").variables["centroids"].tolist()) == [[0, 10], [1, 20], [2, 15]]
    places = start(X, init="places").variables["centroids"]
    assert ((places > (0, 10)) & (places < (2, 20))).all()


def test_each_kmeans_plus_plus_pick_is_a_step_with_its_weights():
    X = cloud()
    run = start(X, k=5)
    for placed in range(1, 5):
        found = run.variables
        assert len(found["centroids"]) == placed
        np.testing.assert_allclose(found["weights"], cdist(X, found["centroids"], "sqeuclidean").min(axis=1))
        assert "P = D² / Σ D²" in run.step().explain()
    assert (cdist(run.variables["centroids"], X).min(axis=1) == 0).all()


def test_picks_follow_d_squared():
    seen = np.zeros((3, 3))
    for seed in range(900):
        first, second = start([0, 1, 3], seed, k=2).step().variables["centroids"].ravel().clip(max=2).astype(int)
        seen[first, second] += 1 / 300
    np.testing.assert_allclose(seen, [(0, 0.1, 0.9), (0.2, 0, 0.8), (9 / 13, 4 / 13, 0)], atol=0.1)
    assert [pick(np.array([0, 1, 0, 3, 0.0]), u) for u in (0, 0.24, 0.25, 1 - 2**-53)] == [1, 1, 3, 3]


def test_restarts_keep_the_best_partition():
    X = cloud(8, seed=3)
    partitions = (np.array(labels) for labels in itertools.product(range(3), repeat=8) if len(set(labels)) == 3)
    lowest = min(sum(X[p == j].var(axis=0).sum() * (p == j).sum() for j in range(3)) for p in partitions) / 2
    run = start(X, restarts=30, init="samples").finish()
    costs = run.variables["costs"]
    assert len(costs) == 30 and costs.max() > lowest * 1.01
    assert run.metrics["J"] == costs.min() == pytest.approx(lowest) == cost(run)


def test_k_follows_typed_centroids_unless_it_contradicts_them():
    X, two = cloud(), [(0, 0), (1, 1)]
    assert start(X, centroids=two).parameters["k"] == 2
    assert start(X, k=5).change(centroids=two).parameters["k"] == 2
    assert len(start(X, centroids=two).change(k=4).finish().variables["centroids"]) == 4
    assert start(X, centroids=two).change(init="places").parameters["centroids"] is None
    with pytest.raises(Problem, match="k is 3, but centroids has 2 rows"):
        start(X, k=3, centroids=two)


@pytest.mark.parametrize(
    ("X", "values", "words"),
    [
        (np.empty((0, 2)), {}, "no points"),
        ([(1, 2)], {}, "only 1 distinct point"),
        ([(1, 2), (3, 4)] * 9, {}, "only 2 distinct points"),
        (cloud(), {"k": 0}, "k cannot be 0"),
        (cloud(), {"centroids": []}, "from 1 to 500 rows"),
        (cloud(), {"centroids": "abc"}, "centroids cannot be"),
        (cloud(), {"centroids": [(1, 2), (3,)]}, "needs 2 numbers"),
        (cloud(), {"centroids": [(1, float("nan"))]}, "finite"),
        (cloud(), {"centroids": [(1, 1e300)]}, "too far"),
        (np.zeros((5000, 1000)), {"k": 500}, "at most 400"),
    ],
)
def test_bad_input_is_named(X, values, words):
    with pytest.raises(Problem, match=words):
        start(X, **values)


@pytest.mark.parametrize("init", ["k-means++", "samples", "places"])
@pytest.mark.parametrize(
    ("X", "k"),
    [
        ([(1, 2)], 1),
        ([(0.1, 0.7)] * 9, 1),
        ([(0.1, 1), (0.3, 1), (0.7, 1)] * 3, 3),
        (cloud(4, 30), 2),
        (cloud(20)[:, [0, 0, 1]], 3),
        (cloud(20) * 1e-200, 3),
        (cloud(20) * 1e99, 3),
    ],
)
def test_odd_data_converges_and_is_explained(X, k, init):
    run = start(X, k=k, init=init, restarts=2)
    for _ in itertools.chain([run], steps(run)):
        assert "undefined" not in run.explain() and np.isfinite(list(run.metrics.values())).all()
        assert run.engine.algorithm.accepts(run.engine.state)
    assert run.stop_reason == "converged"


@pytest.mark.parametrize(("scale", "shift"), [(1e12, 0), (1e-12, 0), (1, 1e12)])
def test_units_and_origin_do_not_matter(scale, shift):
    X = cloud(20_000).round(1) + np.tile([(0, 0), (20, 20)], (10_000, 1))
    moved = X * scale + shift
    centroids = start(moved, centroids=moved[:2]).finish().variables["centroids"]
    np.testing.assert_allclose((centroids - shift) / scale, [X[::2].mean(axis=0), X[1::2].mean(axis=0)], atol=1e-3)


def test_scaling_keeps_centroids_in_the_datas_units():
    X = cloud() * (1, 1000) + 7
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    run, theirs = start(X, centroids=X[:3], scaling="standard").finish(), KMeans(3, init=Z[:3], n_init=1, tol=0).fit(Z)
    np.testing.assert_array_equal(run.predict(X), theirs.labels_)
    np.testing.assert_allclose(run.variables["centroids"], [X[theirs.labels_ == j].mean(axis=0) for j in range(3)])


def test_the_datas_labels_are_not_used():
    iris = cisim.start("kmeans", "iris").finish()
    np.testing.assert_array_equal(iris.variables["centroids"], start(iris.data.X).finish().variables["centroids"])


def test_a_nudged_centroid_returns_to_its_mean():
    run = start([0, 1, 10, 11], centroids=[0, 10], restarts=3).finish()
    end, edited = run.position, dragged(run, 0, [2])
    assert (edited.position, edited.stop_reason, edited.metrics["J"]) == (end, None, (4 + 1 + 0.5) / 2)
    assert edited.finish().variables["centroids"].ravel().tolist() == [0.5, 10.5]
    assert edited.seek(0).seek(end).variables["centroids"][0] == 2


def test_the_run_goes_on_when_points_are_painted_or_erased_at_any_step():
    run = start(cloud(30), restarts=2, scaling="minmax")
    for _ in steps(run):
        X = np.vstack([run.data.X[5:], cloud(9, seed=1) + 6])
        edited = Run(run.experiment).change(cisim.Dataset(X))
        assert edited.position == run.position and edited.engine.algorithm.accepts(edited.engine.state)
        np.testing.assert_allclose(edited.variables["centroids"], run.variables["centroids"])
        assert edited.variables["labels"].tolist() == [*run.variables["labels"][5:], *[-1] * 9]
        labels = edited.finish().variables["labels"]
        np.testing.assert_allclose(edited.variables["centroids"], [X[labels == j].mean(axis=0) for j in range(3)])


def test_more_iterations_let_a_run_go_on():
    X = cloud()
    run = start(X, iterations=2).finish()
    assert run.stop_reason == "iterations"
    assert run.change(iterations=1000).position == 7
    np.testing.assert_array_equal(run.finish().curves["J"], start(X).finish().curves["J"])


@pytest.mark.parametrize(
    "damage",
    [
        {"labels": np.full(300, 3, np.int32)},
        {"labels": unassigned(300)},
        {"centroids": np.zeros((2, 2))},
        {"stage": "pick"},
        {"stage": "?"},
        {"sample": 300},
        {"J": np.nan},
        {"best": np.zeros((3, 1))},
    ],
)
def test_a_damaged_state_is_refused(damage):
    engine = start(cloud()).step(3).engine
    state = engine.state.copy()
    vars(state).update(damage)
    assert not engine.algorithm.accepts(state)


def test_the_explanation_can_be_checked_by_hand():
    run = start([(0, 0), (2, 0), (3, 4), (9, 4)], centroids=[(0, 0), (2, 0)])
    assert "‖x − μ₂‖² = (0 − 2)² + (0 − 0)² = 4" in run.step().explain()
    assert "μ₂ ← Σx / n = ((2, 0) + (3, 4) + (9, 4)) / 3" in run.step().explain()
    assert "Point 2, x = (2, 0), leaves μ₂ for μ₁" in run.step().explain()


def test_real_files():
    iris = cisim.start("kmeans", shared("tables", "iris.data")).finish()
    assert 2 * iris.metrics["J"] == pytest.approx(78.94, abs=0.01)
    geyser = cisim.start("kmeans", shared("tables", "faithful.dat"), k=2).finish()
    assert sorted(geyser.variables["sizes"]) == [100, 172]
    table = np.loadtxt(shared("tables", "R15.txt"))
    rings = cisim.start("kmeans", shared("tables", "R15.txt"), k=15, restarts=30).finish()
    assert adjusted_rand_score(table[:, 2], rings.variables["labels"]) > 0.99


def test_the_elbow_matches_scikit_learn_and_bends_at_five_blobs():
    run = cisim.load("kmeans-restarts")
    found = elbow(run.engine.algorithm)
    theirs = [KMeans(k, n_init=10, random_state=0).fit(run.data.X).inertia_ / 2 for k in range(1, 11)]
    np.testing.assert_allclose(found.J, theirs, rtol=0.06)
    assert -np.diff(found.J)[:4].max() > 5 * -np.diff(found.J)[4:].min()


def test_the_elbow_of_large_data_is_estimated_and_of_few_points_is_short():
    X = np.tile([(0, 0), (2, 0.0)], (30_000, 1))
    found = elbow(start(X, k=2).engine.algorithm)
    assert found.rows < len(X) and found.k.tolist() == [1, 2]
    np.testing.assert_allclose(found.J, [30_000, 0], rtol=0.01)


def test_the_rectangle_lessons():
    stuck = cisim.load("kmeans-rectangle-long").finish()
    assert stuck.metrics["J"] == 8
    assert dragged(stuck, 0, (0, 1)).finish().metrics["J"] == 2
    assert cisim.load("kmeans-rectangle-short").finish().metrics["J"] == 2


def test_the_restarts_lesson():
    run = cisim.load("kmeans-restarts").finish()
    assert run.variables["costs"][0] > 2 * run.metrics["J"]
    assert adjusted_rand_score(run.data.y, run.variables["labels"]) > 0.9


def test_the_empty_cluster_lesson():
    run = cisim.load("kmeans-empty").finish()
    assert run.variables["sizes"][2] == 0
    for mended in (dragged(run, 2, (0, 2)), run.change(empty="refill")):
        assert adjusted_rand_score(run.data.y, mended.finish().variables["labels"]) > 0.95
