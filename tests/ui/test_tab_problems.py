"""The salesman and the knapsack in the real window, and how problem files find their tabs."""

import csv

import pytest
from PySide6.QtCore import Qt

import cisim
from cisim.ui.arrangement import Arrangement
from cisim.ui.data_tools import DataTools
from cisim.ui.plots.marks import Text
from cisim.ui.row_edits import add_row
from tests.pictures import every_picture

TRIANGLE = "NAME: t\nTYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 0 3\n3 4 0\nEOF\n"


def texts(user, place):
    return [mark.text for mark in user.tab.places[place].canvas.picture.marks if isinstance(mark, Text)]


def test_a_dragged_city_keeps_the_run_and_a_clicked_child_is_shown(launch):
    user = launch("ga-tsp")
    user.set("generations", "5")
    user.menu("Run", "Run to the end")
    user.until(lambda: user.snapshot.position == 15)
    city = user.data.X[7]
    user.drag(city, city + 2, city + 5)
    assert user.data.X[7] == pytest.approx(city + 5, abs=0.5)
    assert user.snapshot.position == 15
    user.drag((8.6, 35), place="lower")
    assert "Child 1" in texts(user, "lower")
    assert f"parent {user.snapshot.moment.state.chosen[0] + 1}" in texts(user, "lower")


def test_the_rim_of_the_sack_is_dragged_and_undone(launch):
    user = launch("ga-knapsack")
    (knob,) = user.tab.places["main"].canvas.picture.handles
    user.drag((knob.x, knob.y), (knob.x, knob.y + 20), (knob.x, knob.y + 60))
    assert 100 < user.snapshot.setup.params.capacity < 200
    user.control(Qt.Key.Key_Z)
    assert user.snapshot.setup.params.capacity == 220


def test_problem_files_open_in_their_own_tabs_and_solutions_export(launch, tmp_path):
    (tmp_path / "t.tsp").write_text(TRIANGLE)
    (tmp_path / "items").write_text("3 9\n5 4\n6 5\n7 6\n")
    user = launch("perceptron")
    user.window.documents.launch_with(tmp_path / "t.tsp")
    user.until(lambda: user.tab.id == "ga-tsp" and user.snapshot and user.data.name == "t.tsp")
    assert user.snapshot.setup.params.distance == "rounded"
    user.paths.append(tmp_path / "tour.csv")
    user.menu("File", "Export", "Best tour")
    with (tmp_path / "tour.csv").open(encoding="utf-8-sig") as file:
        assert sum(float(row["distance to next"]) for row in csv.DictReader(file)) == 12
    user.paths.append(tmp_path / "items")
    user.menu("File", "Open…")
    user.until(lambda: user.tab.id == "ga-knapsack" and user.snapshot and user.data.name == "items")
    assert user.snapshot.setup.params.capacity == 9


def test_an_ordinary_table_at_launch_leaves_the_cities_alone(launch, tmp_path):
    (tmp_path / "points.csv").write_text("x,y\n0.5,0.5\n0.1,3.5\n4.5,0.2\n7.5,1.5\n")
    user = launch("ga-tsp")
    user.window.documents.launch_with(tmp_path / "points.csv")
    user.until(lambda: user.snapshot and user.data.name == "points.csv")
    user.window.go_to("ga-tsp")
    user.settle()
    assert user.data.name == "30-cities"
    user.paths.append(tmp_path / "points.csv")
    user.menu("File", "Open…")
    user.until(lambda: user.data.name == "points.csv")
    assert user.tab.id == "ga-tsp"


def written(run, panel, hurried=False):
    picture = every_picture(run.experiment, hurried=hurried)[panel]
    return [mark.text for mark in picture.marks if isinstance(mark, Text)]


def test_painted_items_get_names_of_their_own(launch):
    user = launch("ga-knapsack")
    user.tab.arrange(Arrangement(panels={"main": "Items"}))
    user.settle()
    user.click(user.tab.findChild(DataTools).buttons["Point"])
    user.drag((30, 10))
    user.drag((33, 12))
    assert user.data.y[-2:].tolist() == ["item 31", "item 32"]


@pytest.mark.parametrize("like", [None, 0])
def test_an_added_row_gets_a_name_that_is_not_taken(like):
    data = cisim.Dataset([[0, 0], [1, 1]], ["Oslo", "city 3"], target="city")
    assert add_row(like).rows(data).y.tolist() == ["Oslo", "city 3", "city 4"]


def test_a_class_that_happens_to_be_a_city_is_still_copied():
    data = cisim.Dataset([[0, 0], [1, 1]], ["Oslo", "Oslo"], target="city")
    assert add_row(0).rows(data).y.tolist() == ["Oslo"] * 3


@pytest.mark.parametrize(("id", "panel"), [("ga-timetable", "Timetable"), ("ga-knapsack", "Child")])
def test_cells_are_not_labelled_in_a_hurry(id, panel):
    run = cisim.start(id).step(3)
    assert len(written(run, panel, hurried=True)) < 40 < len(written(run, panel))


def test_lessons_by_hand_show_the_numbers_that_they_speak_of():
    assert "4. lamp" in written(cisim.load("ga-knapsack-decoder"), "Sack")
    assert set("12345678") <= set(written(cisim.load("ga-tsp-order").step(2), "Child"))


def test_the_names_of_cities_lie_outside_a_square_tour():
    run = cisim.start("ga-tsp", cisim.Dataset([[0, 0], [1, 0], [1, 1], [0, 1]]), generations=2).finish()
    names = [mark for mark in every_picture(run.experiment)["Map"].marks if isinstance(mark, Text)]
    sides = {name.text: (name.offset[0] > 0, name.offset[1] < 0) for name in names}
    assert sides == {"1": (False, False), "2": (True, False), "3": (True, True), "4": (False, True)}


def test_only_a_short_run_of_one_parent_is_told_to_run_longer():
    def advice(run):
        return [notice.fix for notice in run.engine.algorithm.notices(run.engine.state) if notice.fix]

    assert advice(cisim.start("evolution-strategy", strategy="1+1").finish()) == [{"generations": 500}]
    assert not advice(cisim.load("evolution-strategy-one-fifth").finish())
