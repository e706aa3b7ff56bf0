import numpy as np
import pytest

import cisim
from cisim.algorithms.evolution import programs_trees as trees
from cisim.algorithms.evolution.programs_text import written
from cisim.ui.plots.tree import Tree
from tests.pictures import every_picture
from tests.shared_data import shared

QUARTIC = "x⁴ + x³ + x² + x"
EVERY_FUNCTION = "+ - * / sin cos exp log sqrt"


def start(data=None, **values):
    return cisim.start("genetic-programming", data, **values)


def tree_of(model, prefix):
    return np.array([model.names.index(word) for word in prefix.split()], np.uint8)


def nested(row):
    """The tree as nested tuples, read independently of the kernels."""
    symbols = iter(row.tolist())

    def read():
        symbol = next(symbols)
        return (symbol, *(read() for _ in range(2 if symbol <= 4 else 1 if symbol <= 9 else 0)))

    return read()


def subtrees(tree):
    return [tree, *(part for child in tree[1:] for part in subtrees(child))]


def height(tree):
    return max((1 + height(child) for child in tree[1:]), default=0)


def replaced(tree, node, new):
    if node == 0:
        return new
    children, first = [], 1
    for child in tree[1:]:
        children.append(replaced(child, node - first, new))
        first += len(subtrees(child))
    return (tree[0], *children)


def test_it_finds_the_quartic_on_most_seeds():
    x = np.array([-3, -1.5, 2, 5])
    runs = [start(seed=seed).finish() for seed in range(10)]
    found = [run for run in runs if np.allclose(run.predict(x[:, None]), x**4 + x**3 + x**2 + x)]
    assert len(found) >= 8 and all(run.stop_reason == "exact" for run in found)
    assert sum(run.variables["formula"][0] == QUARTIC for run in found) >= 7


def test_errors_agree_with_the_written_formulas_run_by_python():
    run = start("sine", functions=EVERY_FUNCTION, protected=False, constants=[2, -0.5], test_fraction=0)
    model, state = run.engine.algorithm, run.engine.state
    names = {"x": run.data.X[:, 0], "sin": np.sin, "cos": np.cos, "exp": np.exp, "ln": np.log, "sqrt": np.sqrt}
    spelt = [{"2": "two", "−0.5": "less"}.get(name, name) for name in model.names]
    names |= {"two": np.float64(2), "less": np.float64(-0.5)}
    for tree, error in zip(state.population, state.value, strict=True):
        source = written(tree, spelt).replace("−", "-").replace("·", "*").replace("√", "sqrt")
        with np.errstate(all="ignore"):
            expected = np.sqrt(np.mean((eval(source, names) - run.data.y) ** 2))
        assert error == pytest.approx(expected, rel=1e-6) if np.isfinite(expected) else not np.isfinite(error)
    assert 0 < run.metrics["defined"] < 1


@pytest.mark.parametrize(
    ("prefix", "values", "formula"),
    [
        ("÷ x − x x", [1, 1, 1], "1"),
        ("÷ 1 x", [-0.25, 1, 1], "x⁻¹"),
        ("ln x", [np.log(4), 0, 0], "ln(x)"),
        ("√ x", [2, 0, 1], "√(x)"),
        ("− x − 1 ∗ x x", [11, -1, 1], "x² + x − 1"),
    ],
)
def test_protected_functions_and_multiplying_out(prefix, values, formula):
    model = start().engine.algorithm
    tree = tree_of(model, prefix)
    assert model.outputs(tree, np.array([[-4.0], [0], [1]])) == pytest.approx(values)
    assert model.simplified(tree) == formula


def test_overflow_counts_as_the_worst_and_never_reaches_a_prediction():
    x = np.linspace(1, 900, 40)
    run = start(cisim.Dataset(x[:, None], x**2 + np.sin(x)), functions="* exp", generations=3)
    assert run.metrics["defined"] < 1
    assert np.isfinite(run.finish().predict([[1e99]])).all() and np.isfinite(list(run.metrics.values())).all()


