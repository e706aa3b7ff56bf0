import itertools
import math

import numpy as np
import pytest
from scipy.optimize import linprog

import cisim
from tests.pictures import every_picture

FAMILIES = {"intervals": 2, "half-planes": 3, "rectangles": 4, "half-spaces": 3}


def start(X, family="half-planes", **settings):
    return cisim.start("vc-dimension", cisim.Dataset(X), family=family, **settings)


def each_step(run):
    while not run.stop_reason:
        yield run.step().variables


@pytest.mark.parametrize(("n", "d", "grid"), [(5, 1, True), (6, 2, False), (6, 2, True), (6, 3, True), (6, 4, False)])
def test_half_spaces_agree_with_a_linear_program_and_the_evidence_holds(n, d, grid):
    random = np.random.default_rng(d)
    X = random.integers(0, 3, (n, d)).astype(float) if grid else random.normal(size=(n, d))
    rows, seen = np.column_stack([np.ones(n), X]), set()
    for found in each_step(start(X, "half-spaces")):
        y = found["labels"]
        seen.add(tuple(y))
        peer = linprog(np.zeros(d + 1), -y[:, None] * rows, -np.ones(n), bounds=(None, None))
        assert found["realised"][-1] == peer.success
        if peer.success:
            assert (y * (rows @ found["witness"]) > 0).all()
        else:
            assert (found["obstacle"] >= 0).all() and found["obstacle"].sum() == pytest.approx(2)
            assert (y * found["obstacle"]) @ rows == pytest.approx(0, abs=1e-12)
    assert len(seen) == 2**n


@pytest.mark.parametrize(("family", "d"), [("intervals", 1), ("rectangles", 2)])
@pytest.mark.parametrize("seed", range(3))
def test_boxes_agree_with_trying_every_box(family, d, seed):
    X = np.random.default_rng(seed).integers(0, 4, (6, 2))
    sides = list(itertools.combinations(np.arange(-1.5, 4), 2))
    boxes = (np.transpose(box) for box in itertools.product(sides, repeat=d))
    wanted = {int(((low < X[:, :d]) & (X[:, :d] < high)).all(axis=1) @ 2 ** np.arange(6)) for low, high in boxes}
    assert set(np.flatnonzero(start(X, family).finish().variables["realised"])) == wanted


@pytest.mark.parametrize(("n", "d"), [(10, 2), (8, 3), (2, 1), (3, 1), (4, 3), (5, 3), (7, 6), (8, 6)])
def test_points_in_general_position_give_covers_count(n, d):
    run = start(np.random.default_rng(n).normal(size=(n, d)), "half-spaces").finish()
    assert run.metrics["realised"] == 2 * sum(math.comb(n - 1, k) for k in range(d + 1))
    assert (run.metrics["shattered"], run.metrics["vc_dimension"]) == (n <= d + 1, d + 1)


@pytest.mark.parametrize(("family", "h"), FAMILIES.items())
def test_some_h_points_are_shattered_and_no_more(family, h):
    random = np.random.default_rng(0)
    for n in (h, h + 1):
        runs = [start(random.normal(size=(n, 2)), family).finish() for _ in range(40)]
        assert any(run.stop_reason == "shattered" for run in runs) == (n == h)
    assert runs[0].metrics["vc_dimension"] == h


def test_collinearity_is_decided_exactly():
    assert start([[0.1, 0.3], [0.2, 0.6], [0.3, 0.9]]).finish().metrics["impossible"] == 2
    assert start([[0.1, 0.3], [0.2, np.nextafter(0.6, 1)], [0.3, 0.9]]).finish().stop_reason == "shattered"
    assert start([[0, 0], [1e99, 5e-324], [1e100, 0]]).finish().stop_reason == "shattered"


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("scale", "shift"), [(1e12, 0), (1e-12, 0), (1, 1e12), (0, 2)])
def test_units_change_nothing_and_identical_points_share_a_label(family, scale, shift):
    X = np.array([[0, 2, 1], [2, 5, 0], [4, 1, 3], [3, 0, 7], [1, 3, 2]])
    run = start(X * scale + shift, family)
    for position in (0, 6, 32):
        assert every_picture(run.seek(position).experiment) and "undefined" not in run.explain()
    assert run.metrics["realised"] == (start(X, family).finish().metrics["realised"] if scale else 2)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_measured_errors_approach_the_noise_and_obey_the_bound(family):
    for samples in (1, 2, 30, 300, 10_000):
        found = cisim.start("vc-dimension", family=family, samples=samples, noise=0.15).metrics
        assert found["test_error"] <= found["bound"] == found["training_error"] + found["confidence"]
    assert (found["training_error"], found["test_error"]) == pytest.approx((0.15, 0.15), abs=0.02)
    assert cisim.start("vc-dimension", samples=1, h=1000).metrics["confidence"] > 1


def test_limits_are_stated_with_a_way_on():
    for data, settings in (("moons", {}), ("sine:size=3", {}), ("wine", {"points": 3, "family": "half-spaces"})):
        with pytest.raises(cisim.Problem) as refusal:
            cisim.start("vc-dimension", data, **settings)
        run = cisim.start("vc-dimension", data, **settings | refusal.value.fix).finish()
        assert every_picture(run.experiment)


def test_lesson_intervals():
    run = cisim.load("vc-dimension-intervals").finish()
    assert run.variables["realised"].tolist() == [1, 1, 1, 1, 1, 0, 1, 1]
    assert run.change(run.data.without(np.arange(3) == 1)).stop_reason == "shattered"


@pytest.mark.parametrize("lesson", ["triangle", "rectangles"])
def test_lessons_that_one_more_point_spoils(lesson):
    for point in ([2, 1], [5, 5], [-3, 1]):
        run = cisim.load(f"vc-dimension-{lesson}").finish()
        assert run.stop_reason == "shattered"
        assert run.change(run.data.with_rows([point])).stop_reason == "not shattered"


def test_lesson_collinear():
    run = cisim.load("vc-dimension-collinear").finish()
    assert np.flatnonzero(run.variables["realised"] == 0).tolist() == [0b010, 0b101]
    assert "0.5·p₁ + 0.5·p₃ = (2, 1)" in run.seek(6).explain()
    assert run.finish().change(cisim.Dataset([[0, 0], [2, 1.001], [4, 2]])).stop_reason == "shattered"


def test_lesson_half_spaces():
    run = cisim.load("vc-dimension-half-spaces").finish()
    assert (run.stop_reason, run.position) == ("shattered", 16)
    assert (run.change(points=5).position, run.metrics["impossible"]) == (32, 2)


def test_lesson_bound():
    run = cisim.load("vc-dimension-bound")
    assert run.metrics["confidence"] == pytest.approx(0.4470, abs=5e-5)
    assert abs(run.metrics["test_error"] - run.metrics["training_error"]) < 0.1
    assert run.change(samples=3000).metrics["confidence"] > 0.1 > run.change(samples=3100).metrics["confidence"]
