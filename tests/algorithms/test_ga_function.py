import itertools
import math

import numpy as np
import pytest

import cisim
from cisim.algorithms.evolution import bitstring, selection
from cisim.algorithms.evolution.baselines import baselines
from cisim.algorithms.evolution.schema import Schema
from cisim.errors import Problem

pytestmark = pytest.mark.filterwarnings("error")
METHODS = ["roulette", "tournament", "rank"]
FOUR = {"bits": 5, "population": 4, "domain": (0, 31), "chromosomes": "01101 11000 01000 10011"}  # 13, 24, 8, 19


def start(seed=0, **parameters):
    return cisim.start("ga-function", seed=seed, **parameters)


def told(run):
    """Explain every step, and return all that was said."""
    texts = [run.explain()]
    while not run.stop_reason:
        texts.append(run.step().explain())
        assert np.isfinite(list(run.metrics.values())).all()
    return "\n".join(texts)


@pytest.mark.parametrize("seed", range(5))
def test_defaults_find_the_maximum_of_the_course_example(seed):
    assert start(seed).finish().metrics["best"] == pytest.approx(2.850274, abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_minimises_in_the_problems_own_units(method):
    run = start(function="(x − 1)² + (y + 2)² + 7", goal="min", selection=method).finish()
    assert run.metrics["best"] == pytest.approx(7, abs=0.02)
    assert run.variables["best_x"] == pytest.approx([1, -2], abs=0.15)
    assert (run.curves["generation_best"] <= run.curves["mean"]).all()
    assert (run.curves["mean"] <= run.curves["worst"]).all()


def test_a_preset_gives_way_to_what_is_typed():
    run = start(function="sphere", goal="max", domain="[0, 1] × [−2, 0]").finish()
    assert run.metrics["best"] == pytest.approx(5, abs=0.01)
    assert start(function="constrained", constraints="none").finish().metrics["best"] > 36
    assert start(function="x + y", domain=[[0, 1], [2, 3]]).parameters["domain"] == [0, 1, 2, 3]


def test_gray_code_follows_the_reflected_table():
    table = ["000", "001", "011", "010", "110", "111", "101", "100"]
    run = start(function="x", domain=(0, 7), bits=3, gray=True, population=8, chromosomes=" ".join(table))
    assert run.variables["x"].ravel().tolist() == list(range(8))


@pytest.mark.parametrize("gray", [False, True])
def test_coding_goes_both_ways_at_full_length(gray):
    coding = bitstring.Coding(np.array([-1.0, 0]), np.array([2.0, 1]), 52, gray)
    v = np.random.default_rng(0).integers(2**52, size=(50, 2))
    assert (coding.numbers(coding.genes(v)) == v).all()
    assert coding.decode(coding.encode(np.array([[-9.0, 9]]))).tolist() == [[-1, 1]]


@pytest.mark.parametrize(
    ("parameters", "weights"),
    [
        ({"function": "x²"}, [169, 576, 64, 361]),
        ({"function": "x − 20"}, [5, 16, 0, 11]),
        ({"function": "x", "shift": "always"}, [5, 16, 0, 11]),
        ({"function": "x", "goal": "min"}, [11, 0, 16, 5]),
        ({"function": "x²", "selection": "rank"}, [2, 4, 1, 3]),
        ({"function": "max(x, 13)", "selection": "rank"}, [1.5, 4, 1.5, 3]),
        ({"function": "x", "selection": "tournament", "tournament": 2}, [3, 7, 1, 5]),
        ({"function": "x", "constraints": "x ≤ 20", "penalty": 2}, [13, 16, 8, 19]),
        ({"function": "0"}, [1, 1, 1, 1]),
        ({"function": "-3"}, [1, 1, 1, 1]),
        ({"function": "0 sqrt(x − 10)"}, [1, 1, 0, 1]),
    ],
)
def test_chances_by_hand(parameters, weights):
    found = start(**FOUR, **parameters).variables
    assert found["p"] == pytest.approx(np.divide(weights, sum(weights)))
    assert found["q"] == pytest.approx(np.cumsum(weights) / sum(weights))


def test_the_shift_is_shown():
    assert "F₂ = f₂ + shift = 4 + 12 = 16" in start(**FOUR, function="x − 20").step().explain()


@pytest.mark.parametrize("method", METHODS)
def test_draws_follow_the_chances(method):
    score, draws = np.array([1.0, 5, 5, 0, -np.inf, 9, 2]), 40_000
    wheel, chosen, spins = selection.wheel(score, method, False, 3), np.zeros(draws, np.int64), np.zeros(draws)
    if method == "tournament":
        selection.hold_tournaments(score, 1, np.zeros((draws, 3), np.int64), chosen)
    else:
        selection.spin(wheel.q, 1, spins, chosen)
        assert (chosen == np.searchsorted(wheel.q, spins)).all()
    assert np.bincount(chosen, minlength=7) / draws == pytest.approx(wheel.p, abs=0.01)


def test_a_generation_is_selection_then_crossover_then_mutation():
    run = start(population=31, elitism=0)
    parents = run.variables["chromosomes"]
    pool = run.step().variables["chromosomes"]
    assert {bytes(row) for row in pool} < {bytes(row) for row in parents}

    crossed, state = run.step().variables["chromosomes"], run.engine.state
    willing, expected = np.flatnonzero(state.draws < 0.7), pool.copy()
    for a, b in zip(willing[::2], willing[1::2], strict=False):
        cut = state.cuts[a]
        assert 1 <= cut <= 21
        expected[a, cut:], expected[b, cut:] = pool[b, cut:], pool[a, cut:]
    assert (crossed == expected).all() and (crossed != pool).any()

    flips = (run.step().variables["chromosomes"] != crossed).sum()
    assert f"{flips} of the 682 did" in run.explain()
    assert (run.metrics["generations"], run.metrics["evaluations"]) == (1, 62)


def test_the_odd_one_sits_out():
    run = start(population=5, crossover=1).step(2)
    assert run.engine.state.mates.tolist() == [1, 0, 3, 2, -1]
    assert "Number 5 is the odd one" in run.explain()


@pytest.mark.parametrize("chance", [0, 5e-324, 0.02, 0.5, 1])
def test_every_bit_flips_with_the_same_chance(chance):
    flips = np.zeros((5000, 2, 3), np.uint8)
    for key, genes in enumerate(flips):
        bitstring.flip(genes, float(chance), key)
    assert flips.mean(axis=0) == pytest.approx(
        np.full((2, 3), chance), abs=4 * math.sqrt(chance * (1 - chance) / 5000) + 1e-9
    )


def test_only_an_elite_keeps_the_best_in_the_population():
    for elitism in (0, 1, 5):
        curves = start(elitism=elitism, mutation=0.2).finish().curves
        assert (np.diff(curves["generation_best"]) >= 0).all() == bool(elitism)
        assert (curves["best"] == np.maximum.accumulate(curves["generation_best"])).all()


def test_diversity_is_the_mean_hamming_distance():
    run = start(population=9).step(30)
    pairs = itertools.combinations(run.variables["chromosomes"], 2)
    assert run.metrics["diversity"] == pytest.approx(np.mean([a != b for a, b in pairs]))


def test_schema_order_length_and_bound():
    schema = Schema("*0*110", 6)
    assert (schema.order, schema.defining_length) == (4, 4)
    run = start(**FOUR, function="x²", pattern="1**0*", crossover=0.6, mutation=0.01)
    assert run.metrics["schema_count"] == 1  # 11000
    assert run.step(3).metrics["schema_bound"] == pytest.approx(576 / 292.5 * (1 - 0.6 * 3 / 4 - 0.01 * 2))


@pytest.mark.parametrize("method", METHODS)
def test_the_schema_bound_holds_on_average(method):
    curves = start(pattern="11*1", selection=method, elitism=0, population=200).finish().curves
    assert curves["schema_count"][1:].mean() > curves["schema_bound"][1:].mean() > 10


def band(x, y):
    return x**3 - np.cos(y) + y**2


def constrained_maximum():
    x, y = np.meshgrid(np.linspace(-3, 3, 1500), np.linspace(-3, 3, 301))
    return (x**2 - y**3 + 2 * x * np.sin(y))[np.abs(band(x, y) - 3) <= 2].max()


@pytest.mark.parametrize("gray", [False, True])
def test_repair_keeps_everyone_feasible(gray):
    run = start(function="constrained", handling="repair", gray=gray, generations=10)
    for position in (0, 3, 30):
        assert np.abs(band(*run.seek(position).variables["x"].T) - 3).max() <= 2 + 1e-12
    assert "Repair:" in run.explain()


@pytest.mark.parametrize("handling", ["penalty", "repair"])
def test_no_feasible_individual_is_said_so(handling):
    run = start(constraints="x ≥ 5", handling=handling, generations=20)
    assert "No feasible individual" in told(run)
    assert run.metrics["feasible"] == 0 and run.metrics["violation"] >= 3
    assert np.isnan(run.curves["best"]).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "function", ["0", "5", "-5", "-x² − 1", "ln x", "1/floor(x)", "exp(200x)", "1e12 + x", "1e-12 x", "1e-320 x"]
)
def test_awkward_fitness_gives_finite_figures(function, method):
    run = start(function=function, selection=method, population=7, generations=5, pattern="1")
    assert "nan" not in told(run)
    assert run.variables["p"].sum() == pytest.approx(1)
    assert run.metrics["best"] == pytest.approx(run.predict([run.variables["best_x"]])[0])


