from dataclasses import replace

import numpy as np
import pytest

import cisim
from cisim import Dataset
from cisim.algorithms.prototypes import art, art_story, artmap
from cisim.algorithms.prototypes import artmap_story as story
from cisim.data.catalogue import named_data
from cisim.errors import Problem
from tests.shared_data import shared

BY_HAND = {"scaling": "none", "order": "fixed", "test_fraction": 0, "epochs": 1}


def start(data=None, **values):
    return cisim.start("fuzzy-artmap", data, **values)


def by_hand(X, y, **values):
    return start(Dataset(X, y), **(BY_HAND | values))


def coded(X):
    return np.hstack([X, 1 - np.asarray(X)])


def names(run):
    return [moment.phase.name for moment in run.engine.moments()]


def textbook(X, y, rho, alpha, beta, delta):
    """The course's algorithm, one candidate at a time."""
    W, links, rejected = [], [], 0
    for A, K in zip(coded(X), y, strict=True):
        vigilance = rho
        for j in sorted(range(len(W)), key=lambda j: -np.minimum(A, W[j]).sum() / (alpha + W[j].sum())):
            match = np.minimum(A, W[j]).sum() / A.sum()
            if match >= vigilance:
                if links[j] == K:
                    W[j] = beta * np.minimum(A, W[j]) + (1 - beta) * W[j]
                    break
                vigilance = match + delta
        else:
            if vigilance > 1:
                rejected += 1
            else:
                W.append(A)
                links.append(K)
    return np.array(W), links, rejected


@pytest.mark.parametrize(("rho", "beta", "features"), [(0.0, 1.0, 2), (0.75, 1.0, 3), (0.5, 0.4, 5)])
def test_agrees_with_artlib(rho, beta, features):
    from artlib.optimized.backends.cpp.FuzzyARTMAP import FuzzyARTMAP

    X, probes = np.random.default_rng(1).uniform(size=(2, 1500, features))
    y = (3 * X[:, 0] * X[:, 1]).astype(int)
    peer = FuzzyARTMAP(rho, 0.001, beta).fit(coded(X), y, epsilon=1e-10)
    run = by_hand(X, y, vigilance=rho, beta=beta, delta=1e-10).finish()
    np.testing.assert_allclose(run.variables["weights"], peer.module_a.W, atol=1e-12)
    np.testing.assert_array_equal(run.predict(probes), peer.predict(coded(probes)))


def test_the_module_alone_agrees_with_artlib():
    from artlib import FuzzyART

    A = coded(np.random.default_rng(2).uniform(size=(200, 2)))
    peer = FuzzyART(0.8, 0.001, 1.0).fit(A)
    module, results = art.Module.holding(A[:0], 200), np.empty((3, 200), np.int64)
    count = art.cluster(module, 0, A, np.arange(200), (0.8, 0.001, 1.0), results)
    np.testing.assert_allclose(module.weights(count), peer.W)
    np.testing.assert_array_equal(results[0], peer.labels_)


@pytest.mark.parametrize("delta", [0, 1 / 64])
def test_ties_and_rejections_follow_the_textbook(delta):
    random = np.random.default_rng(0)
    X, y = random.integers(0, 9, (300, 2)) / 8, random.integers(0, 3, 300)  # Eighths tie exactly.
    W, links, rejected = textbook(X, y, 0.5, 0.001, 1, delta)
    run = by_hand(X, y, vigilance=0.5, delta=delta).finish()
    np.testing.assert_array_equal(run.variables["weights"], W)
    assert run.variables["links"].tolist() == links
    assert run.metrics["rejected"] == rejected
    assert (rejected > 0) == (delta > 0)


@pytest.mark.parametrize("beta", [1, 0.5])
@pytest.mark.parametrize("rho", [0.3, 0.7, 0.9, 1])
def test_no_box_outgrows_the_vigilance(rho, beta):
    w = start("iris", vigilance=rho, beta=beta).finish().variables["weights"]
    assert (4 - w.sum(axis=1) <= (1 - rho) * 4 + 1e-9).all()


