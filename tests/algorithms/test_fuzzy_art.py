import numpy as np
import pytest
from artlib.optimized.backends.cpp.FuzzyART import FuzzyART

import cisim
from cisim.algorithms.prototypes import art_story as story
from cisim.algorithms.prototypes import fuzzy_art
from tests.shared_data import shared


def start(data=None, **values):
    return cisim.start("fuzzy-art", data, **values)


def coded(X):
    return np.hstack([X, 1 - X])


@pytest.mark.parametrize(("rho", "beta", "choice", "n"), [(0.8, 1, 0.001, 2), (0.6, 0.5, 0.001, 5), (0.9, 1, 2, 1)])
def test_agrees_with_artlib(rho, beta, choice, n):
    X, probes = np.random.default_rng(0).uniform(size=(2, 5000, n))
    peer = FuzzyART(rho, float(choice), float(beta)).fit(coded(X))
    run = start(cisim.Dataset(X), vigilance=rho, beta=beta, choice=choice, epochs=1, order="fixed", scaling="none")
    np.testing.assert_allclose(run.finish().variables["weights"], peer.W, atol=1e-12)
    np.testing.assert_array_equal(run.variables["labels"], peer.labels_)
    np.testing.assert_array_equal(run.predict(probes), peer.predict(coded(probes)))


@pytest.mark.parametrize("file", ["wine.data", "R15.txt"])
def test_agrees_with_artlib_on_real_files(file):
    run = start(shared("tables", file), epochs=1, order="fixed").finish()
    X = run.data.X
    peer = FuzzyART(0.72, 0.001, 1.0).fit(coded((X - X.min(axis=0)) / np.ptp(X, axis=0)))
    np.testing.assert_allclose(run.variables["weights"], peer.W, atol=1e-12)


@pytest.mark.parametrize("rho", [0, 0.5, 0.9, 1])
def test_stable_boxes_hold_their_samples_and_keep_within_the_vigilance(rho):
    run = start("iris", vigilance=rho).finish()
    found, X = run.variables, run.data.X
    assert run.stop_reason == "stable"
    assert (4 - found["weights"].sum(axis=1) <= 4 * (1 - rho) + 1e-9).all()
    assert ((found["lower"][found["labels"]] - 1e-9 <= X) & (found["upper"][found["labels"]] + 1e-9 >= X)).all()
    assert found["members"].sum() == 150


def test_new_points_get_a_new_box_and_the_old_boxes_stay():
    run = start().finish()
    old = run.variables
    run.change(run.data.with_rows([[12, 9], [12.5, 9.5]], ["F", "F"]))
    assert run.variables["labels"].tolist() == [*old["labels"], -1, -1]
    np.testing.assert_allclose(run.finish().variables["upper"], [*old["upper"], [12.5, 9.5]])
    assert run.change(run.data.without(run.data.X[:, 0] > 0)).position == 0


def test_a_new_vigilance_needs_a_whole_epoch_to_be_called_stable():
    run = start().finish()
    run.seek(run.position - 1).change(vigilance=0.9).finish()
    labels, sizes = run.variables["labels"], run.variables["sizes"]
    assert (sizes[labels] <= 0.2 + 1e-9).all()


def test_the_sweep_counts_what_one_pass_gives():
    _, levels, counts = start().engine.algorithm.sweep()
    for rho, found in zip(levels[::10], counts[::10], strict=True):
        assert start(vigilance=rho, epochs=1).finish().metrics["categories"] == found


def test_limits_are_explained(monkeypatch):
    with pytest.raises(cisim.Problem, match="minmax"):
        start(scaling="none")
    assert "still growing" in start(beta=0.1, epochs=2).finish().explain()
    assert start().predict([[0, 0]]).tolist() == [-1]
    monkeypatch.setattr(fuzzy_art, "MOST_CATEGORIES", 10)
    run = start(vigilance=1).finish()
    assert (run.stop_reason, run.position) == ("full", 10) and "limit of 10" in run.explain()


def test_lesson_by_hand():
    run = cisim.load("fuzzy-art-by-hand")
    assert "1.7 / 2 = 0.85 ≥ ρ = 0.75" in run.step(2).explain()
    assert "0.8 / 2 = 0.4 < ρ = 0.75" in run.step().explain()
    assert "1.4 / 2 = 0.7 < ρ = 0.75" in run.step().explain()
    failing = [story.CHOOSE, story.TEST, story.RESET]
    assert [m.phase.name for m in run.engine.moments()] == [story.CODE, *2 * failing, story.COMMIT, story.END_EPOCH]
    assert run.finish().metrics["categories"] == 3
    assert run.seek(0).change(vigilance=0.7).finish().metrics["categories"] == 2


def test_lesson_on_vigilance():
    run = cisim.load("fuzzy-art-vigilance").finish()
    assert len(set(zip(run.variables["labels"], run.data.y, strict=True))) == run.metrics["categories"] == 5
    assert run.seek(0).change(vigilance=0).finish().metrics["categories"] == 1
    assert run.seek(0).change(vigilance=0.9).finish().metrics["categories"] > 15


def test_lesson_on_order():
    run = cisim.load("fuzzy-art-order").finish()
    assert run.metrics["categories"] == 3
    values = run.parameters | {"order": "shuffled"}
    assert {start(run.data, seed=seed, **values).finish().metrics["categories"] for seed in range(5)} == {3, 4}
