import csv
import json
from itertools import product
from typing import get_args

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

import cisim
from cisim.algorithms.evolution import knapsack_items, ordinal
from cisim.algorithms.evolution.knapsack import Handling
from cisim.algorithms.evolution.knapsack_variants import compare
from cisim.algorithms.problem_files import solver_of
from cisim.cli import main
from tests.pictures import every_picture
from tests.shared_data import shared

ITEMS = cisim.Dataset([[2, 8], [3, 3], [5, 10], [4, 6]])


def model_for(handling, capacity=11):
    return cisim.start("ga-knapsack", ITEMS, handling=handling, capacity=capacity).engine.algorithm


def test_the_ordinal_code_of_the_course():
    genes = np.array([[3, 3, 4, 1, 1, 1]], np.int32)
    assert (ordinal.decode(genes) + 1).tolist() == [[3, 4, 6, 1, 2, 5]]
    assert ordinal.encode(ordinal.decode(genes)).tolist() == genes.tolist()
    many = genes.repeat(300, axis=0)
    ordinal.mutate(many, 1.0, 0)
    assert many.min(axis=0).tolist() == [1] * 6 and many.max(axis=0).tolist() == [6, 5, 4, 3, 2, 1]


@pytest.mark.parametrize(
    ("handling", "penalty"),
    [
        ("log-penalty", np.log2(13)),
        ("linear-penalty", 12),
        ("quadratic-penalty", 144),
        ("exponential-penalty", np.exp(12) - 1),
        ("constant-penalty", 27),
        ("elimination", np.inf),
    ],
)
def test_penalties_for_an_excess_of_3_when_rho_is_4(handling, penalty):
    judged = model_for(handling).judge(np.array([[1, 1, 1, 1], [1, 0, 1, 1]], np.uint8), 0)
    assert judged.score == pytest.approx([27 - penalty, 24])


@pytest.mark.parametrize(("handling", "left"), [("greedy-repair", [1, 0, 1, 1]), ("lightest-repair", [0, 0, 1, 1])])
def test_repair_takes_items_out_in_its_order(handling, left):
    assert model_for(handling).judge(np.ones((1, 4), np.uint8), 0).genes.tolist() == [left]


def test_the_exact_optimum_agrees_with_trying_everything():
    random, sacks = np.random.default_rng(0), np.array(list(product((0, 1), repeat=10)))
    for trial in range(60):
        weights, values = random.integers(0, 20, (2, 10)) * 1.0 if trial % 2 else random.random((2, 10))
        capacity = random.random() * weights.sum()
        best = (sacks @ values)[sacks @ weights <= capacity].max()
        assert knapsack_items.optimum(weights, values, capacity) == pytest.approx(best)


def test_the_shared_instances_are_solved_within_one_percent():
    with shared("knapsack", "optima.csv").open() as file:
        for row, seed in product(csv.DictReader(file), range(2)):
            path = shared("knapsack", row["name"])
            metrics = cisim.start("ga-knapsack", path, seed, handling="greedy-repair").finish().metrics
            assert solver_of(path) == "ga-knapsack"
            assert metrics["optimum"] == pytest.approx(float(row["optimum"]))
            assert 0.99 <= metrics["best"] / float(row["optimum"]) <= 1 + 1e-9


@pytest.mark.parametrize("share", [0.02, 0.5, 0.8])
def test_200_items_are_solved_within_one_percent(share):
    weights, values = np.random.default_rng(1).integers(1, 1001, (2, 200))
    capacity = int(share * weights.sum())
    fit = LinearConstraint(weights, ub=capacity)
    exact = -milp(-values, integrality=1, bounds=Bounds(0, 1), constraints=fit, options={"mip_rel_gap": 0}).fun
    run = cisim.start("ga-knapsack", cisim.Dataset(np.column_stack([weights, values])), capacity=capacity).finish()
    assert run.metrics["optimum"] == pytest.approx(exact)
    assert run.variables["sack"] @ weights <= capacity
    assert run.variables["sack"] @ values == run.metrics["best"] >= 0.99 * exact


