"""Saving, opening and restoring through the window."""

import json
import shutil
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import cisim
from cisim.ui.dialogs import NotesEditor
from tests.shared_data import shared

Key = Qt.Key


def prepare(user):
    """A demonstration left in the middle of a step."""
    user.click(user.tab.tools.buttons["Point"])
    user.drag((0, 3))
    user.set("rate", "0.3")
    user.press(Key.Key_Right, times=4)
    user.click_tab(user.tab.places["lower"].bar, "Confusion")
    return looks(user)


def looks(user):
    snapshot = user.snapshot
    return snapshot.position, user.story, snapshot.setup.params, user.data.X.tolist(), snapshot.places["lower"].panel


def test_a_saved_demonstration_opens_as_it_was_left(launch, tmp_path):
    user, path = launch("perceptron"), tmp_path / "demo.cisim"
    user.menu("Edit", "Title and notes")
    editor = user.window.findChild(NotesEditor)
    QTest.keyClicks(editor.notes, "<b>Ask</b> first")
    editor.accept()
    user.window.activateWindow()
    user.settle()
    left = prepare(user)
    assert user.window.isWindowModified()
    user.paths = [path]
    user.control(Key.Key_S)
    assert not user.window.isWindowModified()

    other = launch("kmeans")
    other.menu("File", "Open recent", "demo.cisim")
    assert (other.tab.id, looks(other), other.questions) == ("perceptron", left, [])
    assert other.tab.notes.text.text() == "<b>Ask</b> first"
    assert other.tab.notes.text.textFormat() == Qt.TextFormat.PlainText


def test_unsaved_work_is_not_discarded_without_a_question(launch, tmp_path):
    user = launch("perceptron")
    left = prepare(user)
    user.answers = ["Cancel", "Cancel"]
    user.menu("Lessons", "Perceptron", "AND")
    user.choose(user.tab.data_panel.source, "Moons")
    assert (looks(user), len(user.questions)) == (left, 2)
    assert user.tab.data_panel.source.currentText() == "Two blobs"
    user.answers, user.paths = ["Save"], [tmp_path / "kept.cisim"]
    user.menu("Lessons", "Perceptron", "AND")
    assert (len(user.data), user.tab.path, user.tab.notes.isVisible()) == (4, None, True)
    assert len(cisim.load(tmp_path / "kept.cisim").data) == 41


def test_undoing_an_open_does_not_aim_save_at_the_opened_file(launch, tmp_path):
    user, theirs = launch("perceptron"), tmp_path / "theirs.cisim"
    cisim.start("perceptron", "xor").save(theirs)
    content = theirs.read_bytes()
    user.paths = [theirs, tmp_path / "mine.cisim"]
    user.control(Key.Key_O)
    user.control(Key.Key_Z)
    user.control(Key.Key_S)
    assert theirs.read_bytes() == content
    assert len(cisim.load(tmp_path / "mine.cisim").data) == 40


def test_a_bad_file_leaves_the_open_work_alone(launch, tmp_path):
    user, path = launch("perceptron"), tmp_path / "bad.cisim"
    left = prepare(user)
    cisim.start("perceptron").save(path)
    whole = path.read_text()
    for content, cause in ((whole[:500], "damaged"), (json.dumps(json.loads(whole) | {"version": 2}), "newer")):
        path.write_text(content)
        user.paths = [path]
        user.control(Key.Key_O)
        assert cause in user.alert
        assert looks(user) == left


def test_tabs_theme_and_layout_come_back_after_a_quit(launch):
    user = launch("kmeans")
    user.set("k", "7")
    user.click_tab(user.window.families, "Neurons")
    user.window.go_to("perceptron")
    user.settle()
    left = prepare(user)
    user.tab.columns.moveSplitter(780, 1)
    user.menu("View", "Dark")
    user.window.close()

    again = launch()
    again.window.resize(1280, 720)  # The offscreen screen is smaller than the window.
    again.settle()
    assert (looks(again), again.snapshot.unsaved, user.questions) == (left, True, [])
    assert again.window.menus.themes["dark"].isChecked()
    assert abs(again.tab.columns.sizes()[0] - 780) < 20
    again.window.go_to("kmeans")
    again.settle()
    assert again.snapshot.setup.params.k == 7


def test_work_comes_back_after_a_crash(launch, tmp_path):
    user = launch("perceptron")
    left, kept = prepare(user), tmp_path / "home" / "tabs-1" / "perceptron.cisim"
    user.until(lambda: kept.exists() and "Confusion" in kept.read_text())
    shutil.copy(kept, tmp_path / "at-the-crash")
    user.press(Key.Key_End)
    user.window.close()
    shutil.copy(tmp_path / "at-the-crash", kept)
    assert looks(launch("perceptron")) == left


def test_an_unreadable_tab_is_set_aside(launch, tmp_path):
    folder = tmp_path / "home" / "tabs-1"
    folder.mkdir(parents=True)
    (folder / "perceptron.cisim").write_text('{"format": "cisim", "version": 9}')
    assert "newer" in launch("perceptron").alert
    assert ['"version": 9' in path.read_text() for path in folder.glob("*unread*")] == [True]


def test_quitting_asks_if_the_tabs_cannot_be_kept(launch, tmp_path):
    (tmp_path / "home").write_text("a file where the folder should be")
    user = launch("perceptron")
    user.set("rate", "0.3")
    user.answers = ["Cancel"]
    assert not user.window.close()
    assert "Cannot write" in user.questions[0]


def test_a_table_at_launch_reaches_the_tabs_that_can_learn_it(launch):
    user = launch("perceptron")
    user.window.documents.launch_with(shared("tables", "iris.data"))
    user.settle()
    assert user.tab.id == "mlp"
    for id, rows in (("mlp", 150), ("kmeans", 150), ("fuzzy-artmap", 150), ("perceptron", 40)):
        user.window.go_to(id)
        user.settle()
        assert (len(user.data), user.alert) == (rows, "")


def test_data_is_sent_to_another_tab(launch):
    user = launch("perceptron")
    X = user.data.X
    user.menu("Edit", "Send the data", "k-means")
    assert user.tab.id == "kmeans"
    assert np.array_equal(user.data.X, X)


def test_save_goes_only_where_it_was_last_aimed(launch, tmp_path, monkeypatch):
    first, second = tmp_path / "first.cisim", tmp_path / "second.cisim"
    cisim.start("perceptron").save(first)
    user = launch("perceptron")
    monkeypatch.chdir(tmp_path)
    user.window.documents.launch_with(Path("first.cisim"))
    user.settle()
    assert user.tab.path == first.resolve()
    user.set("epochs", "33")
    user.paths = [second]
    user.menu("File", "Save experiment as")
    user.control(Key.Key_Z)
    entry = user.tab.form.rows["rate"].entry
    entry.setFocus()
    QTest.keyClicks(entry, "7")
    user.control(Key.Key_S)
    assert cisim.load(first).parameters["rate"] == 0.1
    assert cisim.load(second).parameters["rate"] == float(entry.text()) != 0.1


def test_the_launchs_table_stays_out_of_an_opened_experiment(launch, tmp_path):
    table, saved = tmp_path / "table.csv", tmp_path / "saved.cisim"
    table.write_text("a,b,c\n1,2,x\n2,1,y\n3,3,x\n4,0,y\n")
    cisim.start("kmeans").finish().save(saved)
    user = launch("mlp")
    user.window.documents.launch_with(table)
    user.settle()
    user.paths = [saved]
    user.control(Key.Key_O)
    assert (user.tab.id, len(user.data)) == ("kmeans", len(cisim.load(saved).data))
