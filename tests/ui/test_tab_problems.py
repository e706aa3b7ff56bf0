"""The salesman and the knapsack in the real window, and how problem files find their tabs."""

import csv

import pytest
from PySide6.QtCore import Qt

from cisim.ui.plots.marks import Text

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