# The course says "about 10" categories for 100 points; artlib's mean over 500 seeds is 7.7.
@pytest.mark.parametrize(("size", "accuracy", "categories"), [(100, 0.86, 7.7), (1000, 0.93, 17), (10_000, 0.955, 42)])
def test_circle_in_the_square(size, accuracy, categories):
    test = named_data("circle-in-square:size=2000,seed=999")
    runs = [start(f"circle-in-square:size={size},seed={seed}", **BY_HAND).finish() for seed in range(30)]
    assert np.mean([run.predict(test.X) == test.y for run in runs]) == pytest.approx(accuracy, abs=0.015)
    assert np.mean([run.metrics["categories"] for run in runs]) == pytest.approx(categories, rel=0.15)


def test_fast_commit_slow_recode():
    run = by_hand([[0.2, 0.4], [0.6, 0.2]], ["a", "a"], beta=0.5)
    np.testing.assert_allclose(run.step().variables["weights"], [[0.2, 0.4, 0.8, 0.6]])
    np.testing.assert_allclose(run.step().variables["weights"], [[0.2, 0.3, 0.6, 0.6]])


def test_the_story_follows_the_contest():
    run = by_hand([[0.2, 0.2], [0.6, 0.6], [1, 1], [0.4, 0.4]], list("aabb")).finish()
    passing = [art_story.CHOOSE, art_story.TEST, story.MAP]
    failing = [art_story.CHOOSE, art_story.TEST, art_story.RESET]
    assert names(run) == [art_story.CODE, *passing, story.TRACK, *failing, art_story.COMMIT, art_story.END_EPOCH]
    for line in ("1.2 / (0.001 + 1.2) = 0.9992", "ρ ← match + δ = 0.6 + 0.001 = 0.601", "0.8 / 2 = 0.4 < ρ = 0.601"):
        assert line in run.explain()
    assert names(run.seek(2)) == [art_story.CODE, *passing, art_story.LEARN]
    assert "grows from 0 to 0.8" in run.explain()


@pytest.mark.parametrize(("data", "values"), [(None, {}), ("wine", {"vigilance": 0.8, "beta": 0.35}), ("sine", {})])
def test_every_step_is_told_briefly(data, values):
    run = start(data, epochs=1, **values)
    while not run.stop_reason:
        for moment in run.step().engine.moments():
            phase = moment.phase
            assert len(phase.sentence) <= 170 and len(phase.formulas) <= 3 and len(phase.name) <= 22
            assert all(len(formula) <= 90 for formula in phase.formulas)


def test_the_same_point_in_two_classes_is_rejected():
    run = by_hand([[0.5, 0.5]] * 2, ["a", "b"], epochs=9).finish()
    assert (run.stop_reason, run.metrics["categories"], run.metrics["rejected"]) == ("stable", 1, 1)
    assert "ρ = 1.001 > 1" in run.explain() and "1 sample rejected (2)" in run.explain()


def test_without_map_vigilance_nothing_is_corrected():
    run = start("moons", map_vigilance=0).finish()
    assert (run.metrics["categories"], run.metrics["accuracy"]) == (1, 0.5)
    assert run.engine.notices[0].fix == {"map_vigilance": 1}


@pytest.mark.parametrize("values", [{}, {"beta": 0.6}, {"voters": 3}, {"vigilance": 1}])
def test_one_pass_or_until_no_error(values):
    run = start("moons", epochs=1, **values).finish()
    assert run.position == 160
    run.change(epochs=100).finish()
    assert (run.stop_reason, run.metrics["accuracy"]) == ("converged", 1)
    assert run.change(epochs=200).finish().stop_reason == "converged"


