"""What every tab must do in the real window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QSlider, QTabBar

import cisim
from cisim.algorithms.registry import ENTRIES
from cisim.core.params import specs
from cisim.ui.fields import read_value, write_value
from cisim.ui.plots.marks import Message

Key = Qt.Key
pytestmark = pytest.mark.parametrize("id", ENTRIES)


def look_at_every_panel(user):
    for place in user.tab.places.values():
        for name in user.snapshot.places[place.name].panels:
            place.choose(name)
            user.settle()
            assert user.snapshot.places[place.name].panel == name
            assert not isinstance(place.picture, Message) or len(place.picture.text) > 12
            place.repaint()
        place.choose("")


def test_keys_step_rewind_and_finish_and_every_panel_draws(launch, id):
    user, reference = launch(id), cisim.start(id)
    user.window.resize(1280, 650)
    user.settle()
    assert (user.window.width(), user.window.height()) == (1280, 650)
    assert not isinstance(user.tab.places["main"].picture, Message)
    look_at_every_panel(user)
    start = user.tab.grab().toImage()

    promised = user.snapshot.upcoming
    assert user.tab.transport.next.text() == f"Next: {promised}"
    user.press(Key.Key_Right)
    assert (user.snapshot.position, user.snapshot.moment.phase.name) == (1, promised)
    assert reference.step().engine.moments()[0].phase.sentence in user.story
    assert user.tab.grab().toImage() != start

    user.press(Key.Key_End)
    assert user.snapshot.position == reference.finish().position
    assert not user.tab.transport.next.isEnabled()
    look_at_every_panel(user)
    narration = user.tab.narration.story
    assert sum(narration.layout_of()[1]) <= narration.height() + 3

    user.click(user.tab.transport.timeline)
    assert 0.3 * reference.position - 1 <= user.snapshot.position <= 0.7 * reference.position + 1
    assert reference.seek(user.snapshot.position).engine.moments()[-1].phase.sentence in user.story
    look_at_every_panel(user)
    user.press(Key.Key_Home)
    assert (user.snapshot.position, user.alert) == (0, "")


def test_controls_are_named_and_defaults_read_back(launch, id):
    user = launch(id)
    for kind in (QAbstractButton, QComboBox, QLineEdit, QSlider, QTabBar):
        for widget in user.tab.findChildren(kind):
            assert widget.accessibleName() or not widget.isVisible() or isinstance(widget.parent(), QTabBar), widget
    params = user.snapshot.setup.params
    for name, value in params.values().items():
        if user.tab.form.rows[name].entry is not None:
            assert params.changed({name: read_value(write_value(value), specs(type(params))[name])}) == params


def test_hammering_play_and_closing_in_mid_run(launch, id):
    user = launch(id)
    user.tab.transport.speed.setValue(3)
    for _ in range(21):
        QTest.keyClick(user.window, Key.Key_Space)
        QTest.qWait(5)
    user.until(lambda: user.snapshot.position > 0)
    user.tab.transport.speed.setValue(99)
    assert user.alert == ""
    assert user.window.close()
