"""A table comes in by Open, drop or paste, through a preview in which its reading can be corrected."""

import threading
import zipfile

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cisim.data.tables import parse_table
from cisim.ui.preview import Preview, Roles
from tests.data.test_table_options import write_workbook

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
FLOWERS = """Measured in May

id;length;width;soil;class
101;5,1;3,5;clay;rose
102;4,9;NA;sand;rose
103;6,2;2,9;clay;iris
104;5,9;3,0;sand;iris
"""


def open_table(user, path, content=None):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    user.paths.append(path)
    user.control(Qt.Key.Key_O)
    return user.window.documents.importer


def row(dialog, number):
    return [dialog.preview.index(number, j).data() for j in range(dialog.preview.columnCount())]


def click_role(user, dialog, column):
    user.click(dialog.grid.viewport(), dialog.grid.visualRect(dialog.preview.index(0, column)).center())


def test_the_preview_shows_the_reading_and_imports_it_with_the_chosen_roles(launch, tmp_path):
    user = launch("perceptron")
    dialog = open_table(user, tmp_path / "flowers.csv", FLOWERS)
    assert row(dialog, 0) == ["left out", "feature", "feature", "feature", "target"]
    assert row(dialog, 1) == ["identifier", "number", "number", "text (2)", "text (2)"]
    assert row(dialog, 2) == ["0", "0", "1", "0", "0"]
    assert row(dialog, 4) == ["102", "4.9", "(missing)", "sand", "rose"]
    assert dialog.overrides["separator"].list.currentText() == "semicolons (auto)"
    assert dialog.summary.text() == "3 rows × 4 features. Target: class (2 classes). 1 row dropped for missing cells."
    assert dialog.notes.isVisible()
    assert dialog.width() <= 1280 and dialog.height() <= 620

    click_role(user, dialog, 2)
    assert "No rows dropped" in dialog.summary.text()
    user.choose(dialog.target, "soil")
    assert row(dialog, 0) == ["left out", "feature", "left out", "target", "feature"]
    user.choose(dialog.overrides["encoding"].list, "cp1252")
    assert dialog.target.currentText() == "soil"
    dialog.grid.setCurrentIndex(dialog.preview.index(0, 4))
    QTest.keyClick(dialog.grid, Qt.Key.Key_Space)
    user.settle()
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    user.settle()
    assert user.data.X.tolist() == [[5.1], [4.9], [6.2], [5.9]]
    assert user.data.y.tolist() == ["clay", "sand", "clay", "sand"]


def test_a_dropped_file_that_is_refused_can_be_mended_with_the_overrides(launch, tmp_path):
    user, path = launch("kmeans"), tmp_path / "heights.csv"
    path.write_bytes("výška\n1,75\n1,80\n1,62\n".encode("cp1250"))
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    QApplication.sendEvent(user.window, QDragEnterEvent(QPointF(9, 99), Qt.DropAction.CopyAction, dropped, LEFT, PLAIN))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(9, 99), Qt.DropAction.CopyAction, dropped, LEFT, PLAIN))
    user.settle()
    dialog = user.window.documents.importer
    assert "one number or two" in dialog.alert.text.text() and not dialog.take.isEnabled()
    user.choose(dialog.overrides["encoding"].list, "utf-8")
    assert "not utf-8" in dialog.alert.text.text()
    for name, choice in {"encoding": "cp1250", "separator": "semicolons", "decimal": "comma", "header": "yes"}.items():
        user.choose(dialog.overrides[name].list, choice)
    assert not dialog.alert.isVisible() and "Target: none" in dialog.summary.text()
    user.click(dialog.none)
    assert "no column to use" in dialog.alert.text.text() and not dialog.take.isEnabled()
    user.click(dialog.every)
    user.click(dialog.take)
    assert (user.data.features, user.data.X.ravel().tolist()) == (("výška",), [1.75, 1.8, 1.62])


