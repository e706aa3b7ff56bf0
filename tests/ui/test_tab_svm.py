import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

import cisim
from cisim.ui.plots.marks import Line, Points, Segments
from tests.pictures import every_picture


def labelled(picture, label):
    return next(mark for mark in picture.marks if mark.label == label)


def test_the_boundary_and_margins_lie_where_the_hand_calculation_puts_them():
    figure = every_picture(cisim.load("svm-by-hand").finish().experiment)["Margins"]
    sums = [np.nanmean(np.sum(mark.xy, axis=1)) for mark in figure.marks if isinstance(mark, Line)]
    assert sorted(sums) == pytest.approx([2, 4, 6])
    halos = [mark.xy for mark in figure.marks if isinstance(mark, Points) and mark.hollow]
    assert np.concatenate(halos).tolist() == [[1, 1], [3, 3]]
    assert "f = 1: B" in figure.probe(3, 3)


def test_a_slack_is_as_long_as_xi_over_the_norm_of_w():
    run = cisim.load("svm-soft-margin").finish()
    slacks = labelled(every_picture(run.experiment)["Margins"], "slack ξ")
    assert isinstance(slacks, Segments)
    lengths = np.hypot(*(slacks.ends[:, :2] - slacks.ends[:, 2:]).T)
    xi = run.variables["slacks"]
    assert np.sort(lengths) == pytest.approx(np.sort(xi[xi > 0.01]) * run.metrics["margin"] / 2, abs=0.06)


def test_dragging_a_support_vector_refits_and_the_lifted_view_turns(launch):
    user = launch("svm")
    user.click(user.tab.transport.live)
    user.press(Qt.Key.Key_End)
    model, state = user.snapshot.moment.algorithm, user.snapshot.moment.state
    point = user.data.X[model.train[np.abs(state.beta).argmax()]]
    user.drag(point, point + 0.2, point + 0.4)
    after = user.snapshot.moment.state
    assert after.stop == "converged" and after.sums[0, 0] != state.sums[0, 0]

    place = user.tab.places["main"]
    place.choose("Lifted")
    user.settle()
    before, (left, top, right, bottom) = place.grab().toImage(), place.picture.handles[0].area
    user.drag((left + 10, (top + bottom) / 2), (right - 30, (top + bottom) / 2))
    assert place.grab().toImage() != before


def test_clicking_a_machine_shows_its_margins(launch):
    user = launch("svm")
    user.choose(next(box for box in user.tab.findChildren(QComboBox) if box.findText("Iris") >= 0), "Iris")
    user.press(Qt.Key.Key_End)
    assert user.tab.places["main"].picture.note.startswith("The vote")
    left, top, right, bottom = user.tab.places["lower"].picture.handles[1].area
    user.drag(((left + right) / 2, (top + bottom) / 2), place="lower")
    assert user.tab.places["main"].picture.note.startswith("virginica against setosa")


def test_no_slack_runs_across_the_plot():
    def slacks(run):
        marks = every_picture(run.experiment)["Margins"].marks
        return [np.hypot(*(end[:2] - end[2:])) for mark in marks if isinstance(mark, Segments) for end in mark.ends]

    run = cisim.start("svm").step(8)
    assert run.metrics["at_bound"] and not slacks(run)
    assert len(slacks(run.finish())) > 15
    for c in (0.1, 0.2, 1):
        assert max(slacks(cisim.start("svm", c=c).finish()), default=0) < 1
