import numpy as np
import pytest

import cisim
from cisim.algorithms.memories.capacity import of_bam
from tests.pictures import every_picture

X = np.array([[1, -1, -1, 1, -1, 1, 1, -1, -1, 1], [1, 1, 1, -1, -1, -1, 1, 1, -1, -1]])
Y = np.array([[1, -1, -1, -1, -1, 1], [1, 1, 1, 1, -1, -1]])


def bipolar(seed, *shape):
    return np.random.default_rng(seed).choice([-1, 1], shape)


def test_the_course_example_ends_on_pair_1():
    run = cisim.load("bam-course").step(3)
    assert (run.variables["weights"] == np.outer(Y[0], X[0]) + np.outer(Y[1], X[1])).all()
    assert run.variables["net_y"].tolist() == [4, -12, -12, -12, -4, 12]
    assert "(4, −12, −12, −12, −4, 12)" in run.explain()
    assert run.finish().curves["energy"].tolist() == [40, -56, -64, -64]
    assert (run.variables["x"] == X[0]).all() and (run.variables["y"] == Y[0]).all()
    assert (run.metrics["recalled"], run.metrics["bound"], run.stop_reason) == (1, -64, "stable")


def test_the_second_course_example_ends_on_the_complement():
    run = cisim.load("bam-complement")
    assert run.variables["hamming_x"][0] == 7
    assert run.finish().curves["energy"].tolist() == [-8, -24, -64, -64]
    assert (run.variables["x"] == -X[0]).all() and (run.variables["y"] == -Y[0]).all()
    assert run.metrics["recalled"] == -1
    assert "complement of pair 1" in run.explain()


def test_crosstalk_is_named_and_forgetting_cures_it():
    run = cisim.load("bam-crosstalk").finish()
    assert (run.metrics["stable_pairs"], run.metrics["recalled"]) == (0, 0)
    assert "spurious" in run.explain()
    assert run.change(forget=[2, 3]).metrics["recalled"] == 1


def test_forgetting_subtracts_one_product():
    run = cisim.start("bam", example="course", forget=[1]).step(3)
    assert "Forget pair 1" in run.explain()
    assert (run.variables["weights"] == np.outer(Y[1], X[1])).all()


@pytest.mark.parametrize("side", "xy")
@pytest.mark.parametrize("cue", [1, 2, 3])
def test_each_picture_is_recalled_from_either_side(side, cue):
    run = cisim.start("bam", side=side, cue=cue, noise=0.12)
    assert run.variables[f"hamming_{side}"][cue - 1] == {"x": 6, "y": 3}[side]
    noisy = run.variables[side]
    assert run.finish().metrics["recalled"] == cue
    assert (run.predict(noisy)[0] == run.variables["y" if side == "x" else "x"]).all()


def test_a_unit_keeps_its_value_at_net_0():
    for y in (1, -1):
        run = cisim.start("bam", x_patterns=[[1, 1]], y_patterns=[[1]], x=[1, -1], y=[y]).step(2)
        assert (run.variables["net_y"][0], run.variables["y"][0]) == (0, y)
        assert run.finish().variables["x"].tolist() == [y, y]


@pytest.mark.parametrize("seed", range(10))
def test_energy_falls_to_a_stable_state_above_the_bound(seed):
    xs, ys = bipolar(seed, 8, 20), bipolar(seed + 50, 8, 12)
    run = cisim.start("bam", x_patterns=xs, y_patterns=ys, x=bipolar(99, 20), y=bipolar(98, 12)).finish()
    W, x, y, energies = ys.T @ xs, run.variables["x"], run.variables["y"], run.curves["energy"]
    assert (np.diff(energies)[1:-1] < 0).all() and energies[1] <= energies[0]
    assert energies[-1] == -y @ W @ x >= -np.abs(W).sum()
    assert (W @ x * y >= 0).all() and (y @ W * x >= 0).all()
    assert (run.predict(x)[0] * y >= 0).all()


def test_autoassociation_pairs_x_with_itself():
    run = cisim.start("bam", example="course", auto=True, noise=0.1).finish()
    assert (run.variables["weights"] == X.T @ X).all()
    assert (run.variables["y"] == X[0]).all()


def test_gram_schmidt_gives_the_pseudo_inverse_and_interpolates():
    xs, ys = bipolar(1, 12, 16), bipolar(2, 12, 5)
    run = cisim.start("bam", method="linear", x_patterns=xs, y_patterns=ys).finish()
    assert run.variables["weights"] == pytest.approx(ys.T @ np.linalg.pinv(xs.T))
    products = run.variables["basis"] @ run.variables["basis"].T
    assert products == pytest.approx(np.diag(products.diagonal()))
    assert run.predict(0.25 * xs[0] + 0.75 * xs[1])[0] == pytest.approx(0.25 * ys[0] + 0.75 * ys[1])
    assert run.change(forget=[3]).variables["weights"] == pytest.approx(
        np.delete(ys, 2, 0).T @ np.linalg.pinv(np.delete(xs, 2, 0).T)
    )


def test_the_linear_lesson_is_exact_only_with_gram_schmidt():
    run = cisim.load("bam-gram-schmidt").finish()
    assert run.metrics["stable_pairs"] == 3
    assert np.abs(run.variables["y"]) == pytest.approx(1)
    assert "Crosstalk" in run.change(gram_schmidt=False).explain()


def test_a_dependent_pattern_is_skipped_and_named():
    run = cisim.start("bam", method="linear", x_patterns=[[1, -1], [-1, 1]], y_patterns=[[1], [1]])
    assert "Skip pair 2" in run.step(2).explain()
    assert "cannot hold pair 2" in run.finish().explain()


def test_capacity_lies_between_the_root_and_the_smaller_layer():
    loads, stable, recalled = of_bam(64, 64, 0.1, 0).T
    assert stable[loads <= 5].min() > 0.97 and recalled[loads <= 5].min() > 0.95
    assert stable[loads >= 32].max() < 0.05


@pytest.mark.parametrize(
    "values",
    [
        {"x_patterns": []},
        {"x_patterns": [[1], [1, 1], [1]]},
        {"x_patterns": [[1, 0]] * 3},
        {"x_patterns": [[1] * 401] * 3},
        {"y_patterns": [[1]]},
        {"x": [1]},
        {"x": [0.5] * 49},
        {"cue": 4},
        {"forget": [4]},
        {"x_columns": 5},
    ],
)
def test_bad_input_is_refused_by_name(values):
    with pytest.raises(cisim.Problem, match=next(iter(values))):
        cisim.start("bam", **values)


@pytest.mark.parametrize("method", [{}, {"method": "linear"}, {"method": "linear", "gram_schmidt": False}])
@pytest.mark.parametrize(
    "values",
    [{"forget": [1, 2, 3]}, {"x": [0] * 49}, {"auto": True}, {"x_patterns": [[1]], "y_patterns": [[-1]]}],
)
def test_odd_memories_explain_and_draw_every_step(method, values):
    run = cisim.start("bam", **method, **values)
    for position in range(run.finish().position + 1):
        assert run.seek(position).explain() and every_picture(run.experiment, phase=0)
        assert np.isfinite(list(run.metrics.values())).all()


def test_the_linear_story_shows_no_rounding_residue():
    run = cisim.load("bam-gram-schmidt")
    while not run.stop_reason:
        assert "e−1" not in run.step().explain()
