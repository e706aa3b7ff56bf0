import numpy as np
from PySide6.QtCore import Qt

PEN = "Click or drag to draw"


def areas(user, tip):
    return [handle.area for handle in user.tab.places["main"].picture.handles if handle.tip.startswith(tip)]


def click(user, tip, which=0):
    user.drag(np.reshape(areas(user, tip)[which], (2, 2)).mean(axis=0))


def test_a_pair_is_added_drawn_recalled_forgotten_and_removed(launch):
    user = launch("bam")
    user.press(Qt.Key.Key_End)
    click(user, "Add a blank")
    left, top, right, _ = areas(user, PEN)[6]
    user.drag((left + 2, top + 2), (right - 2, top + 2))
    assert user.snapshot.setup.params.x_patterns[3] == (1,) * 7 + (-1,) * 42
    user.control(Qt.Key.Key_Z)
    assert user.snapshot.setup.params.x_patterns[3] == (-1,) * 49

    click(user, "Forget it", 3)
    assert user.snapshot.setup.params.forget == (4,)
    click(user, "Click to use it", 1)
    assert "Stable on pair 2" in user.story
    click(user, "Remove it")
    params = user.snapshot.setup.params
    assert (len(params.x_patterns), len(params.y_patterns), params.forget, params.cue) == (3, 3, None, 2)


def test_a_click_flips_one_unit_of_the_cue(launch):
    user = launch("bam")
    cue = user.snapshot.moment.state.x
    click(user, PEN, -2)
    assert np.flatnonzero(user.snapshot.moment.state.x != cue).tolist() == [24]
    user.set("noise", "0")
    assert user.snapshot.setup.params.x is None