@pytest.mark.parametrize("handling", get_args(Handling))
def test_hard_sacks_are_told_and_drawn_under_every_handling(handling):
    small = {"handling": handling, "generations": 2, "population": 7, "selection": "roulette"}
    empty = cisim.start("ga-knapsack", capacity=0, **small).finish()
    assert empty.metrics["best"] == 0 and "holds nothing" in empty.explain()
    assert every_picture(empty.experiment)
    for rows in ([[1, 5]], [[0, 0], [0, 3]], [[1e100, 1e100], [1e-300, 1e100], [1e99, 1]]):
        run = cisim.start("ga-knapsack", cisim.Dataset(rows), **small).finish()
        assert np.isfinite(list(run.metrics.values())).all() and run.explain()
        assert every_picture(run.experiment)


def test_fractions_that_add_up_to_the_capacity_fit():
    assert cisim.start("ga-knapsack", cisim.Dataset([[0.1, 1], [0.2, 1]]), capacity=0.3).metrics["best"] == 2


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("3 10\n5 4\n6 2\n", "ends at line 3, after 2 of the 3 items"),
        ("2 10\n5 4\n6\n", "Line 3 must hold two numbers"),
        ("2 10\n5 -4\n6 2\n", "Line 2: a value or a weight cannot be negative"),
        ("2 10\n5 4\n6 2\n7 7\n", "Line 4 follows the 2 items"),
        ("weight,value\n1,2\n-3,4\n", "Item 2 has the weight −3"),
        ("weight,value\n1,2\nten,4\n", "line 3: 'ten' under 'weight' is not a number"),
        ("weight,value\n" + "1,2\n" * 30 + "ten,4\n", "line 32: 'ten' under 'weight' is not a number"),
        ("weight,value\n1,2\n,4\n5,6\n", "line 3: 'weight' is missing"),
        ("a,b\n1,2\n3,4\n", "needs a column named weight"),
    ],
)
def test_bad_items_are_refused_by_line(tmp_path, text, told):
    (tmp_path / "items").write_text(text)
    with pytest.raises(cisim.Problem, match=told):
        cisim.start("ga-knapsack", tmp_path / "items")


def test_the_command_line_reads_a_table_and_lets_the_capacity_be_overridden(tmp_path, capsys):
    path = tmp_path / "items.csv"
    path.write_text("Item;Value;Weight (kg);Capacity\ntea;4;1,5;4\npot;7;2,5;\ncup;5;2;\n")
    assert solver_of(path) is None
    for extra, best in (([], 11), (["--set", "capacity=4.5"], 12)):
        assert main(["run", "ga-knapsack", "--data", str(path), "--steps", "3", "--json", *extra]) == 0
        assert json.loads(capsys.readouterr().out)["metrics"]["best"] == best
    assert cisim.start("ga-knapsack", path).solution["Best sack"][1] == [(1, "tea", 1.5, 4), (2, "pot", 2.5, 7)]


def test_a_smaller_capacity_in_mid_run_does_not_keep_a_record_that_no_longer_fits():
    run = cisim.start("ga-knapsack", handling="linear-penalty").step(60).change(capacity=100)
    assert run.position == 60
    assert run.metrics["weight"] <= 100 and run.metrics["best"] <= run.metrics["optimum"]


def test_the_lessons_show_what_they_claim():
    mild = cisim.load("ga-knapsack-penalty").finish()
    assert mild.metrics["feasible"] == 0
    assert mild.change(handling="linear-penalty").finish().metrics["feasible"] > 0.2
    run = cisim.load("ga-knapsack-variants").finish()
    records = compare(run.engine.algorithm, lambda _share: None)
    assert records["elimination"].best[-1] == records["constant-penalty"].best[-1] == 0
    assert records["decoder"].feasible.min() == records["random-repair"].feasible.min() == 1
    assert records["greedy-repair"].best[-1] == run.metrics["best"] == run.metrics["optimum"]
    trap = cisim.load("ga-knapsack-decoder")
    assert trap.metrics["best"] == 190
    assert trap.finish().metrics["best"] == trap.metrics["optimum"] == 220
    by_ratio = ordinal.encode(np.argsort(trap.data.X[:, 0] / trap.data.X[:, 1])[None].astype(np.int32))
    assert trap.engine.algorithm.evaluate(by_ratio)[0][0] == 190
