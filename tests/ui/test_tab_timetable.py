import numpy as np
import pytest
from PySide6.QtCore import Qt

import cisim
from cisim.ui.plots.marks import Boxes, Text
from tests.pictures import every_picture


def texts(picture):
    return [mark.text for mark in picture.marks if isinstance(mark, Text)]


def click(user, place, handle, across, down):
    """At shares of the width and height of a handle's area."""
    x1, y1, x2, y2 = user.tab.places[place].picture.handles[handle].area
    user.drag((x1 + across * (x2 - x1), y1 + down * (y2 - y1)), place=place)


def test_every_clashing_lesson_is_red():
    run = cisim.start("ga-timetable")
    hours = run.variables["timetable"].T.tolist()
    marks = every_picture(run.experiment)["Timetable"].marks
    red = next(mark for mark in marks if isinstance(mark, Boxes) and mark.colour == "bad")
    assert len(red.corners) == sum(c > 0 and hour.count(c) > 1 for hour in hours for c in hour) > 0


@pytest.mark.parametrize("cut", ["rows", "columns"])
@pytest.mark.parametrize(
    ("required", "days", "hours"), [([[1]], 1, 1), ([[1, 1], [1, 0]], 2, 1), (np.eye(40, 20), 7, 16)]
)
def test_every_phase_of_odd_schools_draws(required, days, hours, cut):
    run = cisim.start(
        "ga-timetable", cisim.Dataset(required), days=days, hours=hours, population=3, crossover=1, cut=cut
    )
    for _ in range(4):
        for phase in range(len(run.engine.moments())):
            assert every_picture(run.experiment, phase)
        run.step()


def test_clicks_follow_a_child_and_edit_wishes_and_hours(launch):
    user = launch("ga-timetable")
    user.press(Qt.Key.Key_Right, times=8)
    click(user, "lower", 0, 0.01, 0.02)
    told = texts(user.tab.places["lower"].picture)
    assert "No. 1 of 100" in told and f"Parent {user.snapshot.moment.state.chosen[0] + 1}" in told

    click(user, "main", 0, 0.01, 0.02)
    assert user.snapshot.setup.params.avoid.startswith("Ada: Mon 1, Fri 4-6;")

    user.tab.places["main"].choose("Required hours")
    user.settle()
    click(user, "main", 0, 0.13, 0.02)
    assert user.data.X[0, 0] == 6
    click(user, "main", 1, 0.5, 0.5)
    click(user, "main", 2, 0.5, 0.5)
    assert (user.data.X.shape, user.alert) == ((13, 7), "")
    for _ in range(3):
        user.control(Qt.Key.Key_Z)
    assert user.data.X.shape == (12, 6) and user.data.X[0, 0] == 5


def test_a_table_opens_and_its_timetable_exports(launch, tmp_path):
    (tmp_path / "hours.csv").write_text("teacher,7a,7b\nNowak,5,3\nŻak,,4\n", encoding="utf-8")
    user = launch("ga-timetable")
    user.paths.append(tmp_path / "hours.csv")
    user.menu("File", "Open")
    assert (user.data.y.tolist(), user.snapshot.setup.params.avoid) == (["Nowak", "Żak"], "")
    for kind, name in (("class", "Żak"), ("teacher", "7b")):
        user.paths.append(tmp_path / f"{kind}.csv")
        user.menu("File", "Export", f"Timetable per {kind}")
        lines = (tmp_path / f"{kind}.csv").read_text(encoding="utf-8-sig").splitlines()
        assert (lines[0], len(lines)) == (f"{kind},hour,Mon,Tue,Wed,Thu,Fri", 13)
        assert "".join(lines).count(name) == {"class": 4, "teacher": 7}[kind]