def test_votes_are_the_shares_of_networks_trained_in_different_orders():
    run = start("circle-in-square", voters=5, **BY_HAND)
    orders, data = run.engine.algorithm.orders(run.engine.state), run.data
    assert len({tuple(order) for order in orders}) == 5
    votes = [by_hand(data.X[order], data.y[order]).finish().predict(data.X) == "B" for order in orders]
    np.testing.assert_allclose(run.finish().variables["probabilities"][:, 1], np.mean(votes, axis=0))


@pytest.mark.parametrize("data", ["moons:size=50", "sine:size=50"])
def test_voters_step_as_they_run(data):
    whole, stepped = start(data, voters=3).finish(), start(data, voters=3)
    while not stepped.stop_reason:
        stepped.step()
    np.testing.assert_equal(vars(stepped.engine.state), vars(whole.engine.state))


def test_regression_answers_with_the_centre_of_an_art_b_box():
    run = by_hand([0, 0.1, 0.9, 1], [10.5, 11.5, 29.5, 30.5], vigilance_b=0.9).finish()
    np.testing.assert_allclose(run.variables["lower_b"].ravel(), [10.5, 29.5])
    np.testing.assert_allclose(run.predict([[0.05], [0.95]]), [11, 30])
    assert story.ART_B in names(run)


def test_regression_takes_several_targets():
    x = np.linspace(0, 3, 200)
    run = start(Dataset(x, np.column_stack([np.sin(x), 5 * x])), vigilance_b=0.97).finish()
    np.testing.assert_allclose(run.predict([[1.0]]), [[np.sin(1), 5]], atol=0.45)


@pytest.mark.parametrize(("scaling", "w"), [("minmax", [0, 0, 0, 0]), ("global", [0, 0.5, 0.9, 0])])
def test_rules_are_in_the_original_units(scaling, w):
    run = start(Dataset([[10, 60], [20, 110]], ["a", "a"], features=["age", "kg"]), scaling=scaling).finish()
    np.testing.assert_allclose(run.variables["weights"], [w])
    assert story.rules(run.engine.algorithm, run.engine.state, [0]) == [("10 ≤ age ≤ 20 AND 60 ≤ kg ≤ 110", "a")]


def test_unscaled_data_must_be_in_the_unit_cube():
    with pytest.raises(Problem, match=r"needs inputs in \[0, 1\]"):
        start("iris", scaling="none")


def test_a_probe_outside_the_range_is_answered_as_on_its_edge():
    run = start(Dataset([[0, 0], [1, 1], [9, 9], [10, 10]], list("aabb"))).finish()
    assert run.predict([[-1e90, -5], [1e90, 50], [-3, 0.5]]).tolist() == list("aba")


@pytest.mark.parametrize("keep_old_rows", [True, False])
def test_a_new_class_is_learnt_without_forgetting(keep_old_rows):
    iris = named_data("iris")
    old, new = Dataset(iris.X[50:], iris.y[50:]), Dataset(iris.X[:50], iris.y[:50])
    run = start(old, test_fraction=0, vigilance=0.5).finish()
    before, position = run.variables, run.position
    run.change(iris if keep_old_rows else new)
    assert (run.position, run.stop_reason) == (position, None)
    run.step(50)  # The new rows come first.
    for corner in ("lower", "upper"):
        np.testing.assert_allclose(run.variables[corner][: len(before[corner])], before[corner])
    assert (run.predict(iris.X) == iris.y).all()
    assert run.finish().stop_reason == "converged"


def test_one_pass_takes_each_row_once_when_rows_arrive_in_mid_epoch():
    run = start("moons:size=40", epochs=1, test_fraction=0).step(15)
    run.change(run.data.with_rows([[9, 9]], ["C"])).change(run.data.with_rows([[9, 8]], ["C"]))
    assert run.engine.state.added.tolist() == [40, 41]
    assert run.finish().position == 42
    assert run.predict([9, 8.5]).tolist() == ["C"]


