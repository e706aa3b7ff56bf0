import numpy as np
import pytest
from PySide6.QtCore import Qt
from scipy.spatial.distance import cdist

import cisim
from cisim.algorithms.prototypes.knn_search import DISTANCES
from cisim.ui.plots.marks import Line
from cisim.ui.session import Session
from cisim.ui.snapshot import Request, Viewport, take
from cisim.ui.views.knn import KnnView
from tests.pictures import every_picture


def test_dragging_the_query_changes_the_vote_and_a_click_sets_k(launch):
    user = launch("knn")
    user.press(Qt.Key.Key_End)
    for goal, label in (((-0.8, 0.7), "A"), ((1.8, 0.1), "B")):
        (star,) = user.tab.places["main"].picture.handles
        user.drag((star.x, star.y), goal)
        assert user.snapshot.setup.params.query == pytest.approx(goal, abs=0.02)
        assert f"The answer is class {label}" in user.story
    user.drag((12, 0.1), place="upper")
    assert (user.snapshot.setup.params.k, user.snapshot.position) == (12, 14)
    user.control(Qt.Key.Key_Z)
    assert user.snapshot.setup.params.k == 5


@pytest.mark.parametrize("distance", DISTANCES)
def test_the_ball_is_as_far_all_round_as_the_last_neighbour(distance):
    run = cisim.start("knn", distance=distance, scaling="standard", test_fraction=0, query=[0, 0.5]).finish()
    figure = take(Session(run.experiment), KnnView(), Request({"main": Viewport()})).places["main"].picture
    ball = next(mark for mark in figure.marks if mark.label.startswith("ball"))
    spread = run.data.X.std(axis=0)
    query = [[0, 0.5] / spread]
    radius = np.sort(cdist(query, run.data.X / spread, distance)[0])[4]
    np.testing.assert_allclose(cdist(query, ball.xy / spread, distance), radius)


@pytest.mark.parametrize(
    ("data", "values"),
    [
        ("sine", {"votes": "weighted"}),
        ("hill", {"k": 240}),
        ("iris", {"query": [1e100, 0, -1e100, 0]}),
        (cisim.Dataset([[1, 1]], ["a"]), {"k": 1}),
    ],
)
def test_every_step_can_be_drawn(data, values):
    run = cisim.start("knn", data, **values)
    for position in (0, 1, 2, 10**6):
        assert every_picture(run.seek(position).experiment)


def test_the_boundary_between_two_samples_is_their_bisector_and_no_staircase():
    run = cisim.start("knn", cisim.Dataset([[0, 0], [3, 4]], ["a", "b"]), k=1, test_fraction=0)
    figure = every_picture(run.experiment)["Neighbours"]
    (line,) = (mark.xy for mark in figure.marks if isinstance(mark, Line) and not mark.label)
    assert np.nanmax(np.abs(line @ (0.6, 0.8) - 2.5)) < 0.005  # under half a pixel
