import pytest
from PySide6.QtCore import Qt


def test_a_weight_is_dragged_before_and_during_a_run(launch):
    user = launch("complex-neuron")
    for position, to in enumerate([(0.8, 0.5), (-0.6, -0.7)]):
        handle = user.tab.places["lower"].picture.handles[1]
        user.drag((handle.x, handle.y), to, place="lower")
        assert user.snapshot.position == position
        assert user.snapshot.moment.state.w[1] == pytest.approx(to, abs=0.03)
        user.press(Qt.Key.Key_Right)


def test_a_sample_is_dragged_among_the_regions(launch):
    user = launch("complex-neuron")
    user.drag(user.data.X[0], (0.5, 0.5), place="upper")
    assert (abs(user.data.X - 0.5) < 0.03).all(axis=1).any()
