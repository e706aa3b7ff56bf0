import re
from itertools import product
from math import exp
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import skfuzzy
from scipy.integrate import quad

import cisim
from cisim.algorithms.fuzzy.defuzzify import DEFUZZIFIERS
from cisim.algorithms.fuzzy.examples import SYSTEMS, TIPPING
from cisim.algorithms.fuzzy.operators import And, Or
from cisim.data.catalogue import named_data
from cisim.errors import Problem
from tests.benchmarks.cases.inference import prepare

approx = pytest.approx
MEALS = [[2, 1], [4, 5], [7, 8]]


def start(system="heater", **values):
    return cisim.start("fuzzy-inference", system=system, **values)


def one_rule(when=(0, 5, 10), then=(0, 2, 4), scale=1.0, **changes):
    def variable(name, corners):
        term = {"name": "t", "shape": "triangle", "parameters": [scale * corner for corner in corners]}
        return {"name": name, "low": 0, "high": 10 * scale, "terms": [term]}

    rule = {"when": [{"variable": "x", "term": "t"}], "then": [{"variable": "y", "term": "t"}]}
    return {"inputs": [variable("x", when)], "outputs": [variable("y", then)], "rules": [rule]} | changes


def tipping_strengths(service, food):
    poor, good, excellent = (exp(-((service - c) ** 2) / 4.5) for c in (0, 5, 10))
    return [max(poor, np.interp(food, [1, 3], [1, 0])), good, max(excellent, np.interp(food, [7, 9], [0, 1]))]


def test_the_heater_lesson():
    run = cisim.load("fuzzy-inference-heater").finish()
    assert run.variables["strengths"] == approx([0.25, 0.75, 0, 0.2])
    assert (run.stop_reason, run.position, round(run.metrics["output"], 4)) == ("done", 8, 0.7105)
    run.change(inputs=[20, -1.6, 11])
    assert run.variables["strengths"] == approx([0.2, 0.8, 0, 0.2])
    assert round(run.metrics["output"], 4) == 0.7586


def test_the_tipping_lesson():
    run = cisim.load("fuzzy-inference-tipping").finish()
    assert round(run.metrics["output"], 3) == 20.344
    assert run.predict(MEALS).round(3).tolist() == [7.015, 14.453, 20.344]
    assert run.change(resolution=101).predict(MEALS).round(4).tolist() == [7.0169, 14.4585, 20.3414]


def test_the_hole_lesson():
    run = cisim.load("fuzzy-inference-hole").finish()
    assert run.stop_reason == "undefined"
    assert run.metrics == {"rules_fired": 0, "strongest": 0, "undefined": 1}
    assert np.isnan(run.variables["output"]).all() and np.isnan(run.predict([[28, 0, 11]])).all()
    assert "No rule fires, so gas flow is undefined" in run.explain()
    assert run.change(inputs=[26, 0, 11]).stop_reason == "done"


def test_the_maxima_lesson():
    run = cisim.load("fuzzy-inference-maxima")
    assert run.predict([[25], [27]]) == approx([0, 1], abs=0.003)
    # At 25 the clipped triangles have areas 55/64 at 0 and 39/64 at 1, and share 15/64 at 0.5: 31.5 / 79.
    assert run.change(defuzzifier="centroid").predict([[25], [27]]).round(3).tolist() == [0.399, 0.601]


@pytest.mark.parametrize(
    ("implication", "aggregation"), list(product(["min", "product"], ["max", "sum", "probabilistic"]))
)
def test_the_centroid_is_the_integral(implication, aggregation):
    def mu(y):
        sets = [(w, max(0, 1 - abs(y - peak))) for w, peak in ((0.25, 0), (0.75, 1), (0.2, 1))]
        implied = np.array([min(w, b) if implication == "min" else w * b for w, b in sets])
        return {"max": implied.max(), "sum": implied.sum(), "probabilistic": 1 - (1 - implied).prod()}[aggregation]

    corners = [-0.75, 0, 0.2, 0.25, 0.75, 1, 1.25, 1.8]
    expected = quad(lambda y: y * mu(y), -1, 2, points=corners)[0] / quad(mu, -1, 2, points=corners)[0]
    assert start(implication=implication, aggregation=aggregation).finish().metrics["output"] == approx(expected, 1e-4)


@pytest.mark.parametrize(
    ("ours", "theirs"), list(zip(DEFUZZIFIERS, ["centroid", "bisector", "mom", "som", "lom"], strict=False))
)
def test_defuzzifiers_agree_with_scikit_fuzzy(ours, theirs):
    y, meals = np.linspace(0, 30, 1001), np.random.default_rng(0).uniform(0, 10, (12, 2))
    sets = [skfuzzy.trimf(y, [peak - 5, peak, peak + 5]) for peak in (5, 15, 25)]
    expected = [skfuzzy.defuzz(y, np.minimum(np.c_[tipping_strengths(*m)], sets).max(axis=0), theirs) for m in meals]
    assert start("tipping", defuzzifier=ours).predict(meals) == approx(expected, abs=0.03)