@pytest.mark.parametrize("method", METHODS)
def test_a_population_that_is_wholly_undefined_is_said_so(method):
    run = start(**FOUR, function="sqrt(x − 30)", selection=method, mutation=0, crossover=0, generations=2)
    assert "undefined or infinite for 4 of the 4" in told(run)
    assert "best" not in run.metrics


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"function": "sqrt(−1 − x²)"}, "undefined or infinite at all"),
        ({"function": "rastrign"}, "Did you mean 'rastrigin'"),
        ({"function": "x +"}, "Cannot read"),
        ({"constraints": "y < 1"}, "no name 'y'"),
        ({"domain": (2, 1)}, "must rise"),
        ({"domain": (-1e308, 1e308)}, "within"),
        ({"domain": (1, 2, 3)}, "needs 2"),
        ({"domain": "a, b"}, "domain cannot be"),
        ({"pattern": "1x"}, "0, 1 and"),
        ({"pattern": "1" * 23}, "only 22 bits"),
        ({"chromosomes": "101"}, "22 zeros and ones"),
        ({"population": 4, "elitism": 4}, "no room"),
        ({"population": 1}, "population cannot be"),
        ({"population": 5000, "bits": 52, "function": "a + b + c + d"}, "limit"),
    ],
)
def test_bad_input_names_its_cause(parameters, cause):
    with pytest.raises(Problem, match=cause):
        start(**parameters)


