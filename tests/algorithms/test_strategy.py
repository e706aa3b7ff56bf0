import numpy as np
import pytest
from scipy import stats

import cisim
from cisim.algorithms.evolution.strategy import normals
from tests.pictures import every_picture

STRATEGIES = ["mu,lambda", "mu+lambda", "1+1", "ep"]


def start(**values):
    return cisim.start("evolution-strategy", **values)


def test_the_noise_is_standard_normal():
    z = normals(1, 5000, 3)
    assert stats.kstest(z.ravel(), "norm").pvalue > 0.01
    assert np.corrcoef(z.T) == pytest.approx(np.eye(3), abs=0.05)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_strategy_finds_a_zero_of_himmelblau(strategy):
    run = start(strategy=strategy, generations=400 if strategy == "1+1" else 100).finish()
    zeros = np.array([(3, 2), (-2.805118, 3.131312), (-3.779310, -3.283186), (3.584428, -1.848126)])
    assert np.abs(zeros - run.variables["best_x"]).max(axis=1).min() < 1e-3


@pytest.mark.parametrize("strategy", STRATEGIES[:2])
def test_a_generation_follows_the_textbook(strategy):
    run = start(function="sphere", strategy=strategy, origin=[1, 1], sigma=0.01).step(6)
    parents = run.engine.state.population.copy()
    state = run.step(3).engine.state
    blend = (parents[state.chosen] + parents[state.chosen[state.mates]]) / 2
    sigma = blend[:, 2:] * np.exp(0.5 * state.step_noise[:, :1] + 2**-0.75 * state.step_noise[:, 1:])
    children = np.hstack([blend[:, :2] + sigma * state.noise, sigma])
    rivals = children if strategy == "mu,lambda" else np.vstack([parents, children])
    assert state.population == pytest.approx(np.array(sorted(rivals, key=lambda g: g[0] ** 2 + g[1] ** 2)[:6]))
    assert run.metrics["evaluations"] == 6 + 3 * 40


def test_discrete_recombination_deals_out_the_parents_variables():
    run = start(recombination="discrete").step()
    pool = run.engine.state.offspring.copy()
    state = run.step().engine.state
    assert (
        np.sort([pool, pool[state.mates]], 0) == np.sort([state.recombined, state.recombined[state.mates]], 0)
    ).all()
    kept = state.recombined == pool
    assert (kept[:, 0] != kept[:, 1]).any()


def test_the_one_fifth_rule_counts_improvements():
    curves = start(function="sphere", strategy="1+1", sigma=0.005, generations=201).finish().curves
    successes = (np.diff(curves["generation_best"])[:200] < 0).reshape(40, 5).sum(axis=1)
    expected = [1 / 0.82 if won > 1 else 0.82 if won < 1 else 1 for won in successes]
    assert len(set(expected)) == 3
    assert curves["sigma"][6::5] / curves["sigma"][5::5] == pytest.approx(expected)


def test_evolutionary_programming_only_mutates_and_keeps_those_with_most_wins():
    run = start(strategy="ep")
    parents = run.variables["x"]
    assert (run.step(2).engine.state.offspring[:, :2] == parents).all()
    state = run.step().engine.state
    assert state.wins[state.survivors].tolist() == sorted(state.wins, reverse=True)[:6]
    assert state.wins.max() == 10


def test_an_optimum_on_the_edge_or_a_constraint_is_reached_from_inside():
    run = start(function="x + y", domain=[0, 1], sigma=1).finish()
    assert 1.999 < run.metrics["best"] <= 2
    run = start(function="x + y", constraints="x^2 + y^2 <= 2").finish()
    assert 1.99 < run.metrics["best"] <= 2 and run.metrics["violation"] == 0


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(
    "values",
    [
        {"function": "waves", "selection": "roulette", "population": 9, "offspring": 9},
        {"function": "3", "selection": "rank", "population": 1, "offspring": 1},
        {"function": "log(x) + sqrt(y)", "origin": [-4, -4], "selection": "tournament", "elitism": 2},
        {"function": "a + b + c", "constraints": "a > 9", "recombination": "none", "adaptation": "none"},
        {"function": "exp(x^9)", "domain": [-1e100, 1e100], "sigma": 1e-12, "origin": [0], "crossover": 0},
    ],
)
def test_hard_functions_are_explained_and_drawn(strategy, values):
    run = start(strategy=strategy, generations=6, **values)
    for position in (0, 1, 2, 18):
        assert "nan" not in run.seek(position).explain().split()
        assert np.isfinite(list(run.metrics.values())).all()
        assert every_picture(run.experiment)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"offspring": 3}, "only 3"),
        ({"origin": [9, 0]}, "inside the domain"),
        ({"function": "log(-1-x^2)"}, "undefined"),
    ],
)
def test_bad_input_is_named(values, message):
    with pytest.raises(cisim.Problem, match=message):
        start(**values)


def test_lesson_one_fifth():
    run = cisim.load("evolution-strategy-one-fifth").finish()
    sigma = run.curves["sigma"]
    assert sigma.max() > 20 * sigma[0] > 20 * sigma[-1] and run.metrics["best"] < 1e-6
    assert run.seek(0).change(adaptation="none").finish().metrics["best"] > 1


def test_lesson_valley():
    run = cisim.load("evolution-strategy-valley").finish()
    along, across = run.variables["sigma"].mean(axis=0)
    assert along > 3 * across and run.metrics["best"] < 1e-12
    assert run.seek(0).change(adaptation="shared").finish().metrics["best"] > 1e-8


def test_lesson_comma_or_plus():
    run = cisim.load("evolution-strategy-comma-plus").finish()
    assert (np.diff(run.curves["generation_best"]) > 0).any() and run.metrics["best"] < 1e-6
    run.change(strategy="mu+lambda").finish()
    assert (np.diff(run.curves["generation_best"]) <= 0).all() and run.metrics["best"] > 0.01
    assert run.metrics["sigma"] > 0.1
