from PySide6.QtCore import Qt


def click(user, tip, place="main"):
    handle = next(handle for handle in user.tab.places[place].picture.handles if tip in handle.tip)
    left, top, right, bottom = handle.area
    user.drag(((left + right) / 2, (top + bottom) / 2), place=place)


def test_clicks_edit_the_circuit_and_can_be_undone(launch):
    user = launch("mcculloch-pitts")
    user.press(Qt.Key.Key_End)
    assert "y = 1" in user.story
    click(user, "set x₂ to 1")
    assert "(1, 1) give y = 0" in user.story
    click(user, "Lower the threshold of y")
    assert "(1, 1) give y = 1" in user.story
    click(user, "make it inhibit")
    assert user.snapshot.setup.params.weights[0] == (-1, -1, 0, 0, 0)
    click(user, "set these inputs", "upper")
    assert user.snapshot.setup.params.inputs == (0, 0)
    user.control(Qt.Key.Key_Z)
    assert user.snapshot.setup.params.inputs == (1, 1)
    user.set("circuit", "majority")
    assert "(1, 0, 0) give y = 0" in user.story