def test_changes_in_mid_generation_let_the_run_go_on():
    run = start(generations=10).step(16).change(generations=2, selection="tournament")
    assert (run.position, run.finish().position) == (16, 18)
    assert run.change(generations=8).finish().position == 24


def test_baselines_get_the_same_evaluations():
    run = start(function="(x − 1)²", goal="min", constraints="x ≥ 2", gray=True, generations=30)
    found = baselines(run.engine.algorithm)
    for record in (found.hill_climbing, found.annealing):
        assert len(record) == run.finish().metrics["evaluations"] == 50 * 31
        assert (np.diff(record[~np.isnan(record)]) <= 0).all()
        assert 1 <= record[-1] < 1.01


def test_lesson_waves():
    run = cisim.load("ga-function-waves")
    assert run.variables["x"][0, 0] == pytest.approx(0.637197, abs=5e-7)
    assert "0.637197" in run.explain()
    assert run.finish().metrics["best"] == pytest.approx(2.850274, abs=5e-7)
    assert run.variables["best_x"] == pytest.approx([1.85], abs=0.005)


def test_lesson_by_hand():
    run = cisim.load("ga-function-by-hand")
    assert run.variables["x"].ravel().tolist() == [13, 24, 8, 19]
    assert run.variables["p"] == pytest.approx([0.144, 0.492, 0.055, 0.309], abs=5e-4)
    assert run.finish().metrics["best"] == 961


def test_lesson_schema():
    run = cisim.load("ga-function-schema").finish()
    assert (run.metrics["schema_order"], run.metrics["schema_length"]) == (4, 4)
    seen, bound = run.curves["schema_count"], run.curves["schema_bound"]
    assert seen[-1] > 5 * seen[0] and np.mean(seen[1:] > bound[1:]) > 0.5


def test_lesson_gray():
    run = cisim.load("ga-function-gray").finish()
    assert run.metrics["best"] == 1023
    run.change(gray=True, chromosomes="010000 " * 4)
    assert (run.variables["x"] == 31).all()
    assert run.finish().metrics["best"] == 1024


def test_lesson_constraints():
    run, maximum = cisim.load("ga-function-constraints").finish(), constrained_maximum()
    assert maximum == pytest.approx(31.91, abs=0.02)
    assert run.metrics["feasible"] < 0.5 and "fittest individual is infeasible" in run.explain()
    for cure in ({"penalty": 10}, {"handling": "repair"}):
        assert run.change(**cure).finish().metrics["best"] == pytest.approx(maximum, rel=0.01)
        assert 1 <= band(*run.variables["best_x"]) <= 5
