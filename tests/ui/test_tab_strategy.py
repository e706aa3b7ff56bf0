import pytest
from PySide6.QtCore import Qt

from cisim.ui.plots.marks import Text


def test_a_parent_and_its_ellipse_can_be_dragged(launch):
    user = launch("evolution-strategy")
    parent = user.tab.places["main"].picture.handles[0]
    user.drag((parent.x, parent.y), (2, 1), (3, 2))
    state = user.snapshot.moment.state
    assert state.population[0, :2] == pytest.approx([3, 2], abs=0.05)
    assert state.best_value < 0.2

    grip = user.tab.places["main"].picture.handles[1]
    user.drag((grip.x, grip.y), (4.2, 2), (4.5, 2))
    assert user.snapshot.moment.state.population[0, 2:] == pytest.approx([1.5, 0.8], abs=0.06)


def test_clicking_a_child_shows_how_it_was_made(launch):
    user = launch("evolution-strategy")
    user.press(Qt.Key.Key_Right, times=5)
    state = user.snapshot.moment.state
    children = user.snapshot.moment.algorithm.judge(state.offspring, 0).genes[:, :2]
    i = int(children[:, 1].argmin())
    user.drag(children[i])
    texts = [mark.text for mark in user.tab.places["lower"].picture.marks if isinstance(mark, Text)]
    assert texts[-1].startswith(f"Child {i + 1}: f = ")
    assert set(texts[:-1]) == {str(state.chosen[i] + 1), str(state.chosen[state.mates[i]] + 1)}
