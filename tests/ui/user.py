"""Works the real window with mouse and key events, as a person would."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from cisim.ui.window import Window
from cisim.ui.workspace import Workspace

LEFT = Qt.MouseButton.LeftButton


class User:
    def __init__(self, qtbot, home, tab=""):
        self.qtbot = qtbot
        self.window = Window(Workspace(home), tab)
        self.paths, self.answers, self.questions = [], [], []
        """What to give to the next file dialogs and questions, and the questions that were asked."""
        documents = self.window.documents
        documents.ask_open = documents.ask_path = lambda *_: self.paths.pop(0)
        documents.ask_to_save = self._answer
        self.window.show()
        self.window.activateWindow()
        qtbot.waitUntil(self.window.isActiveWindow)
        self.settle()

    def _answer(self, question):
        self.questions.append(question)
        return getattr(QMessageBox.StandardButton, self.answers.pop(0))

    @property
    def tab(self):
        return self.window.tab

    @property
    def snapshot(self):
        return self.tab.snapshot

    @property
    def data(self):
        return self.snapshot.setup.data

    @property
    def story(self):
        return self.tab.narration.story.text()

    @property
    def alert(self):
        return self.tab.alert.text.text() if self.tab.alert.isVisible() else ""

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=90_000)

    def settle(self):
        if not self.tab.driver.playing:
            for _ in range(2):
                self.until(lambda: self.tab.driver.idle and self.window.runner.idle)
                QTest.qWait(1)

    def click(self, widget, at=None):
        QTest.mouseClick(widget, LEFT, pos=at or widget.rect().center())
        self.settle()

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier, times=1):
        for _ in range(times):
            QTest.keyClick(self.window.focusWidget() or self.window, key, modifier)
        self.settle()

    def control(self, key):
        self.press(key, Qt.KeyboardModifier.ControlModifier)

    def type_into(self, entry, text):
        QTest.mouseClick(entry, LEFT)
        entry.setFocus()
        QTest.keyClick(entry, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        QTest.keyClick(entry, Qt.Key.Key_Backspace)
        QTest.keyClicks(entry, text)
        QTest.keyClick(entry, Qt.Key.Key_Return)
        self.settle()

    def set(self, parameter, text):
        row = self.tab.form.rows[parameter]
        if not row.isVisible():
            self.click(self.tab.form.more)
        if row.entry is None:
            self.choose(row.list, text)
        else:
            self.type_into(row.entry, text)

    def choose(self, choice, text):
        choice.showPopup()
        index = choice.model().index(choice.findText(text), 0)
        assert index.isValid(), f"{text} is not offered"
        choice.view().setCurrentIndex(index)
        QTest.keyClick(choice.view(), Qt.Key.Key_Return)
        self.window.activateWindow()
        self.window.setFocus()
        self.settle()

    def click_tab(self, bar, text):
        self.click(bar, bar.tabRect([bar.tabText(i) for i in range(bar.count())].index(text)).center())

    def menu(self, *names):
        """Trigger the entry at a path of menu texts, each given by how it starts."""
        menu = self.window.menuBar()
        for name in names:
            action = next(a for a in menu.actions() if a.text().replace("&", "").startswith(name))
            if action.menu() is not None:
                menu = action.menu()
                menu.aboutToShow.emit()
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def pixel(self, xy, place="main"):
        return QPoint(*np.round(self.tab.places[place].canvas.mapping()(xy)[0]).astype(int).tolist())

    def drag(self, *points, place="main"):
        """Press at the first point, in the picture's coordinates, and move through the others."""
        canvas, pixels = self.tab.places[place].canvas, [self.pixel(point, place) for point in points]
        QTest.mousePress(canvas, LEFT, pos=pixels[0])
        for pixel in pixels[1:]:
            QTest.mouseMove(canvas, pixel)
            QTest.qWait(20)
        QTest.mouseRelease(canvas, LEFT, pos=pixels[-1])
        self.settle()
