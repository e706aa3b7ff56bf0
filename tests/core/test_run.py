"""The engine, on an algorithm so simple that every state is known in advance."""

import weakref
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cisim
from cisim.core import history
from cisim.core.algorithm import Algorithm, Curve, State
from cisim.core.curves import decimate
from cisim.core.experiment import Change, Experiment, Setup
from cisim.core.explanation import Phase, num
from cisim.core.params import Params, param
from cisim.core.run import END


class CounterParams(Params):
    stride: int = param(1, "Stride", "Added at each step.", mid_run=True)
    length: int = param(60, "Length", "Steps in all.")


@dataclass(kw_only=True)
class Total(State):
    total: np.ndarray


class Counter(Algorithm):
    Parameters = CounterParams
    curves = (Curve("total", "total", "Total"),)

    def start(self):
        return Total(total=np.zeros(100))

    def step(self, state):
        state.total += self.params.stride
        state.position = state.round = state.position + 1
        state.stop = "done" if state.position >= self.params.length else ""
        return [state.total[0]]

    def carry(self, old, state):
        state.stop = "done" if state.position >= self.params.length else ""
        return state

    def explain(self, before, state):
        return [Phase("Add", None, f"{0 if before is None else before.total[0]:g} to {state.total[0]:g}")]

    def upcoming(self, state):
        return "Add"

    def metrics(self, state):
        return {"total": state.total[0]}

    def variables(self, state):
        return {}


def counter(**values):
    return Experiment.begin("counter", Counter, Setup(CounterParams(**values), None, 0))


@pytest.fixture(autouse=True)
def checkpoint_often(monkeypatch):
    offer = history.History.offer
    monkeypatch.setattr(history.History, "offer", lambda self, state, _seconds: offer(self, state, 0.003))


@given(st.lists(st.tuples(st.integers(0, 70), st.none() | st.integers(2, 9)), max_size=12))
def test_any_walk_of_seeks_and_edits_matches_a_list_of_strides(moves):
    experiment, strides = counter(), [1] * 61
    for position, stride in moves:
        experiment.run.seek(position)
        position = min(position, 60)
        run, totals = experiment.run, np.cumsum([0, *strides])
        assert (run.position, run.metrics["total"]) == (position, totals[position])
        assert run.curves["total"].tolist() == totals[1 : position + 1].tolist()
        assert run.moments()[0].phase.sentence == f"{totals[max(position - 1, 0)]} to {totals[position]}"
        if stride is not None and stride != strides[position]:
            experiment = experiment.changed(Change({"stride": stride}))
            first = 0 if position == 60 else position  # An edit that cannot move an ended run starts it again.
            strides[first:] = [stride] * (61 - first)


def test_an_edit_leaves_the_old_run_whole():
    old = counter()
    old.run.seek(END)
    old.run.seek(10)
    new = old.changed(Change({"stride": 5}))
    for experiment, total in ((new, 260), (old, 60)):
        experiment.run.seek(END)
        assert experiment.run.curves["total"][-1] == total
    assert old.changed(Change({"length": 9})).run.position == 0


def test_old_segments_do_not_keep_their_algorithms():
    experiment = counter()
    first = weakref.ref(experiment.run.algorithm)
    for stride in (2, 3, 4):
        experiment.run.seek(10 * stride)
        experiment = experiment.changed(Change({"stride": stride}))
    assert first() is None
    experiment.run.seek(25)
    assert experiment.run.metrics["total"] == 30


def test_checkpoints_stay_within_their_budget_and_spread_out():
    run = counter(length=5000).run
    run.history.budget = 20 * run.state.size()
    for position in range(0, 5001, 10):
        run.seek(position)
    kept = [state.position for state in run.history.checkpoints]
    assert 5 <= len(kept) <= 20
    assert np.diff([0, *kept, 5000]).max() < 1250


def test_a_deadline_interrupts_a_seek_that_can_be_taken_up_again():
    run = counter(length=5000).run
    assert not run.seek(END, deadline=0)
    assert 0 < run.position < 5000
    assert run.seek(END) and run.metrics["total"] == 5000


@pytest.mark.parametrize("wrong", [-1, 1.5, "3"])
def test_positions_and_seeds_are_whole_numbers(wrong):
    run = cisim.start("perceptron")
    for call in (run.step, run.seek, lambda seed: cisim.start("perceptron", seed=seed)):
        with pytest.raises(cisim.Problem, match="whole number"):
            call(wrong)


def test_test_rows_stay_test_rows_when_points_are_added():
    run = cisim.start("perceptron", "moons").step(30)
    held, data = run.engine.algorithm.held_out, run.data
    run.change(cisim.Dataset(np.vstack([data.X[5:], data.X[:20] + 0.01]), np.append(data.y[5:], data.y[:20])))
    assert run.position == 30
    assert np.array_equal(run.engine.algorithm.held_out[:195], held[5:])


@given(st.integers(401, 20_000), st.integers(0, 10**6))
def test_decimation_keeps_spikes_and_ends(n, seed):
    random = np.random.default_rng(seed)
    y = random.normal(size=n)
    points = decimate(np.arange(n, dtype=float), y)
    assert len(points) <= 404
    assert {y.max(), y.min(), y[0], y[-1]} <= set(points[:, 1])


@pytest.mark.parametrize(
    ("value", "text"), [(-0.5, "−0.5"), (-0.0, "0"), (12345.6, "12346"), (1e12, "1e12"), (1.23456e-7, "1.235e−7")]
)
def test_numbers_are_written_as_on_a_blackboard(value, text):
    assert num(value) == text
