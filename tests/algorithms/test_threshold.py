from itertools import product

import pytest

import cisim
from tests.pictures import every_picture

ID = "mcculloch-pitts"
LOGIC = {
    "not": (1, lambda x: not x[0]),
    "and": (2, all),
    "or": (2, any),
    "nand": (2, lambda x: not all(x)),
    "nor": (2, lambda x: not any(x)),
    "majority": (3, lambda x: sum(x) >= 2),
    "xor": (2, lambda x: x[0] != x[1]),
    "parity": (3, lambda x: sum(x) % 2),
}


@pytest.mark.parametrize("circuit", LOGIC)
def test_each_circuit_computes_its_function(circuit):
    inputs, function = LOGIC[circuit]
    rows = list(product((0, 1), repeat=inputs))
    runs = [cisim.start(ID, circuit=circuit, inputs=row).finish() for row in rows]
    assert {run.stop_reason for run in runs} == {"settled"}
    assert [run.metrics["output"] for run in runs] == runs[0].predict(rows).tolist() == [function(x) for x in rows]
    assert every_picture(runs[-1].experiment)


def test_a_lower_threshold_turns_and_into_or():
    run = cisim.load(f"{ID}-gates")
    assert run.variables["truth_table"][:, -1].tolist() == [0, 0, 0, 1]
    assert run.change(thresholds=[1]).variables["truth_table"][:, -1].tolist() == [0, 1, 1, 1]
    assert run.change(circuit="not").predict([[0], [1]]).tolist() == [1, 0]


def test_a_signal_passes_one_layer_per_tick():
    run = cisim.load(f"{ID}-xor")
    assert run.step().variables["outputs"].tolist() == [0, 1, 0]
    assert "net = wᵀx = 1·0 + (−1)·1 = −1" in run.explain()
    assert run.step().variables["outputs"].tolist() == [0, 1, 1]


def test_feedback_may_never_settle():
    run = cisim.load(f"{ID}-oscillator").finish()
    assert run.stop_reason == "oscillates" and "every 2 ticks" in run.explain()
    assert every_picture(run.experiment)
    with pytest.raises(cisim.Problem, match="never settles"):
        run.predict([[1]])
    assert run.change(inputs=[0]).stop_reason == "settled"


def test_a_circuit_of_ones_own():
    run = cisim.start(ID, weights=[[1, -1, 0]], thresholds=[1])
    assert run.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == [0, 0, 1, 0]
    assert every_picture(cisim.start(ID, weights=[[0, 0]]).finish().experiment)
    with pytest.raises(cisim.Problem, match="0 or 1"):
        run.predict([[0.5, 1]])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("weights", rows) for rows in ([], [[]], [[1]], [[2, 0]], [[1, 0, 0], [1, 0]], [[0] * 10] * 9)),
        *(("inputs", row) for row in ([], [1], [2, 0])),
        *(("thresholds", row) for row in ([1], [1, 1, 1e30])),
    ],
)
def test_values_that_do_not_fit_are_named(name, value):
    with pytest.raises(cisim.Problem, match=name):
        cisim.start(ID, **{name: value})
