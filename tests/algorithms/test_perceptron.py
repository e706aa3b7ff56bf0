import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn.linear_model import Perceptron

import cisim
from cisim.maths.separation import separate


def test_one_update_by_hand():
    data = cisim.Dataset([[1], [-3]], ["yes", "no"])
    run = cisim.start("perceptron", data, weights=[-0.8, 0.6], order="fixed").step()
    assert run.variables["weights"] == pytest.approx([-0.7, 0.7])
    assert "(−0.8, 0.6) + 0.1·(+1)·(1, 1)" in run.explain()


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_agrees_with_scikit_learn(seed, features):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(30, features)), np.arange(30) % 2
    run = cisim.start("perceptron", cisim.Dataset(X, y), order="fixed", epochs=7, test_fraction=0).finish()
    peer = Perceptron(eta0=0.1, shuffle=False, max_iter=7, tol=None).fit(X, y)
    assert run.variables["weights"] == pytest.approx([*peer.intercept_, *peer.coef_[0]], abs=1e-12)
    assert np.array_equal(run.predict(X), peer.predict(X))


def test_and_converges_as_its_lesson_says():
    run = cisim.load("perceptron-and").finish()
    assert (run.stop_reason, run.metrics["updates"]) == ("converged", 18)
    # R² = 3, and the widest separator is (−3, 2, 2) with margin 1/√17.
    assert run.metrics["bound"] == pytest.approx(51)
    assert run.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("data", ["xor", "parity:size=8", "parity:size=32"])
def test_parity_never_converges_and_says_why(data):
    run = cisim.start("perceptron", data, test_fraction=0).finish()
    assert run.stop_reason == "epochs"
    assert run.curves["mistakes"].min() > 0
    assert "no line separates" in run.explain()


def test_the_pocket_is_the_best_epoch_and_predicts():
    run = cisim.start("perceptron", "moons", pocket=True, test_fraction=0).finish()
    assert run.metrics["accuracy"] == pytest.approx(1 - run.curves["error"].min())
    assert run.curves["error"][-1] > run.curves["error"].min()


@given(st.integers(0, 10**6))
def test_separability_agrees_with_a_linear_program_and_the_bound_holds(seed):
    random = np.random.default_rng(seed)
    X, y = random.integers(-4, 5, (6, 2)).astype(float), np.array([1.0, -1] * 3)
    signed = np.column_stack([y, X * y[:, None]])
    possible = linprog(np.zeros(3), -signed, -np.ones(6), bounds=(None, None)).success
    assert (separate(X, y).margin is not None) == possible
    if possible:
        run = cisim.start("perceptron", cisim.Dataset(X, y), epochs=100_000).finish()
        assert run.stop_reason == "converged"
        assert run.metrics["updates"] <= run.metrics["bound"]


def test_three_classes_need_a_choice():
    with pytest.raises(cisim.Problem, match="two classes") as refusal:
        cisim.start("perceptron", "iris")
    run = cisim.start("perceptron", "iris", **refusal.value.fix).finish()
    assert run.metrics["test_accuracy"] == 1
    assert set(run.predict(run.data.X)) == {"setosa", "not setosa"}


def test_weights_are_in_the_datas_units_whatever_the_scaling():
    data = cisim.start("perceptron").data
    data = cisim.Dataset(data.X * [1e12, 1e-12] + [5e12, 0], data.y)
    run = cisim.start("perceptron", data, scaling="standard", test_fraction=0).finish()
    w = run.variables["weights"]
    assert np.array_equal(w[0] + data.X @ w[1:] > 0, data.y == "B")


def test_test_rows_never_reach_the_weights_or_the_scale():
    run = cisim.start("perceptron", "moons", scaling="standard")
    X = run.data.X.copy()
    X[run.engine.algorithm.held_out] = 1e6
    other = cisim.start("perceptron", cisim.Dataset(X, run.data.y), scaling="standard")
    assert np.array_equal(run.finish().variables["weights"], other.finish().variables["weights"])
