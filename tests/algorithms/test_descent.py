import numpy as np
import pytest
from scipy.optimize import brentq

import cisim
from cisim.algorithms.regression.descent import PRESETS
from tests.pictures import every_picture


def descent(**values):
    return cisim.start("gradient-descent", **values)


def course_slope(x):
    return np.sin(x) + x * np.cos(x) - 2 * x / (x**2 + 3) ** 2


@pytest.mark.parametrize(("lesson", "start", "near"), [("local", 4, 4.9), ("global", 10, 11.1)])
def test_the_start_decides_the_minimum(lesson, start, near):
    typed = descent(function="15 + x sin x + 1/(x²+3)", domain=[0, 15], start=start)
    for run in (typed.finish(), cisim.load(f"gradient-descent-{lesson}").finish()):
        assert run.stop_reason == "converged"
        assert run.variables["x"] == pytest.approx([brentq(course_slope, near - 0.05, near + 0.05)], abs=1e-5)
        assert ("local minimum" in run.explain()) == (lesson == "local")


def test_gradients_match_calculus():
    for x, y in np.random.default_rng(0).uniform(0.1, 1.9, (5, 2)):
        assert descent(start=7 * x).variables["gradient"] == pytest.approx([course_slope(7 * x)], abs=1e-7)
        expected = [-400 * x * (y - x * x) - 2 * (1 - x), 200 * (y - x * x)]
        assert descent(function="rosenbrock", start=[x, y]).variables["gradient"] == pytest.approx(expected, rel=1e-7)


def test_a_decaying_rate_follows_its_schedule():
    run = descent(function="x^2", start=3, rate=0.2, decay=0.5).step(4)
    assert run.variables["x"] == pytest.approx([3 * np.prod([1 - 0.4 / (1 + 0.5 * t) for t in range(4)])])


def test_rates_too_small_right_too_large_and_decaying():
    def ending(**values):
        return cisim.load("gradient-descent-rate").change(**values).finish()

    assert "too large" in ending().explain() and "Clamp" in ending().explain()
    assert np.abs(ending().curves["x"]).max() == 5
    assert "ran out" in ending(rate=0.01).explain()
    assert ending(rate=0.5).position == 1
    assert ending(decay=0.1).stop_reason == ending(rate=0.9).stop_reason == "converged"


def test_the_ravine_zigzags():
    y = cisim.load("gradient-descent-ravine").step(10).curves["y"]
    assert y == pytest.approx(3 * (-0.8) ** np.arange(11))


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"function": "x + y", "rate": 1}, "edge of the domain"),
        ({"function": "saddle", "start": [-4, 0]}, "saddle"),
        ({"function": "log x", "rate": 100}, "Diverged"),
        ({"function": "3"}, "Converged"),
        ({"function": "exp(x^3)", "domain": [-9, 9], "start": 6, "rate": 1e30}, "Converged"),
        ({"rate": 100, "start": 4}, "edge of the domain"),
        ({"function": "abs(x)", "start": 3.51, "epochs": 400}, "too large"),
    ],
)
def test_odd_endings_are_explained_and_drawn(values, said):
    run = descent(**values)
    assert every_picture(run.experiment)
    assert said in run.finish().explain()
    assert every_picture(run.experiment)


@pytest.mark.parametrize(
    "values", [{"function": "x+y+z"}, {"start": 99}, {"start": [1, 2]}, {"function": "sqrt x", "start": -1}]
)
def test_bad_input_is_refused(values):
    with pytest.raises(cisim.Problem):
        descent(**values)


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_brings_its_own_start(name):
    run = descent(function="x^4", start=1, domain=[0, 2]).change(function=name, rate=0.001)
    assert run.metrics["value"] > run.step(3).metrics["value"]


@pytest.mark.parametrize("function", ["valleys", "parabola", "bowl"])
def test_a_point_thrown_uphill_to_the_edge_has_diverged(function):
    run = descent(function=function, rate=100)
    began = run.metrics["value"]
    run.finish()
    assert run.metrics["value"] > began
    assert run.stop_reason == "diverged"
    assert "the rate is too large" in run.explain()


def test_descending_to_an_edge_is_not_divergence():
    assert descent(function="x + y", rate=100).finish().stop_reason == "converged"
