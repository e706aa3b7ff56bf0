"""The handles of the three regression tabs, in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt


def handles(user, place="main"):
    return [(handle.x, handle.y) for handle in user.tab.places[place].picture.handles]


def theta(user):
    moment = user.snapshot.moment
    return moment.algorithm.variables(moment.state)["theta"]


def test_descent_starts_at_a_click_and_takes_a_dragged_rate(launch):
    user = launch("gradient-descent")
    user.drag((10, 20))
    assert user.snapshot.setup.params.start == pytest.approx([10], abs=0.05)
    (spot,) = handles(user, "lower")
    user.drag(spot, (0.1, spot[1]), place="lower")
    assert user.snapshot.setup.params.rate == pytest.approx(0.1, abs=0.005)
    user.press(Qt.Key.Key_End)
    assert user.snapshot.moment.state.x == pytest.approx([11.1], abs=0.05)


def test_the_line_follows_its_handles_and_a_click_on_the_contours(launch):
    user = launch("linear-regression")
    left, right = handles(user)
    user.drag(right, (right[0], 3))
    assert theta(user) @ [[1, 1], [left[0], right[0]]] == pytest.approx([0, 3], abs=0.05)
    user.press(Qt.Key.Key_Right, times=6)
    user.drag((1, 2), place="lower")
    assert user.snapshot.position == 2
    assert user.snapshot.moment.state.w == pytest.approx([1, 2], abs=0.05)
    user.press(Qt.Key.Key_End)
    assert theta(user) == pytest.approx(np.polyfit(user.data.X[:, 0], user.data.y, 1)[::-1], abs=1e-5)


def test_the_boundary_the_threshold_and_the_band_follow_their_handles(launch):
    user = launch("logistic-regression")
    grip, pivot = handles(user)
    user.drag(grip, (0, 1))
    assert np.array([[1, 0, 1], [1, *pivot]]) @ theta(user) == pytest.approx([0, 0], abs=0.03)
    user.press(Qt.Key.Key_End)
    trained = theta(user)
    user.drag(handles(user, "lower")[0], (-6, 0.7), place="lower")
    user.set("reject", "0.2, 0.8")
    user.drag(handles(user, "lower")[1], (6, 0.35), place="lower")
    params = user.snapshot.setup.params
    assert [params.threshold, *params.reject] == pytest.approx([0.7, 0.35, 0.8], abs=0.015)
    assert (theta(user) == trained).all()
