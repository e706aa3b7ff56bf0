from itertools import product

import numpy as np
import pytest

import cisim
from cisim.algorithms.memories.capacity import of_hopfield
from tests.pictures import every_picture


def test_four_units_have_two_fixed_points():
    run = cisim.load("hopfield-four-units").finish()
    assert run.variables["weights"].tolist() == [[0, 1, 1, -1], [1, 0, 1, -1], [1, 1, 0, -1], [-1, -1, -1, 0]]
    assert [run.seek(k).metrics["energy"] for k in range(3)] == [2, 0, -6]
    assert "ΔE = −Δo·net = −2·3 = −6" in run.explain()
    ends = run.predict(list(product((1, -1), repeat=4)))
    assert set(map(tuple, ends.tolist())) == {(1, 1, 1, -1), (-1, -1, -1, 1)}


def test_all_at_once_cycles_where_one_by_one_settles():
    run = cisim.load("hopfield-seesaw").finish()
    assert (run.stop_reason, run.metrics["period"], run.metrics["energy"]) == ("cycle", 2, 1)
    assert "(1, 1) → (−1, −1) → (1, 1)" in run.explain()
    with pytest.raises(cisim.Problem, match="no fixed point"):
        run.predict([1, 1])
    run.change(**run.engine.notices[0].fix)
    assert (run.stop_reason, run.metrics["energy"]) == ("fixed point", -1)


def test_weights_that_are_not_symmetric_never_rest():
    run = cisim.load("hopfield-chase").finish()
    assert run.variables["visited"].tolist() == [[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]]
    assert run.metrics["period"] == 4 and "not symmetric" in run.explain()
    assert run.change(update="one-by-one").stop_reason == "sweeps ended"
    assert run.change(order="fixed").stop_reason == "cycle"


def test_a_mixture_is_a_spurious_fixed_point():
    run = cisim.load("hopfield-mixture").finish()
    assert (run.metrics["sweeps"], run.metrics["recalled"]) == (1, 0)
    assert "spurious fixed point: the mixture sgn(x₂ + x₃ + x₄)" in run.explain()
    for cue in range(1, 5):
        assert cisim.start("hopfield", cue=cue, noise=0).metrics["energy"] < run.metrics["energy"]


@pytest.mark.parametrize("cue", range(1, 5))
def test_each_picture_and_its_complement_is_recalled(cue):
    assert cisim.start("hopfield", cue=cue).finish().metrics["recalled"] == cue
    inverted = cisim.start("hopfield", cue=cue, noise=0.95, update="all-at-once").finish()
    assert inverted.metrics["recalled"] == -cue
    assert f"complement of pattern {cue}" in inverted.explain()


@pytest.mark.parametrize("seed", range(6))
def test_symmetric_weights_follow_the_textbook_loop_downhill(seed):
    random = np.random.default_rng(seed)
    W = np.triu(random.normal(size=(12, 12)), 1)
    W, o = W + W.T, random.choice([-1.0, 1.0], 12)
    assert cisim.start("hopfield", weights=W, start=o, update="all-at-once").finish().metrics["period"] in (1, 2)
    run = cisim.start("hopfield", weights=W, start=o, order="fixed")
    while not run.stop_reason:
        i, energy = run.position % 12, run.metrics["energy"]
        o[i] = np.sign(W[i] @ o)
        assert (run.step().variables["outputs"] == o).all()
        assert energy >= run.metrics["energy"] == pytest.approx(-o @ W @ o / 2)
    assert run.stop_reason == "fixed point"


def test_a_net_of_0_keeps_the_value_despite_rounding():
    W = np.zeros((4, 4))
    W[0, 1:] = 0.1, 0.2, -0.3
    assert cisim.start("hopfield", weights=W, start=[-1, 1, 1, 1]).finish().variables["outputs"][0] == -1


def test_capacity_collapses_past_its_limit():
    loads, stable, recalled = of_hopfield(100, 0.1, 0).T
    assert stable[loads <= 7].min() > 0.95 and recalled[loads <= 7].min() > 0.9
    assert stable[loads >= 30].max() < 0.15


@pytest.mark.parametrize(
    "values",
    [{"weights": []}, {"weights": [[0, 1]]}, {"patterns": [[1, 0]]}, {"start": [1]}, {"cue": 5}, {"columns": 7}],
)
def test_bad_input_is_refused_by_name(values):
    with pytest.raises(cisim.Problem, match=next(iter(values))):
        cisim.start("hopfield", **values)


@pytest.mark.parametrize("update", ["one-by-one", "all-at-once"])
@pytest.mark.parametrize(
    "values",
    [
        {"weights": [[0]]},
        {"weights": [[-1]]},
        {"patterns": [[1]]},
        {"weights": [[0, 1e12], [1e-12, 0]]},
        {"weights": np.full((5, 5), -1e-12)},
        {"example": "four-units", "start": [0, 0, 0, 0]},
        {"example": "lookalikes", "sweeps": 1},
    ],
)
def test_odd_networks_explain_and_draw(update, values):
    run = cisim.start("hopfield", update=update, **values)
    for move in (lambda: run, run.step, run.finish):
        assert move().explain() and every_picture(run.experiment)
        assert np.isfinite(list(run.metrics.values())).all()
