"""The controls that all tabs share, tried on the perceptron."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import cisim
from cisim.ui import theme
from cisim.ui.dialogs import Finder, Manual

Key = Qt.Key


@pytest.fixture
def user(launch):
    return launch("perceptron")


def weights(user):
    moment = user.snapshot.moment
    return moment.algorithm.variables(moment.state)["weights"]


def test_stepping_by_phase_step_and_round(user):
    transport = user.tab.transport
    seen = []
    for _ in range(4):
        user.click(transport.next)
        seen.append((user.snapshot.position, user.snapshot.moment.phase.name, user.tab.narration.code.lit))
    assert seen == [
        (1, "Compute activation", 2),
        (1, "Compare with label", 3),
        (1, "Update weights", 4),
        (2, "Compute activation", 2),
    ]
    user.press(Key.Key_PageUp)
    assert (user.snapshot.position, user.snapshot.moment.phase.name) == seen[2][:2]
    user.choose(transport.unit, "by step")
    user.press(Key.Key_PageDown, times=4)
    assert user.snapshot.position == 5
    user.choose(transport.unit, "by epoch")
    user.press(Key.Key_Right)
    user.press(Key.Key_Right)
    assert user.snapshot.position == 64  # 32 of the 40 points are for training.
    user.click(transport.back)
    assert (user.snapshot.position, user.snapshot.end) == (32, 64)


def test_play_runs_to_the_end_and_pause_holds(user):
    user.press(Key.Key_Space)
    user.until(lambda: user.snapshot.position > 2)
    user.click(user.tab.transport.play)
    held = user.snapshot.position
    QTest.qWait(120)
    assert user.snapshot.position == held
    user.press(Key.Key_BracketRight, times=20)
    assert user.tab.transport.speed_name.text() == "flat out"
    user.press(Key.Key_Space)
    user.until(lambda: not user.tab.driver.playing)
    user.settle()
    assert "Converged" in user.story
    assert np.array_equal(weights(user), cisim.start("perceptron").finish().variables["weights"])


def test_the_window_keeps_drawing_while_training_flat_out(user):
    user.choose(user.tab.data_panel.source, "Moons")
    user.set("epochs", "1,000,000")
    user.tab.transport.speed.setValue(99)
    positions, tab = [], user.tab
    tab.shown.connect(lambda: positions.append(tab.snapshot.position))
    user.press(Key.Key_Space)
    user.until(lambda: len(set(positions)) >= 8)
    assert user.snapshot.upcoming
    user.click_tab(user.window.families, "Networks")
    assert not user.window.tabs["perceptron"].driver.playing


def test_a_mid_run_change_is_marked_branches_and_undoes(user):
    user.press(Key.Key_End)
    end = user.snapshot.position
    user.tab.transport.seek(10)
    user.settle()
    user.set("rate", "0,5")
    assert (user.snapshot.position, user.snapshot.end) == (10, 10)
    assert user.tab.transport.timeline.edits == ((10, "Rate α set to 0.5"),)
    user.press(Key.Key_End)
    assert np.array_equal(
        weights(user), cisim.start("perceptron").step(10).change(rate=0.5).finish().variables["weights"]
    )
    user.click(user.tab.transport.timeline, QPoint(1, 10))
    assert user.tab.form.rows["rate"].entry.text() == "0.1"
    user.control(Key.Key_Z)
    assert (user.snapshot.position, user.snapshot.end, user.snapshot.edits) == (10, end, ())
    user.control(Key.Key_Y)
    assert len(user.snapshot.edits) == 1


@pytest.mark.parametrize(("typed", "rate"), [("0,25", 0.25), ("0.25", 0.25), ("1e-3", 0.001), ("2", 2)])
def test_numbers_take_both_marks_and_exponents(user, typed, rate):
    user.set("rate", typed)
    assert user.snapshot.setup.params.rate == rate


def test_a_bad_value_is_refused_inline_and_loses_nothing(user):
    user.press(Key.Key_Right)
    for typed, told in (("fast", "not a number"), ("-1", "rate cannot be -1")):
        user.set("rate", typed)
        assert told in user.alert
    assert (user.snapshot.position, user.snapshot.setup.params.rate) == (1, 0.1)


def test_reset_replays_the_start_and_new_seed_does_not(user):
    user.press(Key.Key_End)
    first = weights(user)
    user.click(user.tab.transport.reset)
    user.press(Key.Key_End)
    assert np.array_equal(weights(user), first)
    user.click(user.tab.reseed)
    assert user.snapshot.position == 0
    user.press(Key.Key_End)
    assert not np.array_equal(weights(user), first)


def test_reset_keeps_what_was_edited_on_the_way(user):
    user.press(Key.Key_Right)
    user.set("rate", "0.5")
    user.click(user.tab.tools.buttons["Point"])
    user.drag((0, 3))
    user.press(Key.Key_Home)
    assert (user.snapshot.position, user.snapshot.setup.params.rate, len(user.data)) == (0, 0.5, 41)


def test_the_remedy_for_divergence_starts_again_and_learns(launch):
    user = launch("mlp")
    user.set("rate", "100")
    user.press(Key.Key_End)
    assert (user.snapshot.moment.state.stop, "diverged" in user.story) == ("diverged", True)
    user.click(user.tab.narration.remedy)
    user.press(Key.Key_End)
    moment = user.snapshot.moment
    assert moment.algorithm.metrics(moment.state)["accuracy"] > 0.95


def test_painting_from_a_blank_plane(user):
    tools = user.tab.tools
    user.choose(user.tab.data_panel.source, "Blank plane")
    assert "no points" in user.story
    user.click(tools.buttons["Point"])
    user.drag((2, 3))
    assert pytest.approx(np.array([[2, 3]]), abs=0.05) == user.data.X
    assert "second class" in user.story
    axes = user.tab.places["main"].picture.x
    user.choose(tools.classes, "B")
    user.click(tools.buttons["Brush"])
    user.drag((7, 7), (7.5, 7), (8, 7))
    assert user.data.y.tolist() == ["A"] + ["B"] * 8
    assert user.tab.places["main"].picture.x == axes
    user.press(Key.Key_End)
    assert "Converged" in user.story

    user.click(tools.buttons["Move"])
    user.drag((2, 3), (1.5, 2), (1, 1))
    assert user.data.X[0] == pytest.approx([1, 1], abs=0.05)
    user.click(tools.buttons["Erase"])
    user.drag((1, 1))
    assert set(user.data.y) == {"B"}
    user.control(Key.Key_Z)
    user.control(Key.Key_Z)
    assert user.data.X[0] == pytest.approx([2, 3], abs=0.05)
    user.control(Key.Key_Z)
    assert len(user.data) == 1


def test_a_third_class_gets_a_remedy(user):
    user.choose(user.tab.tools.classes, "C (new)")
    user.drag((2.5, 3.5))
    assert "separates two classes" in user.story
    user.click(user.tab.narration.remedy)
    assert user.snapshot.moment is not None


def test_live_refits_during_a_drag(user):
    user.click(user.tab.transport.live)
    before, canvas = weights(user), user.tab.places["main"].canvas
    start = user.data.X[np.flatnonzero(~user.snapshot.moment.algorithm.held_out)[0]]
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=user.pixel(start))
    QTest.mouseMove(canvas, user.pixel((3.6, 0.6)))
    user.settle()
    assert user.snapshot.moment.state.stop == "epochs"
    assert not np.array_equal(weights(user), before)


def test_dragging_the_line_sets_the_initial_weights(user):
    user.set("weights", "-2, 1, 0")
    first, second = user.tab.places["main"].picture.handles
    user.drag((first.x, first.y), (1, first.y))
    w = weights(user)
    assert [w @ (1, 1, first.y), w @ (1, second.x, second.y)] == pytest.approx([0, 0], abs=0.03)
    assert user.snapshot.setup.params.weights == pytest.approx(w)


def test_generator_settings_and_plotted_features(launch):
    user = launch("mlp")
    panel = user.tab.data_panel
    user.type_into(panel.recipe["size"], "77")
    assert len(user.data) == 77
    user.choose(panel.source, "Iris")
    figure = user.tab.places["main"].picture
    assert (figure.x.label, figure.y.label) == ("petal length (cm)", "petal width (cm)")
    assert "slice" in figure.note
    user.choose(panel.axes[0], "principal components")
    assert user.tab.places["main"].picture.x.label == "component 1 (73% of the variance)"


def test_probe_and_zoom(user):
    user.press(Key.Key_End)
    place = user.tab.places["main"]
    QTest.mouseMove(place.canvas, user.pixel((0, 3)))
    assert place.canvas.hint.endswith("class: A")
    home, at = place.picture.x.range, QPointF(user.pixel((2, 2)))
    no = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(place.canvas, QWheelEvent(at, at, QPoint(), QPoint(0, 240), *no))
    user.settle()
    assert np.ptp(place.picture.x.range) == pytest.approx(0.85**2 * np.ptp(home))
    user.control(Key.Key_0)
    assert place.picture.x.range == home


def test_the_variables_table_shows_this_steps_values(user):
    user.click_tab(user.tab.places["lower"].bar, "Variables")
    user.set("weights", "1, 2, 3")
    table = user.tab.places["lower"].table
    assert {table.item(i, 0).text(): table.item(i, 1).text() for i in range(table.rowCount())}["weights"] == "1,  2,  3"


def test_find_help_and_theme(user):
    user.control(Key.Key_K)
    finder = user.window.findChild(Finder)
    QTest.keyClicks(finder.query, "kmeans tab")
    QTest.keyClick(finder.query, Key.Key_Return)
    user.settle()
    assert user.tab.id == "kmeans"
    user.menu("Help", "This algorithm")
    assert "centroid" in user.window.findChild(Manual).browser.toPlainText()
    user.menu("View", "Dark")
    assert user.tab.places["main"].canvas.grab().toImage().pixelColor(1, 1).name() == theme.current().paper == "#1c222c"
