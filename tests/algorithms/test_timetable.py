from collections import Counter

import numpy as np
import pytest

import cisim
from cisim.algorithms.evolution import timetable_operators as operators
from cisim.algorithms.evolution.timetable_faults import count_faults


def start(*args, **values):
    return cisim.start("ga-timetable", *args, **values)


def clashes(week):
    return sum(n - 1 for hour in week.T.tolist() for c, n in Counter(hour).items() if c)


def taught(week, classes):
    return [[row.count(c + 1) for c in range(classes)] for row in week.tolist()]


def random_school(seed, teachers, classes, hours):
    """Hours read off a random timetable in which every class is always busy."""
    random, required = np.random.default_rng(seed), np.zeros((teachers, classes), np.int64)
    for _ in range(hours):
        required[random.permutation(teachers)[:classes], np.arange(classes)] += 1
    return required


def test_faults_match_a_count_by_hand():
    week = np.array([[1, 0, 1, 1, 0, 0, 0, 0], [1, 0, 0, 2, 2, 0, 0, 0]], np.uint8)
    avoided = np.zeros((2, 8), bool)
    avoided[1, :3] = True
    faults = count_faults(week[None], np.array([[3, 1], [1, 2]]), avoided, 4, 2)
    # Class 1 has 3 and 0 busy hours against a mean of 2; class 2 has 1 and 1 against 1.5.
    assert faults.tolist() == [[1, 1, 1, 3, 1, 3, 1]]


@pytest.mark.parametrize("seed", range(3))
def test_the_default_school_ends_valid(seed):
    run = start(seed=seed)
    assert run.metrics["hard_violations"] > 0
    week = run.finish().variables["timetable"]
    assert week.shape == (12, 30) and run.data.X.shape == (12, 6)
    assert (clashes(week), taught(week, 6)) == (0, run.data.X.tolist())
    assert run.metrics["hard_violations"] == run.metrics["class_gaps"] == 0


@pytest.mark.parametrize(("teachers", "classes"), [(8, 8), (25, 14)])
def test_other_schools_end_valid(teachers, classes):
    required = random_school(1, teachers, classes, 30)
    week = start(cisim.Dataset(required), generations=60).finish().variables["timetable"]
    assert (clashes(week), taught(week, classes)) == (0, required.tolist())


def test_every_move_of_the_repair_leaves_fewer_clashes():
    required = random_school(0, 6, 6, 12)
    for key, week in enumerate(operators.scattered(required, 12, 20, 0)):
        while before := clashes(week):
            assert operators.mend_clashes(week, 6, 1, key) == 1
            assert clashes(week) < before
        assert taught(week, 6) == required.tolist()


def test_repair_restores_the_hours_of_any_matrix():
    required = random_school(0, 7, 5, 12)
    weeks = np.random.default_rng(0).integers(6, size=(30, 7, 12), dtype=np.uint8)
    assert operators.repair(weeks, required, 0, 0, 0).all()
    assert all(taught(week, 5) == required.tolist() for week in weeks)


@pytest.mark.parametrize("cut", ["rows", "columns"])
def test_a_child_is_its_parents_cut_then_swapped_then_repaired(cut):
    run = start(cut=cut, crossover=0.8, day_swap=0.5, elitism=0).step(30)
    parents = run.engine.state.population.copy()
    state = run.step(3).engine.state
    for i, mate in enumerate(state.mates):
        week = parents[state.chosen[i]].copy()
        if mate >= 0:
            t, h = state.cuts[i]
            assert (t > 0, h > 0) == (cut == "rows", cut == "columns")
            week[t:, h:] = parents[state.chosen[mate]][t:, h:]
        assert state.runs[i, 2] == state.runs[i, 1] + state.runs[i, 3]
        assert not (state.day_swaps[i, 1:] % 6).any()
        for t, a, b, n in (state.runs[i], state.day_swaps[i]):
            week[t, np.r_[a : a + n, b : b + n]] = week[t, np.r_[b : b + n, a : a + n]]
        assert np.array_equal(week, state.offspring[i])
    assert state.runs[:, 3].any() and state.day_swaps[:, 3].any()
    displaced = state.copy()
    displaced.elite[:] = 0
    assert all(np.array_equal(run.engine.algorithm.mended(displaced, i), state.population[i]) for i in range(100))