@pytest.mark.filterwarnings("ignore::DeprecationWarning:skfuzzy")
def test_a_nine_rule_surface_agrees_with_scikit_fuzzys_controller():
    ours, theirs = prepare(8, 1001)
    assert ours() == approx(theirs(), abs=1e-4)


@pytest.mark.parametrize(
    ("values", "join", "expected"),
    [
        ({"and_method": "min"}, "and", 0.2),
        ({"and_method": "product"}, "and", 0.144),
        ({"and_method": "mean"}, "and", 0.6333),
        ({"and_method": "gamma", "gamma": 0.3}, "and", 0.2563),
        ({"or_method": "max"}, "or", 0.9),
        ({"or_method": "probabilistic"}, "or", 0.984),
        ({"or_method": "bounded"}, "or", 1),
    ],
)
def test_connectives(values, join, expected):
    system = one_rule(when=(0, 10, 10))
    system["inputs"] = [system["inputs"][0] | {"name": name} for name in "abc"]
    system["rules"][0] |= {"when": [{"variable": name, "term": "t"} for name in "abc"], "join": join}
    run = start(system, inputs=[2, 8, 9], **values).step(2)
    assert round(run.variables["strengths"][0], 4) == expected
    assert run.explain().endswith(f"= {expected}")


def test_not_hedges_weights_and_two_outputs():
    run = start("greenhouse", inputs=[27, 44], defuzzifier="weighted-sum").finish()
    hot, mild, cool, dry, wet = 1 / (1 + exp(0.6)), 0.5, 1 / (1 + exp(6.6)), 0.4, 0.1
    w = [min(hot, 1 - wet), 0.8 * mild, cool, dry**2, 0.5 * max(hot, wet)]
    assert run.variables["strengths"] == approx(w)
    vent, water = np.dot(w, [250 / 3, 50, 50 / 3, 0, 250 / 3]), np.dot(w, [25 / 3, 5, 5 / 3, 25 / 3, 5 / 3])
    assert [run.metrics["output"], run.metrics["output_2"]] == approx([vent, water], 1e-3)
    assert run.predict([[27, 44]] * 3).shape == (3, 2)
    assert run.change(inputs=[40, 72]).variables["strengths"][0] == approx(0.2)


def test_not_in_a_conclusion_takes_the_complement():
    system = one_rule(then=(0, 0, 10))
    system["rules"][0]["then"][0]["negated"] = True
    assert start(system).finish().metrics["output"] == approx(20 / 3, abs=0.005)


def test_sugeno_of_order_0():
    w = tipping_strengths(7, 8)
    expected = {"centroid": np.average([5, 15, 25], weights=w), "weighted-sum": np.dot(w, [5, 15, 25])}
    expected |= {"weighted-average": expected["centroid"], "bisector": 25, "largest-of-maxima": 25}
    for method, value in expected.items():
        assert start("sugeno-0", defuzzifier=method).finish().metrics["output"] == approx(value)


def test_sugeno_of_order_1():
    run = start("sugeno-1", inputs=[1.5, -0.6], and_method="product").finish()
    assert run.variables["implied"][0] == approx([-1.1, 3.6, 1.5, 2.9])
    assert run.metrics["output"] == approx(0.15 * -1.1 + 0.1 * 3.6 + 0.45 * 1.5 + 0.3 * 2.9)


def test_class_rules_vote_with_their_grade():
    run = start("iris-classes", inputs=[4.9, 1.7]).finish()
    assert run.variables["aggregate"] == approx([0, 0.5 * 0.9, 0.5 * 0.95])
    assert run.change(aggregation="sum").variables["aggregate"][2] == approx(0.4 * 0.6 + 0.5 * 0.95)
    answers = run.predict([[1.4, 0.2], [4, 1.2], [6, 2.2], [6, 0.2]])
    assert answers[:3].tolist() == ["setosa", "versicolor", "virginica"] and np.isnan(answers[3])
    iris = named_data("iris")
    assert np.mean(run.predict(iris.X[:, 2:]) == np.array(iris.classes)[iris.codes]) > 0.95


def test_a_tie_goes_to_the_first_class_and_says_so():
    told = start("iris-classes", inputs=[5.1, 1.55]).finish().explain()  # 0.4·0.9 = 0.6·0.6
    assert "species = versicolor. It is a tie" in told