def test_regression_keeps_its_boxes_when_the_targets_range_grows():
    run = start("sine", test_fraction=0).finish()
    before = run.variables
    run.change(run.data.with_rows([[20]], [7.5]))
    np.testing.assert_allclose(run.variables["upper_b"], before["upper_b"], atol=1e-12)
    assert run.finish().predict([20]) == pytest.approx(7.5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[3, 4]], ["a"]),
        ([[1, 1]] * 3, ["a"] * 3),
        ([[1, 5, 1], [2, 5, 2], [3, 5, 3]], list("abc")),
        ([[1, np.nan], [1, 2], [2, 1]], list("aab")),
        (np.eye(3, 40), list("abc")),
        ([1e12, 1e12 + 1, 1e12 + 2], list("aba")),
        ([1e-12, 2e-12, 3e-12], list("aba")),
        ([1, 2, 3], [2.5] * 3),
    ],
)
def test_awkward_data_is_learnt(X, y):
    run = start(Dataset(X, y))
    assert np.isfinite(list(run.metrics.values())).all() and len(run.predict(run.data.X)) == len(run.data)
    assert run.finish().stop_reason == "converged" and run.explain()
    np.testing.assert_array_equal(run.predict(run.data.X), run.data.y)


def test_no_points():
    with pytest.raises(Problem, match="no points"):
        start(Dataset(np.empty((0, 2)), []))


def test_too_many_categories_stop_the_run(monkeypatch):
    monkeypatch.setattr(artmap, "MOST_CATEGORIES", 30)
    run = start("moons", vigilance=1).finish()
    assert (run.stop_reason, run.position) == ("full", 30)
    assert "Lower the vigilance" in run.explain()


@pytest.mark.parametrize(
    "damage",
    [{"queue": np.array([999])}, {"cursor": 999}, {"counts": np.array([[1, 0]])}, {"refused": np.array([99])}],
)
def test_a_damaged_state_is_refused(damage):
    engine = start().step(40).engine
    assert engine.algorithm.accepts(engine.state)
    assert not engine.algorithm.accepts(replace(engine.state, **damage))


@pytest.mark.parametrize("file", ["iris.data", "wine.data", "jain.txt"])
def test_defaults_suit_real_files(file):
    assert start(shared("tables", file)).finish().metrics["test_accuracy"] > 0.85


def test_lesson_on_the_circle():
    run = cisim.load("fuzzy-artmap-circle").finish()
    assert run.position == 1000
    assert 13 <= run.metrics["categories"] <= 21 and run.metrics["test_accuracy"] == pytest.approx(0.92, abs=0.025)


def test_lesson_on_vigilance():
    run = cisim.load("fuzzy-artmap-vigilance").finish()
    sides = (run.variables["upper"] - run.variables["lower"]).sum(axis=1)
    assert 0.35 < sides.max() <= 0.4
    assert run.metrics["categories"] > 2 * start(run.data, scaling="none").finish().metrics["categories"]


def test_lesson_on_match_tracking():
    run = cisim.load("fuzzy-artmap-xor")
    assert "ρ ← match + δ = 0.5 + 0.001 = 0.501" in run.step(2).explain()
    assert (run.finish().metrics["categories"], run.metrics["accuracy"]) == (4, 1)


def test_lesson_on_voting():
    run = cisim.load("fuzzy-artmap-voting").finish()
    assert (
        run.metrics["test_accuracy"]
        > cisim.load("fuzzy-artmap-voting").change(voters=1).finish().metrics["test_accuracy"]
    )


def test_lesson_on_regression():
    run = cisim.load("fuzzy-artmap-regression").finish()
    errors = run.predict(run.data.X) - run.data.y
    assert np.abs(errors).max() <= 0.05 * np.ptp(run.data.y)
    assert cisim.load("fuzzy-artmap-regression").change(vigilance_b=0.97).finish().metrics["rmse"] < run.metrics["rmse"]