def test_the_exports_agree_with_each_other_and_with_the_required_hours():
    run = start(generations=40).finish()
    lessons = []
    for title in ("Timetable per class", "Timetable per teacher"):
        header, rows = run.solution[title]
        assert header[2:] == ["Mon", "Tue", "Wed", "Thu", "Fri"]
        lessons.append({(row[0], cell, row[1], day) for row in rows for day, cell in enumerate(row[2:]) if cell})
    assert lessons[1] == {(teacher, group, hour, day) for group, teacher, hour, day in lessons[0]}
    counts = Counter(lesson[:2] for lesson in lessons[1])
    assert [[counts[t, c] for c in run.data.features] for t in run.data.y] == run.data.X.tolist()


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("teacher,1A,1B\nAda,5,3\nBo Li,,4\n", ("1A", "1B")),
        (";1A;1B;Total\nAda;5;3;8\nBo Li;-;4;4\nTotal;5;7;12\n", ("1A", "1B")),
        ("teacher,1,2\nAda,5,3\nBo Li,0,4\n", ("1", "2")),
        ("Teacher,Subject,Class,Hours\nAda,maths,1A,3\nAda,art,1A,2\nAda,art,1B,3\nBo Li,art,1B,4\n", ("1A", "1B")),
        ("Lehrer,Klasse,Stunden\nAda,5a,5\nAda,5b,3\nBo Li,5b,4\n", ("5a", "5b")),
    ],
)
def test_tables_of_hours_are_read(tmp_path, text, classes):
    (tmp_path / "hours.csv").write_text(text)
    data = start(tmp_path / "hours.csv").data
    assert (data.y.tolist(), data.features, data.X.tolist()) == (["Ada", "Bo Li"], classes, [[5, 3], [0, 4]])


def test_wishes_come_with_the_table_and_are_kept(tmp_path):
    (tmp_path / "hours.csv").write_text('teacher,1A,avoid\nAda,5,"Mon, Tuesday 1-3"\nBo,4,\n')
    run = start(tmp_path / "hours.csv", generations=60).finish()
    school = run.engine.algorithm.school
    assert np.flatnonzero(school.avoided).tolist() == list(range(9))
    assert school.written(school.avoided) == "Ada: Mon, Tue 1-3"
    assert not run.variables["timetable"][0, :9].any()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("teacher,1A,1B\nAda,20,11\nBo,1,1\n", "Ada must teach 31 hours.*only 30"),
        ("teacher,1A,1B\nAda,1,20\nBo,1,15\n", "class 1B must attend 35 hours"),
        ("teacher,1A,1B\nAda,1,2\nBo,1,-2\n", "line 3.*1B"),
        ("teacher,1A,1B\nAda,1.5,2\nBo,1,2\n", "line 2.*1A"),
        ("teacher,1A,1B\nAda,1,2\nBo,many,2\nCy,1,2\n", "line 3: 'many' under '1A'"),
        ("teacher,1A,1B\nAda,1,2\n,1,2\nCy,1,2\n", "line 3.*no name"),
        ("teacher,1A,1B\nAda,0,0\nBo,0,0\n", "nothing to plan"),
        ("teacher\nAda\nBo\n", "a column of hours"),
    ],
)
def test_a_bad_table_says_what_is_wrong(tmp_path, text, message):
    (tmp_path / "hours.csv").write_text(text)
    with pytest.raises(cisim.Problem, match=message):
        start(tmp_path / "hours.csv")


def test_limits_and_wishes_are_checked():
    with pytest.raises(cisim.Problem, match="limits are 200 and 100"):
        start(cisim.Dataset(np.ones((201, 1))))
    with pytest.raises(cisim.Problem, match="at most 333"):
        start(cisim.Dataset(np.eye(200, 100)), population=5000)
    with pytest.raises(cisim.Problem, match="Cannot read 'Ada: noon'"):
        start(avoid="Ada: noon")
    run = start(avoid="Zed: Mon; Ada: Sun")
    assert "Zed: Mon; Ada: Sun" in run.engine.algorithm.notices(run.engine.state)[0].text


def test_lesson_by_hand():
    assert cisim.load("ga-timetable-by-hand").metrics["best"] > 0
    metrics = cisim.load("ga-timetable-by-hand").finish().metrics
    assert metrics["best"] == metrics["hard_violations"] == 0


def test_lesson_cuts():
    for cut, right in (("columns", False), ("rows", True)):
        run = cisim.load("ga-timetable-cuts").change(cut=cut).step(15)
        weeks = run.engine.state.population
        assert all(taught(week, 6) == run.data.X.tolist() for week in weeks) == right
        assert any(map(clashes, weeks))


def test_lesson_repair():
    assert cisim.load("ga-timetable-repair").finish().metrics["clashes"] > 10
    assert cisim.load("ga-timetable-repair").change(repair="clashes").step(60).metrics["hard_violations"] == 0
