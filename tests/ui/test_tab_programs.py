from PySide6.QtCore import Qt

from cisim.ui.plots.marks import Text


def test_clicking_a_child_shows_its_parents_and_a_second_click_lets_go(launch):
    user = launch("genetic-programming")
    user.press(Qt.Key.Key_Right, times=4)
    place, state = user.tab.places["main"], user.snapshot.moment.state

    def titles():
        return [mark.text for mark in place.picture.marks if isinstance(mark, Text) and mark.bold]

    told, i = titles(), int((state.mates >= 0).argmax())
    left, top, right, _ = place.picture.handles[0].area
    cell = (left + (i + 0.5) * (right - left) / 100, top + 4)
    user.drag(cell)
    parent, mate, child, _ = titles()
    assert parent.startswith(f"Parent: tree {state.chosen[i] + 1},")
    assert mate.startswith(f"Mate: tree {state.chosen[state.mates[i]] + 1},")
    assert child.split(":")[0] == f"Child {i + 1}"
    user.drag(cell)
    assert titles() == told


def test_dragging_a_point_keeps_the_trees_and_judges_them_again(launch):
    user = launch("genetic-programming")
    user.press(Qt.Key.Key_End)
    old = user.snapshot.moment
    row = old.algorithm.train[user.data.X[old.algorithm.train, 0].argmax()]
    x, y = user.data.X[row, 0], user.data.y[row]
    user.drag((x, y), (x - 0.5, y), (0, 3), place="upper")
    new = user.snapshot.moment.state
    assert (new.population == old.state.population).all()
    assert (old.state.stop, new.stop) == ("exact", "") and new.best_value > 0.1