@pytest.mark.parametrize("system", SYSTEMS)
def test_stepping_and_predicting_agree_and_every_phase_fits(system):
    ands, ors = get_args(And), get_args(Or)
    for k, method in enumerate(DEFUZZIFIERS):
        run = start(system, defuzzifier=method, and_method=ands[k % 4], or_method=ors[k % 3])
        while not run.stop_reason:
            promised = run.engine.algorithm.upcoming(run.engine.state)
            phases = [moment.phase for moment in run.step().engine.moments()]
            assert phases[0].name == promised
            for phase in phases:
                assert len(phase.name) <= 22 and len(phase.sentence) <= 170 and len(phase.formulas) <= 3
                assert all(len(line) <= 80 for line in phase.formulas)
        inferred = run.engine.algorithm.infer(np.tile(run.variables["inputs"], (4100 if k == 0 else 2, 1)))
        assert np.allclose(inferred, run.variables["output"], rtol=1e-12)


@pytest.mark.parametrize("position", range(9))
def test_an_edit_keeps_the_position_and_recomputes(position):
    values = {"inputs": [17, -0.5, 3], "and_method": "product", "resolution": 51}
    edited, fresh = start().step(position).change(**values), start(**values).step(position)
    assert (edited.position, edited.stop_reason, edited.metrics) == (position, fresh.stop_reason, fresh.metrics)
    assert all(np.array_equal(value, fresh.variables[name]) for name, value in edited.variables.items())


def test_another_system_opens_on_its_own_example_unless_it_has_the_same_inputs():
    run = start(inputs=[18, 0, 5]).change(system="tipping")
    assert run.variables["inputs"].tolist() == [7, 8]
    assert run.change(inputs=[1, 2]).change(system="sugeno-0").variables["inputs"].tolist() == [1, 2]


def test_a_system_given_as_a_value_is_saved_with_the_run(tmp_path):
    start(TIPPING).step(3).change(inputs=[2, 1]).save(tmp_path / "own.cisim")
    assert round(cisim.load(tmp_path / "own.cisim").finish().metrics["output"], 3) == 7.015


def test_an_input_out_of_range_is_taken_at_the_end_of_the_range():
    run = start("tipping", inputs=[7, 15]).finish()
    assert "food = 15 is outside its range, 0 to 10, and is taken as 10" in run.explain()
    assert run.predict([[7, 10], [7, 1e99]]) == approx([run.metrics["output"]] * 2)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_vertical_sided_triangles_at_any_scale(scale):
    run = start(one_rule((0, 0, 10), (3, 3, 9), scale), inputs=0).finish()
    assert run.metrics["output"] / scale == approx(5, abs=0.01)


def test_a_set_between_two_points_blames_the_resolution():
    for method in ("centroid", "weighted-average"):
        run = start(one_rule(then=(1, 2, 3)), resolution=3, defuzzifier=method).finish()
        assert run.stop_reason == "undefined" and "Raise the resolution" in run.explain()


def test_the_alpha_cut_leaves_weak_rules_out():
    run = start(alpha=0.5).finish()
    assert run.variables["strengths"].tolist() == [0, 0.75, 0, 0] and run.metrics["output"] == approx(1, abs=1e-4)
    assert "as strongly as the α-cut" in run.change(alpha=0.9).explain()


@pytest.mark.parametrize("method", DEFUZZIFIERS)
def test_an_output_that_no_rule_names_is_undefined_alone(method):
    system = one_rule()
    system["outputs"].append(system["outputs"][0] | {"name": "forgotten"})
    run = start(system, defuzzifier=method).finish()
    assert run.variables["output"] == approx([2, np.nan], nan_ok=True)
    assert run.metrics["undefined"] == 1 and "forgotten is undefined" in run.explain()


@pytest.mark.parametrize(
    ("values", "told"),
    [
        ({"system": "heatr"}, "Did you mean 'heater'"),
        ({"system": 3}, "system cannot be 3"),
        ({"inputs": [1, 2]}, "needs 3 numbers (inside, change, outside)"),
        ({"inputs": [1, 2, float("nan")]}, "finite"),
        ({"resolution": 1}, "resolution"),
        ({"system": one_rule(when=(5, 2, 9))}, "a ≤ b ≤ c"),
        ({"system": one_rule(scale=0)}, "range of 'x' is empty"),
        ({"system": one_rule(rules=[])}, "rules"),
        ({"system": one_rule(kind="sugeno")}, "constant, linear"),
        ({"system": one_rule(inputs=TIPPING.model_dump()["inputs"])}, "no input 'x'"),
        ({"system": one_rule(rules=one_rule()["rules"] * 100), "resolution": 100_000}, "at most 50,000"),
    ],
)
def test_bad_input_names_its_cause(values, told):
    with pytest.raises(Problem, match=re.escape(told)):
        start(**values)


def test_predict_checks_its_rows():
    assert start().predict(np.empty((0, 3))).shape == (0,)
    for rows in ([[1, 2]], [[1, 2, np.nan]]):
        with pytest.raises(Problem):
            start().predict(rows)


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[2] / "resources/docs/algorithms/fuzzy-inference.md").read_text(encoding="utf-8")
    names = {"cisim": cisim}
    exec(page.split("```python")[1].split("```")[0], names)
    assert start(names["system"]).predict([[8], [1]]) == approx([2, np.nan], nan_ok=True)
