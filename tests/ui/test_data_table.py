"""The table beside the plot edits the data, one undoable change at a time."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from cisim.data.dataset import Dataset
from cisim.ui import row_edits
from cisim.ui.data_table import DataTable, Rows

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key
X = [[0, 0], [0, 1], [1, 0], [1, 1]]


def with_table(user, data=None):
    if data is not None:
        user.tab.use_data(lambda: data, data.name)
    user.click_tab(user.tab.places["upper"].bar, "Data")
    return user.tab.data_table


def click_cell(user, row, column, modifier=Qt.KeyboardModifier.NoModifier):
    cells = user.tab.data_table.cells
    at = cells.visualRect(cells.model().index(row, column)).center()
    QTest.mouseClick(cells.viewport(), LEFT, modifier, at)
    cells.setFocus()
    return at


def edit(user, row, column, text):
    QTest.mouseDClick(user.tab.data_table.cells.viewport(), LEFT, pos=click_cell(user, row, column))
    editor = user.window.focusWidget()
    assert isinstance(editor, QLineEdit)
    QTest.keyClick(editor, Key.Key_Backspace)
    QTest.keyClicks(editor, text)
    user.press(Key.Key_Return)


def test_cells_are_edited_refused_and_undone_one_at_a_time(launch):
    user = launch("perceptron")
    table = with_table(user, Dataset(X, ["a", "a", "a", "b"]))
    edit(user, 0, 0, "0,25")
    edit(user, 1, 1, "7.5")
    edit(user, 2, 2, "a longer label")
    assert user.data.X.tolist() == [[0.25, 0], [0, 7.5], [1, 0], [1, 1]]
    assert user.data.classes == ("a", "b", "a longer label")
    assert user.tab.places["main"].picture.y.range[1] > 7.5

    kept = user.data
    for text, cause in (("abc", "not a number"), ("", "empty"), ("1e999", "within"), ("nan", "not a number")):
        edit(user, 3, 0, text)
        assert table.problem.isVisible() and cause in table.problem.text() and user.data is kept

    user.control(Key.Key_Z)
    assert (user.data.classes, user.data.X[1, 1]) == (("a", "b"), 7.5)
    user.control(Key.Key_Z)
    assert [table.rows.index(1, j).data() for j in range(3)] == ["0", "1", "a"]


def test_rows_are_added_deleted_and_copied(launch):
    user = launch("perceptron")
    table = with_table(user, Dataset(X, ["a", "a", "=1+1", "b"], features=["<b>x</b>", "v"]))
    user.click(table.delete)
    assert "Select" in table.problem.text()
    click_cell(user, 3, 0)
    user.click(table.add)
    assert (user.data.X[4].tolist(), user.data.y[4], table.cells.currentIndex().row()) == ([1, 1], "b", 4)
    click_cell(user, 0, 0)
    click_cell(user, 1, 1, Qt.KeyboardModifier.ShiftModifier)
    user.control(Key.Key_C)
    assert QApplication.clipboard().text() == "0\t0\n0\t1\n"
    user.press(Key.Key_Delete)
    assert user.data.ids.tolist() == [2, 3, 4]
    user.click(table.copy)
    assert QApplication.clipboard().text() == "<b>x</b>\tv\ty\n1\t0\t'=1+1\n1\t1\tb\n1\t1\tb\n"
    tip = table.rows.headerData(0, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)
    assert QTextDocumentFragment.fromHtml(tip).toPlainText() == "Feature: <b>x</b>"

    click_cell(user, 0, 0)
    user.control(Key.Key_A)
    user.press(Key.Key_Delete)
    assert len(user.data) == table.rows.rowCount() == 0
    user.click(table.add)
    assert (user.data.X.tolist(), user.data.y.tolist()) == ([[0.5, 0.5]], ["=1+1"])


def test_test_rows_are_marked_and_the_data_can_be_saved_and_sent(launch, tmp_path):
    user = launch("mlp")
    table = with_table(user)
    marked = ["test" in table.rows.headerData(i, Qt.Orientation.Vertical) for i in range(len(user.data))]
    assert any(marked) and marked == user.snapshot.moment.algorithm.held_out.tolist()
    edit(user, 0, 0, "0.125")
    data = user.data
    user.paths.append(tmp_path / "data.csv")
    user.click(table.save)
    assert list(csv.reader((tmp_path / "data.csv").read_text("utf-8-sig").splitlines()))[1][0] == "0.125"
    next(action for action in table.send.menu().actions() if action.text() == "k-means").trigger()
    user.settle()
    assert (user.tab.id, user.data) == ("kmeans", data)


@pytest.mark.parametrize(
    ("y", "text", "classifies", "expected"),
    [
        ([10, 20, 30, 40], "2,5", False, [2.5, 20, 30, 40]),
        ([0, 0, 1, 1], "0.5", True, [0.5, 0, 1, 1]),
        ([0, 0, 1, 1], "other", True, ["other", "0", "1", "1"]),
        ([True, False, True, False], "false", True, [False, False, True, False]),
        ([[1, 2]] * 4, "0.5", False, [[0.5, 2], [1, 2], [1, 2], [1, 2]]),
    ],
)
def test_a_target_widens_to_hold_what_is_typed(y, text, classifies, expected):
    data = Dataset(X, y)
    edited = row_edits.set_cell(0, 2, row_edits.read_cell(data, 2, text, classifies)).rows(data)
    assert edited.y.tolist() == expected and data.y.tolist() == y


def test_an_edit_finds_its_row_after_others_have_moved_it():
    change, data = row_edits.set_cell(2, 0, 9.0), row_edits.delete_rows(np.array([0])).rows(Dataset(X))
    assert change.rows(data).X.tolist() == [[0, 1], [9, 0], [1, 1]]
    gone = row_edits.delete_rows(np.array([2])).rows(data)
    assert change.rows(gone) is gone


def test_a_million_rows_are_shown_and_selected_by_the_few_in_sight(qtbot, monkeypatch):
    asked, flags = [], Rows.flags
    monkeypatch.setattr(Rows, "flags", lambda self, index: asked.append(index.row()) or flags(self, index))
    table = DataTable("mlp")
    qtbot.addWidget(table)
    table.show_data(Dataset(np.arange(1e6)), None, False)
    table.show()
    QTest.mouseClick(table.cells.viewport(), LEFT)
    QTest.keyClick(table.cells, Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    assert table.cells.currentIndex().data() == "999999"
    QTest.mouseClick(table.cells.horizontalHeader().viewport(), LEFT)
    QTest.keyClick(table.cells, Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    table.grab()
    QTest.keyClick(table.cells, Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert "save as CSV" in table.problem.text()
    with qtbot.waitSignal(table.edited) as edited:
        QTest.keyClick(table.cells, Key.Key_Delete)
    assert edited.args[0].label == "Deleted 1,000,000 rows" and len(asked) < 5000
