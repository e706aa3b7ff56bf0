import numpy as np
from PySide6.QtCore import Qt


def click(user, tip, which=0, place="main"):
    handles = [handle for handle in user.tab.places[place].picture.handles if handle.tip.startswith(tip)]
    user.drag(np.reshape(handles[which].area, (2, 2)).mean(axis=0), place=place)


def test_patterns_are_chosen_drawn_on_and_forgotten(launch):
    user = launch("hopfield")
    stored = user.snapshot.moment.algorithm.X
    user.press(Qt.Key.Key_End)
    click(user, "Click to use it", 3)
    assert "A fixed point: pattern 4" in user.story
    click(user, "Forget it", 0)
    assert "A fixed point: pattern 3" in user.story
    click(user, "Click or drag", 0)
    assert (np.array(user.snapshot.setup.params.patterns) != stored[1:]).sum(axis=1).tolist() == [1, 0, 0]


def test_a_small_network_starts_from_the_state_or_unit_that_is_clicked(launch):
    user = launch("hopfield")
    user.set("example", "four-units")
    click(user, "Click to start from +−−+", place="lower")
    assert user.snapshot.moment.state.o.tolist() == [1, -1, -1, 1]
    click(user, "Click to start this unit", 1)
    assert user.snapshot.moment.state.o.tolist() == [1, 1, -1, 1]