def test_crossover_and_mutation_replace_one_subtree_within_the_limit():
    run = start("sine", depth=4, population=200, mutation=0.5).step()
    pool = [nested(row) for row in run.engine.state.offspring]
    state = run.step().engine.state.copy()
    crossed = [nested(row) for row in state.offspring]
    for i, j in enumerate(state.mates):
        child = replaced(pool[i], state.cuts[i], subtrees(pool[j])[state.cuts[j]]) if j >= 0 else pool[i]
        assert crossed[i] == (child if height(child) <= 4 else pool[i])
    assert state.cross_refused.any() and "Apply the depth limit" in run.explain()
    state = run.step().engine.state
    for i, site in enumerate(state.sites):
        child = replaced(crossed[i], site, nested(state.twigs[i])) if site >= 0 else crossed[i]
        assert nested(state.offspring[i]) == (child if height(child) <= 4 else crossed[i])
    assert state.mutation_refused.any() and 70 < (state.sites >= 0).sum() < 130


def test_rescaling_is_least_squares():
    run = start("line", rescale="on", test_fraction=0)
    slope, intercept = np.polyfit(run.data.X[:, 0], run.data.y, 1)
    model = run.engine.algorithm
    assert model.fits(tree_of(model, "x")[None])[0, 1:] == pytest.approx([intercept, slope])


def test_test_rows_play_no_part():
    run = start("sine", generations=3).finish()
    spoilt = cisim.Dataset(run.data.X, np.where(run.engine.algorithm.held_out, 1e6, run.data.y), features=["x"])
    assert start(spoilt, generations=3).finish().variables["tree"] == run.variables["tree"]


@pytest.mark.parametrize("name", ["ex1data1.txt", "ENB2012_data.xlsx"])
def test_defaults_fit_real_tables(name):
    run = start(shared("tables", name)).finish()
    assert run.metrics["rmse"] < 0.6 * run.data.y.std()


def test_a_large_table_is_sampled_and_says_so():
    run = start("quartic:size=20000").finish()
    assert "1,200 of the 16,000" in run.explain() and run.metrics["test_rmse"] < 1e-9


@pytest.mark.parametrize(
    "values", [{"functions": "sin"}, {"depth": 1, "population": 2}, {"crossover": 0, "mutation": 0}]
)
@pytest.mark.parametrize("selection", ["roulette", "rank"])
def test_odd_settings_are_explained_and_drawn(values, selection):
    run = start("sinc", selection=selection, generations=2, **{"population": 21} | values)
    while not run.stop_reason:
        assert "nan" not in run.step().explain().split()
        assert every_picture(run.experiment, 0)


@pytest.mark.parametrize(
    ("values", "message"),
    [({"functions": "+ tan"}, "tan"), ({"functions": " "}, "at least one"), ({"constants": [1] * 41}, "40 constants")],
)
def test_bad_input_is_named(values, message):
    with pytest.raises(cisim.Problem, match=message):
        start(**values)


@pytest.mark.parametrize("row", [[0, 0, 0], [1, 10, 0], [10, 10, 0], [1, 10, 12], [1, 0, 10], [1, 1, 1], [5, 5, 10]])
def test_a_malformed_tree_is_recognised(row):
    assert trees.well_formed(np.array([[1, 10, 11], [5, 10, 0]], np.uint8), 12, 1)
    assert not trees.well_formed(np.array([row], np.uint8), 12, 1)


def test_drawn_trees_keep_their_order_and_do_not_overlap():
    for row in start(population=60).engine.state.population:
        tree = Tree(trees.depths(row), (0, 0, 400, 300))
        assert (tree.xy > 0).all() and (tree.xy < (400, 300)).all()
        for level in set(tree.depths):
            assert (np.diff(tree.xy[tree.depths == level, 0]) >= tree.size).all()


def test_lesson_quartic():
    run = cisim.load("genetic-programming-quartic").finish()
    assert (run.stop_reason, run.variables["formula"][0]) == ("exact", QUARTIC)
    assert sum(start(seed=seed, **run.parameters).finish().stop_reason == "exact" for seed in range(7)) >= 4


def test_lesson_bloat():
    run = cisim.load("genetic-programming-bloat").finish()
    assert run.curves["mean_size"][-1] > 50
    bloated = run.metrics["rmse"]
    run.change(depth=4).finish()
    assert run.curves["within_limit"].min() < 1 and run.metrics["rmse"] > bloated
    assert run.variables["formula"][0] == "x² − x − 2"


def test_lesson_kepler():
    assert cisim.load("genetic-programming-kepler").finish().predict([[4], [100]]) == pytest.approx([8, 1000])
