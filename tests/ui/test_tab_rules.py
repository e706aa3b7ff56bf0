import numpy as np
import pytest
from PySide6.QtCore import Qt


def drag_first_vector(user, to):
    handle = user.tab.places["main"].picture.handles[0]
    user.drag((handle.x, handle.y), to)
    x, y = user.snapshot.moment.state.W[0, -2:]
    assert np.arctan2(y, x) == pytest.approx(np.arctan2(to[1], to[0]), abs=0.03)


def test_weight_vectors_are_dragged_and_a_click_chooses_the_rule(launch):
    user = launch("learning-rules")
    drag_first_vector(user, (-1.5, 1))
    assert user.snapshot.setup.params.weights is not None

    user.until(lambda: getattr(user.tab.places["upper"].picture, "handles", ()))
    winner = user.tab.places["upper"].picture.handles[-1]
    user.drag((winner.x, winner.y), place="upper")
    assert (user.snapshot.setup.params.rule, user.alert) == ("winner", "")

    user.press(Qt.Key.Key_Right, times=3)
    drag_first_vector(user, (1, -2))
    assert user.snapshot.position == 1
    assert np.linalg.norm(user.snapshot.moment.state.W, axis=1) == pytest.approx(1)