def test_another_sheet_can_be_chosen_even_when_the_first_is_refused(launch, tmp_path):
    user, path = launch("kmeans"), tmp_path / "book.xlsx"
    write_workbook(path, {"Empty": [], "Huge": [(1, 2)], "Test": [(5.5, 6.5), (7.5, 8.5), (1.5, 2.5)]})
    with zipfile.ZipFile(path) as book:
        members = {name: book.read(name) for name in book.namelist()}
    with zipfile.ZipFile(path, "w") as book:
        for name, content in members.items():
            book.writestr(name, content.replace(b'"B1"', b'"ZZZ900000"') if "Huge" in name else content)
    dialog = open_table(user, path)
    assert dialog.alert.isVisible() and dialog.overrides["sheet"].isVisible()
    user.choose(dialog.overrides["sheet"].list, "Test")
    user.click(dialog.take)
    assert user.data.X.tolist() == [[5.5, 6.5], [7.5, 8.5], [1.5, 2.5]]


def test_pasted_cells_keep_markup_and_formulas_as_text(launch):
    user = launch("perceptron")
    QApplication.clipboard().setText("a\t=1+1\t<b>x</b>\n1.5\t2\t<i>u</i>\n2.5\t1\t=2+2\n0.5\t7\t=2+2\n")
    user.control(Qt.Key.Key_V)
    dialog = user.window.documents.importer
    tips = Qt.ItemDataRole.ToolTipRole
    assert "<b>x</b>" in rendered(dialog.preview.headerData(2, Qt.Orientation.Horizontal, tips))
    assert rendered(dialog.preview.index(3, 2).data(tips)) == "<i>u</i>"
    assert "Target: <b>x</b>" in dialog.summary.text() and dialog.summary.textFormat() == Qt.TextFormat.PlainText
    user.click(dialog.take)
    assert (user.data.features, user.data.target) == (("a", "=1+1"), "<b>x</b>")


def rendered(tip):
    return QTextDocumentFragment.fromHtml(tip).toPlainText()


def test_a_slow_reading_shows_progress_and_cancel_stops_it(launch, tmp_path, monkeypatch):
    def endless(_path, _options, progress):
        while True:
            progress(0.4)
            threading.Event().wait(0.005)

    monkeypatch.setattr("cisim.ui.importer.read_table", endless)
    user = launch("perceptron")
    before = user.data
    user.window.documents.open(tmp_path / "slow.csv")
    dialog = user.window.documents.importer
    user.until(lambda: dialog.activity.isVisible() and dialog.activity.bar.value() == 40)
    user.click(dialog.cancel)
    assert user.data is before and user.alert == ""


def test_ten_thousand_columns_are_previewed_by_the_few_in_sight(launch, tmp_path, monkeypatch):
    asked, text = set(), Preview._text
    monkeypatch.setattr(Preview, "_text", lambda self, i, j, column: asked.add(j) or text(self, i, j, column))
    lines = [[f"c{j}" for j in range(10_000)], *([f"{i}.5"] * 10_000 for i in range(3))]
    user = launch("perceptron")
    dialog = open_table(user, tmp_path / "wide.csv", "\n".join(map(",".join, lines)))
    click_role(user, dialog, 1)
    assert "9,998 features. Target: c9999" in dialog.summary.text()
    assert 0 < len(asked) < 100 and dialog.width() <= 1280
    user.click(dialog.cancel)


@pytest.mark.parametrize("supervised", [True, False])
@pytest.mark.parametrize("text", [FLOWERS, "x,y\n1.5,2.5\n2.5,4.5\n3.5,1.5", ",u,v\na,1.5,2.5\nb,2.5,4.5\nc,3.5,1.5"])
def test_the_suggested_roles_are_those_of_the_command_line(text, supervised):
    table = parse_table(text)
    roles, expected = Roles.guessed(table, supervised), table.default_dataset(None, supervised)
    data = roles.dataset(table)
    assert (data.features, data.target) == (expected.features, expected.target)
